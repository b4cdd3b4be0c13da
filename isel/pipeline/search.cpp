// Copies and spills come after extraction, so the cheapest cover may not give the cheapest code. The exact extractor's
// finalists are therefore each finished, and the best is kept.

#include "isel/pipeline/stages.h"
#include "isel/timing.h"

#include <llvm/Support/raw_ostream.h>

namespace egc {

/// The cover of -O2's smaller graph is among the rivals.
Cover Pipeline::select_best(ir::Function& function, const Effort& effort) {
  if (!effort.saturates_further) {
    search(function, effort);
    return extractor_->cover();
  }
  const Effort usual;
  ir::Function usual_function = function;
  Flow other_flow = flow_; // Selection may drop branches.
  reset(usual);
  const CodeCost usual_cost = final_cost(usual_function, select(usual_function, usual));
  std::swap(flow_, other_flow);
  reset(effort);
  if (!usual_cost.beats(search(function, effort))) return extractor_->cover();
  reporter_.pass_over_search();
  reset(usual);
  function = std::move(usual_function);
  flow_ = std::move(other_flow);
  return select(function, usual);
}

/// Leaves the extractor with the cover whose code is cheapest, and gives that cost.
CodeCost Pipeline::search(ir::Function& function, const Effort& effort) {
  select(function, effort);
  const Finalists search = timed("search", [&] { return extractor_->search(); });
  CodeCost least{infinite_cost};
  std::size_t best = 0;
  for (const auto [index, chosen] : llvm::enumerate(search.covers)) {
    if (const CodeCost cost = final_cost(function, extractor_->adopt(chosen)); cost.beats(least)) {
      least = cost;
      best = index;
    }
  }
  reporter_.add_search(extractor_->adopt(search.covers[0]).cost(), search.proof);
  if (best != 0) reporter_.pass_over_search();
  extractor_->adopt(search.covers[best]);
  return least;
}

/// Infinite if the cover has no code, as when it needs more registers than a target without spills has.
CodeCost Pipeline::final_cost(const ir::Function& function, const Cover& cover) try {
  MachineFunction code = emit(function, cover);
  schedule_and_allocate(code);
  std::string assembly;
  finish(function, code, assembly);
  return code_cost_;
} catch (const Error& error) {
  if (options_.statistics) llvm::errs() << function.name << ": a cover has no code: " << error.what() << '\n';
  return {infinite_cost};
}

} // namespace egc
