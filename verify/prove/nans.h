#pragma once

#include "verify/prove/instances.h"
#include "verify/solver/solver.h"

#include <map>

namespace egc::prove {

/// Whether something could tell one NaN from another as the value of this term.
bool shows_payload(const Claim& claim, TermId id);

/// The signs and payloads of the NaNs that a claim's arithmetic gives. Each is a variable of the solver's.
class NanPayloads {
public:
  NanPayloads(z3::context& context, const Claim& claim, const Instance& instance)
      : context_(context), claim_(claim), instance_(instance) {}

  /// The bits in which the term's NaNs differ from the usual one.
  solver::Formula of(TermId id);
  bool empty() const { return payloads_.empty(); }

  /// That the side `own` can equal the other, by a choice of the NaNs that it alone makes.
  z3::expr can_equal(TermId own, const z3::expr& own_value, TermId other, const z3::expr& other_value) const;

private:
  using Changes = std::map<TermId, solver::Formula>;

  std::vector<bool> reached_from(TermId root) const;
  Changes route(TermId root, const z3::expr& change) const;

  z3::context& context_;
  const Claim& claim_;
  const Instance& instance_;
  Changes payloads_;
};

} // namespace egc::prove
