#include "isel/extract/exact.h"

#include "isel/extract/exact/ascent.h"
#include "isel/extract/exact/reduce.h"
#include "isel/extract/improve.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cmath>

namespace egc {

namespace exact {
namespace {

constexpr int finest_cost_exponent = -8;

/// What came of looking for a cover that costs less than some limit.
struct Outcome {
  double least = 0; // No cover costs less than this and than the limit.
  std::optional<Solution> best{};
};

/// The claims that other options of a cover go against.
std::vector<OptionClaim> find_disputes(std::span<const OptionId> cover, auto claim_of) {
  llvm::DenseMap<std::uint32_t, OptionClaim> granted;
  std::vector<OptionClaim> disputes;
  for (const OptionId option : cover)
    if (const OptionClaim claim = claim_of(option);
        claim && granted.try_emplace(claim.resource, claim).first->second != claim)
      disputes.push_back(claim);
  return disputes;
}

std::vector<OptionId> used_options(const ChoiceGraph& graph, std::span<const OptionId> choice) {
  std::vector<OptionId> used;
  for (const SlotId slot : graph.used_slots(choice)) used.push_back(choice[slot]);
  return used;
}

/// Branch and bound, which reduces each branch and solves its independent parts one by one.
class Search {
public:
  Search(std::int64_t max_steps, std::vector<bool> is_known) : last_step_(max_steps), is_known_(std::move(is_known)) {}

  Outcome solve(Problem problem, double limit) {
    std::optional<Solution> whole = reduce(problem, steps);
    if (!whole) return {limit};
    std::vector<Problem> parts = split(std::move(problem));
    std::vector<Bound> bounds;
    double least = whole->cost;
    for (const Problem& part : parts)
      least += bounds.emplace_back(ascend(part, limit - least, steps, last_step_)).least;

    for (auto [part, bound] : llvm::zip(parts, bounds)) {
      if (least >= limit) return {limit};
      // A hard part must leave the later ones some steps.
      const std::int64_t last_step = last_step_;
      if (&part != &parts.back()) last_step_ -= std::max<std::int64_t>(last_step - steps, 0) / 2;
      least -= bound.least;
      const Outcome outcome = solve_part(std::move(part), bound, limit - least);
      least += outcome.least;
      last_step_ = last_step;
      if (!outcome.best) whole.reset();
      if (whole) whole->add(*outcome.best);
    }
    if (whole && whole->cost >= limit) whole.reset();
    return {std::min(least, limit), std::move(whole)};
  }

  std::int64_t steps = 0;

private:
  Outcome solve_part(Problem part, const Bound& bound, double limit) {
    Outcome outcome;
    const auto keep = [&](std::optional<Solution> found) {
      if (!found || found->cost >= limit) return;
      limit = found->cost;
      outcome.best = std::move(found);
    };
    const std::vector<OptionId> cover = guess(part, [&](OptionId option) { return bound.slack[option]; });
    const std::vector<OptionClaim> disputes = disputes_in(part, cover);
    if (disputes.empty()) keep(solution_of(part, cover));
    if (depth_ == 0 && bound.least < limit) {
      const std::vector<OptionId> known = guess(part, [&](OptionId option) {
        return is_known_[part.details[option].origin] ? 0 : part.options[option].cost;
      });
      if (disputes_in(part, known).empty()) keep(solution_of(part, known));
    }
    outcome.least = std::min(bound.least, limit);
    if (bound.least >= limit || steps >= last_step_) return outcome;

    std::vector<Problem> branches;
    if (rule_out_dear(part, bound, limit, steps) * 8 > part.options.size())
      branches.push_back(std::move(part));
    else
      branches = disputes.empty() ? branch_on_cover(part, bound, cover) : branch_on_claim(part, disputes[0]);
    double least = limit;
    ++depth_;
    for (Problem& branch : branches) {
      Outcome below = steps < last_step_ ? solve(std::move(branch), limit) : Outcome{};
      least = std::min(least, below.least);
      keep(std::move(below.best));
    }
    --depth_;
    outcome.least = std::min(std::max(outcome.least, least), limit);
    return outcome;
  }

  /// A good cover near the one that is lightest by some weights.
  std::vector<OptionId> guess(Problem& part, auto weight) {
    steps += 6 * part.size();
    std::vector<ChoiceGraph::Option> options = part.options;
    for (OptionId option = 0; option < options.size(); ++option)
      part.options[option].cost = weight(option) + options[option].cost / 1024;
    estimator_.run(part, estimate_);
    part.options = std::move(options);
    improver_.run(part, estimate_);
    return used_options(part, estimate_.choice);
  }

  static std::vector<OptionClaim> disputes_in(const Problem& part, std::span<const OptionId> cover) {
    return find_disputes(cover, [&](OptionId option) { return part.details[option].claim; });
  }

