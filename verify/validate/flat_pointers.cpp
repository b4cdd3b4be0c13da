#include "verify/validate/flat_pointers.h"

#include "verify/run/memory.h"

namespace egc::validate {

namespace {

constexpr unsigned offset_bits = 32, aperture_bit = std::countr_zero(run::private_aperture), max_choices = 6;

} // namespace

Bit FlatPointers::is_private(const Word& address) {
  return words_.test(Eq, WordDomain::slice(address, offset_bits, offset_bits), run::private_aperture >> offset_bits);
}

void FlatPointers::add_cases(std::vector<FlatCase>& cases, const Word& address, Guard guard, unsigned choices) {
  Conditions& conditions = words_.conditions;
  const Bit telling = words_.circuit.resolve(address[aperture_bit]);
  if (choices > 0 && telling > always && words_.circuit.gate(gate_of(telling)).kind != Gate::Sum) {
    const Guard test = conditions.first_test(conditions.guard(telling));
    for (const Guard way : {conditions.both(guard, test), conditions.both(guard, !test)})
      if (way != nowhere) add_cases(cases, conditions.given(address, way), way, choices - 1);
    return;
  }
  const Guard in_aperture = conditions.guard(is_private(address));
  if (in_aperture != nowhere)
    cases.push_back({conditions.both(guard, in_aperture), WordDomain::slice(address, 0, offset_bits), true});
  if (in_aperture != everywhere) cases.push_back({conditions.both(guard, !in_aperture), address});
}

std::vector<FlatCase> FlatPointers::cases(const Word& address) {
  if (!may_be_private) return {{everywhere, address}};
  std::vector<FlatCase> cases;
  add_cases(cases, address, everywhere, max_choices);
  return cases;
}

} // namespace egc::validate
