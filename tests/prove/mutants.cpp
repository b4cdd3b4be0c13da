#include "tests/prove/mutants.h"

#include "verify/prove/instance_proof.h"
#include "verify/prove/report/replay.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <set>

namespace egc::prove {

using llvm::APInt;

namespace {

bool same_type(TypeExpr a, TypeExpr b) {
  return a.lanes == b.lanes && a.width == b.width;
}

bool same_signature(const Library& library, Opcode a, Opcode b) {
  if (a < primitive_count || b < primitive_count) {
    if (a >= primitive_count || b >= primitive_count || is_float(a) != is_float(b)) return false;
    const PrimitiveInfo &first = describe(Primitive(a)), &second = describe(Primitive(b));
    return first.shape == second.shape && first.arity == second.arity && first.arity > 0 &&
           (first.shape != Shape::Cast || (a <= AnyExt) == (b <= AnyExt));
  }
  const Operation &first = library.operations[a], &second = library.operations[b];
  auto same_set = [](const StaticVariable& x, const StaticVariable& y) { return x.values.first == y.values.first; };
  return first.kind == second.kind && first.kind != Operation::Proposal &&
         std::ranges::equal(library[first.scope.statics], library[second.scope.statics], same_set) &&
         std::ranges::equal(library[first.scope.values], library[second.scope.values], same_type, &ValueVariable::type,
                            &ValueVariable::type) &&
         std::ranges::equal(library[first.results], library[second.results], same_type, &Result::type, &Result::type);
}

/// Changes its own copies of a library's tables.
struct Mutator {
  Library library;
  Rule rule;
  run::Random& random;
  std::vector<Expr> exprs{library.exprs.begin(), library.exprs.end()};
  std::vector<Static> statics{library.statics.begin(), library.statics.end()};
  std::vector<std::uint32_t> indices{library.indices.begin(), library.indices.end()};

  void reach(ExprId id, std::set<ExprId>& reached) const {
    if (exprs[id].kind != ExprKind::Apply || !reached.insert(id).second) return;
    for (const ExprId operand : library[exprs[id].operands]) reach(operand, reached);
  }

  /// A change to what both sides share would mostly leave them equal.
  std::vector<ExprId> unshared_applications() const {
    std::set<ExprId> pattern, others;
    reach(rule.pattern, pattern);
    reach(rule.replacement, others);
    for (const ExprId guard : library[rule.guards]) reach(guard, others);
    std::vector<ExprId> found;
    std::ranges::set_symmetric_difference(pattern, others, std::back_inserter(found));
    return found;
  }

  bool change_operator(Expr& expr) {
    std::vector<Opcode> others;
    for (Opcode code = 0; code < library.operations.size(); ++code)
      if (code != expr.op && same_signature(library, expr.op, code)) others.push_back(code);
    if (!others.empty()) expr.op = random.pick(others);
    return !others.empty();
  }

  bool change_constant(std::uint32_t& operand) {
    Expr literal = exprs[operand];
    if (literal.kind != ExprKind::Literal) return false;
    statics.push_back({.value = random.percent(50) ? 1 : -1});
    statics.push_back({0, literal.index, StaticId(statics.size() - 1), no_static, StaticKind::Add});
    literal.index = statics.size() - 1;
    operand = exprs.size();
    exprs.push_back(literal);
    return true;
  }

  bool swap_operands(const Expr& expr, unsigned i) {
    if (i + 1 >= expr.operands.count || (i == 0 && library.operations[expr.op].commutative)) return false;
    std::uint32_t &first = indices[expr.operands.first + i], &second = indices[expr.operands.first + i + 1];
    if (first == second || !same_type(exprs[first].type, exprs[second].type)) return false;
    std::swap(first, second);
    return true;
  }

  bool drop_guard() {
    if (rule.guards.count > 0) {
      indices[rule.guards.first + random.below(rule.guards.count)] = indices[rule.guards.first + rule.guards.count - 1];
      --rule.guards.count;
      return true;
    }
    if (rule.requirement == no_static) return false;
    const Static& both = statics[rule.requirement];
    rule.requirement = both.kind != StaticKind::Both ? no_static : random.percent(50) ? both.a : both.b;
    return true;
  }

  bool change(Mutation kind) {
    if (kind == Mutation::Guard) return drop_guard();
    const std::vector<ExprId> places = unshared_applications();
    if (places.empty()) return false;
    Expr& expr = exprs[random.pick(places)];
    if (kind == Mutation::Operator) return change_operator(expr);
    if (expr.operands.count == 0) return false;
    const unsigned i = random.below(expr.operands.count);
    return kind == Mutation::Order ? swap_operands(expr, i) : change_constant(indices[expr.operands.first + i]);
  }
};

/// Runs one instance of a claim.
struct Runner {
  const Claim& claim;
  Instance instance;
  run::Random& random;

  unsigned bits(TermId id) const { return std::max<unsigned>(instance.terms[id].bits, 1); }

  /// The counterexample to a precondition that is always false.
  std::vector<APInt> passing_values() const {
    Claim impossible = claim;
    impossible.statics.push_back({.value = 1});
    const StaticId one = impossible.statics.size() - 1;
    impossible.terms.push_back({Term::Literal, Constant, one, {one, one, 0}});
    impossible.preconditions = {{TermId(claim.terms.size()), ""}};
    Instance longer = instance;
    longer.terms.push_back({1, {1, 1, 0, 0}});
    z3::context context;
    const Verdict verdict = prove_instance(context, impossible, longer, default_budget / 20);
    return verdict.evidence ? verdict.evidence->values : std::vector<APInt>();
  }

