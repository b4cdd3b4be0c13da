#include "core/egraph/egraph.h"

#include <algorithm>
#include <utility>

namespace egc::egraph {

namespace {

// A batch has no lists of parents, so it is repaired by sweeps. Past this many, making the lists is cheaper.
constexpr unsigned max_sweeps = 16;

using Head = std::array<ClassId, Node::inline_arity>;

/// Of a node with these first children, and these further ones.
NodeTable::Hash hash_of(Op op, std::uint64_t payload, Head head, std::span<const ClassId> tail) {
  const auto mix = [](std::uint64_t word) {
    const auto product = __uint128_t(word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return std::uint64_t(product) ^ std::uint64_t(product >> 64);
  };
  std::uint64_t hash = mix(payload) + op;
  ClassId youngest = std::max(head[0], head[1]);
  for (const ClassId child : tail) {
    hash = mix(hash) + child;
    youngest = std::max(youngest, child);
  }
  return {youngest, std::uint32_t(mix(mix(hash) ^ (std::uint64_t(head[1]) << 32 | head[0])))};
}

/// As the node is stored, which may not be canonical.
NodeTable::Hash hash_of(const EGraph& graph, const Node& node) {
  if (node.arity <= Node::inline_arity) return hash_of(node.op, node.payload, node.held, {});
  const auto children = graph.children(node);
  return hash_of(node.op, node.payload, {children[0], children[1]}, children.subspan(Node::inline_arity));
}

/// Appends one linked list to another.
template <class Link, class List>
void splice(Array<Link>& links, List& list, List more) {
  if (more.first == no_id) return;
  (list.first == no_id ? list.first : links[list.last].next) = more.first;
  list.last = more.last;
}

} // namespace

class EGraph::CanonicalKey {
public:
  CanonicalKey() = default;
  CanonicalKey(const EGraph& graph, const Key& key) { assign(graph, key); }

  [[gnu::always_inline]] void assign(const EGraph& graph, const Key& key) {
    op = key.op;
    arity = key.children.size();
    payload = key.payload;
    Head first{arity > 0 ? graph.find(key.children[0]) : 0, arity > 1 ? graph.find(key.children[1]) : 0};
    if (op < graph.commutative_.size() && graph.commutative_[op] && first[0] > first[1]) std::swap(first[0], first[1]);
    children_[0] = first[0];
    children_[1] = first[1];
    for (unsigned i = Node::inline_arity; i < arity; ++i) children_[i] = graph.find(key.children[i]);
    hash = hash_of(op, payload, first, is_wide() ? children().subspan(Node::inline_arity) : std::span<const ClassId>());
  }

  bool is_wide() const { return arity > Node::inline_arity; }
  Head head() const { return {children_[0], children_[1]}; }
  std::span<const ClassId> children() const { return {children_.data(), arity}; }
  bool is_key_of(const EGraph& graph, const Node& node) const {
    if (node.op != op || node.payload != payload || node.arity != arity) return false;
    if (is_wide()) return std::ranges::equal(children(), graph.children(node));
    return node.held[0] == children_[0] && node.held[1] == children_[1];
  }

