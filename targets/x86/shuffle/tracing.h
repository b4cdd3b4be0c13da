#pragma once

// Where the bytes of the IR's values come from.

#include "core/ir/function.h"

#include <llvm/ADT/ArrayRef.h>

namespace egc::x86 {

struct Byte {
  static constexpr ir::ValueId open = ~0U, constant = ~1U;
  ir::ValueId value = open;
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

/// Follows slices, concatenations and selections by a constant within each block. Masks, byte shifts, extensions and
/// truncations move bytes too, but other rules know them better, so they are followed only beside a true shuffle.
class ByteTracer {
public:
  ByteTracer(const ir::Function& function, llvm::ArrayRef<Opcode> shifts);

  /// Empty unless the value only moves bytes.
  llvm::ArrayRef<Byte> moved(ir::ValueId id) const { return values_[id].moved; }
  /// Empty unless it is a mask or the like that can join the shuffle below it.
  Bytes joined(ir::ValueId id) const { return values_[id].has_shuffle ? values_[id].computed : Bytes(); }
  /// Looks through the masks and the like that have no other user.
  Bytes deepened(llvm::ArrayRef<Byte> bytes, ir::ValueId user) const;

  /// Whether the bytes of one register are best left as slices and concatenations.
  bool is_plain(llvm::ArrayRef<Byte> bytes) const;
  /// A guess at whether the value is computed in XMM registers.
  bool is_in_xmm(ir::ValueId id) const { return values_[id].is_in_xmm; }
  bool is_vector(ir::ValueId id) const { return is_in_xmm(id) || function_.body[id].bits > 64; }

private:
  struct Value {
    Bytes moved, computed;
    ir::BlockId block = 0;
    std::optional<std::uint32_t> user; // The origin of the first.
    bool is_shared = false, is_in_xmm = false, has_shuffle = false;
  };

  void note_uses();
  bool guess_xmm(const ir::Instruction& instruction) const;
  Bytes bytes_of(ir::ValueId operand, ir::ValueId user) const;
  bool is_private(ir::ValueId operand, ir::ValueId user) const;
  bool holds_shuffle(ir::ValueId operand, ir::ValueId user) const;
  Bytes trace_move(ir::ValueId id) const;
  Bytes trace_computation(ir::ValueId id) const;
  void trace(ir::ValueId id);

  const ir::Function& function_;
  llvm::ArrayRef<Opcode> shifts_; // The IR's left and logical right shift.
  std::vector<Value> values_;
};

} // namespace egc::x86
