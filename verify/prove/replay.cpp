#include "verify/prove/replay.h"

#include "verify/prove/evaluation.h"

namespace egc::prove {

using llvm::APInt;

namespace {

/// A memory state is a number among `states`.
struct ReplayDomain : ConcreteDomain {
  APInt given;
  Bytes given_memory;
  std::vector<Bytes> states;

  APInt junk(unsigned bits) const { return given.zextOrTrunc(bits); }
  APInt any_memory() { return add_state(given_memory); }

  APInt load(Access access, const APInt& state, const APInt& address) const {
    const Bytes& bytes = states[state.getZExtValue()];
    APInt value(access.bits, 0);
    for (unsigned i = 0; i < access.bits / 8; ++i) {
      const std::uint64_t at = (address + i).getZExtValue();
      value.insertBits(bytes.contains(at) ? bytes.at(at) : (at + 1) * 0x9e3779b97f4a7c15 >> 56, 8 * i, 8);
    }
    return value;
  }

  APInt store(Access access, const APInt& state, const APInt& address, const APInt& value, const APInt& mask) {
    const APInt merged = (value & mask) | (load(access, state, address) & ~mask);
    Bytes bytes = states[state.getZExtValue()];
    for (unsigned i = 0; i < access.bits / 8; ++i)
      bytes[(address + i).getZExtValue()] = merged.extractBitsAsZExtValue(8, 8 * i);
    return add_state(std::move(bytes));
  }

  APInt add_state(Bytes bytes) {
    states.push_back(std::move(bytes));
    return {32, states.size() - 1};
  }
};

} // namespace

Replay replay(const Claim& claim, const Evidence& evidence) {
  ReplayDomain domain;
  domain.estimates = evidence.estimates;
  Evaluation value(domain, claim, evidence.instance);
  value.witnesses_all = true;
  value.witness = [&](TermId id) { return evidence.values[id]; };
  value.payload = [&](TermId id) { return std::optional(evidence.values[id]); };

  Replay result;
  for (TermId id = 0; id < claim.terms.size(); ++id) {
    domain.given = evidence.values[id];
    domain.given_memory = evidence.memories.contains(id) ? evidence.memories.at(id) : Bytes();
    const APInt& computed = value(id);
    if (claim.terms[id].is_state()) result.memories[id] = domain.states[computed.getZExtValue()];
  }
  result.values = values_of(claim, value);
  return result;
}

bool is_repeatable(const Claim& claim, Evidence evidence) {
  for (const Estimates estimates : {evidence.estimates, Estimates::Down, Estimates::Up}) {
    evidence.estimates = estimates;
    if (replay(claim, evidence).values == evidence.values) return true;
  }
  return false;
}

} // namespace egc::prove
