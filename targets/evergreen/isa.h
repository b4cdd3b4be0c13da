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

/// What runs an instruction. Those up to Lds stand in ALU groups.
enum class Unit : std::uint8_t { AnySlot, VectorSlot, TransSlot, Lds, Fetch, Store, None };

constexpr bool is_alu(Unit unit) {
  return unit <= Unit::Lds;
}

/// What the scheduler leaves in `annotation` for the printer.
enum Annotation : std::uint8_t { StartsClause = 1, InTransSlot = 2 };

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

  const Library& library;
  const LocationId gpr, kcache, queue;
  const FormId move;
  const std::uint64_t end_flag; // The tag of stores whose text ends in the end-of-program bit.

private:
  std::uint64_t vector_, trans_, lds_, fetch_, store_;
};

/// For each word that Entry defines in the constant cache, its dword's number. Other entries are 0.
std::vector<std::uint16_t> constant_dwords(const MachineFunction& code, const Isa& isa);

/// How llc writes a constant that needs no literal; empty for any other.
std::string_view inline_name(std::uint32_t value);

} // namespace egc::evergreen