  APInt draw(TermId id) const {
    const Term& term = claim.terms[id];
    if (makes_nan(term.code)) return APInt::getZero(bits(id));
    if (term.kind == Term::KnownZero || term.kind == Term::KnownOne) return APInt::getAllOnes(bits(id));
    if (random.percent(25) && (bits(id) == 16 || bits(id) == 32 || bits(id) == 64)) return random.edge_float(bits(id));
    return random.percent(50) ? random.edge(bits(id))
                              : random.bits(bits(id)).shl(random.percent(50) ? 0 : bits(id) / 4);
  }

  bool is_allowed(const Replay& run) const {
    auto is_proper = [&](TermId id) {
      const Access access(instance.operation(claim, id));
      const APInt& address = run.values[claim.terms[id].operands[1]];
      return address.urem(access.alignment) == 0 && (~address).uge(access.bits / 8 + reserved_top_bytes);
    };
    return llvm::all_of(claim.guards, [&](TermId guard) { return run.values[guard].isAllOnes(); }) &&
           llvm::all_of(claim.given_accesses, is_proper);
  }

  bool agrees(const Evidence& inputs, const Replay& run) const {
    if (llvm::any_of(claim.preconditions,
                     [&](const auto& demand) { return !run.values[demand.condition].isAllOnes(); }))
      return false;
    if (!claim.terms[claim.pattern].is_state()) return run.values[claim.pattern] == run.values[claim.replacement];
    // Each side's final memory, over a background that covers the bytes that either writes.
    Evidence covered = inputs;
    for (TermId id = 0; id < claim.terms.size(); ++id)
      for (const TermId side : {claim.pattern, claim.replacement})
        for (const auto& [address, byte] : run.memories.at(side))
          if (claim.terms[id].kind == Term::Input) covered.memories[id].emplace(address, random.next());
    const Replay again = replay(claim, covered);
    return again.memories.at(claim.pattern) == again.memories.at(claim.replacement);
  }

  /// Tries likely values for the bits that a refinement may choose.
  bool can_agree(Evidence inputs, const Replay& run) const {
    if (agrees(inputs, run)) return true;
    const APInt &result = run.values[claim.replacement], &expected = run.values[claim.pattern];
    std::vector<APInt> choices{result, result ^ expected};
    for (const int small : llvm::seq(-8, 8)) choices.emplace_back(8, small, true);
    for (TermId id = 0; id < claim.terms.size(); ++id) {
      if (claim.terms[id].kind != Term::Input) continue;
      const APInt input = run.values[id].zextOrTrunc(result.getBitWidth());
      choices.insert(choices.end(), {run.values[id], result - input, result + input, input - result, result ^ input});
    }
    for (unsigned attempt = 0; attempt < choices.size() + 64; ++attempt) {
      for (TermId id = 0; id < claim.terms.size(); ++id)
        if (claim.terms[id].is_chosen)
          inputs.values[id] =
              (attempt < choices.size() ? choices[attempt] : random.pick(choices)).sextOrTrunc(bits(id));
      if (agrees(inputs, replay(claim, inputs))) return true;
    }
    return false;
  }

  /// Which NaN that is, is left open.
  bool makes_a_nan(const Replay& run) const {
    for (TermId id = 0; id < claim.terms.size(); ++id) {
      if (!makes_nan(claim.terms[id].code)) continue;
      const unsigned width = bits(id) / instance.terms[id].parameters[0];
      for (unsigned offset = 0; offset < bits(id); offset += width)
        if (run.values[id].extractBits(width, offset) == FloatFormat(width).quiet_nan()) return true;
    }
    return false;
  }

  void compare(Comparison& totals) const {
    constexpr unsigned runs = 60;
    const bool is_guarded = !claim.guards.empty() || !claim.given_accesses.empty();
    const std::vector<APInt> passing = is_guarded ? passing_values() : std::vector<APInt>();
    for (unsigned i = 0; i < runs; ++i) {
      Evidence inputs{instance};
      for (TermId id = 0; id < claim.terms.size(); ++id) {
        const bool keeps = !passing.empty() && !makes_nan(claim.terms[id].code) && (i == 0 || random.percent(60));
        inputs.values.push_back(keeps ? passing[id] : draw(id));
      }
      const Replay run = replay(claim, inputs);
      if (!is_allowed(run)) continue;
      if (can_agree(inputs, run))
        ++totals.agreed;
      else if (!makes_a_nan(run))
        ++totals.differed;
    }
  }
};

} // namespace

std::optional<Claim> mutate(const Library& library, Rule rule, Mutation kind, run::Random& random) {
  Mutator mutator{library, rule, random};
  if (!mutator.change(kind)) return std::nullopt;
  Library changed = library;
  changed.exprs = mutator.exprs;
  changed.statics = mutator.statics;
  changed.indices = mutator.indices;
  return rule_claim(changed, mutator.rule);
}

Comparison compare_by_running(const Claim& claim, run::Random& random) {
  constexpr unsigned usual_types = 3, most_types = 60;
  Comparison totals;
  InstanceCursor cursor(claim);
  for (unsigned i = 0; i < (totals.agreed > 0 ? usual_types : most_types) && cursor.sample(); ++i) {
    if (cursor.typing_fault() != nullptr) return {0, 1};
    Runner{claim, random.pick(cursor.whole_instance().in_each_mode(claim)), random}.compare(totals);
  }
  return totals;
}

} // namespace egc::prove
