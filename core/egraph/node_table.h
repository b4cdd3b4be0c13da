#pragma once

#include "core/egraph/node.h"

#include <utility>
#include <vector>

namespace egc::egraph {

/// A set of node ids under given hashes, with linear probing.
///
/// Most nodes that are looked for have a young child. So there is a table for each run of class ids, which has the
/// nodes whose youngest child is among them, and the busy tables stay in the cache however large the graph grows.
class NodeTable {
public:
  struct Hash {
    ClassId youngest; // 0 for a leaf.
    std::uint32_t bits;
  };

  NodeTable() { clear(); }

  void clear() {
    parts_.resize(1);
    parts_[0].slots.assign(initial_size, Slot{});
    parts_[0].size = 0;
  }

  /// Classes are made in order, and each is announced before it is a child.
  void expect(ClassId id) {
    if (id / classes_per_part == parts_.size()) parts_.push_back({std::vector<Slot>(initial_size)});
  }

  template <class Equal>
  NodeId find(Hash hash, const Equal& equal) const {
    const Part& part = part_of(hash);
    for (std::size_t i = part.wrap(hash.bits);; i = part.wrap(i + 1))
      if (const Slot slot = part.slots[i]; slot.node == no_id || (slot.hash == hash.bits && equal(slot.node)))
        return slot.node;
  }

  void prefetch(Hash hash) const { __builtin_prefetch(&part_of(hash).slots[part_of(hash).wrap(hash.bits)]); }

  void insert(Hash hash, NodeId node) {
    Part& part = parts_[hash.youngest / classes_per_part];
    if (++part.size * 3 > part.slots.size() * 2) part.grow();
    part.place({hash.bits, node});
  }

  void erase(Hash hash, NodeId node) { parts_[hash.youngest / classes_per_part].erase({hash.bits, node}); }

private:
  static constexpr std::size_t initial_size = 1024, classes_per_part = 2048;

  struct Slot {
    std::uint32_t hash = 0;
    NodeId node = no_id;
  };

  struct Part {
    std::vector<Slot> slots;
    std::size_t size = 0;

    std::size_t wrap(std::size_t index) const { return index & (slots.size() - 1); }

    void place(Slot slot) {
      std::size_t i = wrap(slot.hash);
      while (slots[i].node != no_id) i = wrap(i + 1);
      slots[i] = slot;
    }

    void grow() {
      for (const Slot slot : std::exchange(slots, std::vector<Slot>(slots.size() * 2)))
        if (slot.node != no_id) place(slot);
    }

    void erase(Slot slot) {
      std::size_t hole = wrap(slot.hash);
      for (; slots[hole].node != slot.node; hole = wrap(hole + 1))
        if (slots[hole].node == no_id) return;
      // Moving later entries back keeps every probe sequence unbroken, with no tombstones.
      for (std::size_t i = wrap(hole + 1); slots[i].node != no_id; i = wrap(i + 1)) {
        if (wrap(i - slots[i].hash) < wrap(i - hole)) continue;
        slots[hole] = slots[i];
        hole = i;
      }
      slots[hole] = {};
      --size;
    }
  };

  const Part& part_of(Hash hash) const { return parts_[hash.youngest / classes_per_part]; }

  std::vector<Part> parts_;
};

} // namespace egc::egraph
