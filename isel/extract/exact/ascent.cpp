#include "isel/extract/exact/ascent.h"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace egc::exact {

namespace {

template <class Key>
using LeastFirst = std::priority_queue<std::pair<Key, SlotId>, std::vector<std::pair<Key, SlotId>>, std::greater<>>;

std::vector<std::uint32_t> count_operands(const Problem& problem) {
  std::vector<std::uint32_t> counts;
  counts.reserve(problem.options.size());
  for (const ChoiceGraph::Option& option : problem.options) counts.push_back(option.end_operand - option.first_operand);
  return counts;
}

/// By slot, the least that the dearest path from it to a leaf can weigh.
std::vector<double> find_heights(const Problem& problem, const Lists<OptionId>& users,
                                 std::span<const double> weights) {
  std::vector<double> heights(problem.slots.size(), ruled_out);
  std::vector<std::uint32_t> missing = count_operands(problem);
  LeastFirst<double> queue;
  const auto offer = [&](OptionId option, double below) {
    const SlotId owner = problem.details[option].owner;
    if (below + weights[option] < heights[owner]) queue.emplace(heights[owner] = below + weights[option], owner);
  };
  for (OptionId option = 0; option < missing.size(); ++option)
    if (missing[option] == 0) offer(option, 0);
  while (!queue.empty()) {
    const auto [height, slot] = queue.top();
    queue.pop();
    if (height != heights[slot]) continue;
    for (const OptionId user : users[slot])
      if (--missing[user] == 0) offer(user, height);
  }
  return heights;
}

/// By slot, the weight of the lightest path to it from a goal.
std::vector<double> find_depths(const Problem& problem, std::span<const double> weights) {
  std::vector<double> depths(problem.slots.size(), ruled_out);
  LeastFirst<double> queue;
  for (const SlotId goal : problem.roots) queue.emplace(depths[goal] = 0, goal);
  while (!queue.empty()) {
    const auto [depth, slot] = queue.top();
    queue.pop();
    if (depth != depths[slot]) continue;
    for (const OptionId option : problem.options_of(slot))
      for (const SlotId operand : problem.operands_of(option))
        if (depth + weights[option] < depths[operand])
          queue.emplace(depths[operand] = depth + weights[option], operand);
  }
  return depths;
}

/// Wong's dual ascent (1984), for options with several operands. Take any *zone* of slots with a goal in it. The first
/// of them that a cover fills has an option with no operand in the zone, so every cover has one of these, the *cut*.
/// Their least slack moves from each to the bound. An option without slack brings one of its operands into the zone.
class Ascent {
public:
  Ascent(const Problem& problem, std::int64_t& steps)
      : problem_(problem), users_(find_users(problem)), steps_(steps), missing_(count_operands(problem)),
        is_paid_(problem.slots.size()), zone_of_(problem.slots.size()) {
    steps_ += 3 * problem.size();
    // Rival options should lead into the same operands, so equal heights are told apart in a way that users inherit.
    std::vector<double> weights;
    for (OptionId option = 0; option < problem.options.size(); ++option) {
      bound_.slack.push_back(problem.options[option].cost);
      weights.push_back(bound_.slack.back() + (missing_[option] == 0 ? 1e-7 * problem.details[option].owner : 0));
    }
    bound_.heights = find_heights(problem, users_, weights);
    for (OptionId option = 0; option < problem.options.size(); ++option)
      if (is_paid(option)) pay(problem.details[option].owner);
  }

  /// Small cuts go first, since they use up the least slack.
  Bound run(double enough, std::int64_t last_step) {
    LeastFirst<std::size_t> goals;
    for (const SlotId goal : problem_.roots) goals.emplace(0, goal);
    while (!goals.empty() && bound_.least < enough && steps_ < last_step) {
      const SlotId goal = goals.top().second;
      goals.pop();
      if (is_paid_[goal]) continue;
      ++zone_;
      cut_.clear();
      enter(goal);
      const std::size_t widest = goals.empty() ? problem_.options.size() : goals.top().first * 5 / 4;
      do close_zone();
      while (cut_.size() <= widest && raise());
      goals.emplace(cut_.size(), goal);
    }
    return std::move(bound_);
  }

private:
  bool is_paid(OptionId option) const { return bound_.slack[option] == 0 && missing_[option] == 0; }

