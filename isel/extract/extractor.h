#pragma once

#include "isel/extract/copies.h"
#include "isel/extract/exact.h"
#include "isel/extract/improve.h"
#include "isel/saturate/saturator.h"

namespace egc {

/// An option for each slot that the roots need.
struct Cover {
  const Choices& choices;
  std::span<const OptionId> chosen;
  double cost() const { return choices.cost_of(chosen); }
};

inline std::vector<SlotId> used_slots(const Cover& cover) {
  return cover.choices.used_slots(cover.chosen);
}

struct Finalists {
  CoverProof proof;
  /// The cheapest that it found, and then any that may need fewer copies or spills.
  std::vector<std::vector<OptionId>> covers;
};

/// Finds a cheap cover of a saturated e-graph.
class Extractor {
public:
  Extractor(ValueGraph& graph, CostModel& costs, Saturator& saturator)
      : graph_(graph), saturator_(saturator), choices_(graph, costs), count_copies_(choices_, graph, costs.target),
        copy_cost_(costs.copy_cost()) {}

  /// Where there is none, sets the graph's origin to the instruction at fault and throws.
  Cover extract(unsigned improvements);
  /// The same, with each slot's option chosen as if nothing were shared.
  Cover extract_trees();
  /// Looks for a cheaper cover than the last one extracted.
  Finalists search();
  /// Takes one of the covers of a search.
  Cover adopt(std::span<const OptionId> chosen);
  Cover cover() const { return {choices_, estimate_.choice}; }

private:
  using Sources = llvm::SmallVector<SlotId, max_locations>;

  void find_any_cover();
  bool estimate();
  void improve_second_estimate();
  void refine(double copies);
  void allow_all_options();
  std::optional<double> copy_cost();
  bool lower_uncovered(bool in_any_location);
  std::vector<bool> find_circles() const;
  std::vector<bool> find_uncovered() const;
  Sources conflicting_sources(ClassId value) const;
  void leave_only_copies(const Sources& sources, SlotId home);
  bool forbid_second_runs();
  [[noreturn]] void report_uncovered();

  ValueGraph& graph_;
  Saturator& saturator_;
  Choices choices_;
  CopyCounter count_copies_;
  double copy_cost_;
  Estimator estimator_;
  Improver improver_;
  Estimate estimate_, first_estimate_;
  std::vector<ChoiceGraph::Option> all_options_; // Before `forbid_second_runs` ruled any out, if it has.
  NodeId dead_end_ = no_id; // As it was before circles were broken, which gives such nodes company.
};

} // namespace egc
