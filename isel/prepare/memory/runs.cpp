#include "isel/prepare/memory/runs.h"

#include "isel/prepare/builder.h"
#include "isel/prepare/memory/passes.h"

#include <llvm/ADT/DenseSet.h>

namespace egc {

namespace {

/// The loads and stores that change places hold at most this many bytes of registers at once.
constexpr std::int64_t max_bytes_in_flight = 64;

} // namespace

std::vector<Run> find_runs(const Editor& editor, const Target& target) {
  const ir::Function& function = editor.function;
  Addresses addresses(editor, target.library);
  std::vector<Run> runs;
  Run run;
  const auto end_run = [&] {
    if (run.size() > 1) runs.push_back(run);
    run.clear();
  };
  for (const ir::Block& block : function.blocks) {
    for (const ValueId id : block.instructions) {
      const ir::Instruction& access = function.body[id];
      if (access.effect == ir::Effect::None) continue;
      const bool is_pair = access.op.code >= primitive_count &&
                           target.library[target.library.operations[access.op.code].name].ends_with(".pair");
      if ((access.op.code == Load || access.op.code == Store || is_pair) && !access.is_volatile) {
        const std::int64_t distance = is_pair ? editor.constant_of(access.operands[1])->getSExtValue() : 0;
        const auto [base, offset] = addresses(access.operands[0]);
        // Far offsets would overflow when compared, or wrap in a short pointer.
        const bool is_near = llvm::isInt<30>(offset);
        const std::int64_t start = is_near ? offset : 0;
        run.push_back({id, region_of(function, target, access), is_near ? base : ~id, start,
                       start + distance + Access(access.op).bits / 8, access.effect == ir::Effect::Writes, is_pair});
      } else {
        end_run();
      }
    }
    end_run();
  }
  return runs;
}

bool conflict(const ir::Function& function, const PlainAccess& a, const PlainAccess& b) {
  if (!a.is_store && !b.is_store) return false;
  return a.shares_base(b) ? a.start < b.end && b.start < a.end : may_overlap(function, a.region, b.region);
}

bool forward_stores(Editor& editor, const std::vector<Run>& runs) {
  ir::Function& function = editor.function;
  llvm::DenseMap<ValueId, std::pair<ValueId, unsigned>> forwarded; // For a load, the store and the offset in it.
  llvm::DenseSet<ValueId> dead;
  for (const Run& run : runs) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      for (std::size_t j = i; j-- > 0 && i - j <= max_reach;) {
        const PlainAccess &later = run[i], &earlier = run[j];
        if (forwarded.contains(earlier.id) || !conflict(function, earlier, later)) continue;
        if (later.is_store && earlier.is_store) {
          if (later.covers(earlier)) dead.insert(earlier.id);
          continue;
        }
        if (earlier.is_store && earlier.covers(later))
          forwarded[later.id] = {earlier.id, 8 * (later.start - earlier.start)};
        break;
      }
    }
  }
  if (forwarded.empty() && dead.empty()) return false;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    const auto found = forwarded.find(id);
    if (found == forwarded.end()) return dead.contains(id);
    const auto [store, offset] = found->second;
    editor.replace(id, builder.slice(function.body[store].operands[1], offset, builder.bits(id)));
    return true;
  });
  return true;
}

void sink_stores(Editor& editor, const std::vector<Run>& runs) {
  ir::Function& function = editor.function;
  llvm::DenseMap<ValueId, llvm::SmallVector<ValueId>> followers; // The stores to put after a load.
  llvm::DenseSet<ValueId> moved;
  const auto bytes_of = [&](const PlainAccess& access) {
    return Access(function.body[access.id].op).bits / 8 << access.is_pair;
  };
  for (const Run& run : runs) {
    for (std::size_t first = 0; first < run.size(); ++first) {
      if (!run[first].is_store) continue;
      std::size_t last_load = first;
      std::int64_t bytes = 0;
      for (std::size_t i = first; i < run.size() && (bytes += bytes_of(run[i])) <= max_bytes_in_flight; ++i) {
        if (run[i].is_store) continue;
        if (std::any_of(&run[first], &run[i],
                        [&](const PlainAccess& other) { return conflict(function, other, run[i]); }))
          break;
        last_load = i;
      }
      for (std::size_t i = first; i < last_load; ++i) {
        if (!run[i].is_store) continue;
        followers[run[last_load].id].push_back(run[i].id);
        moved.insert(run[i].id);
      }
      first = last_load;
    }
  }
  if (moved.empty()) return;
  for (ir::Block& block : function.blocks) {
    for (const ValueId id : std::exchange(block.instructions, {})) {
      if (!moved.contains(id)) block.instructions.push_back(id);
      llvm::append_range(block.instructions, followers.lookup(id));
    }
  }
}

void merge_accesses(Editor& editor, const Target& target) {
  std::vector<Run> runs = find_runs(editor, target);
  if (forward_stores(editor, runs)) runs = find_runs(editor, target);
  for (const bool stores : {false, true})
    if (join_neighbours(editor, target, runs, stores)) runs = find_runs(editor, target);
  std::erase_if(runs, [&](const Run& run) { return target.memory_kind(Access(editor[run[0].id].op).space).is_cheap; });
  sink_stores(editor, runs);
}

} // namespace egc
