#include "isel/extract/extractor.h"

#include "isel/dump.h"
#include "isel/extract/claims.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace egc {

namespace {
constexpr int max_lowering_rounds = 64, max_counted_steps = 600;
/// Above a circle, lowering climbs in vain through all that depends on it, so circles are broken this often.
constexpr int rounds_per_circle = 16, max_circle_breaks = 3;
constexpr int first_circle_round = 3; // Then only the deepest circles are, which is cheap.
constexpr std::int64_t max_search_steps = 50'000'000;
constexpr std::size_t max_growth = 32, free_growth = 100'000;

/// Replaces the guesses at sharing by how many users each value has in a cover, wherever they read it. What the cover
/// lacks is shared among those of its slots that could use it, since it may pay only if they all change at once.
/// That keeps more values live, which is not risked where there may be loops.
void share_as_in_cover(Choices& choices, const Estimate& estimate, const Improver& cover, const ValueGraph& graph) {
  struct Prospects {
    int count = 0;
    SlotId last = no_id;
  };
  std::vector<int> users(graph.class_limit());
  const bool is_straight = graph.flow->blocks.size() == 1;
  std::vector<Prospects> prospects(choices.slots.size());
  for (SlotId slot = 0; slot < choices.slots.size(); ++slot) {
    if (cover.references(slot) == 0) continue;
    for (const SlotId operand : choices.successors(slot))
      if (std::exchange(prospects[operand].last, slot) != slot) ++prospects[operand].count;
    const ClassId value = choices.demands[slot].value;
    const OptionId option = estimate.choice[slot];
    const bool reads_itself = choices.ways[option].kind == Way::Copy && !choices.operands_of(option).empty();
    if (value != no_id) users[value] += int(cover.references(slot)) - (reads_itself ? 1 : 0);
  }
  for (SlotId slot = 0; slot < choices.slots.size(); ++slot) {
    const ClassId value = choices.demands[slot].value;
    const int count = value == no_id ? int(cover.references(slot)) : users[value];
    choices.slots[slot].sharing = count > 0 ? count : std::max(1, is_straight ? prospects[slot].count : 0);
  }
}

} // namespace

/// Adds to the graph until the roots have a cover.
void Extractor::find_any_cover() {
  // With no cover to be found, each round can multiply the nodes.
  const std::size_t node_limit = max_growth * graph_.node_limit() + free_growth;
  int breaks = 0;
  dead_end_ = no_id;
  all_options_.clear();
  const auto lower = [&] { return lower_uncovered(false) || lower_uncovered(true); };
  const auto break_circles = [&] {
    if (breaks == 0) dead_end_ = saturator_.first_dead_end();
    return breaks++ < max_circle_breaks && saturator_.break_circles(find_uncovered());
  };
  choices_.build(false);
  if (estimate()) return;
  for (int round = 1;; ++round) {
    choices_.build(true);
    if (estimate()) return;
    if (round % rounds_per_circle == first_circle_round && graph_.node_limit() <= node_limit &&
        saturator_.break_circles(find_circles()))
      continue;
    if (round > max_lowering_rounds || graph_.node_limit() > node_limit ||
        !(round % rounds_per_circle == 0 ? break_circles() || lower() : lower() || break_circles()))
      report_uncovered();
  }
}

Cover Extractor::extract(unsigned improvements) {
  find_any_cover();
  if (improvements > 1) {
    improve_second_estimate();
    while (forbid_second_runs()) {
      improver_.run(choices_, estimate_);
      refine(copy_cost().value_or(0));
    }
    return cover();
  }
  do improvements == 0 ? improver_.adopt(choices_, estimate_) : improver_.run(choices_, estimate_);
  while (forbid_second_runs());
  return cover();
}

Cover Extractor::extract_trees() {
  find_any_cover();
  for (ChoiceGraph::Slot& slot : choices_.slots) slot.sharing = 1;
  estimate();
  do improver_.adopt(choices_, estimate_);
  while (forbid_second_runs());
  return cover();
}

/// Where values have many possible users, the first guesses make whole chains look cheaper than they are.
void Extractor::improve_second_estimate() {
  const double first_cost = improver_.run(choices_, estimate_), first_copies = copy_cost().value_or(0);
  share_as_in_cover(choices_, estimate_, improver_, graph_);
  std::swap(estimate_, first_estimate_);
  estimate();
  const double cost = improver_.run(choices_, estimate_), copies = copy_cost().value_or(0);
  if (cost + copies <= first_cost + first_copies) return refine(copies);
  std::swap(estimate_, first_estimate_);
  improver_.adopt(choices_, estimate_);
  refine(first_copies);
}

