#include "verify/prove/parametric.h"

#include "verify/prove/bit_functions.h"
#include "verify/prove/instances.h"

namespace egc::prove {

using solver::Formula;
using Size = SymbolicSizes::Size;

namespace {

/// That the replacement keeps to the rules of memory and has the pattern's bits, given that the types are right.
class ValueGoal {
public:
  ValueGoal(z3::context& context, const Claim& claim, SymbolicSizes& sizes)
      : context_(context), claim_(claim), sizes_(sizes), bits_(context, claim, sizes) {}

  z3::expr counterexample() {
    Formula given = context_.bool_val(true), goal = given;
    for (const TermId access : claim_.given_accesses) given = given && is_proper(access);
    for (const TermId access : claim_.new_accesses) {
      goal = goal && is_proper(access);
      goal = goal &&
             (claim_.terms[access].is(Load) ? reads_only_given_bytes(access) : context_.bool_val(claim_.keeps(access)));
    }
    const Size position = sizes_.unknown();
    for (const auto& precondition : claim_.preconditions)
      goal = goal && z3::implies(is_in(precondition.condition, position), bits_.bit(precondition.condition, position));
    if (claim_.terms[claim_.pattern].is_state()) {
      const z3::expr written = bits_.is_written(claim_.pattern, position);
      goal = goal && written == bits_.is_written(claim_.replacement, position);
    }
    goal = goal && z3::implies(is_in(claim_.pattern, position), bits_.sides_agree(position));
    const z3::expr facts = bits_.facts();
    return bits_.gave_up() ? context_.bool_val(true) : given && facts && !goal;
  }

private:
  z3::expr is_in(TermId id, const Size& position) {
    if (claim_.terms[id].is_state()) return context_.bool_val(true);
    return sizes_.within(position, 0, sizes_[claim_.terms[id].bits]);
  }

  /// It is aligned, and stays below the top of its address space.
  z3::expr is_proper(TermId access) {
    const auto& parameters = claim_.terms[access].parameters;
    const auto pointer_bits = sizes_[parameters[1]].constant();
    if (!pointer_bits) return solver::fresh_constant(context_.bool_sort());
    const Size address = bits_.address(access), top = solver::power_of_two(std::int64_t(*pointer_bits));
    const Size excess = sizes_.by_power_of_two(parameters[alignment_parameter], [&](std::int64_t alignment) {
      return sizes_.divide(address, alignment).remainder;
    });
    return sizes_.equal(excess, 0) && !sizes_.less(8 * (top - reserved_top_bytes), 8 * address + sizes_[parameters[0]]);
  }

  z3::expr reads_only_given_bytes(TermId load) {
    const Size offset = sizes_.unknown(), position = 8 * bits_.address(load) + offset;
    Formula allowed = !is_in(load, offset);
    for (const TermId given : claim_.given_accesses) {
      if (!claim_.terms[given].is(Load)) continue;
      const auto& parameters = claim_.terms[given].parameters;
      const Size reach = sizes_.by_power_of_two(parameters[alignment_parameter], [&](std::int64_t alignment) {
        return sizes_.divide(sizes_[parameters[0]] + (8 * alignment - 1), 8 * alignment).quotient * (8 * alignment);
      });
      allowed = allowed || sizes_.within(position - 8 * bits_.address(given), 0, reach);
    }
    return allowed;
  }

  z3::context& context_;
  const Claim& claim_;
  SymbolicSizes& sizes_;
  BitFunctions bits_;
};

/// Where an attempt fails, it is repeated for each value of a variable that stood in its way.
class Search {
public:
  Search(z3::context& context, const Claim& claim, unsigned budget)
      : context_(context), claim_(claim), budget_(budget), assignment_(claim.variables.size()) {}

  ParametricResult run() {
    const bool is_proved = prove(Goal::Types) && (claim_.is_identity() || prove(Goal::Values));
    return {is_proved, suspect_};
  }

private:
  enum class Goal : std::uint8_t { Types, Values };

  bool prove(Goal goal) {
    if (goal == Goal::Types && claim_.typing.empty()) return true;
    if (attempts_left_-- == 0) return false;
    if (const auto variable = goal == Goal::Values ? access_variable() : std::nullopt) return split(goal, *variable);

    SymbolicSizes sizes(context_, claim_, assignment_);
    const z3::expr wrong = goal == Goal::Types ? ill_typed(sizes) : ValueGoal(context_, claim_, sizes).counterexample();
    const solver::Answer answer = solver::solve(wrong && sizes.facts(), solver::Theory::Integers, budget_);
    if (answer.impossible()) return true;
    if (answer.model) suspect_ = sizes.variables_in(*answer.model);
    const auto obstacle = sizes.obstacle();
    return obstacle && split(goal, *obstacle);
  }

  z3::expr ill_typed(SymbolicSizes& sizes) const {
    z3::expr_vector faults(context_);
    for (const Claim::Demand& demand : claim_.typing) faults.push_back(!sizes.holds(demand.condition));
    sizes.order_products();
    return z3::mk_or(faults);
  }

  /// A pointer size or alignment that has no value yet.
  std::optional<unsigned> access_variable() const {
    for (const TermId access : claim_.given_accesses) {
      for (const unsigned parameter : {1U, alignment_parameter}) {
        const Static& expr = claim_.statics[claim_.terms[access].parameters[parameter]];
        if (expr.kind == StaticKind::Variable && !assignment_[expr.value]) return expr.value;
      }
    }
    return std::nullopt;
  }

  bool split(Goal goal, unsigned variable) {
    const std::uint64_t count = count_values(claim_.variables[variable]);
    bool is_proved = count <= attempts_left_;
    for (std::uint64_t i = 0; is_proved && i < count; ++i) {
      assignment_[variable] = nth_value(claim_.variables[variable], i);
      is_proved = prove(goal);
    }
    assignment_[variable].reset();
    return is_proved;
  }

  z3::context& context_;
  const Claim& claim_;
  unsigned budget_;
  Assignment assignment_;
  std::vector<std::int64_t> suspect_;
  unsigned attempts_left_ = 2000;
};

} // namespace

ParametricResult prove_parametric(z3::context& context, const Claim& claim, unsigned budget) {
  return Search(context, claim, budget).run();
}

} // namespace egc::prove
