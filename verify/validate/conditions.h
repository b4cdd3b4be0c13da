#pragma once

#include "verify/run/paths.h"
#include "verify/validate/circuit.h"

#include <functional>

namespace egc::validate {

using run::everywhere, run::Guard, run::nowhere;

/// Guards as binary decision diagrams over the circuit's comparisons, of whose meanings they know nothing.
class Conditions final : public run::Guards {
public:
  explicit Conditions(Circuit& circuit) : circuit_(circuit), nodes_(1) {}

  Guard both(Guard a, Guard b) override;
  Guard given(Guard condition, Guard known) override;

  bool unrolls(const run::Repetition& repetition) override { return unrolling(repetition); }

  Guard guard(Bit bit);
  /// The first bit that gave the guard, so that both sides of a proof use one gate for it.
  Bit bit(Guard guard);
  /// Keeps guards from looking inside a new gate.
  void add_comparison(Bit bit) { comparisons_.insert(gate_of(bit)); }
  /// A word that is the same wherever `known` holds, without the choices which that decides.
  Word given(Word word, Guard known);
  /// One of the bits that a guard tests. Of a constant guard, itself.
  Guard first_test(Guard guard) { return test_of(guard) == 0 ? guard : node(test_of(guard), everywhere, nowhere); }
  /// One of the bits that a guard tests which is the same in all lanes.
  std::optional<Guard> uniform_test(Guard guard);

  std::function<bool(const run::Repetition&)> unrolling;

private:
  struct Node {
    unsigned test = 0; // Later tests are nearer the root. 0 is for the constant.
    Guard high, low;   // `low` is never a negation.
    Bit bit = never;   // Until one is known.
  };

  unsigned test_of(Guard guard) const { return nodes_[guard.id / 2].test; }
  /// The guard when a test, which is not below its root, passes and when it fails.
  std::pair<Guard, Guard> split(Guard guard, unsigned test) const;
  Guard node(unsigned test, Guard high, Guard low);
  Guard choose(Guard condition, Guard a, Guard b) { return either(both(condition, a), both(!condition, b)); }
  bool is_logic(unsigned gate) const;
  Guard convert(Bit bit, bool looks_inside);

  Circuit& circuit_;
  std::vector<Node> nodes_;
  Word tests_{never};
  llvm::DenseSet<unsigned> comparisons_;
  llvm::DenseMap<unsigned, Guard> by_gate_;
  llvm::DenseMap<std::tuple<unsigned, std::uint32_t, std::uint32_t>, Guard> known_nodes_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, Guard> conjunctions_, restrictions_;
};

} // namespace egc::validate
