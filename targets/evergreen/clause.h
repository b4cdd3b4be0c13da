#pragma once

// The text of the instructions in clauses, and of stores.

#include "targets/evergreen/group.h"

namespace egc::evergreen {

struct ClauseText {
  std::string text;
  unsigned size = 0; // In slots, or in fetches.
  FewValues<clause_windows> windows;
};

class ClauseWriter {
public:
  ClauseWriter(const ir::Function& function, const MachineFunction& code, const Isa& isa)
      : function_(function), code_(code), isa_(isa), constant_dwords_(constant_dwords(code, isa)) {}

  /// Adds whole groups to an ALU clause: all, or none if they would overfill it.
  bool add_groups(std::span<const MachineInstruction> groups, ClauseText& clause);
  /// An instruction that shares no group.
  void add_plain(const MachineInstruction& instruction, ClauseText& clause);
  void print_plain(const MachineInstruction& instruction, std::string& out) const;

private:
  using Literals = FewValues<group_literals>;

  unsigned forwarding_slot(Word word) const { return std::ranges::find(previous_, word) - previous_.begin(); }
  bool try_group(std::span<const MachineInstruction> group, ClauseText& clause);
  void add_group(std::span<const MachineInstruction> group, ClauseText& clause);
  std::vector<MachineInstruction> forwarding_moves(std::span<const MachineInstruction> group) const;
  void print_alu(const MachineInstruction& instruction, const Member& member, bool is_last, unsigned swizzle,
                 Literals& literals, ClauseText& clause) const;
  void print_alu_word(const MachineOperand& operand, bool is_result, ClauseText& clause) const;
  void print_literals(const Literals& literals, std::string& out) const;

  const ir::Function& function_;
  const MachineFunction& code_;
  const Isa& isa_;
  std::vector<std::uint16_t> constant_dwords_;
  std::array<Word, group_slots> previous_{}; // What each slot of the last group left in PV and PS.
};

} // namespace egc::evergreen
