#include "targets/evergreen/group.h"

namespace egc::evergreen {

namespace {

using Cycles = std::array<std::uint8_t, 3>;
/// The cycle in which each bank swizzle reads each operand.
constexpr Cycles vector_cycles[] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr Cycles trans_cycles[] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

/// One more than the register that each cycle reads in each channel, or 0.
using Ports = std::array<std::array<std::uint32_t, channels>, 3>;

bool reserve(Ports& ports, const Member& member, const Cycles& cycles, bool in_trans) {
  // Slot T spends its first cycles on its constants.
  unsigned constants = 0;
  if (in_trans)
    for (const Source& source : member.used()) constants += source.kind > Source::Forwarded;
  if (constants > 2) return false;

  for (unsigned i = 0; i < member.source_count; ++i) {
    const Source& source = member.sources[i];
    if (source.kind == Source::Queue && (in_trans || cycles[i] != 0)) return false;
    if (source.kind <= Source::Forwarded && cycles[i] < constants) return false;
    if (source.kind != Source::Register) continue;
    std::uint32_t& port = ports[cycles[i]][source.channel];
    if (port != 0 && port != source.id + 1) return false;
    port = source.id + 1;
  }
  return true;
}

bool search(std::span<const Member> members, int trans, int next, const Ports& ports, Swizzles& swizzles) {
  if (next == int(members.size())) return true;
  const Member& member = members[next];
  std::span<const Cycles> choices = vector_cycles;
  if (next == trans) choices = trans_cycles;
  // Neither LLVM nor Mesa ever swizzles an LDS operation.
  if (member.unit == Unit::Lds) choices = choices.first(1);
  for (unsigned choice = 0; choice < choices.size(); ++choice) {
    Ports taken = ports;
    if (!reserve(taken, member, choices[choice], next == trans)) continue;
    swizzles[next] = choice;
    if (search(members, trans, next + 1, taken, swizzles)) return true;
    if (taken == ports) return false; // It took nothing, so no other choice helps.
  }
  return false;
}

/// A channel has one port in each cycle, so more registers than cycles make the search pointless.
bool has_enough_ports(std::span<const Member> members) {
  std::array<FewValues<3>, channels> registers;
  for (const Member& member : members)
    for (const Source& source : member.used())
      if (source.kind == Source::Register && !registers[source.channel].insert(source.id)) return false;
  return true;
}

} // namespace

std::int8_t result_channel(const MachineInstruction& instruction, const MachineFunction& code, const Isa& isa) {
  const MachineOperand& result = instruction.results[0];
  return is_in(result, isa.gpr) ? code.words[result.words[0]].channel : std::int8_t(0);
}

std::uint64_t immediate_id(const MachineInstruction& instruction, const MachineOperand& immediate, const Isa& isa) {
  return immediate.value.getZExtValue() + (isa.is(instruction, isa.names_symbol) ? symbol_literal : 0);
}

Member describe_member(const MachineInstruction& instruction, const MachineFunction& code, const Isa& isa,
                       std::span<const std::uint16_t> constant_dwords) {
  Member member{isa.unit(instruction)};
  member.channel = result_channel(instruction, code, isa);
  for (const MachineOperand& input : instruction.inputs) {
    if (input.kind == MachineOperand::Memory) continue;
    Source& source = member.sources.at(member.source_count++);
    if (input.kind == MachineOperand::Immediate) {
      source.id = immediate_id(instruction, input, isa);
      source.kind = find_inline(source.id) ? Source::Inline : Source::Literal;
    } else if (const Word word = input.words[0]; input.location == isa.gpr) {
      source = {Source::Register, std::uint8_t(code.words[word].channel), word};
    } else if (input.location == isa.kcache) {
      source = {Source::Constant, 0, constant_dwords[word]};
    } else {
      source.kind = Source::Queue;
      if (member.unit == Unit::AnySlot) member.unit = Unit::VectorSlot;
    }
  }
  return member;
}

std::optional<Swizzles> find_swizzles(std::span<const Member> members, int trans) {
  Swizzles swizzles{};
  if (!has_enough_ports(members) || !search(members, trans, 0, Ports{}, swizzles)) return std::nullopt;
  return swizzles;
}

bool Group::Resources::take(const Member& member) {
  bool touches_lds = member.unit == Unit::Lds;
  for (const Source& source : member.used()) {
    touches_lds |= source.kind == Source::Queue;
    if (source.kind == Source::Literal && !literals.insert(source.id)) return false;
    if (source.kind == Source::Constant &&
        !(constant_halves.insert(source.id / 2) && windows.insert(source.id / window_dwords)))
      return false;
  }
  if (touches_lds && lds) return false;
  lds |= touches_lds;
  return true;
}

bool Group::has_slot_for(Unit unit, int channel) const {
  if (size_ == group_slots) return false;
  if (trans_ == no_trans) return true;
  return unit != Unit::TransSlot && (channel < 0 || !(taken_channels_ >> channel & 1));
}

/// The hardware sends an instruction to slot T only if it can run nowhere else or its channel's slot is taken.
std::optional<int> Group::choose_trans(unsigned size) const {
  const std::span members(members_.data(), size);
  auto fits = [&](int trans) {
    unsigned taken = 0;
    for (int i = 0; i < int(size); ++i) {
      if (i == trans) continue;
      const unsigned channel = members[i].channel < 0 ? 0 : 1U << members[i].channel;
      if (members[i].unit == Unit::TransSlot || (taken & channel)) return false;
      taken |= channel;
    }
    if (trans != no_trans && members[trans].unit != Unit::TransSlot) {
      if (members[trans].unit != Unit::AnySlot) return false;
      if (size < group_slots && (members[trans].channel < 0 || !(taken >> members[trans].channel & 1))) return false;
    }
    return find_swizzles(members, trans).has_value();
  };
  if (size < group_slots && fits(no_trans)) return no_trans;
  for (int trans = int(size) - 1; trans >= 0; --trans)
    if (fits(trans)) return trans;
  return std::nullopt;
}

bool Group::add(const Member& member, unsigned spare) {
  Resources used = used_;
  spare = std::max(spare, spare_);
  if (!has_slot_for(member.unit, member.channel) || !used.take(member)) return false;
  if (before_ + size_ + 1 + (used.literals.size + 1) / 2 + spare > alu_clause_slots) return false;
  members_[size_] = member;
  const std::optional<int> trans = choose_trans(size_ + 1);
  if (!trans) return false;
  ++size_;
  used_ = used;
  spare_ = spare;
  trans_ = *trans;
  if (member.unit != Unit::TransSlot && member.channel >= 0) taken_channels_ |= 1U << member.channel;
  return true;
}

} // namespace egc::evergreen
