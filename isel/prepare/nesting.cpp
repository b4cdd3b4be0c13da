// After Bahmann, Reissmann, Jahre and Meyer, "Perfect reconstructability of control flow from demand dependence
// graphs".

#include "isel/prepare/nesting.h"

#include "core/error.h"
#include "isel/prepare/funnel.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace egc {

namespace {

using Edges = llvm::SmallVector<Edge, 4>;

constexpr std::size_t most_remembered_exits = 16;

/// One pass over a function. Changing the branches puts its loops out of date, so it changes only one or the other.
class Round {
public:
  Round(Editor& editor, const Divergence& divergence, bool nests_all)
      : editor_(editor), loops_(editor.loops()), divergence_(divergence), nests_all_(nests_all),
        count_(editor.function.blocks.size()), beside_(count_), loop_edges_(count_), is_open_(count_),
        joins_(count_, no_block), back_edges_(count_) {
    std::iota(beside_.begin(), beside_.end(), 0);
    for (BlockId from = 0; from < count_; ++from)
      for (const BlockId to : editor.block(from).successors) {
        back_edges_[to] += is_back({from, to}) ? 1 : 0;
        for (BlockId loop = loops_.loop_of(from); ends_round(loop, to); loop = loops_.outer(loop))
          loop_edges_[loop].push_back({from, to});
      }
  }

  /// True if it changed anything.
  bool run() {
    // Branches with one way on come first, from the inside, so that each finds those within it done.
    for (BlockId id = count_; id-- > 0;)
      if (is_wanted(id)) nest(id, false);
    for (BlockId id = 0; id < count_; ++id)
      if (is_wanted(id)) nest(id, true);
    return changed_ || close_loops();
  }

  bool is_stuck = false; // Some branch shares blocks with one that was not to be nested.

private:
  /// An edge that is still found after a funnel has taken it.
  struct Outlet {
    BlockId from;
    unsigned position;
  };

  bool is_wanted(BlockId id) const { return id < count_ && (nests_all_ || divergence_.branches[id]); }
  bool is_back(Edge edge) const { return edge.from < count_ && edge.to <= edge.from; }

  /// Whether an edge from within a loop to a block repeats or leaves the loop.
  bool ends_round(BlockId loop, BlockId to) const {
    return loop != no_block && (to == loop || !loops_.contains(loop, beside_[to]));
  }

  bool ends_loop(BlockId id) const {
    const BlockId loop = loops_.loop_of(beside_[id]);
    if (loop == no_block) return false;
    const Edges& edges = loop_edges_[loop];
    return edges.size() == 2 && edges[0].from == id && edges[1].from == id;
  }

  unsigned entering_count(BlockId id) const { return editor_.block(id).predecessors.size() - back_edges_[id]; }

  void nest(BlockId first, bool may_fork) {
    for (llvm::SmallVector<BlockId> work{first}; !work.empty();) {
      const BlockId head = work.pop_back_val();
      if (editor_.block(head).exit == ir::Block::Branch && joins_[head] == no_block && !ends_loop(head))
        while (reshape(head, may_fork, work)) changed_ = true;
    }
  }

  /// The edges that leave the blocks which only one edge leads to. Empty if they leave or repeat its loop. It lists the
  /// branches that it meets and that are not nested yet, outermost first.
  Edges arm_exits(Edge entry, llvm::SmallVectorImpl<BlockId>& unnested) {
    const BlockId loop = loops_.loop_of(beside_[entry.from]);
    arrivals_.resize(beside_.size());
    ++walk_;
    Edges edges{entry};
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const BlockId to = edges[i].to;
      if (ends_round(loop, to)) return {};
      if (is_back(edges[i])) continue;
      if (arrivals_[to].walk != walk_) arrivals_[to] = {walk_, entering_count(to)};
      if (--arrivals_[to].missing != 0) continue;
      BlockId last = to;
      while (joins_[last] != no_block) last = joins_[last];
      if (editor_.block(last).exit == ir::Block::Branch) unnested.push_back(last);
      add_ways_on(last, edges);
    }
    llvm::erase_if(edges,
                   [&](Edge edge) { return arrivals_[edge.to].walk != walk_ || arrivals_[edge.to].missing == 0; });
    return edges;
  }

  /// Passes over the arms of a branch whose exits are known. Otherwise a chain of cases that fall through would be
  /// walked again for each.
  void add_ways_on(BlockId id, Edges& edges) const {
    const auto known = exits_.find(id);
    if (known == exits_.end()) {
      for (const BlockId to : editor_.block(id).successors) edges.push_back({id, to});
      return;
    }
    // A branch has become a jump if one funnel took both its edges.
    for (const auto [from, position] : known->second)
      if (const auto& successors = editor_.block(from).successors; position < successors.size())
        edges.push_back({from, successors[position]});
  }

  void remember_exits(BlockId head, const Edges& edges) {
    if (edges.size() > most_remembered_exits) return;
    for (const auto [from, to] : edges)
      exits_[head].push_back({from, editor_.block(from).successors[0] == to ? 0U : 1U});
  }

