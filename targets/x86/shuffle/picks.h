#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace egc::x86 {

constexpr unsigned register_bytes = 16, half = register_bytes / 2, max_sources = 8;

/// Where a byte comes from: 16 times a source's number, plus a byte of it.
using Pick = std::uint8_t;
constexpr Pick zero_pick = 0x80, open_pick = 0xff;

constexpr bool is_byte(Pick pick) {
  return pick < zero_pick;
}
constexpr unsigned source_of(Pick pick) {
  return pick / register_bytes;
}
constexpr unsigned place_of(Pick pick) {
  return pick % register_bytes;
}

/// What each byte of a register holds.
using Picks = std::array<Pick, register_bytes>;

template <class PickAt>
constexpr Picks make_picks(const PickAt& pick_at) {
  Picks picks{};
  for (unsigned i = 0; i < register_bytes; ++i) picks[i] = Pick(pick_at(i));
  return picks;
}
constexpr Picks all_picks(Pick pick) {
  return make_picks([&](unsigned) { return pick; });
}
constexpr Picks whole_source(unsigned source) {
  return make_picks([&](unsigned i) { return source * register_bytes + i; });
}

/// A set of source numbers.
inline unsigned sources_in(const Picks& picks) {
  unsigned sources = 0;
  for (const Pick pick : picks) sources |= 1U << source_of(pick);
  return sources & ((1U << max_sources) - 1);
}

inline bool has_pick(const Picks& picks, Pick wanted) {
  Pick found = 0;
  for (const Pick pick : picks) found |= Pick(pick == wanted);
  return found != 0;
}

/// The first position that holds a byte of a source, or `register_bytes`.
inline unsigned first_byte(const Picks& picks, unsigned from = 0) {
  return std::find_if(picks.begin() + from, picks.end(), is_byte) - picks.begin();
}

/// The set of a source's bytes that some positions read.
inline unsigned bytes_read(const Picks& picks, unsigned source, unsigned start = 0, unsigned count = register_bytes) {
  unsigned read = 0;
  for (unsigned i = start; i < start + count; ++i)
    if (source_of(picks[i]) == source) read |= 1U << place_of(picks[i]);
  return read;
}

/// The set of the lanes that hold any of a set of bytes.
inline unsigned lanes_with(unsigned bytes, unsigned size) {
  unsigned lanes = 0;
  for (unsigned lane = 0; bytes != 0; ++lane, bytes >>= size)
    lanes |= unsigned((bytes & ((1U << size) - 1)) != 0) << lane;
  return lanes;
}

/// Fills an open pick. False if it is already another.
inline bool demand(Pick& pick, Pick wanted) {
  if (pick == open_pick) pick = wanted;
  return pick == wanted || wanted == open_pick;
}

/// What serves as both.
inline std::optional<Picks> merged(Picks picks, const Picks& other) {
  Pick clash = 0;
  for (unsigned i = 0; i < register_bytes; ++i) {
    clash |= Pick(picks[i] != other[i]) & Pick(picks[i] != open_pick) & Pick(other[i] != open_pick);
    picks[i] &= other[i];
  }
  return clash == 0 ? std::optional(picks) : std::nullopt;
}

/// The first pick of each lane, if all lanes of so many bytes move whole, from one lane's place to another's.
inline std::optional<Picks> lanes_of(const Picks& picks, unsigned bytes) {
  Picks lanes = all_picks(open_pick);
  for (unsigned lane = 0, i = 0; i < register_bytes; ++lane) {
    for (unsigned offset = 0; offset < bytes; ++offset, ++i) {
      const Pick pick = picks[i];
      if (is_byte(pick) && (pick & (bytes - 1)) != offset) return std::nullopt;
      if (!demand(lanes[lane], is_byte(pick) ? pick - offset : pick)) return std::nullopt;
    }
  }
  return lanes;
}

} // namespace egc::x86
