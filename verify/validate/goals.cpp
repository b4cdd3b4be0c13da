#include "verify/validate/goals.h"

#include "verify/run/harness.h"
#include "verify/run/trials/trial.h"

#include <set>

namespace egc::validate {

namespace {

constexpr unsigned goal_bits = 32, max_volatile_cases = 1024, max_nested_choices = 3;

/// Whether two bits are the parities of the same gates. Z3 is slow to see that where their trees differ.
bool are_same_parity(const Circuit& circuit, Bit a, Bit b) {
  std::set<unsigned> odd;
  bool is_negated = false;
  const auto flip = [&](Bit bit) {
    bit = circuit.resolve(bit);
    is_negated ^= bit % 2;
    if (bit > always && !odd.erase(gate_of(bit))) odd.insert(gate_of(bit));
  };
  for (flip(a), flip(b); !odd.empty();) {
    const Gate& last = circuit.gate(odd.extract(std::prev(odd.end())).value());
    if (last.kind != Gate::Xor && last.kind != Gate::Sum) return false;
    std::ranges::for_each(last.in, flip);
  }
  return !is_negated;
}

/// How many low bits of two words are equal by their linear forms, which are taken on each arm of a choice.
unsigned equal_bits(const Circuit& circuit, const Word& a, const Word& b, unsigned choices = max_nested_choices) {
  const unsigned equal = LinearForm(circuit, a, b).trailing_zeros();
  if (equal == a.size() || choices == 0) return equal;
  const Gate& low = circuit.gate(gate_of(a[0]));
  if (low.kind != Gate::Choice) return equal;
  auto on_arm = [&](Bit condition) {
    auto arm = [&](Word word) {
      for (Bit& bit : word) bit = circuit.arm(bit, condition);
      return word;
    };
    return equal_bits(circuit, arm(a), arm(b), choices - 1);
  };
  return std::max(equal, std::min(on_arm(low.in[0]), on_arm(negated(low.in[0]))));
}

} // namespace

void add_equality_goals(Goals& goals, Circuit& circuit, const run::Tracked<Word>& expected, const Word& actual,
                        const std::string& fault) {
  const unsigned size = actual.size();
  Word differs(size), differs_at_all(size);
  for (unsigned i = 0; i < size; ++i) {
    differs_at_all[i] =
        are_same_parity(circuit, expected.bits[i], actual[i]) ? never : circuit.differ(expected.bits[i], actual[i]);
    differs[i] = circuit.both(differs_at_all[i], negated(expected.open[i]));
  }

  // A form must start where a lane does, which is most likely a power of two after the last.
  for (unsigned at = 0; at < size;) {
    const unsigned bits = std::min(size - at, max_width);
    const unsigned equal =
        equal_bits(circuit, WordDomain::slice(expected.bits, at, bits), WordDomain::slice(actual, at, bits));
    std::fill_n(differs.begin() + at, equal, never);
    at += std::max(std::bit_floor(equal), 8U);
  }

  auto starts_box = [&](Bit bit) {
    const Gate& gate = circuit.gate(gate_of(bit));
    return gate.kind == Gate::Output && gate.in[1] == 0;
  };
  if (differs == Word(size, never)) return;
  const std::vector<unsigned> components = circuit.components(differs);
  for (unsigned start = 0, end = 1; end <= size; ++end) {
    if (end < size && end % goal_bits != 0 && !starts_box(expected.bits[end])) continue;
    // Narrow lanes are apart, and so make small questions of one shape.
    std::map<unsigned, std::pair<Word, Word>> parts;
    for (unsigned i = start; i < end; ++i) {
      if (differs[i] == never) continue;
      parts[components[i]].first.push_back(differs[i]);
      parts[components[i]].second.push_back(differs_at_all[i]);
    }
    for (const auto& [part, at_all] : llvm::make_second_range(parts))
      goals.push_back({circuit.any(part), fault, circuit.any(at_all)});
    start = end;
  }
}

Bit MemoryGoals::differ(Guard a, Guard b) const {
  return words.circuit.differ(words.conditions.bit(a), words.conditions.bit(b));
}

/// Whether each byte is in one of the IR's loads, rounded out to its alignment.
Bit MemoryGoals::is_readable(const Touch& load) const {
  Circuit& circuit = words.circuit;
  Bit all = always;
  for (unsigned i = 0; i < load.bytes; ++i) {
    const Place place = addresses.plus(load.start, i);
    auto within = [&](const SourceMemory::Access& access) {
      return access.is_store ? never
                             : addresses.within(place, access.start, llvm::alignTo(access.bytes, access.alignment));
    };
    Guard at_same_base = nowhere;
    for (const SourceMemory::Access& access : source.accesses)
      if (access.start.base == place.base && within(access) == always)
        at_same_base = words.conditions.either(at_same_base, access.guard);
    if (words.conditions.implies(load.guard, at_same_base)) continue;
    Word loads;
    for (const SourceMemory::Access& access : source.accesses)
      loads.push_back(circuit.both(within(access), words.conditions.bit(access.guard)));
    all = circuit.both(all, circuit.any(loads));
  }
  return all;
}

void MemoryGoals::add_atomic_goals(Goals& goals) const {
  const std::string fault = "an atomic operation is missing or out of order";
  if (source.stores.atomics.size() != machine.stores.atomics.size()) return goals.push_back({always, fault});
  for (const auto& [wanted, made] : llvm::zip(source.stores.atomics, machine.stores.atomics)) {
    if (wanted.touch.bytes != made.touch.bytes) return goals.push_back({always, fault});
    const Bit runs = words.conditions.bit(wanted.touch.guard);
    goals.push_back({differ(wanted.touch.guard, made.touch.guard), fault});
    goals.push_back({words.circuit.both(runs, negated(addresses.same(wanted.touch.start, made.touch.start))), fault});
    const Word open = words.binary(Or, wanted.stored.open, Word(wanted.stored.open.size(), negated(runs)));
    add_equality_goals(goals, words.circuit, {wanted.stored.bits, open}, made.stored.bits, "an atomic update differs");
  }
}

/// Those of some paths on which a volatile access is not kept. They are split until each access is made or not.
Guard MemoryGoals::loses_volatiles(Guard paths, bool whole, unsigned& cases) const {
  Guard undecided = everywhere;
  auto is_made = [&](const Touch& touch) {
    const Guard made = words.conditions.both(paths, touch.guard);
    if (made != nowhere && made != paths) undecided = touch.guard;
    return made != nowhere;
  };
  auto record = [](const Touch& touch) {
    return run::AccessRecord{touch.start.base, touch.start.offset, touch.bytes, touch.is_store};
  };
  std::vector<run::VolatileAccess> wanted;
  llvm::SmallDenseSet<unsigned> bases;
  for (const SourceMemory::Access& access : source.accesses)
    if (access.is_volatile && !access.is_constant && is_made(access)) {
      wanted.push_back({record(access), access.alignment});
      bases.insert(access.start.base);
    }
  std::vector<run::AccessRecord> made;
  for (const Touch& touch : machine.accesses)
    if (bases.contains(touch.start.base) && is_made(touch)) made.push_back(record(touch));

  if (undecided != everywhere) {
    if (++cases > max_volatile_cases) throw TooLarge();
    const Guard first = loses_volatiles(words.conditions.both(paths, undecided), whole, cases);
    return words.conditions.either(first, loses_volatiles(words.conditions.both(paths, !undecided), whole, cases));
  }
  try {
    run::check_volatile_accesses(wanted, made, whole);
    return nowhere;
  } catch (const Error&) {
    return paths;
  }
}

void MemoryGoals::add_access_goals(Goals& goals, bool whole_volatiles) const {
  for (const Machine::Access& access : machine.accesses)
    if (!access.is_store)
      goals.push_back({words.circuit.both(words.conditions.bit(access.guard), negated(is_readable(access))),
                       fmt::format("at '{}': it reads beyond the IR's loads", access.instruction)});
  unsigned cases = 0;
  goals.push_back({words.conditions.bit(loses_volatiles(everywhere, whole_volatiles, cases)),
                   "a volatile access is missing, resized or out of order"});
  add_atomic_goals(goals);

  const std::string fault = "the code does not keep the IR's barriers";
  if (source.stores.phases.size() != machine.stores.phases.size()) throw Error("{}", fault);
  for (const auto& [wanted, made] : llvm::zip(source.stores.phases, machine.stores.phases))
    goals.push_back({differ(wanted.barrier, made.barrier), fault});
}

/// False if the runs are not at the same places.
bool MemoryGoals::add_run_goals(Goals& goals, const Stores::Run& wanted, const Stores::Run& written) const {
  if (wanted.base != written.base || wanted.bytes.size() != written.bytes.size()) return false;
  run::Tracked<Word> expected;
  Word actual, masks_differ;
  for (const auto& [ours, theirs] : llvm::zip(wanted.bytes, written.bytes)) {
    if (ours.first != theirs.first) return false;
    const Stores::Byte a = source.stores.read(ours.second, everywhere),
                       b = machine.stores.read(theirs.second, everywhere);
    llvm::append_range(masks_differ, words.binary(Xor, a.mask, b.mask));
    llvm::append_range(expected.bits, a.bits);
    llvm::append_range(expected.open, words.binary(Or, a.open, words.binary(Xor, a.mask, Word(8, always))));
    llvm::append_range(actual, b.bits);
  }
  if (words.circuit.any(masks_differ) == always) return false;
  goals.push_back({words.circuit.any(masks_differ), "the code writes other bytes than the IR"});
  add_equality_goals(goals, words.circuit, expected, actual, "a stored value differs");
  return true;
}

std::optional<Goals> MemoryGoals::matched_store_goals(unsigned phase) const {
  auto shared_runs = [&](const Stores& stores) {
    std::vector<const Stores::Run*> all;
    for (const auto& [space, runs] : stores.phases[phase].runs)
      if (space != run::private_space) llvm::append_range(all, llvm::make_pointer_range(runs));
    return all;
  };
  const auto wanted = shared_runs(source.stores), written = shared_runs(machine.stores);
  Goals goals;
  if (wanted.size() != written.size()) return std::nullopt;
  for (const auto& [ours, theirs] : llvm::zip(wanted, written))
    if (!add_run_goals(goals, *ours, *theirs)) return std::nullopt;
  return goals;
}

Goals MemoryGoals::any_byte_goals(unsigned phase) const {
  Circuit& circuit = words.circuit;
  Goals goals;
  for (const Place place : addresses.any_places()) {
    if (addresses.space(place) == run::private_space) continue;
    const Stores::Byte wanted = source.stores.read(place, everywhere, phase);
    const Stores::Byte written = machine.stores.read(place, everywhere, phase);
    goals.push_back({circuit.both(circuit.any(written.mask), negated(circuit.any(wanted.mask))),
                     "the code writes a byte that the IR does not"});
    add_equality_goals(goals, circuit, {wanted.bits, wanted.open}, written.bits, "a byte of memory differs");
  }
  return goals;
}

} // namespace egc::validate
