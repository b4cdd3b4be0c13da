#pragma once

#include "rules/library.h"

namespace egc::witness {

/// How LLVM IR says an operation, so that the reader gives it back.
struct Spelling {
  /// Lines of IR, the last of which gives the value. For fmt: argument 0 is the result's type and 1 the name that the
  /// lines may give a value, then each operand comes twice, as its type and as its name.
  std::string format;
  /// The result and then each operand: 'i' for integers, 'f' for floats, 'p' for a pointer, 'm' for memory.
  std::string kinds;
};

/// Nothing for an operation that only rules make, and for the primitives that need more than a line's operands.
std::optional<Spelling> spelling_of(const Library& library, Opcode code);

/// Whether it is what a target's rules call the condition of a branch.
inline bool is_branch(const Library& library, Opcode code) {
  return library[library.operations[code].name] == "branch";
}

} // namespace egc::witness
