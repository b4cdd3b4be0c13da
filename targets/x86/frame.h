#pragma once

#include "core/ir/function.h"
#include "targets/x86/registers.h"

namespace egc::x86 {

constexpr int red_zone_bytes = 128;

/// The stack frame of an allocated function. From the top: stack arguments, return address, saved registers, 16-byte
/// slots, 8-byte slots. Unless it calls, the lowest bytes lie in the red zone, below the stack pointer.
class Frame {
public:
  Frame(const ir::Function& function, const MachineFunction& code, const Library& library, const Locations& locations);

  /// These three are offsets from the stack pointer.
  int arguments() const { return int(pushed_bytes() + adjustment_); }
  int slot(LocationId file, unsigned number) const;
  /// 16 bytes, present only for moves between slots and for x87 results.
  int scratch() const { return slot(locations_.stack, vector_slots_ - 1); }

  /// Whether its epilogue is a bare return.
  bool is_empty() const { return saved_.empty() && adjustment_ == 0 && x87_result_bits_.empty(); }

  /// The call that is a jump after the epilogue, if any.
  const MachineInstruction* tail_call() const { return tail_call_; }

  void print_prologue(std::string& out) const;
  /// `leave` is the line of the return or jump.
  void print_epilogue(std::string_view leave, bool code_follows, std::string& out) const;

private:
  unsigned pushed_bytes() const { return 8 * (saved_.size() + 1); }
  unsigned vector_depth() const;

  const Locations& locations_;
  const MachineInstruction* tail_call_ = nullptr;
  llvm::SmallVector<Gpr, callee_saved.size()> saved_;
  llvm::SmallVector<unsigned, 2> x87_result_bits_;
  unsigned vector_slots_ = 0, word_slots_ = 0, adjustment_ = 0;
};

} // namespace egc::x86
