#include "isel/allocate/registers.h"

namespace egc {

Registers::Registers(const RegisterFiles& files, std::size_t words) : files_(files), first_holders_(words, no_slot) {
  bases_.fill(no_slot);
  // Room for all files, so that opening one leaves references valid.
  std::size_t total = 0;
  for (LocationId file = 0; file < max_locations; ++file) total += count(file);
  registers_.reserve(total);
  claims_.reserve(words);
}

std::span<const std::int16_t> Registers::order(LocationId file) const {
  static constexpr std::int16_t only_register[] = {0};
  if (files_[file].kind == RegisterFile::Flags) return only_register;
  return files_[file].order;
}

Slot Registers::open(LocationId file) {
  const Slot base = bases_[file] = registers_.size();
  registers_.resize(base + count(file), {.file = file});
  const unsigned comfortable = files_[file].comfortable > 0 ? files_[file].comfortable : count(file);
  unsigned rank = 0;
  for (const std::int16_t number : order(file)) {
    registers_[base + number].allocatable = true;
    registers_[base + number].costly = rank++ >= comfortable;
  }
  return base;
}

void Registers::commit(const Lifetimes& lives, Time now) {
  for (const Slot slot : touched_) {
    Register& reg = registers_[slot];
    if (!keeps(slot)) {
      // Nothing asks where a dead word is, so its list is left as it stands.
      if (reg.held != no_word && lives[reg.held].last > now + 1) {
        Slot* link = &first_holders_[reg.held];
        while (*link != slot) link = &registers_[*link].next_holder;
        *link = reg.next_holder;
      }
      reg.held = reg.afterwards();
      reg.next_holder = std::exchange(first_holders_[reg.held], slot);
      if (reg.stored_at > last_wait_ && reg.stored_at < now) last_wait_ = now - 1;
      reg.costly = false;
    }
    reg.read = reg.written = no_word;
    reg.written_early = false;
  }
  touched_.clear();
}

void Registers::claim(Slot slot, Claim claim) {
  claims_.push_back(claim);
  std::int32_t* link = &registers_[slot].first_claim;
  while (*link >= 0 && claims_[*link].from < claim.from) link = &claims_[*link].next;
  claims_.back().next = std::exchange(*link, claims_.size() - 1);
}

} // namespace egc
