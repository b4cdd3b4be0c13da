#include "verify/validate/circuit.h"

#include "core/concrete.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::validate {

namespace {

constexpr unsigned max_gates = 3'000'000;

void order(Bit& a, Bit& b, Bit& c) {
  if (a > b) std::swap(a, b);
  if (b > c) std::swap(b, c);
  if (a > b) std::swap(a, b);
}

} // namespace

llvm::APInt Samples::value(const Word& word, unsigned sample) const {
  llvm::APInt result(word.size(), 0);
  for (unsigned i = 0; i < word.size(); ++i) result.setBitVal(i, ((*this)[word[i]] >> sample & 1) != 0);
  return result;
}

std::vector<Bits128> Samples::of(const Box& box) const {
  std::vector<Bits128> outputs(box.bits);
  ConcreteDomain domain;
  for (unsigned sample = 0; sample < count; ++sample) {
    llvm::SmallVector<llvm::APInt, 3> operands;
    for (const Word& operand : box.operands) operands.push_back(value(operand, sample));
    const llvm::APInt result = box.meaning(domain, operands);
    for (unsigned i = 0; i < box.bits; ++i) outputs[i] |= Bits128(result[i]) << sample;
  }
  return outputs;
}

Circuit::Circuit() : gates_(1), samples_{{0}} {}

Bit Circuit::append(const Gate& gate) {
  if (size() >= max_gates) throw TooLarge();
  gates_.push_back(gate);
  return 2 * (size() - 1);
}

/// Most samples have runs of equal bits, of several typical lengths. They reach the carries, zeros and NaNs that even
/// ones never would.
Bits128 Circuit::next_samples() {
  constexpr unsigned band = 16, bands = Samples::count / band;
  constexpr unsigned flip_odds[bands] = {1, 1, 2, 3, 3, 4, 5, 6}; // As powers of a half.
  for (unsigned i = 0; i < bands; ++i) {
    std::uint16_t flips = 0xffff;
    for (unsigned round = 0; round < flip_odds[i]; ++round) flips &= random_.next();
    last_samples_ ^= Bits128(flips) << (i * band);
  }
  return last_samples_;
}

Word Circuit::inputs(unsigned bits, unsigned traits) {
  Word word;
  for (unsigned i = 0; i < bits; ++i) {
    word.push_back(append({Gate::Input, std::uint8_t(traits), {2 * size()}}));
    samples_.gates.push_back(next_samples());
  }
  return word;
}

Bit Circuit::make(Gate::Kind kind, Bit a, Bit b, Bit c, Bit carry) {
  const std::pair key(std::uint64_t(a) << 32 | b, std::uint64_t(c) << 8 | kind);
  if (const auto known = known_gates_.find(key); known != known_gates_.end()) return known->second;
  const Bit bit = append({kind, std::uint8_t(traits({a, b, c})), {a, b, c}, carry});
  extend(samples_);
  return known_gates_[key] = bit;
}

Bit Circuit::majority(Bit a, Bit b, Bit c) {
  a = resolve(a), b = resolve(b), c = resolve(c);
  order(a, b, c);
  if (a == b || b == c) return b;
  if (a == negated(b)) return c;
  if (b == negated(c)) return a;
  if (a <= always && is_conjunct(b ^ a, c ^ a)) return c;
  // Of two exclusive carries, the `or` is a sum, which linear forms see through.
  if (a <= always && are_exclusive(b ^ a, c ^ a)) return a;
  if (a <= always && are_exclusive(negated(b ^ a), negated(c ^ a))) return sum(negated(a), b, c);
  const Bit flip = c % 2, result = make(Gate::Majority, a ^ flip, b ^ flip, c ^ flip) ^ flip;
  for (const Bit dual : {0, 1}) {
    find_exclusive_carry(result ^ dual, c ^ dual, a ^ dual, b ^ dual);
    find_exclusive_carry(result ^ dual, b ^ dual, a ^ dual, c ^ dual);
  }
  return result;
}

