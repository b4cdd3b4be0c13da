#include "isel/extract/exact/reduce.h"

#include "isel/extract/estimate.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::exact {

namespace {

constexpr SlotId no_slot = ~0U, many_slots = no_slot - 1;
constexpr std::size_t max_tracked_slots = 8192; // The table of prerequisites grows with the square of this.
constexpr double least_shrinkage = 0.02;

/// For each slot, those that are filled no later than it in any cover without a cycle.
class Prerequisites {
public:
  Prerequisites(const Problem& problem, const Estimate& estimate, std::int64_t& steps)
      : problem_(problem), width_(problem.slots.size() > max_tracked_slots ? 0 : (problem.slots.size() + 63) / 64),
        table_(problem.slots.size() * width_, ~0ULL), united_(width_), common_(width_) {
    if (width_ == 0) return;
    estimate.for_each_component([&](std::span<const SlotId> members) {
      for (bool has_changed = true; std::exchange(has_changed, false);)
        for (const SlotId slot : llvm::reverse(members)) {
          steps += (1 + problem.successors(slot).size()) * (1 + width_ / 8);
          has_changed |= update(slot) && members.size() > 1;
        }
    });
  }

  bool has(SlotId slot, SlotId earlier) const {
    return width_ == 0 ? slot == earlier : (table_[slot * width_ + earlier / 64] >> earlier % 64 & 1) != 0;
  }
  bool is_needed_by(OptionId option, SlotId slot) const {
    return llvm::any_of(problem_.operands_of(option), [&](SlotId operand) { return has(operand, slot); });
  }
  std::vector<SlotId> of_goals() {
    unite(problem_.roots);
    std::vector<SlotId> found;
    for (SlotId slot = 0; width_ != 0 && slot < problem_.slots.size(); ++slot)
      if ((united_[slot / 64] >> slot % 64 & 1) != 0) found.push_back(slot);
    return found;
  }

private:
  void unite(std::span<const SlotId> slots) {
    std::ranges::fill(united_, 0);
    for (const SlotId slot : slots)
      for (std::size_t i = 0; i < width_; ++i) united_[i] |= table_[slot * width_ + i];
  }

  bool update(SlotId slot) {
    std::ranges::fill(common_, ~0ULL);
    for (const OptionId option : problem_.options_of(slot)) {
      unite(problem_.operands_of(option));
      for (std::size_t i = 0; i < width_; ++i) common_[i] &= united_[i];
    }
    common_[slot / 64] |= 1ULL << slot % 64;
    if (std::equal(common_.begin(), common_.end(), &table_[slot * width_])) return false;
    std::ranges::copy(common_, &table_[slot * width_]);
    return true;
  }

  const Problem& problem_;
  const std::size_t width_;
  std::vector<std::uint64_t> table_, united_, common_;
};

class Reducer {
public:
  Reducer(Problem& problem, std::int64_t& steps) : problem_(problem), steps_(steps) {}

  std::optional<Solution> run() {
    if (!estimate()) return std::nullopt;
    rebuild();
    for (std::int64_t before = 2 * problem_.size(); problem_.size() < (1 - least_shrinkage) * before;) {
      before = problem_.size();
      estimate();
      prune();
      rebuild();
    }
    return std::move(settled_);
  }

private:
  /// With no sharing, the estimate of a slot is the most that a cover could pay to gain it.
  bool estimate() {
    steps_ += 3 * problem_.size();
    estimator_.run(problem_, trees_);
    return llvm::all_of(problem_.roots, [&](SlotId goal) { return trees_.choice[goal] != no_option; });
  }

  bool is_possible(OptionId option) const {
    const auto can_precede = [&](SlotId operand) {
      return trees_.choice[operand] != no_option && operand != problem_.details[option].owner;
    };
    return problem_.options[option].cost != ruled_out && llvm::all_of(problem_.operands_of(option), can_precede);
  }

  /// A goal is paid for anyway, and so matters to a user only if the two could form a cycle.
  bool is_free(SlotId operand, SlotId user) const {
    return problem_.is_goal[operand] && trees_.component[operand] != trees_.component[user];
  }

  /// The options of the estimate stay, since its costs rest on them.
  void prune() {
    Prerequisites prerequisites(problem_, trees_, steps_);
    for (const SlotId slot : prerequisites.of_goals()) problem_.require(slot);
    for (const SlotId slot : trees_.order)
      for (const OptionId option : problem_.options_of(slot)) {
        const auto is_better = [&](OptionId other) { return dominates(other, option, prerequisites); };
        if (option != trees_.choice[slot] &&
            (prerequisites.is_needed_by(option, slot) || llvm::any_of(problem_.options_of(slot), is_better)))
          problem_.options[option].cost = ruled_out;
      }
  }

  /// Whether any cover could take one option for another, and buy what that lacks, at no higher cost.
  bool dominates(OptionId better, OptionId worse, const Prerequisites& prerequisites) const {
    ++steps_;
    double saving = problem_.options[worse].cost - problem_.options[better].cost;
    const auto& [origin, owner, claim] = problem_.details[better];
    if (better == worse || !(saving >= 0) || (claim && claim != problem_.details[worse].claim)) return false;
    return llvm::all_of(problem_.operands_of(better), [&](SlotId operand) {
      if (is_free(operand, owner) || prerequisites.is_needed_by(worse, operand)) return true;
      saving -= trees_.cost[operand];
      return saving >= 0 && !problem_.has_claims;
    });
  }

