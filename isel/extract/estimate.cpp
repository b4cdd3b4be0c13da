#include "isel/extract/estimate.h"

#include <algorithm>
#include <limits>

namespace egc {

namespace {
constexpr std::uint32_t unset = ~0U;
constexpr double impossible = std::numeric_limits<double>::infinity();
} // namespace

void Estimator::run(const ChoiceGraph& graph, Estimate& estimate) {
  graph_ = &graph;
  estimate_ = &estimate;
  const std::size_t count = graph.slots.size();
  estimate.choice.assign(count, no_option);
  estimate.cost.assign(count, impossible);
  estimate.component.assign(count, unset);
  estimate.order.clear();
  share_.assign(count, impossible);
  index_.assign(count, unset);
  first_wait_.assign(count, unset);
  low_.resize(count);
  visited_ = 0;
  for (const SlotId root : graph.roots)
    if (index_[root] == unset) search_from(root);
}

void Estimator::open(SlotId slot) {
  index_[slot] = low_[slot] = visited_++;
  open_.push_back(slot);
  frames_.push_back({slot, 0});
}

/// Tarjan's search, which solves each component as it completes.
void Estimator::search_from(SlotId root) {
  open(root);
  while (!frames_.empty()) {
    const SlotId slot = frames_.back().slot;
    const auto successors = graph_->successors(slot);
    std::uint32_t next = frames_.back().next_successor;
    for (; next < successors.size() && index_[successors[next]] != unset; ++next)
      if (estimate_->component[successors[next]] == unset) low_[slot] = std::min(low_[slot], low_[successors[next]]);
    if (next < successors.size()) {
      frames_.back().next_successor = next;
      open(successors[next]);
      continue;
    }
    frames_.pop_back();
    if (low_[slot] != index_[slot]) continue;
    const auto first = std::find(open_.rbegin(), open_.rend(), slot).base() - 1;
    solve_component({first, open_.end()});
    open_.erase(first, open_.end());
  }
}

double Estimator::flow(OptionId option) const {
  double total = graph_->options[option].cost;
  const auto operands = graph_->operands_of(option);
  for (auto operand = operands.begin(); operand != operands.end(); ++operand)
    if (operand == operands.begin() || *operand != operand[-1]) total += share_[*operand];
  // Too low a guess at sharing can double a cost at every level.
  return total == impossible ? total : std::min(total, 1e100);
}

/// What each user pays. Where they could use an option's operands instead, their cost is not split a second time.
double Estimator::share_of(SlotId slot) const {
  const OptionId option = estimate_->choice[slot];
  const double whole = estimate_->cost[slot], sharing = graph_->slots[slot].sharing;
  if (option == no_option || !graph_->options[option].is_avoidable) return whole / sharing;
  const double own = graph_->options[option].cost;
  return whole - own + own / sharing;
}

void Estimator::solve_component(std::span<const SlotId> members) {
  for (const SlotId slot : members) {
    estimate_->component[slot] = members[0];
    estimate_->order.push_back(slot);
    for (OptionId option = graph_->slots[slot].first_option; option < graph_->slots[slot].end_option; ++option) {
      if (const double cost = flow(option); cost < estimate_->cost[slot]) {
        estimate_->cost[slot] = cost;
        estimate_->choice[slot] = option;
      }
    }
  }
  if (members.size() > 1)
    solve_cycle(members);
  else
    share_[members[0]] = share_of(members[0]);
}

/// Settles the cheapest slot first, as Dijkstra's algorithm does. A choice then only uses slots settled before it.
void Estimator::solve_cycle(std::span<const SlotId> members) {
  waits_.clear();
  for (const SlotId slot : members) {
    if (estimate_->choice[slot] != no_option) heap_.emplace_back(-estimate_->cost[slot], slot);
    for (OptionId option = graph_->slots[slot].first_option; option < graph_->slots[slot].end_option; ++option) {
      for (const SlotId operand : graph_->operands_of(option)) {
        if (estimate_->component[operand] != members[0]) continue;
        waits_.push_back({slot, option, first_wait_[operand]});
        first_wait_[operand] = waits_.size() - 1;
      }
    }
  }
  std::ranges::make_heap(heap_);
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_);
    const SlotId slot = heap_.back().second;
    heap_.pop_back();
    if (share_[slot] != impossible) continue;
    share_[slot] = share_of(slot);
    for (std::uint32_t wait = first_wait_[slot]; wait != unset; wait = waits_[wait].next) {
      const auto [user, option, next] = waits_[wait];
      if (share_[user] != impossible) continue;
      if (const double cost = flow(option); cost < estimate_->cost[user]) {
        estimate_->cost[user] = cost;
        estimate_->choice[user] = option;
        heap_.emplace_back(-cost, user);
        std::ranges::push_heap(heap_);
      }
    }
  }
}

} // namespace egc