bool Circuit::is_conjunct(Bit part, Bit whole) const {
  const Gate& gate = gates_[gate_of(whole)];
  const Bit flip = whole % 2;
  return gate.kind == Gate::Majority && gate.in[0] == flip && llvm::is_contained(gate.in, part ^ flip);
}

/// Adding two words and one bit, in two steps, carries at most once at each position. This follows that fact up the
/// words: `carry` is of the second step, and the majority of `a`, `b` and the first step's `sum`.
void Circuit::find_exclusive_carry(Bit carry, Bit sum, Bit a, Bit b) {
  const Gate& first = gates_[gate_of(sum)];
  if (first.kind != Gate::Sum) return;
  const Bit flip = sum % 2;
  auto excludes_an_operand = [&](Bit bit) {
    return llvm::any_of(first.in, [&](Bit in) { return (in ^ flip) != never && are_exclusive(in ^ flip, bit); });
  };
  // A half adder carries only if its sum is 0 and both operands are 1. Any adder whose sum is 1 carries only if all
  // are.
  const bool follows = (first.in[0] ^ flip) == never ? excludes_an_operand(a) || excludes_an_operand(b)
                                                     : a == never && excludes_an_operand(b);
  if (follows) exclusive_.insert({std::min(carry, first.carry ^ flip), std::max(carry, first.carry ^ flip)});
}

Bit Circuit::sum(Bit a, Bit b, Bit c) {
  a = resolve(a), b = resolve(b), c = resolve(c);
  order(a, b, c);
  if (gate_of(a) == gate_of(b) || gate_of(b) == gate_of(c)) return a ^ b ^ c;
  const Bit flip = c % 2;
  return make(Gate::Sum, a ^ flip, b ^ flip, c ^ flip, majority(a, b, c) ^ flip) ^ flip;
}

Bit Circuit::differ(Bit a, Bit b) {
  a = resolve(a), b = resolve(b);
  if (a > b) std::swap(a, b);
  if (a <= always || gate_of(a) == gate_of(b)) return a ^ b;
  const Bit flip = (a ^ b) % 2;
  a &= ~1U, b &= ~1U;
  if (const Gate& inner = gates_[gate_of(b)]; inner.kind == Gate::Xor && (inner.in[0] == a || inner.in[1] == a))
    return inner.in[0] ^ inner.in[1] ^ a ^ flip;
  return make(Gate::Xor, a, b, never) ^ flip;
}

Bit Circuit::choose(Bit condition, Bit a, Bit b) {
  condition = resolve(condition), a = resolve(a), b = resolve(b);
  if (condition % 2 != 0) return choose(negated(condition), b, a);
  if (condition == never || a == b) return b;
  if (a == negated(b)) return differ(condition, b);
  if (a == always || a == condition) return either(condition, b);
  if (a == never || a == negated(condition)) return both(negated(condition), b);
  if (b == never || b == condition) return both(condition, a);
  if (b == always || b == negated(condition)) return either(negated(condition), a);
  const Bit flip = a % 2;
  return make(Gate::Choice, condition, a ^ flip, b ^ flip) ^ flip;
}

Bit Circuit::like(const Gate& gate, Bit a, Bit b, Bit c) {
  if (gate.kind == Gate::Xor) return differ(a, b);
  if (gate.kind == Gate::Sum) return sum(a, b, c);
  return gate.kind == Gate::Choice ? choose(a, b, c) : majority(a, b, c);
}

Bit Circuit::arm(Bit bit, Bit condition) const {
  const Gate& gate = gates_[gate_of(bit)];
  if (gate.kind == Gate::Choice && gate_of(gate.in[0]) == gate_of(condition))
    return gate.in[gate.in[0] == condition ? 1 : 2] ^ (bit % 2);
  // A choice of a constant is an `and` or an `or`.
  for (unsigned i = 1; i <= 2 && gate.kind == Gate::Majority && gate.in[0] <= always; ++i)
    if (gate_of(gate.in[i]) == gate_of(condition))
      return gate.in[(gate.in[i] == condition) == (gate.in[0] == always) ? 0 : 3 - i] ^ (bit % 2);
  return bit;
}

