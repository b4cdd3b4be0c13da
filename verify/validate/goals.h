#pragma once

#include "verify/validate/machine.h"
#include "verify/validate/source_memory.h"

namespace egc::validate {

using Goals = std::vector<Goal>;

/// Adds goals, each for a few bytes, that `actual` is `expected` wherever that is not open.
void add_equality_goals(Goals& goals, Circuit& circuit, const run::Tracked<Word>& expected, const Word& actual,
                        const std::string& fault);

/// Compares what the two sides have done to memory.
struct MemoryGoals {
  WordDomain& words;
  Addresses& addresses;
  SourceMemory& source;
  Machine& machine;

  /// That the code reads only what it may, and keeps the IR's barriers and its atomic and volatile accesses.
  void add_access_goals(Goals& goals, bool whole_volatiles) const;

  /// Small goals that are enough for the code to end a phase as the IR does, if both store to the same bases in the
  /// same order.
  std::optional<Goals> matched_store_goals(unsigned phase) const;
  /// Goals that hold exactly if the code ends a phase as the IR does, and writes no byte in it that the IR does not.
  Goals any_byte_goals(unsigned phase) const;

private:
  Bit differ(Guard a, Guard b) const;
  Bit is_readable(const Touch& load) const;
  void add_atomic_goals(Goals& goals) const;
  Guard loses_volatiles(Guard paths, bool whole, unsigned& cases) const;
  bool add_run_goals(Goals& goals, const Stores::Run& wanted, const Stores::Run& written) const;
};

} // namespace egc::validate
