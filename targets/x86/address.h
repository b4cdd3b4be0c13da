#pragma once

#include "targets/x86/registers.h"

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

/// Merges the instructions that make a value in `address` or `lane` into its users.
void fold_addresses(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
