#pragma once

#include "verify/prove/claim.h"
#include "verify/run/random.h"

namespace egc::prove {

enum class Mutation : std::uint8_t { Operator, Constant, Order, Guard };
constexpr std::string_view mutation_names[] = {"operator", "constant", "operand order", "dropped guard"};

/// The claim of a rule after one seeded change of this kind, if the rule has a place for one.
std::optional<Claim> mutate(const Library& library, Rule rule, Mutation kind, run::Random& random);

struct Comparison {
  unsigned agreed = 0, differed = 0;
};

/// Runs both sides of a claim on seeded inputs that pass its guards, at several types. The solver only finds such
/// inputs to start from.
Comparison compare_by_running(const Claim& claim, run::Random& random);

} // namespace egc::prove
