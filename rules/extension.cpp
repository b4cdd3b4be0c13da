#include "rules/compile.h"

#include <algorithm>

namespace egc {

namespace {

/// Compares declarations of two libraries, whose tables may number the same things differently.
struct Comparison {
  const Library &old, &now;

  bool same_static(StaticId a, StaticId b) const {
    if (a == no_static || b == no_static) return a == b;
    const Static &x = old.statics[a], &y = now.statics[b];
    return x.kind == y.kind && x.value == y.value && same_static(x.a, y.a) && same_static(x.b, y.b) &&
           same_static(x.c, y.c);
  }

  bool same_uses(Range<ExprId> a, Range<ExprId> b, ExprId shift) const {
    return std::ranges::equal(old[a], now[b], [&](ExprId x, ExprId y) { return x + shift == y; });
  }

  bool same_scope(const Scope& a, const Scope& b) const {
    const auto same_expr = [&](const Expr& x, const Expr& y) {
      return x.kind == y.kind && x.op == y.op &&
             (x.kind == ExprKind::Literal ? same_static(x.index, y.index) : x.index == y.index) &&
             same_static(x.type.lanes, y.type.lanes) && same_static(x.type.width, y.type.width) &&
             std::ranges::equal(x.parameters, y.parameters,
                                [&](StaticId p, StaticId q) { return same_static(p, q); }) &&
             same_uses(x.operands, y.operands, b.exprs.first - a.exprs.first);
    };
    const auto same_variable = [&](const StaticVariable& x, const StaticVariable& y) {
      return std::ranges::equal(old[x.values], now[y.values],
                                [](Interval p, Interval q) { return p.low == q.low && p.high == q.high; });
    };
    return std::ranges::equal(old[a.exprs], now[b.exprs], same_expr) &&
           std::ranges::equal(old[a.statics], now[b.statics], same_variable);
  }

  bool operator()(const Rule& a, const Rule& b) const {
    const ExprId shift = b.scope.exprs.first - a.scope.exprs.first;
    return same_scope(a.scope, b.scope) && a.refines == b.refines && a.pattern + shift == b.pattern &&
           a.replacement + shift == b.replacement && same_static(a.requirement, b.requirement) &&
           same_uses(a.guards, b.guards, shift);
  }

  bool operator()(const Operation& a, const Operation& b) const {
    return same_scope(a.scope, b.scope) && same_static(a.requirement, b.requirement);
  }

  template <class Item>
  void require_kept(std::span<const Item> before, std::span<const Item> after) const {
    const auto changed = std::ranges::mismatch(before, after, *this).in1;
    if (changed != before.end())
      throw RuleError("{}: error: the added files change what '{}' means; one of their names hides one that it uses",
                      old.describe(changed->place), old[changed->name]);
  }
};

} // namespace

Library extend_library(const Library& base, std::span<const RuleSource> more) {
  std::vector<RuleSource> sources = sources_of(base);
  sources.insert(sources.end(), more.begin(), more.end());
  Library library = Library::own(compile_rules(sources));
  // Only what is added gets proved. But a group named `add`, say, would change each rule that lists that operation.
  const Comparison comparison{base, library};
  comparison.require_kept(base.operations, library.operations);
  comparison.require_kept(base.rules, library.rules);
  return library;
}

} // namespace egc
