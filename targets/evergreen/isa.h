#pragma once

#include "isel/instructions.h"
#include "targets/gpu/abi.h"

namespace egc::evergreen {

using namespace gpu;

/// A register is one channel of a row: T3.Y is register 3 * channels + 1.
constexpr unsigned channels = 4, dword_bytes = 4;
/// The last four of the 128 rows are the driver's clause temporaries.
constexpr unsigned register_rows = 124;

constexpr unsigned group_slots = 5, group_literals = 4;
/// Each instruction takes one of a clause's slots, and so does each pair of literals.
constexpr unsigned alu_clause_slots = 128, fetch_clause_size = 16;
/// An ALU clause sees the kernel's inputs through this many windows of this many dwords.
constexpr unsigned clause_windows = 2, window_dwords = 32 * channels;

/// The address spaces that the rule files add.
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

  bool is(const MachineInstruction& instruction, std::uint64_t tag) const { return has_tag(instruction, library, tag); }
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

/// For each word that Entry defines in the constant cache, its dword's number. Other entries are 0.
std::vector<std::uint16_t> constant_dwords(const MachineFunction& code, const Isa& isa);

/// A constant that needs no literal, and how llc writes it.
struct InlineConstant {
  std::uint32_t value;
  std::string_view text;
};
/// In the order of their encoding, like the names of the bank swizzles.
inline constexpr InlineConstant inline_constants[] = {
    {0, "0.0"}, {0x3f800000, "1.0"}, {1, "1"}, {0xffffffff, "-1"}, {0x3f000000, "0.5"}};
inline constexpr std::string_view swizzle_names[] = {
    "", "BS:VEC_021/SCL_122", "BS:VEC_120/SCL_212", "BS:VEC_102/SCL_221", "BS:VEC_201", "BS:VEC_210"};

/// Null for a value that needs a literal.
inline const InlineConstant* find_inline(std::uint64_t value) {
  const auto* found = std::ranges::find(inline_constants, value, &InlineConstant::value);
  return found != std::end(inline_constants) ? found : nullptr;
}

} // namespace egc::evergreen
