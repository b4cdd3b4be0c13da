#pragma once

#include "rules/statics.h"

#include <map>

namespace egc::prove {

/// Adds static expressions to a claim, each once.
class StaticBuilder {
public:
  using enum StaticKind;

  explicit StaticBuilder(std::vector<Static>& table) : table_(table) { number(0); }

  StaticId number(std::int64_t value) { return intern({.value = value}); }
  StaticId variable(unsigned index) { return intern({.value = index, .kind = Variable}); }
  bool is_true(StaticId id) const { return table_[id].kind == Literal && table_[id].value != 0; }

  StaticId operator()(StaticKind kind, StaticId a, StaticId b = 0, StaticId c = 0) {
    const Static x = table_[a], y = table_[b];
    auto is = [](const Static& expr, int value) { return expr.kind == Literal && expr.value == value; };
    if (kind == Choose && x.kind == Literal) return x.value != 0 ? b : c;
    if (x.kind == Literal && y.kind == Literal) return number(apply_static(kind, x.value, y.value));
    if (kind == Mul && (is(x, 1) || is(y, 1))) return is(x, 1) ? b : a;
    if ((kind == Eq || kind == Le) && a == b) return number(1);
    return intern({.a = a, .b = b, .c = c, .kind = kind});
  }

  StaticId within(StaticId value, std::span<const Interval> set) {
    StaticBuilder& make = *this;
    StaticId any = 0;
    for (const auto [low, high] : set) {
      const StaticId part = low == high ? make(Eq, value, number(low))
                                        : make(Both, make(Le, number(low), value), make(Le, value, number(high)));
      any = any == 0 ? part : make(Either, any, part);
    }
    return any;
  }

private:
  StaticId intern(const Static& expr) {
    const auto [entry, is_new] = known_.try_emplace({expr.kind, expr.value, expr.a, expr.b, expr.c}, table_.size());
    if (is_new) table_.push_back(expr);
    return entry->second;
  }

  std::vector<Static>& table_;
  std::map<std::tuple<StaticKind, std::int64_t, StaticId, StaticId, StaticId>, StaticId> known_;
};

} // namespace egc::prove
