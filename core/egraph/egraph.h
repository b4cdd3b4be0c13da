#pragma once

#include "core/egraph/explanation.h"
#include "core/egraph/node_table.h"

#include <llvm/ADT/SmallVector.h>

namespace egc::egraph {

/// Unlike a std::vector it grows by `realloc`, so a large one is never in memory twice.
template <class T>
using Array = llvm::SmallVector<T, 0>;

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
  /// Clears it, and frees its memory.
  void release();
  /// Makes the order of an operation's first two children no part of a node's identity.
  void set_commutative(Op op);
  /// Records why nodes are equal, from now on.
  void record_in(Explanations* explanations) { explanations_ = explanations; }
  /// From now on, appends each node outside a batch whose children or state change, and one of each class that loses
  /// its id.
  void log_changes_in(std::vector<NodeId>* changed) { changed_ = changed; }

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
  /// Restores congruence and the analyses, and ends a batch.
  void rebuild() {
    if (!stale_uses_.empty() || batch_start_ != no_id) finish_rebuild();
  }

  /// The nodes of a batch join the lists of their classes and children only at its end, and only if they last until
  /// then, which makes them far cheaper. The lists must not be walked meanwhile.
  void begin_batch() { batch_start_ = std::min<NodeId>(batch_start_, nodes_.size()); }
  /// As `rebuild`, but a batch goes on.
  void repair();
  /// In a batch, adds up to `max_at_once` nodes, whose children follow one another in the key's, so that their cache
  /// misses overlap. Given a reason, each is `add_equal` to its entry of `nodes`. The nodes take the entries' places.
  void add_all(const Key& keys, std::span<NodeId> nodes, std::optional<Reason> reason);
  static constexpr std::size_t max_at_once = 32;

  ClassId find(ClassId id) const {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }
  ClassId class_of(NodeId id) const { return find(nodes_[id].added_to); }
  /// The node that a class began with.
  NodeId founder(ClassId id) const { return founders_[id]; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  /// Valid until the next node is added. They are canonical for listed nodes after a rebuild.
  std::span<const ClassId> children(const Node& node) const {
    return {node.arity <= Node::inline_arity ? node.held.data() : &wide_children_[node.held[0]], node.arity};
  }
  Key key(NodeId id) const { return {nodes_[id].op, nodes_[id].payload, children(nodes_[id])}; }

  /// False only if a canonical class has no listed node of an operation.
  bool may_hold(ClassId id, Op op) const { return (lists_[id].operations & bit_of(op)) != 0; }
  /// The `bit_of` each operation that it may hold.
  std::uint32_t operations_in(ClassId id) const { return lists_[id].operations; }
  static std::uint32_t bit_of(Op op) { return 1U << op % 32; }
  /// Visits the listed nodes of a canonical class, oldest first.
  template <class Visit>
  void for_each_node(ClassId id, const Visit& visit) const {
    for (NodeId node = lists_[id].nodes.first; node != no_id; node = members_[node].next)
      if (nodes_[node].state == Node::Listed) visit(node);
  }
  /// Visits the listed nodes that have a canonical class as a child.
  template <class Visit>
  void for_each_parent(ClassId id, const Visit& visit) const {
    for (std::uint32_t use = lists_[id].uses.first; use != no_id; use = uses_[use].next)
      if (nodes_[uses_[use].node].state == Node::Listed) visit(uses_[use].node);
  }

  /// The ids given out so far are below these.
  std::size_t node_limit() const { return nodes_.size(); }
  std::size_t class_limit() const { return leaders_.size(); }
  std::size_t listed_node_count() const { return listed_count_; }
  std::size_t class_count() const { return class_count_; }

private:
  /// The ends of a linked list.
  struct List {
    std::uint32_t first = no_id, last = no_id;
  };
  struct ClassLists {
    List nodes, uses;
    std::uint32_t operations = 0; // The union of their `bit_of`.
    std::uint32_t use_count : 31 = 0, has_unlisted : 1 = 0;
  };
  struct Member {
    NodeId next = no_id;
  };
  /// A listed node's mention of a child.
  struct Use {
    NodeId node;
    std::uint32_t next = no_id;
  };
  class CanonicalKey;

  /// A class that a batch made has none.
  bool has_lists(ClassId id) const { return id < lists_.size(); }
  bool is_stale(const Node& node) const;
  NodeId lookup(const CanonicalKey& key) const;
  NodeId insert(const CanonicalKey& key, ClassId id, Node::State state);
  NodeId insert_alone(const CanonicalKey& key, Node::State state);
  NodeId equate(const CanonicalKey& key, NodeId known, NodeId equal, Reason reason, Node::State state);
  void link(NodeId id, ClassId owner);
  void link_batch();
  void note_change(NodeId id);
  void mark_uses_stale(ClassId id);
  void finish_rebuild();
  void repair_node(NodeId id);
  void drop_unlisted(ClassLists& lists);

  Array<Node> nodes_;
  Array<ClassId> wide_children_;
  Array<NodeId> founders_;
  mutable Array<ClassId> leaders_;
  NodeTable table_;
  Array<bool> commutative_;
  std::size_t listed_count_ = 0, class_count_ = 0;

  Array<ClassLists> lists_;
  Array<Member> members_; // By node.
  Array<Use> uses_;
  Array<ClassId> with_unlisted_;

  Array<NodeId> stale_uses_;
  NodeId batch_start_ = no_id;
  bool is_batch_stale_ = false;

  Analysis* analysis_;
  Explanations* explanations_ = nullptr;
  std::vector<NodeId>* changed_ = nullptr;
};

} // namespace egc::egraph