  /// Finds each slot's users and possible options, from the goals down. What all options of a goal need is a goal.
  void survey() {
    const std::size_t count = problem_.slots.size();
    user_.assign(count, no_slot);
    only_option_.assign(count, no_option);
    for (std::size_t i = 0; i < problem_.roots.size(); ++i) {
      const SlotId goal = problem_.roots[i];
      for (const SlotId operand : problem_.operands_of(trees_.choice[goal]))
        if (llvm::all_of(problem_.options_of(goal), [&](OptionId option) {
              return !is_possible(option) || llvm::is_contained(problem_.operands_of(option), operand);
            }))
          problem_.require(operand);
    }
    for (std::vector<SlotId> work = problem_.roots; !work.empty();) {
      const SlotId slot = work.back();
      work.pop_back();
      unsigned possible = 0;
      for (const OptionId option : problem_.options_of(slot)) {
        if (!is_possible(option)) continue;
        only_option_[slot] = possible++ == 0 ? option : no_option;
        note_claim(problem_.details[option]);
        for (const SlotId operand : problem_.operands_of(option)) {
          if (is_free(operand, slot)) continue;
          if (user_[operand] == no_slot && !problem_.is_goal[operand]) work.push_back(operand);
          user_[operand] = user_[operand] == no_slot || user_[operand] == slot ? slot : many_slots;
        }
      }
    }
  }

  void note_claim(const Problem::Detail& detail) {
    if (!detail.claim) return;
    Contest& contest = contests_.try_emplace(detail.claim.resource, Contest{detail}).first->second;
    contest.has_rivals |= detail.claim != contest.first.claim;
    contest.spans_slots |= detail.owner != contest.first.owner;
  }

  OptionClaim contested_claim(OptionId option) const {
    const OptionClaim claim = problem_.details[option].claim;
    if (!claim) return claim;
    const Contest& contest = contests_.at(claim.resource);
    return contest.has_rivals && contest.spans_slots ? claim : OptionClaim{};
  }

  /// A slot with one option goes if it is a goal that stands alone, or if it can become part of its only user.
  bool can_go(SlotId slot) const {
    const OptionId option = only_option_[slot];
    if (option == no_option || contested_claim(option)) return false;
    if (!problem_.is_goal[slot]) return user_[slot] != many_slots;
    return llvm::all_of(problem_.operands_of(option), [&](SlotId operand) { return is_free(operand, slot); });
  }

  void rebuild() {
    steps_ += 3 * problem_.size();
    contests_.clear();
    survey();
    std::vector<SlotId> kept;
    renumbered_.assign(problem_.slots.size(), no_slot);
    for (SlotId slot = 0; slot < problem_.slots.size(); ++slot) {
      if (!problem_.is_goal[slot] && user_[slot] == no_slot) continue;
      if (can_go(slot)) {
        settled_.options.push_back(problem_.details[only_option_[slot]].origin);
        if (problem_.is_goal[slot]) settled_.cost += problem_.options[only_option_[slot]].cost;
      } else {
        renumbered_[slot] = kept.size();
        kept.push_back(slot);
      }
    }
    Problem smaller;
    for (const SlotId slot : kept) {
      smaller.add_slot(problem_.is_goal[slot]);
      for (const OptionId option : problem_.options_of(slot))
        if (is_possible(option)) copy_option(option, smaller);
    }
    problem_ = std::move(smaller);
  }

  /// With the options of the slots that become part of it.
  void copy_option(OptionId first, Problem& smaller) {
    double cost = 0;
    needs_.clear();
    for (parts_.assign(1, first); !parts_.empty();) {
      const OptionId option = parts_.back();
      parts_.pop_back();
      ++steps_;
      cost += problem_.options[option].cost;
      for (const SlotId operand : problem_.operands_of(option)) {
        if (is_free(operand, problem_.details[option].owner)) continue;
        if (renumbered_[operand] == no_slot) {
          if (!problem_.is_goal[operand]) parts_.push_back(only_option_[operand]);
        } else if (!llvm::is_contained(needs_, renumbered_[operand])) {
          needs_.push_back(renumbered_[operand]);
        }
      }
    }
    smaller.add_option(cost, needs_, problem_.details[first].origin, contested_claim(first));
  }

  struct Contest {
    Problem::Detail first;
    bool has_rivals = false, spans_slots = false;
  };

  Problem& problem_;
  std::int64_t& steps_;
  Solution settled_;
  Estimator estimator_;
  Estimate trees_;
  std::vector<SlotId> user_, renumbered_, needs_;
  std::vector<OptionId> only_option_, parts_;
  llvm::DenseMap<std::uint32_t, Contest> contests_; // By resource.
};

} // namespace

std::optional<Solution> reduce(Problem& problem, std::int64_t& steps) {
  return Reducer(problem, steps).run();
}

} // namespace egc::exact
