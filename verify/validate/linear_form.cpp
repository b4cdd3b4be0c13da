#include "verify/validate/linear_form.h"

namespace egc::validate {

LinearForm::LinearForm(const Circuit& circuit, const Word& a, const Word& b) : bits(a.size()) {
  const Bits128 mask = ~Bits128(0) >> (max_width - bits);
  std::map<unsigned, Bits128> pending;
  auto add = [&](Bit bit, Bits128 weight) {
    bit = circuit.resolve(bit);
    if (bit % 2 != 0) constant = (constant + weight) & mask;
    if (bit > always) pending[gate_of(bit)] += bit % 2 != 0 ? -weight : weight;
  };
  for (unsigned i = 0; i < a.size(); ++i) add(a[i], Bits128(1) << i);
  for (unsigned i = 0; i < b.size(); ++i) add(b[i], -(Bits128(1) << i));
  // Users come first, so that a gate's weight is complete, and has often cancelled, when it is reached.
  while (!pending.empty()) {
    const auto last = pending.extract(std::prev(pending.end()));
    const Bits128 weight = last.mapped() & mask;
    const Gate& gate = circuit.gate(last.key());
    if (weight == 0) continue;
    if (gate.kind == Gate::Sum) {
      for (const Bit operand : gate.in) add(operand, weight);
      add(gate.carry, -(2 * weight));
    } else {
      weights.emplace(last.key(), weight);
    }
  }
}

unsigned LinearForm::trailing_zeros() const {
  Bits128 all = constant;
  for (const auto& [gate, weight] : weights) all |= weight;
  unsigned count = 0;
  while (count < bits && (all >> count & 1) == 0) ++count;
  return count;
}

} // namespace egc::validate