Bit Circuit::any(Word bits) {
  bits = resolve(std::move(bits));
  llvm::sort(bits);
  bits.erase(llvm::unique(bits), bits.end());
  Bit result = never;
  for (const Bit bit : bits) result = either(result, bit);
  return result;
}

Word Circuit::apply(Box box) {
  std::uint8_t box_traits = 0;
  for (Word& operand : box.operands) box_traits |= traits(operand = resolve(std::move(operand)));
  const auto [entry, is_new] = known_boxes_.try_emplace(box);
  if (is_new) {
    boxes_.push_back(&entry->first);
    for (unsigned i = 0; i < box.bits; ++i)
      entry->second.push_back(append({Gate::Output, box_traits, {Bit(boxes_.size() - 1), i}}));
    extend(samples_);
  }
  return entry->second;
}

void Circuit::fix(Bit input) {
  gates_[gate_of(input)].in[0] = negated(input % 2);
  samples_.gates[gate_of(input)] = samples_[negated(input % 2)];
}

Word Circuit::resolve(Word word) const {
  for (Bit& bit : word) bit = resolve(bit);
  return word;
}

unsigned Circuit::traits(llvm::ArrayRef<Bit> bits) const {
  unsigned all = 0;
  for (const Bit bit : bits) all |= gates_[gate_of(resolve(bit))].traits;
  return all;
}

std::vector<unsigned> Circuit::cone(const Word& roots, llvm::function_ref<bool(unsigned)> is_leaf) const {
  std::vector<unsigned> found;
  llvm::DenseSet<unsigned> seen{0}, seen_boxes;
  auto visit = [&](llvm::ArrayRef<Bit> bits) {
    for (const Bit bit : bits)
      if (seen.insert(gate_of(resolve(bit))).second) found.push_back(gate_of(bit));
  };
  visit(roots);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Gate& gate = gates_[found[i]];
    if (gate.kind == Gate::Input || (is_leaf && is_leaf(found[i]))) continue;
    if (gate.kind == Gate::Output) {
      if (seen_boxes.insert(gate.in[0]).second)
        for (const Word& operand : box(gate).operands) visit(operand);
    } else {
      visit(gate.in);
    }
  }
  llvm::sort(found);
  return found;
}

std::vector<unsigned> Circuit::components(const Word& bits) const {
  llvm::IntEqClasses classes(size());
  for (const unsigned number : cone(bits)) {
    const auto join = [&](llvm::ArrayRef<Bit> operands) {
      for (const Bit operand : operands)
        if (resolve(operand) > always) classes.join(number, gate_of(operand));
    };
    if (const Gate& gate = gates_[number]; gate.kind == Gate::Output)
      std::ranges::for_each(box(gate).operands, join);
    else
      join(gate.in);
  }
  std::vector<unsigned> found;
  for (const Bit bit : bits) found.push_back(classes.findLeader(gate_of(bit)));
  return found;
}

/// Adds the values of the next gate, which is no input, or of all the next box's outputs.
void Circuit::extend(Samples& samples) const {
  const Gate& gate = gates_[samples.gates.size()];
  if (gate.kind == Gate::Output)
    llvm::append_range(samples.gates, samples.of(box(gate)));
  else
    samples.gates.push_back(samples.of(gate));
}

Samples Circuit::evaluate(const std::vector<unsigned>& true_inputs) const {
  const llvm::DenseSet<unsigned> chosen(true_inputs.begin(), true_inputs.end());
  Samples samples{{0}};
  while (samples.gates.size() < size()) {
    const unsigned next = samples.gates.size();
    if (gates_[next].kind == Gate::Input)
      samples.gates.push_back(samples[chosen.contains(next) || gates_[next].in[0] == always ? always : never]);
    else
      extend(samples);
  }
  return samples;
}

} // namespace egc::validate
