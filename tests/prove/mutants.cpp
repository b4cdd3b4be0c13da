#include "tests/prove/mutants.h"

#include "verify/prove/concrete_runs.h"
#include "verify/prove/instance_proof.h"

#include <set>

namespace egc::prove {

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

unsigned input_bits(const Claim& claim, const Instance& instance) {
  unsigned bits = 0;
  for (const auto [term, sizes] : llvm::zip(claim.terms, instance.terms))
    if (term.kind == Term::Input || term.is(Undef)) bits += sizes.bits;
  return bits;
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

Comparison compare_by_running(const Claim& claim, unsigned types, run::Random& random) {
  constexpr unsigned most_runs = 8 * agreements_per_type;
  const unsigned most_types = 60 + 10 * types;
  Comparison totals;
  std::set<std::size_t> agreeing;
  std::map<std::pair<std::string, std::int64_t>, std::vector<llvm::APInt>> starts;
  z3::context context;
  InstanceCursor cursor(claim);
  for (unsigned i = 0; i < most_types && totals.agreed < types * agreements_per_type && cursor.sample(); ++i) {
    if (cursor.typing_fault() != nullptr) return {.differed = 1};
    // Few inputs pass a narrow guard in every lane, so each other turn has only one lane.
    const Instance instance =
        random.pick((i % 2 == 0 ? cursor.whole_instance() : cursor.instance()).in_each_mode(claim));
    totals.input_bits = std::max(totals.input_bits, input_bits(claim, instance));
    const auto [start, is_new] = starts.try_emplace({instance.describe(claim), instance.parts});
    if (is_new) start->second = passing_values(context, claim, instance, default_budget / 200);
    ConcreteRuns runs(claim, instance, random, start->second);
    const unsigned enough = totals.agreed + agreements_per_type;
    const unsigned tries = start->second.empty() ? agreements_per_type : most_runs;
    for (unsigned run = 0; run < tries && totals.agreed < enough; ++run) {
      const ConcreteRuns::Result result = runs.next();
      totals.differed += result == ConcreteRuns::Result::Differ;
      if (result != ConcreteRuns::Result::Agree) continue;
      ++totals.agreed;
      agreeing.insert(llvm::hash_combine_range(runs.evidence().values));
    }
  }
  totals.distinct = agreeing.size();
  return totals;
}

} // namespace egc::prove
