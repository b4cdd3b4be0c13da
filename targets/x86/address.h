#pragma once

#include "isel/machine.h"

#include <bit>

namespace egc::x86 {

/// The shape of an instruction's memory operand, kept in its annotation. The operand itself holds the displacement,
/// with its symbol if it has one, and the base and index registers follow the instruction's declared inputs.
struct AddressMode {
  enum Base : std::uint8_t { None, Register, InFrame };
  Base base = None;
  std::uint8_t scale : 7 = 0;    // 0 without an index.
  bool is_in_thread : 1 = false; // The segment %fs adds the address of the thread's block.
  std::uint16_t object = 0;      // The FrameObject that is the base.
};

inline AddressMode address_mode(const MachineInstruction& instruction) {
  return std::bit_cast<AddressMode>(instruction.annotation);
}

} // namespace egc::x86
