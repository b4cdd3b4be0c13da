#pragma once

#include "isel/machine.h"

namespace egc::evergreen {

/// A register is one channel of a row: T3.Y is register 3 * channels + 1.
constexpr unsigned channels = 4;
/// The last four of the 128 rows are the driver's clause temporaries.
constexpr unsigned register_rows = 124;

constexpr unsigned group_slots = 5, group_literals = 4;
/// Each instruction takes one of a clause's slots, and so does each pair of literals.
constexpr unsigned alu_clause_slots = 128, fetch_clause_size = 16;
/// An ALU clause sees the kernel's inputs through this many windows of this many dwords.
constexpr unsigned clause_windows = 2, window_dwords = 32 * channels;

/// The IR's address spaces, and those that the rule files add.
constexpr unsigned global_space = 1, local_space = 3, constant_space = 4, private_space = 5;
constexpr unsigned table_space = 2, symbol_space = 6, input_space = 7;

[[noreturn]] void refuse_space(unsigned space);

/// The keys of the config section.
constexpr unsigned program_resources = 0x288d4, shader_control = 0x2880c, lds_allocation = 0x288e8;

/// What runs an instruction. Those up to Lds share ALU groups; the text of one that is Alone is whole groups.
enum class Unit : std::uint8_t { AnySlot, VectorSlot, TransSlot, Lds, Alone, Fetch, Store, None };

constexpr bool is_alu(Unit unit) {
  return unit <= Unit::Lds;
}

/// What the scheduler leaves in `annotation` for the printer.
enum Annotation : std::uint8_t {
  StartsClause = 1,
  InTransSlot = 2,
  ForwardsInput = 4, // Shifted left by an input's index: the group's read ports count on its being in PV or PS.
};

/// The declarations of the rule files that the C++ knows by name.
class Isa {
public:
  explicit Isa(const Library& library);

  Unit unit(FormId form) const;
  Unit unit(const MachineInstruction& instruction) const {
    return instruction.role == MachineInstruction::Real ? unit(instruction.form) : Unit::None;
  }
  bool is_move(const MachineInstruction& instruction) const {
    return instruction.role == MachineInstruction::Real && instruction.form == move;
  }

  bool is(const MachineInstruction& instruction, std::uint64_t tag) const {
    return instruction.role == MachineInstruction::Real && (library.forms[instruction.form].tags & tag) != 0;
  }
  /// How many of a clause's slots an instruction takes that is Alone.
  unsigned slots_alone(const MachineInstruction& instruction) const;
  MachineInstruction make_move(Word result, MachineOperand source) const;

  const Library& library;
  const LocationId gpr, kcache, queue, predicate, index;
  const FormId move;
  const std::uint64_t end_flag;     // The tag of stores whose text ends in the end-of-program bit.
  const std::uint64_t waits;        // Of barriers and fences.
  const std::uint64_t names_symbol; // Of those whose immediate is the number of a symbol.

private:
  std::array<std::uint64_t, unsigned(Unit::None)> unit_tags_;
};

inline bool is_in(const MachineOperand& operand, LocationId location) {
  return operand.kind == MachineOperand::Registers && operand.location == location;
}

inline MachineOperand word_operand(LocationId location, Word word) {
  return {.kind = MachineOperand::Registers, .location = location, .words = {word}};
}

/// For each word that Entry defines in the constant cache, its dword's number. Other entries are 0.
std::vector<std::uint16_t> constant_dwords(const MachineFunction& code, const Isa& isa);

/// How llc writes a constant that needs no literal; empty for any other.
std::string_view inline_name(std::uint64_t value);

} // namespace egc::evergreen
