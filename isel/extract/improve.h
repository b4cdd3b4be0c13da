#pragma once

#include "isel/extract/estimate.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <optional>

namespace egc {

/// Lowers the true cost of a cover, in which a slot is paid for once however many use it. It tries each other option of
/// each used slot, and counts references to see exactly what that adds and frees.
class Improver {
public:
  /// Changes the estimate's choices, which must fill the roots. Gives the cost of the cover.
  double run(const ChoiceGraph& graph, Estimate& estimate);
  /// Takes a cover as it is, and gives its cost.
  double adopt(const ChoiceGraph& graph, Estimate& estimate);
  /// Goes on from `adopt`, and gives the change in cost.
  double improve_all();
  /// Goes on from any of these, with a penalty that depends on the whole cover. It stands at `present`, and one
  /// change lowers it by at most `reach`.
  void refine(llvm::function_ref<double()> penalty, double present, double reach);
  /// What another option of a used slot would add to the cost, unless that makes a cycle or changes too much.
  std::optional<double> price(SlotId slot, OptionId option);
  /// How many times the cover uses a slot.
  unsigned references(SlotId slot) const { return references_[slot]; }

private:
  struct Undo {
    SlotId slot;
    OptionId choice;
    int references;
  };

  struct Marks {
    std::uint32_t sole = 0, seen = 0; // They hold while equal to `marking_` and `search_`.
    std::uint8_t changed = 0;         // The last round in which a trial that paid off touched it.
    bool is_acquiring = false;
  };

  bool improve(SlotId slot);
  bool frees_nothing(OptionId option, OptionId present) const;
  void mark_sole_uses(OptionId option);
  bool is_sole(SlotId slot) const { return marks_[slot].sole == marking_; }
  bool try_option(SlotId slot, OptionId option);
  bool begin_trial(SlotId slot, OptionId option);
  void undo_trial();
  /// How much dearer than the present options a trial may be, and still gain.
  double slack() const { return std::min(penalty_, reach_); }
  bool pays_off();
  bool acquire(SlotId slot);
  bool release(SlotId owner, OptionId option);
  double added_cost(OptionId option) const;
  bool reaches_itself(SlotId slot);
  void remember(SlotId slot) { undo_.push_back({slot, estimate_->choice[slot], references_[slot]}); }

  const ChoiceGraph* graph_ = nullptr;
  Estimate* estimate_ = nullptr;
  std::vector<int> references_;
  std::vector<Marks> marks_;
  std::vector<Undo> undo_;
  std::vector<SlotId> work_, reached_;
  double change_ = 0;
  llvm::function_ref<double()> penalty_of_;
  double penalty_ = 0, reach_ = 0;
  std::uint32_t search_ = 0, marking_ = 0;
  bool charges_for_sole_ = false, leans_on_sole_ = false;
  int budget_ = 0;
};

} // namespace egc
