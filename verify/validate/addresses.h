#pragma once

#include "verify/validate/decider.h"
#include "verify/validate/flat_pointers.h"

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
  Addresses(WordDomain& words, Decider& decider) : flat_pointers(words), words_(words), decider_(decider) {}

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

  /// What a byte holds as a phase begins. Those at different bases are independent unless `replayable` is assumed.
  const Word& initial_byte(Place place, unsigned phase = 0);
  const std::map<Place, Word>& initial_bytes() const { return initial_; }
  /// The bits that other work-items flip before an atomic operation.
  Word noise(unsigned atomic, unsigned bits);
  /// What holds when one work-item runs alone on real memory.
  Word replayable();

  FlatPointers flat_pointers;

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
  std::map<std::pair<unsigned, Place>, Word> after_barriers_;
  std::map<std::pair<unsigned, unsigned>, Word> noise_;
};

} // namespace egc::validate
