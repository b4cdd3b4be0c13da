#include "isel/extract/improve.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <limits>

namespace egc {

namespace {
// A trial gives up after bringing in, or freeing in vain, this many slots. That bounds its time and its recursion.
constexpr int trial_budget = 64;
constexpr int max_rounds = 4;
constexpr double impossible = std::numeric_limits<double>::infinity(), least_gain = 1e-4;
} // namespace

double Improver::run(const ChoiceGraph& graph, Estimate& estimate) {
  const double total = adopt(graph, estimate);
  return total + improve_all();
}

double Improver::adopt(const ChoiceGraph& graph, Estimate& estimate) {
  graph_ = &graph;
  estimate_ = &estimate;
  marks_.assign(graph.slots.size(), {});
  marking_ = search_ = 0;
  penalty_of_ = nullptr;
  penalty_ = 0;
  return graph.count_references(estimate.choice, references_, work_);
}

std::optional<double> Improver::price(SlotId slot, OptionId option) {
  const llvm::SaveAndRestore any_penalty(penalty_, impossible), any_reach(reach_, impossible);
  if (added_cost(option) == impossible) return std::nullopt;
  mark_sole_uses(estimate_->choice[slot]);
  double least = impossible;
  for (const bool charges : {false, true}) {
    const llvm::SaveAndRestore charging(charges_for_sole_, charges);
    if (begin_trial(slot, option)) least = std::min(least, change_);
    undo_trial();
  }
  return least == impossible ? std::nullopt : std::optional(least);
}

void Improver::refine(llvm::function_ref<double()> penalty, double present, double reach) {
  penalty_of_ = penalty;
  penalty_ = present;
  reach_ = reach;
  for (Marks& marks : marks_) marks.changed = 0;
  improve_all();
}

/// A later round looks only at the users of what the one before changed.
double Improver::improve_all() {
  double total = 0;
  bool improved = true;
  for (int round = 0; improved && round < max_rounds; ++round) {
    improved = false;
    const auto has_changed = [&](SlotId slot) { return marks_[slot].changed >= round; };
    for (const SlotId slot : llvm::reverse(estimate_->order)) {
      if (references_[slot] == 0 || graph_->options_of(slot).size() == 1 ||
          (round != 0 && llvm::none_of(graph_->successors(slot), has_changed)))
        continue;
      while (improve(slot)) {
        total += change_;
        improved = true;
        for (const Undo& touched : undo_) marks_[touched.slot].changed = round + 1;
      }
      if (penalty_of_ && penalty_ == 0) return total;
    }
  }
  return total;
}

bool Improver::improve(SlotId slot) {
  const OptionId present = estimate_->choice[slot];
  const double bearable = graph_->options[present].cost + slack();
  mark_sole_uses(present);
  for (OptionId option = graph_->slots[slot].first_option; option < graph_->slots[slot].end_option; ++option) {
    if (option == present || (graph_->options[option].cost >= bearable && frees_nothing(option, present)) ||
        added_cost(option) == impossible)
      continue;
    leans_on_sole_ = false;
    if (try_option(slot, option)) return true;
    // What only the present option uses looks free, which may have led the trial back to it.
    const llvm::SaveAndRestore charging(charges_for_sole_, true);
    if (leans_on_sole_ && !penalty_of_ && try_option(slot, option)) return true;
  }
  return false;
}

/// Whether all that the present option uses would stay in the cover with another.
bool Improver::frees_nothing(OptionId option, OptionId present) const {
  const auto old = graph_->operands_of(present);
  return llvm::all_of(old, [&](SlotId operand) {
    return references_[operand] > std::ssize(old) || llvm::is_contained(graph_->operands_of(option), operand);
  });
}

/// Marks the operands that only this option keeps in the cover.
void Improver::mark_sole_uses(OptionId option) {
  ++marking_;
  for (const SlotId operand : graph_->operands_of(option))
    if (--references_[operand] == 0) marks_[operand].sole = marking_;
  for (const SlotId operand : graph_->operands_of(option)) ++references_[operand];
}

bool Improver::try_option(SlotId slot, OptionId option) {
  if (begin_trial(slot, option) && pays_off()) return true;
  undo_trial();
  return false;
}

/// Makes a change. False if it leaves no cover, or cannot gain.
bool Improver::begin_trial(SlotId slot, OptionId option) {
  const OptionId old = estimate_->choice[slot];
  undo_.clear();
  remember(slot);
  estimate_->choice[slot] = option;
  change_ = graph_->options[option].cost - graph_->options[old].cost;
  budget_ = trial_budget;

  marks_[slot].is_acquiring = true;
  bool fits = true;
  for (const SlotId operand : graph_->operands_of(option)) fits = fits && acquire(operand);
  marks_[slot].is_acquiring = false;
  return fits && release(slot, old) && !reaches_itself(slot);
}

void Improver::undo_trial() {
  for (auto undo = undo_.rbegin(); undo != undo_.rend(); ++undo) {
    estimate_->choice[undo->slot] = undo->choice;
    references_[undo->slot] = undo->references;
  }
}

bool Improver::pays_off() {
  const double penalty = penalty_of_ ? penalty_of_() : 0;
  if (change_ + penalty - penalty_ > -least_gain) return false;
  penalty_ = penalty;
  return true;
}

/// A guess at what an option would add to the present cover.
double Improver::added_cost(OptionId option) const {
  double total = graph_->options[option].cost;
  for (const SlotId operand : graph_->operands_of(option)) {
    if (marks_[operand].is_acquiring) return impossible;
    if (references_[operand] == 0 || (charges_for_sole_ && is_sole(operand))) total += estimate_->cost[operand];
  }
  return total;
}

/// Adds a reference, and if it is the first, fills the slot in the way that looks cheapest now.
bool Improver::acquire(SlotId slot) {
  if (marks_[slot].is_acquiring) return false;
  remember(slot);
  if (references_[slot]++ != 0) return true;
  if (--budget_ < 0) return false;

  marks_[slot].is_acquiring = true;
  double least = impossible;
  for (OptionId option = graph_->slots[slot].first_option; option < graph_->slots[slot].end_option; ++option) {
    if (graph_->options[option].cost >= least) continue;
    if (const double cost = added_cost(option); cost < least) {
      least = cost;
      estimate_->choice[slot] = option;
    }
  }
  bool fits = least != impossible;
  if (fits) change_ += graph_->options[estimate_->choice[slot]].cost;
  for (const SlotId operand : graph_->operands_of(estimate_->choice[slot])) {
    leans_on_sole_ |= is_sole(operand) && graph_->options_of(slot).size() > 1;
    fits = fits && acquire(operand);
  }
  marks_[slot].is_acquiring = false;
  return fits;
}

/// Drops an option's references, and those of all that this frees. True if the trial may then have gained.
bool Improver::release(SlotId owner, OptionId option) {
  work_.assign(graph_->operands_of(option).begin(), graph_->operands_of(option).end());
  budget_ = trial_budget;
  while (!work_.empty()) {
    const SlotId slot = work_.back();
    work_.pop_back();
    remember(slot);
    if (--references_[slot] != 0) continue;
    change_ -= graph_->options[estimate_->choice[slot]].cost;
    if (--budget_ < 0 && change_ > slack() - least_gain) return false;
    // A cycle seems to free all that lies below it, which may be most of the function.
    if (budget_ == -1 && reaches_itself(owner)) return false;
    for (const SlotId operand : graph_->operands_of(estimate_->choice[slot])) work_.push_back(operand);
  }
  return change_ < slack() - least_gain;
}

bool Improver::reaches_itself(SlotId start) {
  ++search_;
  reached_.assign(1, start);
  while (!reached_.empty()) {
    const SlotId slot = reached_.back();
    reached_.pop_back();
    for (const SlotId operand : graph_->operands_of(estimate_->choice[slot])) {
      if (operand == start) return true;
      if (estimate_->component[operand] != estimate_->component[start] || marks_[operand].seen == search_) continue;
      marks_[operand].seen = search_;
      reached_.push_back(operand);
    }
  }
  return false;
}

} // namespace egc
