#pragma once

#include "core/error.h"
#include "core/known_bits.h"
#include "core/operator.h"
#include "verify/run/random.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <span>
#include <vector>

namespace egc::validate {

/// Twice a gate's number, plus one for its negation. Gate 0 is constant.
using Bit = std::uint32_t;
/// Lowest bit first.
using Word = std::vector<Bit>;

constexpr Bit never = 0, always = 1;
constexpr Bit negated(Bit bit) {
  return bit ^ 1;
}
constexpr unsigned gate_of(Bit bit) {
  return bit / 2;
}

/// The circuit has outgrown what a proof may use.
struct TooLarge : Error {
  TooLarge() : Error("the function is too large to prove") {}
};

struct Gate {
  enum Kind : std::uint8_t { Input, Majority, Xor, Sum, Choice, Output };
  /// An input may differ between the lanes of a wave, or be a bit of a lane mask.
  enum Trait : std::uint8_t { Varies = 1, OfBallot = 2 };
  Kind kind = Input;
  std::uint8_t traits = 0; // Of any input that it depends on.
  /// The operands. An Input has itself, or the constant that it is known to be; an Output has its box and position.
  std::array<Bit, 3> in{};
  Bit carry = never; // For a Sum, the Majority of its operands.
};

/// A division or a float operation, which is left whole for the solver.
struct Box {
  Primitive code;
  unsigned bits;
  std::vector<Word> operands;

  template <class D>
  typename D::Value meaning(D& domain, std::span<const typename D::Value> in) const {
    if (is_float(code)) return domain.floating(code, in);
    return in.size() == 1 ? domain.convert(code, in[0], bits) : domain.binary(code, in[0], in[1]);
  }
  auto operator<=>(const Box&) const = default;
};

/// The value of each gate on 128 inputs at once.
struct Samples {
  static constexpr unsigned count = 128;
  std::vector<Bits128> gates;

  Bits128 operator[](Bit bit) const { return bit % 2 == 0 ? gates[gate_of(bit)] : ~gates[gate_of(bit)]; }
  llvm::APInt value(const Word& word, unsigned sample = 0) const;
  /// Of a gate of logic, or of each output of a box, from those of the operands.
  Bits128 of(const Gate& gate) const {
    const Bits128 a = (*this)[gate.in[0]], b = (*this)[gate.in[1]], c = (*this)[gate.in[2]];
    return gate.kind == Gate::Majority ? (a & b) | (c & (a | b))
           : gate.kind == Gate::Choice ? (a & b) | (~a & c)
                                       : a ^ b ^ c;
  }
  std::vector<Bits128> of(const Box& box) const;
};

/// Gates, each made once and after its operands. Both sides of a proof are built in one circuit, so whatever they
/// compute in the same way, however they move its bits about, is the same gate.
class Circuit {
public:
  Circuit();

  Word inputs(unsigned bits, unsigned traits = 0);
  Bit majority(Bit a, Bit b, Bit c);
  Bit both(Bit a, Bit b) { return majority(a, b, never); }
  Bit either(Bit a, Bit b) { return majority(a, b, always); }
  Bit differ(Bit a, Bit b);
  /// The low bit of a + b + c.
  Bit sum(Bit a, Bit b, Bit c);
  Bit choose(Bit condition, Bit a, Bit b);
  /// A gate of logic like this one, of other operands.
  Bit like(const Gate& gate, Bit a, Bit b, Bit c);
  /// The arm that a bit takes where `condition` holds, if it is a choice on that. Otherwise itself.
  Bit arm(Bit bit, Bit condition) const;
  Bit any(Word bits);
  Word apply(Box box);

  /// Takes an input, or its negation, to be true from now on.
  void fix(Bit input);
  /// The bit, or the constant that it has been fixed to.
  Bit resolve(Bit bit) const {
    const Gate& gate = gates_[gate_of(bit)];
    return gate.kind == Gate::Input ? gate.in[0] ^ (bit % 2) : bit;
  }
  Word resolve(Word word) const;
  unsigned traits(llvm::ArrayRef<Bit> bits) const;
  bool varies(llvm::ArrayRef<Bit> bits) const { return (traits(bits) & Gate::Varies) != 0; }

  unsigned size() const { return gates_.size(); }
  const Gate& gate(unsigned number) const { return gates_[number]; }
  const Box& box(const Gate& output) const { return *boxes_[output.in[0]]; }
  /// The gates that some bits depend on, in order, looking no further than those that `is_leaf`.
  std::vector<unsigned> cone(const Word& roots, llvm::function_ref<bool(unsigned)> is_leaf = {}) const;

  /// For each bit, a number that it shares with those that it has inputs in common with, directly or through others.
  std::vector<unsigned> components(const Word& bits) const;

  /// Values on random inputs. They only suggest what may be equal.
  const Samples& samples() const { return samples_; }
  /// The values when the given inputs are true and all the others false.
  Samples evaluate(const std::vector<unsigned>& true_inputs) const;

private:
  Bit make(Gate::Kind kind, Bit a, Bit b, Bit c, Bit carry = never);
  Bit append(const Gate& gate);
  bool are_exclusive(Bit a, Bit b) const {
    return a == never || b == never || exclusive_.contains({std::min(a, b), std::max(a, b)});
  }
  bool is_conjunct(Bit part, Bit whole) const;
  void find_exclusive_carry(Bit carry, Bit sum, Bit a, Bit b);
  Bits128 next_samples();
  void extend(Samples& samples) const;

  std::vector<Gate> gates_;
  llvm::DenseMap<std::pair<std::uint64_t, std::uint64_t>, Bit> known_gates_;
  llvm::DenseSet<std::pair<Bit, Bit>> exclusive_; // Carries that are never both true.
  std::map<Box, Word> known_boxes_;
  std::vector<const Box*> boxes_;
  Samples samples_;
  run::Random random_{1};
  Bits128 last_samples_ = ~Bits128(0) / 3;
};

} // namespace egc::validate
