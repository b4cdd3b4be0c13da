#include "verify/validate/goals.h"

#include "verify/run/harness.h"
#include "verify/run/trials.h"

namespace egc::validate {

namespace {

constexpr unsigned goal_bits = 32;

/// Appends the bytes of two runs to compare. False if they are not at the same places.
bool pair_bytes(const Stores::Run& wanted, const Stores::Run& written, run::Tracked<Word>& expected, Word& actual) {
  if (wanted.base != written.base || wanted.bytes.size() != written.bytes.size()) return false;
  for (const auto& [ours, theirs] : llvm::zip(wanted.bytes, written.bytes)) {
    if (ours.first != theirs.first || ours.second.mask != theirs.second.mask) return false;
    llvm::append_range(expected.bits, ours.second.bits);
    llvm::append_range(expected.open, ours.second.open);
    llvm::append_range(actual, theirs.second.bits);
  }
  return true;
}

} // namespace

void add_equality_goals(std::vector<Goal>& goals, Circuit& circuit, const run::Tracked<Word>& expected,
                        const Word& actual, const std::string& fault) {
  const unsigned size = actual.size();
  Word differs(size);
  for (unsigned i = 0; i < size; ++i)
    differs[i] = circuit.both(circuit.differ(expected.bits[i], actual[i]), negated(expected.open[i]));

  // A form must start where a lane does, which is most likely a power of two after the last.
  for (unsigned at = 0; at < size;) {
    const unsigned bits = std::min(size - at, max_width);
    const unsigned equal =
        LinearForm(circuit, WordDomain::slice(expected.bits, at, bits), WordDomain::slice(actual, at, bits))
            .trailing_zeros();
    std::fill_n(differs.begin() + at, equal, never);
    at += std::max(std::bit_floor(equal), 8U);
  }

  auto starts_box = [&](Bit bit) {
    const Gate& gate = circuit.gate(gate_of(bit));
    return gate.kind == Gate::Output && gate.in[1] == 0;
  };
  for (unsigned start = 0, end = 1; end <= size; ++end) {
    if (end < size && end % goal_bits != 0 && !starts_box(expected.bits[end])) continue;
    goals.push_back({circuit.any(WordDomain::slice(differs, start, end - start)), fault});
    start = end;
  }
}

std::optional<std::vector<Goal>> matched_store_goals(Circuit& circuit, const Stores& expected, const Stores& actual) {
  if (!llvm::equal(llvm::make_first_range(expected.runs), llvm::make_first_range(actual.runs))) return std::nullopt;
  std::vector<Goal> goals;
  for (const auto& [space, runs] : expected.runs) {
    if (runs.size() != actual.runs.at(space).size()) return std::nullopt;
    for (const auto& [wanted, written] : llvm::zip(runs, actual.runs.at(space))) {
      run::Tracked<Word> wanted_bits;
      Word written_bits;
      if (!pair_bytes(wanted, written, wanted_bits, written_bits)) return std::nullopt;
      add_equality_goals(goals, circuit, wanted_bits, written_bits, "a stored value differs");
    }
  }
  return goals;
}

std::vector<Goal> any_byte_goals(Circuit& circuit, Source& source, Stores& actual) {
  std::vector<Goal> goals;
  for (const Place place : source.addresses.any_places()) {
    const Stores::Byte wanted = source.stores.read(place), written = actual.read(place);
    goals.push_back({circuit.both(circuit.any(written.mask), negated(circuit.any(wanted.mask))),
                     "the code writes a byte that the IR does not"});
    add_equality_goals(goals, circuit, {wanted.bits, wanted.open}, written.bits, "a byte of memory differs");
  }
  return goals;
}

Goal volatile_goal(const Source& source, const Machine& machine, bool whole) {
  std::vector<run::VolatileAccess> accesses;
  for (const Source::Access& access : source.accesses)
    if (access.is_volatile && !access.is_constant)
      accesses.push_back({{access.start.base, access.start.offset, access.bytes, access.is_store}, access.alignment});
  try {
    run::check_volatile_accesses(accesses, machine.trace, whole);
    return {never};
  } catch (const Error&) {
    return {always, "a volatile access is missing, resized or out of order"};
  }
}

} // namespace egc::validate
