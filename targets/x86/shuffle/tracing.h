#pragma once

// Where the bytes of the IR's values come from.

#include "rules/library.h"
#include "targets/x86/shuffle/bytes.h"

namespace egc::x86 {

/// Follows slices, concatenations and selections by a constant within each block. Masks, byte shifts, extensions and
/// truncations move bytes too, but other rules know them better, so they are followed only beside a true shuffle.
class ByteTracer {
public:
  ByteTracer(const ir::Function& function, const Library& library);

  /// Empty unless the value only moves bytes.
  llvm::ArrayRef<Byte> moved(ValueId id) const { return values_[id].moved; }
  /// Empty unless it is a mask or the like that can join the shuffle below it.
  Bytes joined(ValueId id) const {
    return values_[id].has_shuffle ? Bytes(llvm::ArrayRef(values_[id].computed)) : Bytes();
  }
  /// Looks through the masks and the like that have no other user.
  Bytes deepened(llvm::ArrayRef<Byte> bytes, ValueId user) const;

  /// An operand's own bytes, or those that it moves.
  Bytes bytes_of(ValueId operand, ValueId user) const;

  bool is_shared(ValueId id) const { return values_[id].is_shared; }
  /// Whether an operand has no other user, and is in the same block.
  bool is_private(ValueId operand, ValueId user) const;
  /// Whether it is also more than plain.
  bool holds_shuffle(ValueId operand, ValueId user) const;
  /// Whether a user does more than move its bytes.
  bool is_read_whole(ValueId id) const { return values_[id].is_read_whole; }
  /// Whether an open byte may be `undef`, which unlike poison does not spread.
  bool has_undef(ValueId id) const { return values_[id].has_undef; }
  /// Whether the bytes of one register are best left as slices and concatenations.
  bool is_plain(llvm::ArrayRef<Byte> bytes) const;
  /// A guess at whether the value is computed in XMM registers.
  bool is_in_xmm(ValueId id) const { return values_[id].is_in_xmm; }
  bool is_vector(ValueId id) const { return is_in_xmm(id) || function_.body[id].bits > 64; }

private:
  struct Value {
    llvm::SmallVector<Byte, 0> moved, computed; // Most values have neither.
    ir::BlockId block = 0;
    std::optional<std::uint32_t> user; // The origin of the first.
    bool is_shared = false, is_in_xmm = false, has_shuffle = false, is_read_whole = false, has_undef = false;
  };

  void note_uses();
  bool guess_xmm(const ir::Instruction& instruction) const;
  Bytes trace_move(ValueId id) const;
  Bytes trace_computation(ValueId id) const;
  void trace(ValueId id);

  const ir::Function& function_;
  std::array<Opcode, 2> shifts_; // The IR's left and logical right shift.
  std::vector<Value> values_;
};

} // namespace egc::x86
