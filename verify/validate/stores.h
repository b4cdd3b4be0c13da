#pragma once

#include "verify/run/interpreter/poison.h"
#include "verify/validate/addresses.h"

namespace egc::validate {

/// A load or a store.
struct Touch {
  Place start;
  unsigned bytes;
  bool is_store;
  Guard guard;
};

/// What one side has done to memory. Barriers divide that into phases, and in each a work-item is on its own.
class Stores {
public:
  struct Byte {
    Word bits, open, mask; // The mask has the bits that have been written.
  };
  /// Stores that follow one another at one base. Their order no longer matters.
  struct Run {
    unsigned base;
    std::map<std::uint64_t, run::Guarded<Byte>> bytes;
  };
  struct Phase {
    Guard barrier = everywhere;                // Where the one that begins it is reached.
    std::map<unsigned, std::vector<Run>> runs; // By address space.
  };
  struct Atomic {
    Touch touch;
    run::Tracked<Word> stored;
  };

  Stores(WordDomain& words, Addresses& addresses) : words_(words), addresses_(addresses) {}

  void write(Place start, const run::Tracked<Word>& value, const Word& mask, Guard guard);
  Byte read(Place place, Guard guard) { return read(place, guard, phases.size() - 1); }
  /// The byte at the end of a phase. Its mask is of that phase's stores.
  Byte read(Place place, Guard guard, unsigned phase);
  /// What a run leaves at one of its offsets.
  Byte read(const run::Guarded<Byte>& writes, Guard guard);

  void barrier(Guard guard) { phases.push_back({guard}); }
  /// What the next atomic operation finds, where this work-item last saw `value`.
  Word disturbed(const Word& value) {
    return words_.binary(Xor, value, addresses_.noise(atomics.size(), value.size()));
  }

  std::vector<Phase> phases{1};
  std::vector<Atomic> atomics;

private:
  void overwrite(Byte& byte, const Byte& next, Bit condition);
  Run& run_for(Place start, Guard guard);

  WordDomain& words_;
  Addresses& addresses_;
};

} // namespace egc::validate
