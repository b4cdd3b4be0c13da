#include "verify/prove/claim.h"

#include <algorithm>

namespace egc::prove {

void Claim::assume_bits(TermId term, unsigned offset, unsigned size, std::int64_t value) {
  const auto number = [&](std::int64_t literal) {
    statics.push_back({.value = literal});
    return StaticId(statics.size() - 1);
  };
  const auto add = [&](Term made) {
    terms.push_back(std::move(made));
    return TermId(terms.size() - 1);
  };
  const StaticId one = number(1), bits = number(size);
  const TermId part = add({Term::Apply, Slice, bits, {one, terms[term].bits, bits, number(offset)}, {term}});
  const TermId literal = add({Term::Literal, Constant, bits, {one, bits, number(value)}});
  guards.push_back(add({Term::Apply, Primitive::Eq, one, {one, bits}, {part, literal}}));
}

bool Claim::has(bool (Term::*test)() const) const {
  return std::ranges::any_of(terms, test);
}

bool Claim::has(Primitive primitive) const {
  return std::ranges::any_of(terms, [&](const Term& term) { return term.is(primitive); });
}

bool Claim::has_choices() const {
  return std::ranges::any_of(terms, &Term::is_chosen);
}

bool Claim::keeps(TermId store) const {
  TermId state = replacement;
  while (state != store && terms[state].is_state() && terms[state].kind == Term::Apply)
    state = terms[state].operands[0];
  return state == store;
}

std::string Claim::fingerprint() const {
  std::string bytes;
  auto put = [&](auto... numbers) {
    for (const std::int64_t number : {std::int64_t(numbers)...})
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  auto put_list = [&](const auto& list, const auto& put_one) {
    put(list.size());
    for (const auto& entry : list) put_one(entry);
  };
  put_list(variables, [&](const Variable& v) { put_list(v.values, [&](Interval part) { put(part.low, part.high); }); });
  put_list(statics, [&](const Static& expr) { put(expr.kind, expr.value, expr.a, expr.b, expr.c); });
  put_list(terms, [&](const Term& term) {
    put(term.kind, term.code, term.bits, term.is_chosen);
    put_list(term.parameters, put);
    put_list(term.operands, put);
  });
  for (const auto* list : {&restrictions, &guards, &given_accesses, &new_accesses}) put_list(*list, put);
  for (const auto* list : {&typing, &preconditions}) put_list(*list, [&](const Demand& d) { put(d.condition); });
  put(pattern, replacement, refines, is_assumed);
  return bytes;
}

} // namespace egc::prove
