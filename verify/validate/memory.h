#pragma once

#include "verify/run/poison.h"
#include "verify/validate/decider.h"

namespace egc::validate {

/// An address as a base and a constant, so that most comparisons need no solver.
struct Place {
  unsigned base;
  std::uint64_t offset;
  auto operator<=>(const Place&) const = default;
};

/// The addresses that both sides of a proof use, and what memory first holds there. Different bases may alias.
class Addresses {
public:
  Addresses(WordDomain& words, Decider& decider) : words_(words), decider_(decider) {}

  Place locate(unsigned space, const Word& address);
  Place plus(Place place, std::uint64_t bytes) const;
  /// A place for each address space in use, which may be any byte of it.
  std::vector<Place> any_places();

  unsigned space(Place place) const { return bases_[place.base].space; }
  Word address(Place place);
  std::uint64_t value(Place place, const Samples& example) const {
    return plus(place, example.value(bases_[place.base].address).getZExtValue()).offset;
  }
  Bit same(Place a, Place b);
  /// Whether a place is one of the `bytes` from `start`.
  Bit within(Place place, Place start, unsigned bytes);
  Bit overlap(Place a, unsigned a_bytes, Place b, unsigned b_bytes) {
    return words_.circuit.either(within(a, b, b_bytes), within(b, a, a_bytes));
  }

  /// Bytes at different bases are independent unless `aliases_agree` is assumed.
  const Word& initial_byte(Place place);
  const std::map<Place, Word>& initial_bytes() const { return initial_; }
  Word aliases_agree();

private:
  struct Base {
    unsigned space;
    Word address; // At offset 0.
  };

  std::optional<Place> find_equal(unsigned space, const Word& address);
  const Word& distance(unsigned from, unsigned to);

  WordDomain& words_;
  Decider& decider_;
  std::vector<Base> bases_;
  /// By space, size and weights: the place of the form whose constant is 0.
  std::map<std::tuple<unsigned, unsigned, std::map<unsigned, Bits128>>, Place> forms_;
  std::map<std::pair<unsigned, unsigned>, Word> distances_;
  std::map<std::tuple<unsigned, unsigned, std::uint64_t>, Bit> coincidences_;
  std::map<Place, Word> initial_;
};

/// What one side has stored.
class Stores {
public:
  struct Byte {
    Word bits, open, mask;
  };
  /// Stores that follow one another at one base. Their order no longer matters.
  struct Run {
    unsigned base;
    std::map<std::uint64_t, Byte> bytes;
  };

  Stores(WordDomain& words, Addresses& addresses) : words_(words), addresses_(addresses) {}

  void write(Place start, const run::Tracked<Word>& value, const Word& mask);
  /// Its mask has the bits that have been written.
  Byte read(Place place);

  std::map<unsigned, std::vector<Run>> runs; // By address space.

private:
  void overwrite(Byte& byte, const Byte& next, Bit condition);

  WordDomain& words_;
  Addresses& addresses_;
};

} // namespace egc::validate
