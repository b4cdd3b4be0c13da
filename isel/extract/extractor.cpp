#include "isel/extract/extractor.h"

#include "isel/dump.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace egc {

namespace {
constexpr int max_lowering_rounds = 64;
constexpr float no_copy = 1e9;
} // namespace

Cover Extractor::extract() {
  for (int round = 0;; ++round) {
    choices_.build();
    estimator_.run(choices_, estimate_);
    if (fills_roots()) break;
    if (round == max_lowering_rounds || !lower_uncovered()) report_uncovered();
  }
  for (;;) {
    const double cost = improver_.run(choices_, estimate_);
    if (!forbid_second_runs()) return {choices_, estimate_.choice, cost};
    estimator_.run(choices_, estimate_);
    if (!fills_roots()) report_uncovered();
  }
}

bool Extractor::fills_roots() const {
  return std::ranges::none_of(choices_.roots, [&](SlotId root) { return estimate_.choice[root] == no_option; });
}

/// Tries the rules held back on the deepest classes that have no cover. False if there are none to try.
bool Extractor::lower_uncovered() {
  std::vector<bool> hopeful(choices_.slots.size());
  std::vector<ClassId> lowered;
  for (const SlotId slot : estimate_.order) {
    hopeful[slot] = estimate_.choice[slot] != no_option;
    const auto& options = choices_.slots[slot];
    for (OptionId option = options.first_option; !hopeful[slot] && option < options.end_option; ++option)
      hopeful[slot] =
          std::ranges::all_of(choices_.operands_of(option), [&](SlotId operand) { return hopeful[operand]; });
    const ClassId value = choices_.demands[slot].value;
    if (hopeful[slot] || value == no_id || !saturator_.can_lower_further(value)) continue;
    hopeful[slot] = true;
    lowered.push_back(value);
  }
  std::ranges::sort(lowered);
  lowered.erase(std::ranges::unique(lowered).begin(), lowered.end());
  for (const ClassId value : lowered) saturator_.lower_further(value);
  return !lowered.empty();
}

/// Every use of a class must see the same open bits. If the cover settles them in two locations, this keeps one and
/// leaves the others only copies. True if it did.
bool Extractor::forbid_second_runs() {
  bool forbade = false;
  for (SlotId slot = 0; slot < choices_.slots.size(); ++slot) {
    const ClassId value = choices_.demands[slot].value;
    if (improver_.references(slot) == 0 || value == no_id || !choices_.must_run_once(estimate_.choice[slot])) continue;
    llvm::SmallVector<SlotId, max_locations> sources;
    for (LocationId location = 0; location < max_locations; ++location) {
      const SlotId other = choices_.find_slot(value, location);
      if (other != no_id && improver_.references(other) != 0 &&
          choices_.ways[estimate_.choice[other]].kind != Way::Copy)
        sources.push_back(other);
    }
    if (sources.size() < 2) continue;

    const auto copy_cost = [&](SlotId home) {
      float total = 0;
      for (const SlotId other : sources) {
        float least = other == home ? 0 : no_copy;
        for (OptionId option = choices_.slots[other].first_option; option < choices_.slots[other].end_option; ++option)
          if (choices_.ways[option].kind == Way::Copy && choices_.operands_of(option)[0] == home)
            least = std::min(least, choices_.options[option].cost);
        total += least;
      }
      return total;
    };
    const SlotId home = std::ranges::min(sources, {}, copy_cost);
    if (copy_cost(home) >= no_copy) {
      settle_without_copies(sources);
      return true;
    }
    keep_only(home, sources);
    forbade = true;
  }
  return forbade;
}

void Extractor::keep_only(SlotId home, std::span<const SlotId> sources) {
  for (const SlotId other : sources)
    for (OptionId option = choices_.slots[other].first_option; option < choices_.slots[other].end_option; ++option)
      if (other != home && choices_.ways[option].kind != Way::Copy) choices_.options[option].cost = infinite_cost;
}

/// Where no copy joins the locations, keeps the first that can serve every user.
void Extractor::settle_without_copies(std::span<const SlotId> sources) {
  const auto options = choices_.options;
  for (const SlotId home : sources) {
    choices_.options = options;
    keep_only(home, sources);
    estimator_.run(choices_, estimate_);
    if (fills_roots()) break;
  }
}

void Extractor::report_uncovered() {
  const auto is_open = [&](SlotId slot) { return slot == no_id || estimate_.choice[slot] == no_option; };
  const auto is_nowhere = [&](ClassId value) {
    return llvm::all_of(llvm::seq<unsigned>(max_locations),
                        [&](LocationId location) { return is_open(choices_.find_slot(value, location)); });
  };
  // Follows open slots down from the roots, to the last class that no location can have.
  std::vector<bool> seen(choices_.slots.size());
  SlotId slot = *std::ranges::find_if(choices_.roots, is_open);
  ClassId culprit = choices_.demands[slot].value;
  for (;;) {
    seen[slot] = true;
    if (choices_.demands[slot].value != no_id) culprit = choices_.demands[slot].value;
    const auto candidates = choices_.successors(slot);
    const auto next = std::ranges::find_if(candidates, [&](SlotId operand) {
      const ClassId value = choices_.demands[operand].value;
      return !seen[operand] && is_open(operand) && (value == no_id || is_nowhere(value));
    });
    if (next == candidates.end()) break;
    slot = *next;
  }
  graph_.origin = graph_.facts(culprit).origin;
  throw Error("no instruction or rule of this target covers {}", describe_node(graph_, graph_.founder(culprit)));
}

} // namespace egc
