#include "verify/validate/stores.h"

#include "verify/run/memory.h"

namespace egc::validate {

namespace {

const Word no_bits(8, never);

} // namespace

void Stores::overwrite(Byte& byte, const Byte& next, Bit condition) {
  Circuit& circuit = words_.circuit;
  if (condition == never || next.mask == no_bits) return;
  for (unsigned i = 0; i < 8; ++i) {
    const Bit changes = circuit.both(condition, next.mask[i]);
    byte.bits[i] = circuit.choose(changes, next.bits[i], byte.bits[i]);
    byte.open[i] = circuit.choose(changes, next.open[i], byte.open[i]);
    byte.mask[i] = circuit.either(changes, byte.mask[i]);
  }
}

Stores::Byte Stores::read(const run::Guarded<Byte>& writes, Guard guard) {
  auto select = [&](Guard condition, const Byte& a, const Byte& b) {
    const Word mask = words_.select_by(condition, a.mask, b.mask);
    if (b.mask == no_bits) return Byte{a.bits, a.open, mask};
    return Byte{words_.select_by(condition, a.bits, b.bits), words_.select_by(condition, a.open, b.open), mask};
  };
  return writes.read(words_.conditions, guard, select, [] { return Byte{no_bits, no_bits, no_bits}; });
}

/// A store may pass those on other paths, to join earlier ones at its base.
Stores::Run& Stores::run_for(Place start, Guard guard) {
  std::vector<Run>& runs = phases.back().runs[addresses_.space(start)];
  for (Run& run : llvm::reverse(runs)) {
    if (run.base == start.base) return run;
    if (llvm::any_of(run.bytes, [&](const auto& entry) { return read(entry.second, guard).mask != no_bits; })) break;
  }
  return runs.emplace_back(Run{start.base});
}

void Stores::write(Place start, const run::Tracked<Word>& value, const Word& mask, Guard guard) {
  if (guard == nowhere || words_.circuit.resolve(mask) == Word(mask.size(), never)) return;
  Run& run = run_for(start, guard);
  for (unsigned at = 0; at < mask.size(); at += 8) {
    Byte byte{WordDomain::slice(value.bits, at, 8), WordDomain::slice(value.open, at, 8),
              words_.circuit.resolve(WordDomain::slice(mask, at, 8))};
    if (byte.mask == no_bits) continue;
    run::Guarded<Byte>& writes = run.bytes[addresses_.plus(start, at / 8).offset];
    if (Byte before = read(writes, guard); before.mask != no_bits) {
      overwrite(before, byte, always);
      byte = std::move(before);
    }
    writes.write(words_.conditions, guard, std::move(byte));
  }
}

Stores::Byte Stores::read(Place place, Guard guard, unsigned last_phase) {
  const unsigned space = addresses_.space(place);
  const bool is_private = space == run::private_space;
  Byte byte{addresses_.initial_byte(place), Word(8, is_private ? always : never), no_bits};
  for (unsigned phase = 0; phase <= last_phase; ++phase) {
    if (phase > 0 && !is_private)
      overwrite(byte, {addresses_.initial_byte(place, phase), no_bits, Word(8, always)},
                words_.conditions.bit(words_.conditions.given(phases[phase].barrier, guard)));
    byte.mask = no_bits;
    const auto runs = phases[phase].runs.find(space);
    if (runs == phases[phase].runs.end()) continue;
    for (const Run& run : runs->second) {
      if (run.base != place.base)
        for (const auto& [offset, writes] : run.bytes)
          overwrite(byte, read(writes, guard), addresses_.same(place, {run.base, offset}));
      else if (const auto writes = run.bytes.find(place.offset); writes != run.bytes.end())
        overwrite(byte, read(writes->second, guard), always);
    }
  }
  return byte;
}

} // namespace egc::validate
