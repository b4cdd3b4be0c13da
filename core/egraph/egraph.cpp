#include "core/egraph/egraph.h"

#include <algorithm>
#include <array>
#include <utility>

namespace egc::egraph {

namespace {

std::uint32_t hash_of(const Key& key) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (key.payload ^ key.payload >> 29) * odd + key.op;
  for (const ClassId child : key.children) hash = (hash ^ hash >> 32 ^ std::uint64_t(child) << 16) * odd;
  return ((hash ^ hash >> 32) * odd) >> 32;
}

/// Appends one linked list to another.
template <class Link>
void splice(std::vector<Link>& links, std::uint32_t& first, std::uint32_t& last, std::uint32_t more_first,
            std::uint32_t more_last) {
  if (more_first == no_id) return;
  (first == no_id ? first : links[last].next) = more_first;
  last = more_last;
}

} // namespace

class EGraph::CanonicalKey : public Key {
public:
  CanonicalKey(const EGraph& graph, const Key& key) : Key(key) {
    for (std::size_t i = 0; i < key.children.size(); ++i) storage_[i] = graph.find(key.children[i]);
    if (op < graph.commutative_.size() && graph.commutative_[op] && storage_[0] > storage_[1])
      std::swap(storage_[0], storage_[1]);
    children = {storage_.data(), key.children.size()};
    hash = hash_of(*this);
  }
  CanonicalKey(const CanonicalKey&) = delete;

  bool has_children(const ClassId* others) const {
    for (std::size_t i = 0; i < children.size(); ++i)
      if (storage_[i] != others[i]) return false;
    return true;
  }

  std::uint32_t hash;

private:
  std::array<ClassId, max_arity> storage_;
};

void EGraph::clear() {
  nodes_.clear();
  children_.clear();
  uses_.clear();
  classes_.clear();
  leaders_.clear();
  table_.clear();
  stale_uses_.clear();
  with_unlisted_.clear();
  listed_count_ = class_count_ = 0;
}

void EGraph::set_commutative(Op op) {
  if (op >= commutative_.size()) commutative_.resize(op + 1);
  commutative_[op] = true;
}

NodeId EGraph::lookup(const CanonicalKey& key) const {
  return table_.find(key.hash, [&](NodeId id) {
    const Node& other = nodes_[id];
    return other.op == key.op && other.payload == key.payload && other.arity == key.children.size() &&
           key.has_children(children_.data() + other.first_child);
  });
}

NodeId EGraph::lookup(const Key& key) const {
  return lookup(CanonicalKey(*this, key));
}

NodeId EGraph::insert(const CanonicalKey& key, ClassId id, Node::State state) {
  const auto node = NodeId(nodes_.size());
  nodes_.push_back(
      {key.payload, std::uint32_t(children_.size()), id, no_id, key.op, std::uint8_t(key.children.size()), state});
  for (const ClassId child : key.children) children_.push_back(child);
  table_.insert(key.hash, node);
  if (state != Node::Listed) return node;

  ++listed_count_;
  splice(nodes_, classes_[id].first_node, classes_[id].last_node, node, node);
  for (const ClassId child : key.children) {
    const auto use = std::uint32_t(uses_.size());
    uses_.push_back({node, no_id});
    splice(uses_, classes_[child].first_use, classes_[child].last_use, use, use);
    ++classes_[child].use_count;
  }
  if (analysis_ != nullptr && analysis_->absorb(id, node)) mark_uses_stale(id);
  return node;
}

NodeId EGraph::add(const Key& key, Node::State state) {
  const CanonicalKey canonical(*this, key);
  if (const NodeId known = lookup(canonical); known != no_id) return known;
  const auto id = ClassId(classes_.size());
  classes_.push_back({NodeId(nodes_.size())});
  leaders_.push_back(id);
  ++class_count_;
  return insert(canonical, id, state);
}

NodeId EGraph::add_equal(const Key& key, NodeId equal, Reason reason, Node::State state) {
  const CanonicalKey canonical(*this, key);
  if (const NodeId known = lookup(canonical); known != no_id) {
    merge(equal, known, reason);
    return known;
  }
  const NodeId node = insert(canonical, class_of(equal), state);
  if (explanations_ != nullptr) explanations_->record({equal, node, reason});
  return node;
}

bool EGraph::merge(NodeId a, NodeId b, Reason reason) {
  ClassId kept = class_of(a), lost = class_of(b);
  if (kept == lost) return false;
  if (explanations_ != nullptr) explanations_->record({a, b, reason});
  // The parents of the class that loses its id must be hashed again.
  if (classes_[kept].use_count < classes_[lost].use_count) std::swap(kept, lost);
  leaders_[lost] = kept;
  --class_count_;
  mark_uses_stale(lost);
  if (analysis_ != nullptr && analysis_->join(kept, lost)) mark_uses_stale(kept);

  Class &into = classes_[kept], &from = classes_[lost];
  splice(nodes_, into.first_node, into.last_node, from.first_node, from.last_node);
  splice(uses_, into.first_use, into.last_use, from.first_use, from.last_use);
  into.use_count += from.use_count;
  into.has_unlisted |= from.has_unlisted;
  return true;
}

void EGraph::retire(NodeId id, Node::State state) {
  if (state == Node::Removed) table_.erase(hash_of(key(id)), id);
  if (std::exchange(nodes_[id].state, state) != Node::Listed) return;
  --listed_count_;
  const ClassId owner = class_of(id);
  if (!std::exchange(classes_[owner].has_unlisted, true)) with_unlisted_.push_back(owner);
}

void EGraph::mark_uses_stale(ClassId id) {
  for_each_parent(id, [&](NodeId parent) { stale_uses_.push_back(parent); });
}

void EGraph::repair() {
  while (!stale_uses_.empty()) {
    const NodeId id = stale_uses_.back();
    stale_uses_.pop_back();
    if (nodes_[id].state == Node::Listed) repair_node(id);
  }
  for (const ClassId id : with_unlisted_) drop_unlisted(classes_[find(id)]);
  with_unlisted_.clear();
}

void EGraph::repair_node(NodeId id) {
  const CanonicalKey canonical(*this, key(id));
  ClassId* stored = children_.data() + nodes_[id].first_child;
  if (!canonical.has_children(stored)) {
    const NodeId twin = lookup(canonical);
    if (twin != no_id && nodes_[twin].state == Node::Listed) {
      retire(id, Node::Removed);
      merge(id, twin, congruence);
      return;
    }
    if (twin != no_id) table_.erase(canonical.hash, twin);
    table_.erase(hash_of(key(id)), id);
    std::ranges::copy(canonical.children, stored);
    table_.insert(canonical.hash, id);
  }
  if (analysis_ != nullptr && analysis_->absorb(class_of(id), id)) mark_uses_stale(class_of(id));
}

void EGraph::drop_unlisted(Class& entry) {
  if (!std::exchange(entry.has_unlisted, false)) return;
  NodeId node = std::exchange(entry.first_node, no_id);
  while (node != no_id) {
    const NodeId next = std::exchange(nodes_[node].next, no_id);
    if (nodes_[node].state == Node::Listed) splice(nodes_, entry.first_node, entry.last_node, node, node);
    node = next;
  }
}

} // namespace egc::egraph
