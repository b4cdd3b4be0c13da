#pragma once

// The limits of one ALU group: its slots, literals, constant ports and register ports.

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

struct Source {
  enum Kind : std::uint8_t { Register, Forwarded, Constant, Literal, Inline, Queue };
  Kind kind = Inline;
  std::uint8_t channel = 0; // Of a Register.
  std::uint64_t id = 0;     // What tells two of a kind apart: a word or register, a dword's number, or a value.
};

/// Added to a symbol's number, it gives the id of the literal for its address.
constexpr std::uint64_t symbol_literal = 1ULL << 32;

/// An ALU instruction as its group sees it.
struct Member {
  Unit unit = Unit::AnySlot;
  std::int8_t channel = -1; // Of its result, if that is settled.
  std::uint8_t source_count = 0;
  std::array<Source, 3> sources;

  std::span<const Source> used() const { return {sources.data(), source_count}; }
};

/// X for what writes no register.
std::int8_t result_channel(const MachineInstruction& instruction, const MachineFunction& code, const Isa& isa);
std::uint64_t immediate_id(const MachineInstruction& instruction, const MachineOperand& immediate, const Isa& isa);

/// With every register read as the Register that its word names, and the channels as they now stand.
Member describe_member(const MachineInstruction& instruction, const MachineFunction& code, const Isa& isa,
                       std::span<const std::uint16_t> constant_dwords);

/// The first few distinct values put into it.
template <unsigned Capacity>
struct FewValues {
  std::array<std::uint64_t, Capacity> values{};
  unsigned size = 0;

  unsigned position(std::uint64_t value) const {
    unsigned i = 0;
    while (i < size && values[i] != value) ++i;
    return i;
  }
  /// False if it has no room.
  bool insert(std::uint64_t value) {
    if (position(value) < size) return true;
    if (size == Capacity) return false;
    values[size++] = value;
    return true;
  }
};

constexpr int no_trans = -1;
using Swizzles = std::array<std::uint8_t, group_slots>;

/// A bank swizzle for each member under which no two registers want one port, with member `trans` in slot T.
std::optional<Swizzles> find_swizzles(std::span<const Member> members, int trans);

/// What an ALU clause has used up.
struct ClauseRoom {
  unsigned slots = 0;
  FewValues<clause_windows> windows;
};

/// A group being filled. Members whose channel is open are not given one: any free vector slot will do.
class Group {
public:
  explicit Group(const ClauseRoom& clause) : before_(clause.slots) { used_.windows = clause.windows; }

  /// A quick test that `add` implies.
  bool has_slot_for(Unit unit, int channel) const;
  /// Adds the member if the hardware allows it and `spare` of the clause's slots stay free.
  bool add(const Member& member, unsigned spare);

  std::span<const Member> members() const { return {members_.data(), size_}; }
  int trans() const { return trans_; }
  ClauseRoom clause() const { return {before_ + size_ + (used_.literals.size + 1) / 2, used_.windows}; }

private:
  struct Resources {
    FewValues<group_literals> literals;
    FewValues<2> constant_halves;
    FewValues<clause_windows> windows;
    bool lds = false;

    bool take(const Member& member);
  };

  std::optional<int> choose_trans(unsigned size) const;

  std::array<Member, group_slots> members_;
  unsigned size_ = 0, before_;
  unsigned spare_ = 0;
  int trans_ = no_trans;
  unsigned taken_channels_ = 0;
  Resources used_;
};

} // namespace egc::evergreen
