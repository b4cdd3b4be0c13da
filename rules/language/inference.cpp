#include "rules/language/inference.h"

#include "rules/language/polynomial.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::language {

namespace {
constexpr unsigned max_instances_tried = 4096;
}

Term Inference::fresh() {
  holes_.push_back(no_term);
  return terms_.leaf(hole_kind, holes_.size() - 1);
}

Type Inference::fresh_type() {
  lane_counts_.push_back(fresh());
  return {lane_counts_.back(), fresh()};
}

Term Inference::resolve(Term term) {
  return terms_.rewrite(term, Terms::Holes, [&](const Static& hole) {
    Term& value = holes_[hole.value];
    return value == no_term ? terms_.leaf(hole_kind, hole.value) : value = resolve(value);
  });
}

bool Inference::bind(Term hole, Term value) {
  if (terms_[hole].kind != hole_kind) return false;
  bool occurs = false;
  terms_.rewrite(value, Terms::Holes, [&](const Static& other) {
    occurs |= other.value == terms_[hole].value;
    return terms_.leaf(hole_kind, other.value);
  });
  if (occurs) return false;
  holes_[terms_[hole].value] = value;
  ++bound_;
  return true;
}

bool Inference::solve(const Equation& equation) {
  const Term left = resolve(equation.left), right = resolve(equation.right);
  if (left == right || bind(right, left) || bind(left, right)) return true;
  const Term difference = normalize(terms_, terms_.make(StaticKind::Sub, left, right));
  if (const auto value = terms_.value(difference)) {
    if (*value != 0) mismatch(equation.reason);
    return true;
  }
  if (!is_open(difference)) {
    undecided_.push_back(equation);
    return true;
  }
  const auto solution = solve_linear(terms_, difference);
  if (!solution) return false;
  if (terms_.value(solution->value).value_or(1) <= 0) mismatch(equation.reason);
  return bind(terms_.leaf(hole_kind, solution->hole), solution->value) && solve(equation);
}

void Inference::equate(Term left, Term right, const Constraint& reason) {
  const Equation equation{left, right, reason};
  if (!solve(equation)) waiting_.push_back(equation);
}

bool Inference::match_similar(const Constraint& constraint, bool forced) {
  const Type a = resolve(constraint.actual), b = resolve(constraint.expected);
  auto all_open = [&](Type type) { return is_open(type.lanes) && is_open(type.width); };
  auto known = [&](Type type) { return !is_open(type.lanes) && !is_open(type.width); };
  const bool complementary = is_open(a.lanes) != is_open(b.lanes) && is_open(a.width) != is_open(b.width);
  if (a.lanes == b.lanes || a.width == b.width || all_open(a) || all_open(b) || (forced && complementary)) {
    equate(a.lanes, b.lanes, constraint);
    equate(a.width, b.width, constraint);
  } else if (known(a) || known(b) || forced) {
    equate(terms_.bits(a), terms_.bits(b), constraint);
  } else {
    return false;
  }
  return true;
}

void Inference::require(Type actual, Type expected, Match match, Site site) {
  const Constraint constraint{actual, expected, site};
  if (actual == expected) return;
  if (match == Exact) {
    equate(actual.lanes, expected.lanes, constraint);
    equate(actual.width, expected.width, constraint);
  } else if (match == Size) {
    equate(terms_.bits(actual), terms_.bits(expected), constraint);
  } else if (!match_similar(constraint, false)) {
    similar_.push_back(constraint);
  }
  if (!waiting_.empty() || !similar_.empty()) propagate();
}

void Inference::propagate() {
  while (std::exchange(bound_, 0) > 0) {
    std::erase_if(similar_, [&](const Constraint& constraint) { return match_similar(constraint, false); });
    std::erase_if(waiting_, [&](const Equation& equation) { return solve(equation); });
  }
}

std::vector<Term> Inference::finish(Term requirement) {
  propagate();
  while (!similar_.empty()) {
    const Constraint first = similar_.front();
    similar_.erase(similar_.begin());
    match_similar(first, true);
    propagate();
  }
  for (const Term lanes : lane_counts_)
    if (bind(resolve(lanes), terms_.literal(1))) propagate();

  std::vector<Term> pairs;
  for (const Equation& equation : undecided_) {
    const Term left = normalize(terms_, resolve(equation.left)), right = normalize(terms_, resolve(equation.right));
    if (is_open(left) || is_open(right)) continue;
    bool repeated = false;
    for (std::size_t i = 0; i < pairs.size(); i += 2) repeated |= pairs[i] == left && pairs[i + 1] == right;
    if (repeated) continue;
    if (!may_hold({left, right}, resolve(requirement))) mismatch(equation.reason);
    pairs.insert(pairs.end(), {left, right});
  }
  return pairs;
}

/// False if the sizes differ in every instance.
bool Inference::may_hold(const Equation& equation, Term requirement) {
  const Term holds =
      terms_.make(StaticKind::Both, requirement, terms_.make(StaticKind::Eq, equation.left, equation.right));
  unsigned tried = 0;
  auto search = [&](auto& self, Term condition) -> bool {
    if (!terms_.has(condition, Terms::Variables)) return ++tried > max_instances_tried || terms_.value(condition) != 0;
    std::int64_t variable = 0;
    terms_.rewrite(condition, Terms::Variables, [&](const Static& leaf) {
      variable = leaf.value;
      return terms_.leaf(leaf.kind, leaf.value);
    });
    for (const Interval part : variables_.values[variable]) {
      for (std::int64_t value = part.low;; ++value) {
        const Term instance = terms_.rewrite(condition, Terms::Variables, [&](const Static& leaf) {
          return leaf.value == variable ? terms_.literal(value) : terms_.leaf(leaf.kind, leaf.value);
        });
        if (self(self, instance)) return true;
        if (value == part.high) break;
      }
    }
    return false;
  };
  return search(search, holds);
}

std::string Inference::print(Type type) {
  type = resolve(type);
  if (type == terms_.state()) return "mem";
  const std::string lane = "i" + terms_.print(normalize(terms_, type.width), variables_.names);
  if (terms_.value(type.lanes) == 1) return lane;
  return fmt::format("<{} x {}>", terms_.print(normalize(terms_, type.lanes), variables_.names), lane);
}

void Inference::mismatch(const Constraint& constraint) {
  const Term actual = terms_.bits(resolve(constraint.actual)), expected = terms_.bits(resolve(constraint.expected));
  fail(constraint.site, "this is {}, where {} is expected{}", print(constraint.actual), print(constraint.expected),
       normalize(terms_, actual) == normalize(terms_, expected) ? "; write the type that the operation reads" : "");
}

} // namespace egc::language
