#pragma once

// Values of the IR as lists of the bytes of others.

#include "isel/prepare/builder.h"

namespace egc::x86 {

struct Byte {
  static constexpr ValueId open = ~0U, constant = ~1U;
  ValueId value = open;
  std::uint16_t index = 0; // Within the value, or the constant itself.

  bool is_open() const { return value == open; }
  bool is_constant() const { return value == constant; }
  bool is_copy() const { return value < constant; }
  bool operator==(const Byte&) const = default;
};
constexpr Byte zero_byte{Byte::constant, 0}, ones_byte{Byte::constant, 0xff};
using Bytes = llvm::SmallVector<Byte, 16>;

/// How many bytes from the first on are neighbours in one value, or are all constant, or all open.
unsigned run_length(llvm::ArrayRef<Byte> bytes);
/// The first byte's place, if all that are not open keep their distance from it in one value.
std::optional<Byte> start_of_run(llvm::ArrayRef<Byte> bytes);

bool has_copy(llvm::ArrayRef<Byte> bytes);

/// Writes bytes as slices and concatenations.
ValueId join_bytes(Editor& editor, Builder& builder, llvm::ArrayRef<Byte> bytes);
/// Only the constant bytes. The others repeat them where they can, so that a splat stays one.
ValueId constant_of_bytes(Editor& editor, llvm::ArrayRef<Byte> bytes);
/// Replaces each value for which `improve` writes a better one. Operands stay as they were traced until all are
/// visited. True if it replaced any.
bool improve_values(Editor& editor, Builder& builder, llvm::function_ref<std::optional<ValueId>(ValueId)> improve);
ValueId widen(Builder& builder, ValueId value, unsigned bits, Primitive extension = AnyExt);

} // namespace egc::x86
