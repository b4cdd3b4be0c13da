#pragma once

#include "core/egraph/explanation.h"
#include "core/egraph/node_table.h"

namespace egc::egraph {

/// Facts that hold for whole classes. They must only ever grow, so that rebuilding ends.
class Analysis {
public:
  /// Learns what a listed node says of its class, which may be new. True if the facts grew.
  virtual bool absorb(ClassId id, NodeId node) = 0;
  /// Gives `into` the facts of `from`. True if its facts grew.
  virtual bool join(ClassId into, ClassId from) = 0;

protected:
  ~Analysis() = default;
};

/// An e-graph with deferred rebuilding, after egg (Willsey et al., POPL 2021). All its data are flat arrays of
/// 32-bit ids, and `clear` keeps their memory.
class EGraph {
public:
  explicit EGraph(Analysis* analysis = nullptr) : analysis_(analysis) {}

  void clear();
  /// Makes the order of an operation's first two children no part of a node's identity.
  void set_commutative(Op op);
  /// Records why nodes are equal, from now on.
  void record_in(Explanations* explanations) { explanations_ = explanations; }

  /// The node with this key, or `no_id`.
  NodeId lookup(const Key& key) const;
  /// The node with this key, in a class of its own if it is new.
  NodeId add(const Key& key, Node::State state = Node::Listed);
  /// Adds a node to the class of `equal`, which is quicker than adding and merging.
  NodeId add_equal(const Key& key, NodeId equal, Reason reason, Node::State state = Node::Listed);
  /// True if the classes were apart. Congruence and analyses catch up at the next `rebuild`.
  bool merge(NodeId a, NodeId b, Reason reason);
  /// Makes a node Hidden or Removed.
  void retire(NodeId id, Node::State state);
  void rebuild() {
    if (!stale_uses_.empty()) repair();
  }

  ClassId find(ClassId id) const {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }
  ClassId class_of(NodeId id) const { return find(nodes_[id].added_to); }
  /// The node that a class began with.
  NodeId founder(ClassId id) const { return classes_[id].founder; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  /// Valid until the next node is added. They are canonical for listed nodes after a rebuild.
  std::span<const ClassId> children(const Node& node) const {
    return {children_.data() + node.first_child, node.arity};
  }
  Key key(NodeId id) const { return {nodes_[id].op, nodes_[id].payload, children(nodes_[id])}; }

  /// Visits the listed nodes of a canonical class, oldest first.
  template <class Visit>
  void for_each_node(ClassId id, const Visit& visit) const {
    for (NodeId node = classes_[id].first_node; node != no_id; node = nodes_[node].next)
      if (nodes_[node].state == Node::Listed) visit(node);
  }
  /// Visits the listed nodes that have a canonical class as a child.
  template <class Visit>
  void for_each_parent(ClassId id, const Visit& visit) const {
    for (std::uint32_t use = classes_[id].first_use; use != no_id; use = uses_[use].next)
      if (nodes_[uses_[use].node].state == Node::Listed) visit(uses_[use].node);
  }

  /// The ids given out so far are below these.
  std::size_t node_limit() const { return nodes_.size(); }
  std::size_t class_limit() const { return classes_.size(); }
  std::size_t listed_node_count() const { return listed_count_; }
  std::size_t class_count() const { return class_count_; }

private:
  struct Class {
    NodeId founder, first_node = no_id, last_node = no_id;
    std::uint32_t first_use = no_id, last_use = no_id, use_count = 0;
    bool has_unlisted = false;
  };
  /// A listed node's mention of a child.
  struct Use {
    NodeId node;
    std::uint32_t next;
  };
  class CanonicalKey;

  NodeId lookup(const CanonicalKey& key) const;
  NodeId insert(const CanonicalKey& key, ClassId id, Node::State state);
  void mark_uses_stale(ClassId id);
  void repair();
  void repair_node(NodeId id);
  void drop_unlisted(Class& entry);

  std::vector<Node> nodes_;
  std::vector<ClassId> children_;
  std::vector<Use> uses_;
  std::vector<Class> classes_;
  mutable std::vector<ClassId> leaders_;
  NodeTable table_;
  std::vector<bool> commutative_;
  std::vector<NodeId> stale_uses_;
  std::vector<ClassId> with_unlisted_;
  std::size_t listed_count_ = 0, class_count_ = 0;
  Analysis* analysis_;
  Explanations* explanations_ = nullptr;
};

} // namespace egc::egraph
