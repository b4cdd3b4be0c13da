#pragma once

#include "isel/asm_matcher.h"
#include "targets/x86/registers.h"

namespace egc::x86::simulator {

struct Address {
  std::optional<unsigned> base, index;
  unsigned log2_scale = 0;
  std::int64_t displacement = 0;
  std::string symbol;          // Added to the displacement.
  bool is_table_entry = false; // What is added is not the symbol, but its entry in the global offset table.
};

struct Operand {
  enum Kind : std::uint8_t {
    State,
    Gpr,
    HighByte, // %ah, %ch, %dh or %bh
    GprPair,
    Xmm,
    Flags,
    Immediate,
    Pointer, // The address itself.
    Contents // What is at the address.
  };
  Kind kind = State;
  unsigned bits = 0, reg = 0, high_reg = 0, alignment = 1;
  unsigned memory_bits = 0; // The size of the access, if not `bits`: the value is cut, or filled with zeros.
  llvm::APInt value = llvm::APInt();
  Address address;

  unsigned accessed_bits() const { return memory_bits != 0 ? memory_bits : bits; }
};

/// What an instruction's name says beyond its declaration.
struct Conventions {
  enum Rest : std::uint8_t { Unknown, Kept, Cleared };
  Rest rest_of_vector = Unknown; // Of an XMM register, where the meaning covers only a part.
  bool takes_memory = false;     // In place of a register, even in a form that egc has no use for.
  unsigned memory_bits = 0;      // If 0, the size of that register.
  bool may_be_unaligned = false;
};

/// Takes an operand off the front of the text. Only a general register has its size yet, and memory is `Contents`.
std::optional<Operand> take_operand(llvm::StringRef& text);

/// Gives an immediate its size. False if it does not fit as a signed or as an unsigned number.
bool narrow_immediate(Operand& operand, unsigned bits);

/// Reads operands for the matcher: the inverse of the printer.
struct OperandReader {
  bool operator()(const OperandSlot& slot, llvm::StringRef& text, Operand& operand) const;

  const AsmMatcher& matcher;
  Locations locations;
  Conventions conventions;
};

} // namespace egc::x86::simulator
