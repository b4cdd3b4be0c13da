#pragma once

// How passes recognise the operations of the rule files.

#include "isel/prepare/editor.h"
#include "rules/library.h"

namespace egc {

/// Empty for a primitive.
inline std::string_view name_of(const Library& library, const ir::Instruction& instruction) {
  const Opcode code = instruction.op.code;
  return code < primitive_count ? std::string_view() : library[library.operations[code].name];
}

inline bool is_bitwise(Opcode code) {
  return code == And || code == Or || code == Xor;
}

/// A scalar operation, with the IR's shifts by a constant in range taken as the primitives. Undef for any other.
inline Primitive scalar_code(const Editor& editor, const Library& library, const ir::Instruction& instruction) {
  const Operator& op = instruction.op;
  if (op.code < primitive_count) {
    if (op[0] == 1) return Primitive(op.code);
    const Shape shape = describe(Primitive(op.code)).shape;
    return shape == Shape::Leaf || shape == Shape::Bitwise || shape == Shape::Internal ? Primitive(op.code) : Undef;
  }
  const std::string_view name = name_of(library, instruction);
  if ((name != "shl.any" && name != "lshr.any") || op[0] != 1) return Undef;
  const llvm::APInt* amount = editor.constant_of(instruction.operands[1]);
  return amount == nullptr || amount->uge(op[1]) ? Undef : name == "shl.any" ? Shl : LShr;
}

} // namespace egc
