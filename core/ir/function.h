#pragma once

#include "core/operator.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <string>
#include <vector>

namespace egc::ir {

/// A type as the source wrote it. Only calling conventions and users see more of a value than its size.
struct Type {
  enum Kind : std::uint8_t { Void, Integer, Float, Pointer };
  Kind kind = Void;
  bool is_vector = false;
  std::uint16_t lanes = 1, width = 0, address_space = 0;

  unsigned bits() const { return lanes * width; }
};

/// An argument or a result.
struct Parameter {
  std::string name;
  Type type;
  bool zero_extend = false, sign_extend = false;
  unsigned alignment = 1, allocated_bytes = 0; // Of the type, by the data layout.
  unsigned pointee_alignment = 1;              // What a pointer's `align` attribute promises.
  bool no_alias = false;
};

/// An instruction's index in its function.
using ValueId = std::uint32_t;

/// The promises of an instruction, which give poison when broken.
enum Promise : std::uint8_t {
  NoSignedWrap = 1,
  NoUnsignedWrap = 2,
  Exact = 4,
  Disjoint = 8,
  NonNegative = 16,
  SameSign = 32,
  NonZero = 64 // Of the operand of Ctlz or Cttz.
};

/// One operator. Loads and stores take effect in order, and omit their state operand.
struct Instruction {
  Operator op;
  llvm::SmallVector<ValueId, 3> operands;
  std::uint16_t bits = 0;
  std::uint16_t padding = 0;   // The high bits of a load or store that are no part of its type, and so are zero.
  std::uint16_t alignment = 1; // Of a load or store, as stated. That of its operator is at most 64.
  std::uint8_t promises = 0;
  bool is_volatile = false;
  bool is_poison = false;   // For Undef.
  std::uint32_t index = 0;  // Into the function's constants, arguments or environment.
  std::uint32_t origin = 0; // The position of the LLVM instruction that this is part of.
};

enum class Linkage : std::uint8_t { External, Internal, Weak };
enum class Visibility : std::uint8_t { Default, Hidden, Protected };

struct Function {
  std::string name;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  bool is_kernel = false;
  std::vector<std::pair<std::string, std::string>> attributes; // Such as "target-cpu"; a flag's value is empty.
  std::vector<Parameter> arguments;
  std::vector<Parameter> results; // None for void, one for each field of a struct.

  /// The first thing, such as "!range", that narrows the defined inputs and that the body does not express.
  std::string_view unread_promise;

  std::vector<Instruction> body; // Operands come before their users.
  std::vector<ValueId> returned; // One for each result.
  std::vector<llvm::APInt> constants;
  std::vector<std::string> environment; // Intrinsic names, such as "llvm.amdgcn.workitem.id.x".

  /// Null where the function lacks it.
  const std::string* attribute(std::string_view key) const {
    for (const auto& [name, value] : attributes)
      if (name == key) return &value;
    return nullptr;
  }
};

} // namespace egc::ir