  static Solution solution_of(const Problem& part, std::span<const OptionId> cover) {
    Solution solution;
    for (const OptionId option : cover) {
      solution.cost += part.options[option].cost;
      solution.options.push_back(part.details[option].origin);
    }
    return solution;
  }

  static std::vector<Problem> branch_on_claim(const Problem& part, OptionClaim claim) {
    std::vector<Problem> branches(2, part);
    for (const auto [option, detail] : llvm::enumerate(part.details))
      if (detail.claim.resource == claim.resource)
        branches[detail.claim == claim ? 1 : 0].options[option].cost = ruled_out;
    return branches;
  }

  /// Whether a slot is filled, or else whether an option is taken. A slot that many could use, or that has much below
  /// it, holds the problem together, and either answer loosens that.
  static std::vector<Problem> branch_on_cover(const Problem& part, const Bound& bound,
                                              std::span<const OptionId> cover) {
    std::vector<double> weights(part.slots.size());
    std::vector<SlotId> last_user(part.slots.size(), ~0U);
    for (SlotId slot = 0; slot < part.slots.size(); ++slot)
      for (const SlotId operand : part.successors(slot))
        if (!part.is_goal[operand] && std::exchange(last_user[operand], slot) != slot) ++weights[operand];
    for (const OptionId option : cover)
      weights[part.details[option].owner] *= 1 + bound.heights[part.details[option].owner];

    std::vector<Problem> branches(2, part);
    if (const SlotId slot = std::ranges::max_element(weights) - weights.begin(); weights[slot] != 0) {
      branches[0].require(slot);
      branches[1].forbid(slot);
      return branches;
    }
    const OptionId option =
        std::ranges::max(cover, {}, [&](OptionId taken) { return part.options_of(part.details[taken].owner).size(); });
    branches[0].forbid(part.details[option].owner);
    branches[0].options[option].cost = part.options[option].cost;
    branches[1].options[option].cost = ruled_out;
    return branches;
  }

  std::int64_t last_step_;
  const std::vector<bool> is_known_; // By origin, whether an option is in the cover to beat.
  unsigned depth_ = 0;
  Estimator estimator_;
  Estimate estimate_;
  Improver improver_;
};

/// Costs become multiples of a unit so small that a float holds any sum up to `most`.
Problem problem_of(const ChoiceGraph& graph, double most) {
  const double unit = std::ldexp(1, std::max(finest_cost_exponent, std::ilogb(most + 1) + 2 - 24));
  Problem problem;
  llvm::SmallVector<SlotId> needs;
  for (SlotId slot = 0; slot < graph.slots.size(); ++slot) {
    problem.add_slot(false);
    for (const OptionId option : graph.options_of(slot)) {
      needs.assign(graph.operands_of(option).begin(), graph.operands_of(option).end());
      llvm::sort(needs);
      needs.erase(llvm::unique(needs), needs.end());
      problem.add_option(std::round(graph.options[option].cost / unit) * unit, needs, option, {});
    }
  }
  for (const SlotId root : graph.roots) problem.require(root);
  return problem;
}

} // namespace
} // namespace exact

/// Few claims matter, and they weaken the reductions. So each is ignored until a cheapest cover goes against it.
CoverProof find_cheapest(const ChoiceGraph& graph, std::span<const OptionClaim> claims, std::int64_t max_steps,
                         std::vector<OptionId>& choice) {
  using namespace exact;
  Problem problem = problem_of(graph, graph.cost_of(choice));
  double cost = problem.cost_of(choice);
  std::vector<bool> is_known(graph.options.size());
  for (const OptionId option : used_options(graph, choice)) is_known[option] = true;

  Search search(max_steps, std::move(is_known));
  double least = 0;
  while (least < cost && search.steps < max_steps) {
    const Outcome outcome = search.solve(problem, cost);
    least = std::max(least, outcome.least);
    if (!outcome.best) break;
    std::vector<OptionId> found = choice;
    for (const OptionId option : outcome.best->options) found[problem.details[option].owner] = option;
    llvm::DenseSet<std::uint32_t> disputed;
    for (const OptionClaim claim : find_disputes(used_options(graph, found), [&](OptionId id) { return claims[id]; }))
      disputed.insert(claim.resource);
    if (disputed.empty()) {
      choice = std::move(found);
      cost = problem.cost_of(choice);
      break;
    }
    for (const auto [option, claim] : llvm::enumerate(claims))
      if (claim && disputed.contains(claim.resource)) problem.details[option].claim = claim;
  }
  const double unrounded = graph.cost_of(choice);
  return {least >= cost ? unrounded : std::min(least, unrounded), least >= cost, search.steps};
}

} // namespace egc