  /// Marks a slot, and those that follow, as having a cover without slack.
  void pay(SlotId first) {
    for (work_.assign(1, first); !work_.empty();) {
      const SlotId slot = work_.back();
      work_.pop_back();
      if (std::exchange(is_paid_[slot], 1) != 0) continue;
      for (const OptionId user : users_[slot]) {
        --missing_[user];
        if (is_paid(user)) work_.push_back(problem_.details[user].owner);
      }
    }
  }

  bool is_inside(OptionId option) const {
    return llvm::any_of(problem_.operands_of(option), [&](SlotId operand) { return zone_of_[operand] == zone_; });
  }

  void enter(SlotId slot) {
    zone_of_[slot] = zone_;
    for (const OptionId option : problem_.options_of(slot)) sort_in(option);
  }

  void sort_in(OptionId option) {
    ++steps_;
    (bound_.slack[option] != 0 ? cut_ : missing_[option] == 1 ? leads_ : forks_).push_back(option);
  }

  /// A zone that takes one lane in one location and another lane in a second has a cut that covers cross twice. So it
  /// prefers what can be made from its own slots, or what alone makes one of them.
  int kinship(SlotId slot) {
    steps_ += problem_.options_of(slot).size() + users_[slot].size();
    const auto makes_member = [&](OptionId user) {
      return zone_of_[problem_.details[user].owner] == zone_ && problem_.operands_of(user).size() == 1;
    };
    return int(llvm::any_of(problem_.options_of(slot), [&](OptionId option) { return is_inside(option); })) +
           int(llvm::any_of(users_[slot], makes_member));
  }

  void follow(OptionId option) {
    if (is_inside(option)) return;
    enter(std::ranges::max(problem_.operands_of(option), {}, [&](SlotId operand) {
      const int appeal = is_paid_[operand] != 0 ? -1 : missing_[option] == 1 ? 0 : kinship(operand);
      return std::pair(appeal, bound_.heights[operand]);
    }));
  }

  /// Options that leave no choice of operand go first, which may spare the others theirs.
  void close_zone() {
    for (std::size_t next_lead = 0, next_fork = 0; next_lead < leads_.size() || next_fork < forks_.size();)
      follow(next_lead < leads_.size() ? leads_[next_lead++] : forks_[next_fork++]);
    leads_.clear();
    forks_.clear();
    steps_ += cut_.size();
    llvm::erase_if(cut_, [&](OptionId option) { return is_inside(option); });
  }

  /// False if that pays for a slot of the zone, which must then be drawn again.
  bool raise() {
    double rise = ruled_out;
    for (const OptionId option : cut_) rise = std::min(rise, bound_.slack[option]);
    bound_.least += rise;
    bool has_paid = false;
    for (const OptionId option : cut_) {
      bound_.slack[option] -= rise;
      if (!is_paid(option)) continue;
      pay(problem_.details[option].owner);
      has_paid = true;
    }
    if (has_paid) return false;
    llvm::erase_if(cut_, [&](OptionId option) {
      if (bound_.slack[option] == 0) sort_in(option);
      return bound_.slack[option] == 0;
    });
    return true;
  }

  const Problem& problem_;
  const Lists<OptionId> users_;
  std::int64_t& steps_;
  Bound bound_;

  std::vector<std::uint32_t> missing_; // By option, the operands that are not paid for.
  std::vector<std::uint8_t> is_paid_;
  std::vector<std::uint32_t> zone_of_;
  std::uint32_t zone_ = 0;
  std::vector<OptionId> cut_, leads_, forks_;
  std::vector<SlotId> work_;
};

} // namespace

Bound ascend(const Problem& problem, double enough, std::int64_t& steps, std::int64_t last_step) {
  return Ascent(problem, steps).run(enough, last_step);
}

/// A cover with an option in it has a path from a goal down to that option, and on from each operand to a leaf.
std::size_t rule_out_dear(Problem& problem, const Bound& bound, double limit, std::int64_t& steps) {
  steps += 3 * problem.size();
  const std::vector<double> heights = find_heights(problem, find_users(problem), bound.slack);
  const std::vector<double> depths = find_depths(problem, bound.slack);
  std::size_t count = 0;
  for (OptionId option = 0; option < problem.options.size(); ++option) {
    double below = 0;
    for (const SlotId operand : problem.operands_of(option)) below = std::max(below, heights[operand]);
    if (bound.least + depths[problem.details[option].owner] + bound.slack[option] + below < limit) continue;
    problem.options[option].cost = ruled_out;
    ++count;
  }
  return count;
}

} // namespace egc::exact
