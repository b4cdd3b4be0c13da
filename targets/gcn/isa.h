#pragma once

#include "isel/instructions.h"
#include "targets/gpu/abi.h"

#include <bitset>

namespace egc::gcn {

using namespace gpu;

/// Scalar registers, as instructions encode them.
constexpr std::int16_t vcc = 106, m0 = 124, exec = 126;
constexpr unsigned scalar_registers = 128, vector_registers = 256;

constexpr unsigned wave_lanes = 64;

using RegisterSet = std::bitset<scalar_registers + vector_registers>;

/// Consecutive registers, numbered through both files: the scalar ones, then the vector ones.
struct Registers {
  unsigned first = 0, end = 0;
  bool overlaps(Registers other) const { return first < other.end && other.first < end; }
  bool is_scalar() const { return first < scalar_registers; }
  void add_to(RegisterSet& set) const {
    for (unsigned reg = first; reg < end; ++reg) set.set(reg);
  }
};

template <class T>
using PerRegister = std::array<T, scalar_registers + vector_registers>;

/// The names in the rule files that the C++ needs, looked up once.
struct Isa {
  explicit Isa(const Library& library);

  const Library& library;
  LocationId sgpr = library.location("sgpr"), vgpr = library.location("vgpr"), scc = library.location("scc"),
             mask = library.location("mask"), scratch = library.location("scratch"), lanes = library.location("lanes");
  // The tags of the units.
  std::uint64_t valu = library.tag("valu"), smem = library.tag("smem"), vmem = library.tag("vmem"),
                lds = library.tag("lds");
  // Those of the waits and hazards are in docs/internals/gcn/finishing.md.
  std::uint64_t flat = library.tag("flat"), drains_lds = library.tag("drains_lds"),
                drains_all = library.tag("drains_all"), uses_wave = library.tag("uses_wave"),
                late_vcc = library.tag("late_vcc"), late_m0 = library.tag("late_m0");
  std::uint64_t private_access = library.tag("private_access"), symbol_address = library.tag("symbol_address");
  std::uint64_t float_immediates = 0; // The kinds that are written as fractions.
  FormId s_mov_b32 = form("S_MOV_B32"), s_mov_b64 = form("S_MOV_B64"), v_mov_b32 = form("V_MOV_B32"),
         v_readfirstlane_b32 = form("V_READFIRSTLANE_B32"), narrow_exec = form("NARROW_EXEC"),
         mask_and = form("MASK_AND"), mask_xor = form("MASK_XOR"), spill_to_lane = form("SPILL_TO_LANE"),
         reload_from_lane = form("RELOAD_FROM_LANE");

  FormId form(std::string_view instruction) const { return first_form(library, instruction); }

  bool is(const MachineInstruction& instruction, std::uint64_t tags) const {
    return has_tag(instruction, library, tags);
  }
  bool is_scalar_move(const MachineInstruction& instruction) const {
    return is_a(instruction, library, s_mov_b32) || is_a(instruction, library, s_mov_b64);
  }
  /// `smem`, `vmem` or 0. A run of instructions for one of them may be replayed.
  std::uint64_t memory_unit(const MachineInstruction& instruction) const {
    return is(instruction, smem) ? smem : is(instruction, vmem) ? vmem : 0;
  }
  /// Whether it has no text, and stands only for the wait before it.
  bool is_silent(const MachineInstruction& instruction) const {
    return instruction.role == MachineInstruction::Real && library.forms[instruction.form].text.count == 0;
  }
  static bool is_store(const MachineInstruction& instruction) {
    return instruction.results.front().kind == MachineOperand::Memory;
  }
  /// Every store declares its data last.
  static const MachineOperand& stored_data(const MachineInstruction& store) { return store.inputs.back(); }

  bool has_exec(std::span<const MachineOperand> operands) const {
    return std::ranges::any_of(operands,
                               [&](const MachineOperand& operand) { return registers(operand).first == exec; });
  }

  /// Empty for an operand that is in no SGPR or VGPR.
  Registers registers(const MachineOperand& operand) const {
    if (operand.kind != MachineOperand::Registers || operand.location == scc) return {};
    const unsigned first = operand.reg + (operand.location == vgpr ? scalar_registers : 0);
    return {first, first + unsigned(operand.words.size())};
  }
};

} // namespace egc::gcn
