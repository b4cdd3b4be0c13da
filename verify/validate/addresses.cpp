#include "verify/validate/addresses.h"

namespace egc::validate {

Place Addresses::plus(Place place, std::uint64_t bytes) const {
  return {place.base,
          (place.offset + bytes) & llvm::maskTrailingOnes<std::uint64_t>(bases_[place.base].address.size())};
}

Place Addresses::locate(unsigned space, const Word& address) {
  LinearForm form(words_.circuit, address);
  const auto constant = std::uint64_t(form.constant);
  const std::tuple key(space, form.bits, std::move(form.weights));
  if (!forms_.contains(key)) {
    std::optional<Place> place = find_equal(space, address);
    if (!place) {
      bases_.push_back({space, address});
      place = Place{unsigned(bases_.size() - 1), 0};
    }
    forms_.emplace(key, plus(*place, -constant));
  }
  return plus(forms_.at(key), constant);
}

/// A known base that is provably a constant away, though computed in another way.
std::optional<Place> Addresses::find_equal(unsigned space, const Word& address) {
  const Samples& samples = words_.circuit.samples();
  for (unsigned base = 0; base < bases_.size(); ++base) {
    if (bases_[base].space != space || bases_[base].address.size() != address.size()) continue;
    auto gap = [&](unsigned at) { return samples.value(address, at) - samples.value(bases_[base].address, at); };
    const Place place{base, gap(0).getZExtValue()};
    unsigned agreeing = 1;
    while (agreeing < Samples::count && gap(agreeing) == place.offset) ++agreeing;
    if (agreeing == Samples::count && decider_.quickly_equal(address, this->address(place))) return place;
  }
  return std::nullopt;
}

std::vector<Place> Addresses::any_places() {
  std::map<unsigned, std::size_t> sizes;
  for (const Base& base : bases_) sizes[base.space] = std::max(sizes[base.space], base.address.size());
  std::vector<Place> places;
  for (const auto& [space, bits] : sizes) places.push_back(locate(space, words_.junk(bits)));
  return places;
}

Word Addresses::address(Place place) {
  const Word& base = bases_[place.base].address;
  return words_.binary(Add, base, WordDomain::number(base.size(), place.offset));
}

const Word& Addresses::distance(unsigned from, unsigned to) {
  Word& known = distances_[{from, to}];
  if (known.empty()) known = words_.binary(Sub, bases_[to].address, bases_[from].address);
  return known;
}

Bit Addresses::same(Place a, Place b) {
  if (a.base == b.base) return a.offset == b.offset ? always : never;
  if (space(a) != space(b)) return never;
  if (bases_[a.base].address.size() != bases_[b.base].address.size()) return within(a, b, 1);
  if (a.base > b.base) std::swap(a, b);
  const auto [known, is_new] = coincidences_.try_emplace({a.base, b.base, a.offset - b.offset});
  if (is_new) known->second = words_.test(Eq, distance(a.base, b.base), a.offset - b.offset);
  return known->second;
}

Bit Addresses::within(Place place, Place start, unsigned bytes) {
  if (place.base == start.base) return plus(place, -start.offset).offset < bytes ? always : never;
  if (space(place) != space(start)) return never;
  const unsigned bits = std::max(bases_[place.base].address.size(), bases_[start.base].address.size());
  auto widened = [&](Place at) { return words_.convert(ZExt, address(at), bits); };
  return words_.test(Ult, words_.binary(Sub, widened(place), widened(start)), bytes);
}

const Word& Addresses::initial_byte(Place place, unsigned phase) {
  Word& byte = phase == 0 ? initial_[place] : after_barriers_[{phase, place}];
  if (byte.empty()) byte = words_.circuit.inputs(8, words_.circuit.traits(bases_[place.base].address) & Gate::Varies);
  return byte;
}

Word Addresses::noise(unsigned atomic, unsigned bits) {
  Word& known = noise_[{atomic, bits}];
  if (known.empty()) known = words_.junk(bits);
  return known;
}

Word Addresses::replayable() {
  // Leaving some out can only make an example fail to replay.
  constexpr std::size_t max_pairs = 5000;
  Word facts;
  for (auto a = initial_.begin(); a != initial_.end(); ++a)
    for (auto b = initial_.lower_bound({a->first.base + 1, 0}); b != initial_.end() && facts.size() < max_pairs; ++b)
      if (const Bit alias = same(a->first, b->first); alias != never)
        facts.push_back(words_.circuit.either(negated(alias), words_.test(Eq, a->second, b->second)));
  for (const auto& [atomic, flips] : noise_) facts.push_back(words_.test(Eq, flips, 0));
  return facts;
}

} // namespace egc::validate
