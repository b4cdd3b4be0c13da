#include "verify/validate/memory.h"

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

const Word& Addresses::initial_byte(Place place) {
  Word& byte = initial_[place];
  if (byte.empty()) byte = words_.circuit.inputs(8, words_.circuit.varies(bases_[place.base].address));
  return byte;
}

Word Addresses::aliases_agree() {
  // Leaving some out can only make an example fail to replay.
  constexpr std::size_t max_pairs = 5000;
  Word facts;
  for (auto a = initial_.begin(); a != initial_.end(); ++a)
    for (auto b = initial_.lower_bound({a->first.base + 1, 0}); b != initial_.end() && facts.size() < max_pairs; ++b)
      if (const Bit alias = same(a->first, b->first); alias != never)
        facts.push_back(words_.circuit.either(negated(alias), words_.test(Eq, a->second, b->second)));
  return facts;
}

void Stores::overwrite(Byte& byte, const Byte& next, Bit condition) {
  Circuit& circuit = words_.circuit;
  for (unsigned i = 0; i < 8; ++i) {
    const Bit changes = circuit.both(condition, next.mask[i]);
    byte.bits[i] = circuit.choose(changes, next.bits[i], byte.bits[i]);
    byte.open[i] = circuit.choose(changes, next.open[i], byte.open[i]);
    byte.mask[i] = circuit.either(changes, byte.mask[i]);
  }
}

void Stores::write(Place start, const run::Tracked<Word>& value, const Word& mask) {
  for (unsigned at = 0; at < mask.size(); at += 8) {
    const Byte byte{WordDomain::slice(value.bits, at, 8), WordDomain::slice(value.open, at, 8),
                    words_.circuit.resolve(WordDomain::slice(mask, at, 8))};
    if (byte.mask == Word(8, never)) continue;
    std::vector<Run>& list = runs[addresses_.space(start)];
    if (list.empty() || list.back().base != start.base) list.push_back({start.base});
    const auto [known, is_new] = list.back().bytes.try_emplace(addresses_.plus(start, at / 8).offset, byte);
    if (!is_new) overwrite(known->second, byte, always);
  }
}

Stores::Byte Stores::read(Place place) {
  Byte byte{addresses_.initial_byte(place), Word(8, never), Word(8, never)};
  const auto list = runs.find(addresses_.space(place));
  if (list == runs.end()) return byte;
  for (const Run& run : list->second) {
    if (run.base != place.base)
      for (const auto& [offset, next] : run.bytes) overwrite(byte, next, addresses_.same(place, {run.base, offset}));
    else if (const auto next = run.bytes.find(place.offset); next != run.bytes.end())
      overwrite(byte, next->second, always);
  }
  return byte;
}

} // namespace egc::validate