  Op op;
  std::uint8_t arity;
  NodeTable::Hash hash;
  std::uint64_t payload;

private:
  std::array<ClassId, max_arity> children_;
};

void EGraph::clear() {
  nodes_.clear();
  wide_children_.clear();
  founders_.clear();
  leaders_.clear();
  table_.clear();
  listed_count_ = class_count_ = 0;
  lists_.clear();
  members_.clear();
  uses_.clear();
  with_unlisted_.clear();
  stale_uses_.clear();
  batch_start_ = no_id;
  is_batch_stale_ = false;
}

void EGraph::release() {
  clear();
  const auto free = [](auto&... arrays) { (std::exchange(arrays, {}), ...); };
  free(nodes_, wide_children_, founders_, leaders_, table_, lists_, members_, uses_);
}

void EGraph::set_commutative(Op op) {
  if (op >= commutative_.size()) commutative_.resize(op + 1);
  commutative_[op] = true;
}

[[gnu::always_inline]] inline NodeId EGraph::lookup(const CanonicalKey& key) const {
  return table_.find(key.hash, [&](NodeId id) { return key.is_key_of(*this, nodes_[id]); });
}

NodeId EGraph::lookup(const Key& key) const {
  return lookup(CanonicalKey(*this, key));
}

NodeId EGraph::insert(const CanonicalKey& key, ClassId id, Node::State state) {
  const auto node = NodeId(nodes_.size());
  const Head held = key.is_wide() ? Head{std::uint32_t(wide_children_.size())} : key.head();
  if (key.is_wide()) wide_children_.append(key.children().begin(), key.children().end());
  nodes_.push_back({key.payload, held, id, key.op, key.arity, state});
  table_.insert(key.hash, node);
  if (batch_start_ == no_id) link(node, id);
  if (state != Node::Listed) return node;
  ++listed_count_;
  if (analysis_ != nullptr && analysis_->absorb(id, node)) mark_uses_stale(id);
  return node;
}

/// Nodes are linked in their order. The owner must have lists, or be the next class to get them.
void EGraph::link(NodeId id, ClassId owner) {
  members_.push_back({});
  if (!has_lists(owner)) lists_.push_back({});
  const Node& node = nodes_[id];
  if (node.state != Node::Listed) return;
  splice(members_, lists_[owner].nodes, {id, id});
  lists_[owner].operations |= bit_of(node.op);
  for (const ClassId child : children(node)) {
    ClassLists& lists = lists_[find(child)];
    const auto use = std::uint32_t(uses_.size());
    uses_.push_back({id});
    splice(uses_, lists.uses, {use, use});
    ++lists.use_count;
  }
}

void EGraph::link_batch() {
  lists_.resize(leaders_.size());
  for (; batch_start_ < nodes_.size(); ++batch_start_) link(batch_start_, class_of(batch_start_));
}

NodeId EGraph::insert_alone(const CanonicalKey& key, Node::State state) {
  const auto id = ClassId(leaders_.size());
  founders_.push_back(nodes_.size());
  leaders_.push_back(id);
  table_.expect(id);
  ++class_count_;
  return insert(key, id, state);
}

NodeId EGraph::add(const Key& key, Node::State state) {
  const CanonicalKey canonical(*this, key);
  const NodeId known = lookup(canonical);
  return known != no_id ? known : insert_alone(canonical, state);
}

/// `known` is what looking up the key gave.
inline NodeId EGraph::equate(const CanonicalKey& key, NodeId known, NodeId equal, Reason reason, Node::State state) {
  if (known != no_id) {
    if (class_of(known) != class_of(equal)) merge(equal, known, reason);
    return known;
  }
  const NodeId node = insert(key, class_of(equal), state);
  if (explanations_ != nullptr) explanations_->record({equal, node, reason});
  return node;
}

NodeId EGraph::add_equal(const Key& key, NodeId equal, Reason reason, Node::State state) {
  const CanonicalKey canonical(*this, key);
  return equate(canonical, lookup(canonical), equal, reason, state);
}

/// A merge may leave a later key stale, but then a sweep is due anyway.
void EGraph::add_all(const Key& keys, std::span<NodeId> nodes, std::optional<Reason> reason) {
  std::array<CanonicalKey, max_at_once> canonical;
  std::array<NodeId, max_at_once> likely;
  const std::size_t count = nodes.size(), arity = keys.children.size() / count;
  for (std::size_t i = 0; i < count; ++i) {
    canonical[i].assign(*this, {keys.op, keys.payload, keys.children.subspan(i * arity, arity)});
    table_.prefetch(canonical[i].hash);
  }
  for (std::size_t i = 0; i < count; ++i) {
    likely[i] = table_.find(canonical[i].hash, [](NodeId) { return true; });
    if (likely[i] != no_id) __builtin_prefetch(&nodes_[likely[i]]);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const CanonicalKey& key = canonical[i];
    const NodeId known = likely[i] != no_id && key.is_key_of(*this, nodes_[likely[i]]) ? likely[i] : lookup(key);
    if (reason)
      nodes[i] = equate(key, known, nodes[i], *reason, Node::Listed);
    else
      nodes[i] = known != no_id ? known : insert_alone(key, Node::Listed);
  }
}

bool EGraph::merge(NodeId a, NodeId b, Reason reason) {
  ClassId kept = class_of(a), lost = class_of(b);
  if (kept == lost) return false;
  if (explanations_ != nullptr) explanations_->record({a, b, reason});
  // The parents of the class that loses its id must be hashed again. Where they are not counted, the older has more.
  const bool have_lists = has_lists(std::max(kept, lost));
  if (have_lists ? lists_[kept].use_count < lists_[lost].use_count : kept > lost) std::swap(kept, lost);
  leaders_[lost] = kept;
  --class_count_;
  mark_uses_stale(lost);
  if (analysis_ != nullptr && analysis_->join(kept, lost)) mark_uses_stale(kept);
  if (!have_lists) return true;

  note_change(founders_[lost]);
  ClassLists &into = lists_[kept], &from = lists_[lost];
  splice(members_, into.nodes, from.nodes);
  splice(uses_, into.uses, from.uses);
  into.operations |= from.operations;
  into.use_count += from.use_count;
  into.has_unlisted |= from.has_unlisted;
  return true;
}

void EGraph::retire(NodeId id, Node::State state) {
  if (state == Node::Removed) table_.erase(hash_of(*this, nodes_[id]), id);
  if (std::exchange(nodes_[id].state, state) != Node::Listed) return;
  --listed_count_;
  if (id >= batch_start_) return;
  note_change(id);
  const ClassId owner = class_of(id);
  if (!lists_[owner].has_unlisted) with_unlisted_.push_back(owner);
  lists_[owner].has_unlisted = true;
}

void EGraph::note_change(NodeId id) {
  if (changed_ != nullptr && id < batch_start_) changed_->push_back(id);
}

void EGraph::mark_uses_stale(ClassId id) {
  is_batch_stale_ = batch_start_ != no_id;
  if (has_lists(id)) for_each_parent(id, [&](NodeId parent) { stale_uses_.push_back(parent); });
}

/// Whether a node that no list of parents holds may need repair.
bool EGraph::is_stale(const Node& node) const {
  const auto has_lost_id = [&](ClassId child) { return leaders_[child] != child; };
  return node.state == Node::Listed && (analysis_ != nullptr || std::ranges::any_of(children(node), has_lost_id));
}

void EGraph::repair() {
  for (unsigned sweeps = 0;; ++sweeps) {
    while (!stale_uses_.empty())
      if (const NodeId id = stale_uses_.pop_back_val(); nodes_[id].state == Node::Listed) repair_node(id);
    if (!std::exchange(is_batch_stale_, false)) break;
    const NodeId first = batch_start_;
    if (sweeps == max_sweeps) link_batch();
    for (NodeId id = first; id < nodes_.size(); ++id)
      if (is_stale(nodes_[id])) repair_node(id);
  }
  for (const ClassId id : with_unlisted_) drop_unlisted(lists_[find(id)]);
  with_unlisted_.clear();
}

void EGraph::finish_rebuild() {
  repair();
  if (batch_start_ == no_id) return;
  link_batch();
  batch_start_ = no_id;
}

void EGraph::repair_node(NodeId id) {
  Node& node = nodes_[id];
  const CanonicalKey canonical(*this, key(id));
  if (!canonical.is_key_of(*this, node)) {
    const NodeTable::Hash old_hash = hash_of(*this, node);
    table_.prefetch(old_hash);
    const NodeId twin = lookup(canonical);
    if (twin != no_id && nodes_[twin].state == Node::Listed) {
      retire(id, Node::Removed);
      merge(id, twin, congruence);
      return;
    }
    if (twin != no_id) table_.erase(canonical.hash, twin);
    table_.erase(old_hash, id);
    if (canonical.is_wide())
      std::ranges::copy(canonical.children(), &wide_children_[node.held[0]]);
    else
      node.held = canonical.head();
    table_.insert(canonical.hash, id);
    note_change(id);
  }
  if (analysis_ != nullptr && analysis_->absorb(class_of(id), id)) mark_uses_stale(class_of(id));
}

void EGraph::drop_unlisted(ClassLists& lists) {
  if (!lists.has_unlisted) return;
  lists.has_unlisted = false;
  for (NodeId node = std::exchange(lists.nodes, {}).first; node != no_id;) {
    const NodeId next = std::exchange(members_[node].next, no_id);
    if (nodes_[node].state == Node::Listed) splice(members_, lists.nodes, {node, node});
    node = next;
  }
}

} // namespace egc::egraph