/// Improves again, with the cost of the copies that the cover will need.
void Extractor::refine(double copies) {
  const std::size_t last_step = count_copies_.steps_counted + max_counted_steps;
  const auto penalty = [&] {
    return count_copies_.steps_counted < last_step ? copy_cost().value_or(infinite_cost) : infinite_cost;
  };
  if (copies != 0) improver_.refine(penalty, copies, 1.5 * copy_cost_);
}

Finalists Extractor::search() {
  allow_all_options();
  const std::vector<OptionId> first = estimate_.choice;
  Finalists search{find_cheapest(choices_, find_claims(choices_, graph_), max_search_steps, estimate_.choice),
                   {estimate_.choice}};
  const auto add = [&](const std::vector<OptionId>& chosen) {
    const std::vector<SlotId> used = choices_.used_slots(chosen);
    const auto is_same = [&](const std::vector<OptionId>& other) {
      return llvm::all_of(used, [&](SlotId slot) { return other[slot] == chosen[slot]; });
    };
    if (llvm::none_of(search.covers, is_same)) search.covers.push_back(chosen);
  };
  improver_.adopt(choices_, estimate_);
  refine(copy_cost().value_or(0));
  if (!forbid_second_runs()) add(estimate_.choice);
  allow_all_options();
  add(first);
  return search;
}

void Extractor::allow_all_options() {
  if (!all_options_.empty()) choices_.options = std::exchange(all_options_, {});
}

Cover Extractor::adopt(std::span<const OptionId> chosen) {
  estimate_.choice.assign(chosen.begin(), chosen.end());
  return cover();
}

/// Nothing if copies are rare on this target, or the cover is too large to count them.
std::optional<double> Extractor::copy_cost() {
  const auto copies = copy_cost_ == 0 ? std::nullopt : count_copies_(estimate_.choice);
  return copies ? std::optional(*copies * copy_cost_) : std::nullopt;
}

/// True if the roots have a cover.
bool Extractor::estimate() {
  estimator_.run(choices_, estimate_);
  return std::ranges::none_of(choices_.roots, [&](SlotId root) { return estimate_.choice[root] == no_option; });
}

/// Tries the rules held back on the deepest classes that have no cover at all or, if asked, none in some location.
/// False if there are none to try.
bool Extractor::lower_uncovered(bool in_any_location) {
  const auto is_covered = [&](ClassId value) {
    return llvm::any_of(llvm::seq<unsigned>(max_locations), [&](LocationId location) {
      const SlotId slot = choices_.find_slot(value, location);
      return slot != no_id && estimate_.choice[slot] != no_option;
    });
  };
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
    if (!in_any_location && is_covered(value)) continue;
    hopeful[slot] = true;
    lowered.push_back(value);
  }
  std::ranges::sort(lowered);
  lowered.erase(std::ranges::unique(lowered).begin(), lowered.end());
  for (const ClassId value : lowered) saturator_.lower_further(value);
  return !lowered.empty();
}

/// By class, whether it has no cover because it leads back to itself, and not for want of something deeper.
std::vector<bool> Extractor::find_circles() const {
  std::vector<bool> is_covered(graph_.class_limit()), in_circle(is_covered), hopeful(choices_.slots.size());
  const auto value_of = [&](SlotId slot) { return choices_.demands[slot].value; };
  for (const SlotId slot : estimate_.order)
    if ((hopeful[slot] = estimate_.choice[slot] != no_option) && value_of(slot) != no_id)
      is_covered[value_of(slot)] = true;
  const auto find_hope = [&](SlotId slot) {
    const auto is_hopeful = [&](OptionId option) {
      return llvm::all_of(choices_.operands_of(option), [&](SlotId operand) { return hopeful[operand]; });
    };
    return !hopeful[slot] && (hopeful[slot] = llvm::any_of(choices_.options_of(slot), is_hopeful));
  };
  for (auto first = estimate_.order.begin(); first != estimate_.order.end();) {
    const auto is_outside = [&](SlotId slot) { return estimate_.component[slot] != estimate_.component[*first]; };
    const std::span<const SlotId> component(first, std::find_if(first, estimate_.order.end(), is_outside));
    first += std::ptrdiff_t(component.size());
    while (llvm::count_if(component, find_hope) != 0) {
    }
    llvm::SmallSetVector<ClassId, 8> stuck;
    for (const SlotId slot : component)
      if (!hopeful[slot] && value_of(slot) != no_id && !is_covered[value_of(slot)]) stuck.insert(value_of(slot));
    for (const SlotId slot : component)
      if (hopeful[slot] && value_of(slot) != no_id) stuck.remove(value_of(slot));
    if (stuck.size() < 2) continue;
    for (const ClassId value : stuck) in_circle[value] = true;
    for (const SlotId slot : component) hopeful[slot] = true;
  }
  return in_circle;
}

