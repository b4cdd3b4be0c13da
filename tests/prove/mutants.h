#pragma once

#include "verify/prove/claim.h"
#include "verify/run/random.h"

namespace egc::prove {

enum class Mutation : std::uint8_t { Operator, Constant, Order, Guard };
constexpr std::string_view mutation_names[] = {"operator", "constant", "operand order", "dropped guard"};

/// The claim of a rule after one seeded change of this kind, if the rule has a place for one.
std::optional<Claim> mutate(const Library& library, Rule rule, Mutation kind, run::Random& random);

/// Counts of the runs that passed the guards.
struct Comparison {
  unsigned agreed = 0, differed = 0;
  unsigned distinct = 0;   // Of those that agreed.
  unsigned input_bits = 0; // At the largest type.
};

constexpr unsigned agreements_per_type = 100;

/// Runs both sides of a claim on seeded inputs, until they have agreed often enough for so many types. The solver only
/// finds inputs that pass the guards, to start from.
Comparison compare_by_running(const Claim& claim, unsigned types, run::Random& random);

} // namespace egc::prove