  /// Takes one step, if any is needed and possible. Unless it `may_fork`, it leaves arms that lead to several blocks.
  /// New branches go on the work list.
  bool reshape(BlockId head, bool may_fork, llvm::SmallVectorImpl<BlockId>& work) {
    exits_.erase(head);
    llvm::SmallVector<BlockId> unnested;
    const std::array arms{arm_exits({head, editor_.block(head).successors[0]}, unnested),
                          arm_exits({head, editor_.block(head).successors[1]}, unnested)};
    if (arms[0].empty() || arms[1].empty()) {
      is_open_[loops_.loop_of(beside_[head])] = true;
      return false;
    }
    Edges all = arms[0];
    all.append(arms[1]);
    llvm::SmallDenseMap<BlockId, unsigned, 4> arrivals;
    for (const Edge& edge : all) ++arrivals[edge.to];
    if (arrivals.size() > 1 && !may_fork) {
      remember_exits(head, all);
      return false;
    }
    // Only a target that nothing else leads to can become the arm of a later branch.
    const auto ready = llvm::find_if(all, [&](Edge edge) { return arrivals[edge.to] == entering_count(edge.to); });
    if (ready == all.end() && arrivals.size() > 1) {
      is_stuck = true;
      return false;
    }
    if (ready == all.end() || arrivals.size() > 1) {
      if (ready != all.end()) std::swap(all[0], *ready);
      llvm::append_range(work, llvm::reverse(add_funnel(head, all)));
      // Those may now have one way on. Taken from the outside, each would funnel all the edges of those within it.
      for (const BlockId inner : llvm::reverse(unnested))
        if (arrivals.size() > 1 && is_wanted(inner)) nest(inner, false);
      return true;
    }
    for (const Edges& arm : arms) {
      if (arm.size() == 1 && (arm[0].from == head || editor_.block(arm[0].from).exit == ir::Block::Jump)) continue;
      add_funnel(head, arm);
      return true;
    }
    joins_[head] = ready->to;
    return false;
  }

  llvm::SmallVector<BlockId, 2> add_funnel(BlockId head, const Edges& edges) {
    const auto added = funnel(editor_, edges);
    beside_.resize(editor_.function.blocks.size(), BlockId(beside_[head]));
    joins_.resize(beside_.size(), no_block);
    back_edges_.resize(beside_.size());
    return added;
  }

  /// Gives open loops one block that either repeats or leaves them. One that shares an edge with an open loop within
  /// it must wait for the next round.
  bool close_loops() {
    std::vector<BlockId> latches(count_, no_block); // By loop.
    std::vector<bool> must_wait(count_);
    for (BlockId loop = count_; loop-- > 0;) {
      if (!is_open_[loop]) continue;
      Edges& edges = loop_edges_[loop];
      for (const Edge& edge : edges)
        for (BlockId outer = loops_.outer(loop); ends_round(outer, edge.to); outer = loops_.outer(outer))
          must_wait[outer] = true;
      if (must_wait[loop]) continue;
      std::swap(edges[0], *llvm::find_if(edges, [&](Edge edge) { return edge.to == loop; }));
      latches[loop] = add_funnel(loops_.outer(loop) == no_block ? 0 : loops_.outer(loop), edges)[0];
      beside_[latches[loop]] = loop;
      changed_ = true;
    }
    if (changed_) pass_through_latches(latches);
    return changed_;
  }

  /// A value that is used after its loop may no longer dominate the way out.
  void pass_through_latches(std::span<const BlockId> latches) {
    llvm::DenseMap<ValueId, ValueId> passed;
    const auto pass = [&](ValueId value, BlockId home, BlockId latch) {
      llvm::SmallVector<ValueId, 4> operands;
      for (const BlockId from : editor_.block(latch).predecessors)
        operands.push_back(loops_.dominators.dominates(home, from) ? value : editor_.undefined(editor_[value].bits));
      return editor_.phi(latch, editor_.type_of(value), operands);
    };
    editor_.rewrite_uses([&](ValueId value, BlockId user) {
      const BlockId home = value < divergence_.block_of.size() ? divergence_.block_of[value] : 0;
      for (const BlockId loop : loops_.left(home, beside_[user])) {
        if (latches[loop] == no_block) continue;
        if (!passed.contains(value)) passed.try_emplace(value, pass(value, home, latches[loop]));
        value = passed[value];
      }
      return value;
    });
  }

  Editor& editor_;
  const Loops& loops_;
  const Divergence& divergence_;
  const bool nests_all_;
  const BlockId count_;
  std::vector<BlockId> beside_;      // For each block, one of the first `count_` that is in the same loops.
  std::vector<Edges> loop_edges_;    // Those that repeat or leave each loop.
  std::vector<bool> is_open_;        // Lanes may part in the loop and not meet again before its end.
  std::vector<BlockId> joins_;       // For each branch that is nested, the block where its arms meet.
  std::vector<unsigned> back_edges_; // How many lead to each block.
  /// For branches that wait to fork, the edges that leave their arms. Each is nested before those within it.
  llvm::DenseMap<BlockId, llvm::SmallVector<Outlet, 4>> exits_;
  struct Arrivals {
    unsigned walk = 0, missing = 0;
  };
  std::vector<Arrivals> arrivals_; // The edges into each block that a walk of `arm_exits` has yet to meet.
  unsigned walk_ = 0;
  bool changed_ = false;
};

} // namespace

Divergence nest_divergent_branches(Editor& editor, const Target& target) {
  for (bool nests_all = false;;) {
    Divergence divergence(editor.function, editor.loops(), target);
    Round round(editor, divergence, nests_all);
    if (round.run())
      editor.tidy();
    else if (!round.is_stuck)
      return divergence;
    else if (std::exchange(nests_all, true))
      throw Error("the control flow cannot be nested");
  }
}

} // namespace egc