/// By class, whether the roots lack a cover for want of one for it.
std::vector<bool> Extractor::find_uncovered() const {
  std::vector<bool> is_uncovered(graph_.class_limit()), seen(choices_.slots.size());
  for (std::vector<SlotId> work = choices_.roots; !work.empty();) {
    const SlotId slot = work.back();
    work.pop_back();
    if (seen[slot] || estimate_.choice[slot] != no_option) continue;
    seen[slot] = true;
    if (const ClassId value = choices_.demands[slot].value; value != no_id) is_uncovered[value] = true;
    llvm::append_range(work, choices_.successors(slot));
  }
  return is_uncovered;
}

/// The slots in which the cover makes a class anew, cheapest to copy from first, if they could differ.
Extractor::Sources Extractor::conflicting_sources(ClassId value) const {
  Sources sources;
  for (LocationId location = 0; location < max_locations; ++location) {
    const SlotId slot = choices_.find_slot(value, location);
    if (slot != no_id && improver_.references(slot) != 0 && choices_.ways[estimate_.choice[slot]].kind != Way::Copy)
      sources.push_back(slot);
  }
  const NodeId first = choices_.ways[estimate_.choice[sources[0]]].node;
  const auto follows_first_edge = [&](SlotId slot) {
    return first != no_id && graph_.node(first).op == ImplementedBy &&
           choices_.ways[estimate_.choice[slot]].node == first;
  };
  if (sources.size() == 1 || llvm::all_of(sources, follows_first_edge)) return {};

  const Sources all = sources;
  std::ranges::sort(sources, {}, [&](SlotId home) {
    float total = 0;
    for (const SlotId other : all) {
      float least = other == home ? 0 : infinite_cost;
      for (OptionId option = choices_.slots[other].first_option; option < choices_.slots[other].end_option; ++option)
        if (choices_.ways[option].kind == Way::Copy && choices_.operands_of(option)[0] == home)
          least = std::min(least, choices_.options[option].cost);
      total += least;
    }
    return std::pair(total, home);
  });
  return sources;
}

void Extractor::leave_only_copies(const Sources& sources, SlotId home) {
  for (const SlotId other : sources)
    for (OptionId option = choices_.slots[other].first_option; option < choices_.slots[other].end_option; ++option)
      if (other != home && choices_.ways[option].kind != Way::Copy) choices_.options[option].cost = infinite_cost;
}

/// Every use of a class must see the same open bits. If the cover settles them in two locations, this keeps one, leaves
/// the others only copies, and estimates again. True if it did.
bool Extractor::forbid_second_runs() {
  std::map<ClassId, Sources> conflicts;
  for (SlotId slot = 0; slot < choices_.slots.size(); ++slot) {
    const ClassId value = choices_.demands[slot].value;
    if (improver_.references(slot) == 0 || value == no_id || !choices_.must_run_once(estimate_.choice[slot])) continue;
    if (Sources sources = conflicting_sources(value); !sources.empty()) conflicts[value] = std::move(sources);
  }
  if (conflicts.empty()) return false;
  if (all_options_.empty()) all_options_ = choices_.options;

  const auto leaves_a_cover = [&](const auto& forbid) {
    const auto before = choices_.options;
    forbid();
    if (estimate()) return true;
    choices_.options = before;
    return false;
  };
  if (leaves_a_cover([&] {
        for (const auto& [value, sources] : conflicts) leave_only_copies(sources, sources[0]);
      }))
    return true;
  // Some location that was kept cannot be copied from.
  for (const auto& conflict : conflicts) {
    const Sources& sources = conflict.second;
    const auto can_keep = [&](SlotId home) { return leaves_a_cover([&] { leave_only_copies(sources, home); }); };
    if (llvm::none_of(sources, can_keep)) report_uncovered();
  }
  return true;
}

void Extractor::report_uncovered() {
  NodeId culprit = dead_end_ != no_id ? dead_end_ : saturator_.first_dead_end();
  if (culprit == no_id) {
    const auto is_open = [&](SlotId slot) { return estimate_.choice[slot] == no_option; };
    culprit = graph_.founder(choices_.demands[*std::ranges::find_if(choices_.roots, is_open)].value);
  }
  graph_.origin = graph_.facts(graph_.class_of(culprit)).origin;
  throw Error("no instruction or rule of this target covers {}", describe_node(graph_, culprit));
}

} // namespace egc
