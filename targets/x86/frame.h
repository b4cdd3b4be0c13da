#pragma once

#include "core/ir/function.h"
#include "targets/x86/convention.h"
#include "targets/x86/registers.h"

#include <map>

namespace egc::x86 {

class Operands;

constexpr int red_zone_bytes = 128;

/// What has an address in the frame. In the e-graph each is an input in `implied`, with this number as its register.
enum FrameObject : std::uint8_t { StackArguments, OutgoingArguments, SavedArguments, FirstSlot };

/// Of an XMM register among a variadic function's SavedArguments, which the general ones precede.
constexpr unsigned saved_xmm_offset(unsigned reg) {
  return 8 * gpr_argument_count + 16 * reg;
}

bool uses_builtin(const ir::Function& function, std::string_view name);
bool forbids_tail_calls(const ir::Function& function);
/// Whether a result of a call is one that passes through an XMM register on its way from the x87 stack.
bool is_x87_result(const MachineOperand& result, const Locations& locations);
/// Marks a place that an indirect jump or call may reach, if the function asks for that.
void print_landing(const ir::Function& function, std::string& out);

/// What decides, before allocation, which registers the frame keeps for itself.
struct FrameNeeds {
  FrameNeeds(const ir::Function& function, const MachineFunction& code);

  bool realigns() const { return alignment > 16; }
  /// In %rbx, where neither the stack pointer nor the frame pointer is a fixed distance from the locals.
  bool has_base_pointer() const { return is_dynamic && realigns(); }
  void reserve_registers(RegisterFile& gprs) const;

  std::uint64_t alignment = 8; // The most that an object wants.
  unsigned outgoing_bytes = 0;
  bool is_dynamic, has_frame_pointer, keeps_rbp;
};

/// An offset from a register.
struct FramePlace {
  Gpr base;
  std::int64_t offset;

  FramePlace operator+(std::int64_t more) const { return {base, offset + more}; }
  void print(std::string& out) const;
  std::string text() const;
};

/// Whether a block runs without the frame, starts by building it, or has it.
enum class FrameState : std::uint8_t { Absent, Built, Present };

/// The stack frame of an allocated function. From the top: stack arguments, return address, saved registers, canary,
/// stack slots, spills, dynamic allocas, outgoing area. Unless it calls, the lowest bytes lie in the red zone, below
/// the stack pointer.
class Frame {
public:
  Frame(const ir::Function& function, const MachineFunction& code, const Locations& locations);

  FramePlace object(unsigned number) const;
  FramePlace slot(LocationId file, unsigned number) const;
  /// 16 bytes, present only for moves between slots and for x87 results.
  FramePlace scratch() const { return slot(locations_.stack, vector_slots_ - 1); }

  /// Whether its epilogue is a bare return.
  bool is_empty() const { return pushed_bytes() == 8 && adjustment_ == 0 && x87_result_bits_.empty(); }
  /// Whether its prologue may run later than on entry.
  bool may_be_deferred() const;
  /// Whether a call that a rule chose is a jump after its block's epilogue.
  bool is_tail_call(const MachineInstruction& call) const;

  // In calls/frame_text.cpp and calls/call_text.cpp.
  void print_start(std::string& out) const;
  /// Blocks come in their order.
  void enter_block(FrameState state, std::string& out);
  /// `jump` is the line that takes the place of the return, if any.
  void print_epilogue(std::string_view jump, bool code_follows, std::string& out) const;
  /// An instruction with the role Call.
  void print_call(const MachineInstruction& call, Operands& operands, std::string& out) const;
  void print_flags_move(const MachineOperand& from, const MachineOperand& to, std::string& out) const;
  /// What follows the last block.
  void print_end(std::string& out) const;

private:
  unsigned pushed_bytes() const { return 8 * (saved_.size() + needs_.has_frame_pointer + 1); }
  FramePlace local(std::uint64_t offset) const { return bottom_ + std::int64_t(offset); }
  void scan(const MachineFunction& code);
  bool find_returning_calls(const MachineFunction& code);
  std::uint64_t lay_out(bool is_protected);

  void print_prologue(std::string& out) const;
  void print_allocation(std::string& out) const;
  void print_saved_arguments(std::string& out) const;

  void print_builtin(const MachineInstruction& call, std::string& out) const;
  void print_offset(std::uint64_t depth, std::string& out) const;

  const ir::Function& function_;
  const Locations& locations_;
  const FrameNeeds needs_;
  const llvm::SmallVector<unsigned, 2> x87_result_bits_;
  llvm::SmallVector<const MachineInstruction*, 2> tail_calls_;
  llvm::SmallVector<Gpr, callee_saved.size()> saved_;

  unsigned vector_slots_ = 0, word_slots_ = 0;

  // Offsets from the bottom.
  std::vector<std::optional<std::uint64_t>> objects_;
  std::uint64_t spills_ = 0, spill_bytes_ = 0;
  std::map<std::uint32_t, std::uint64_t> snapshots_; // Of the spills, for each site that returns twice.
  std::optional<std::uint64_t> canary_;

  FramePlace bottom_{};
  std::uint64_t adjustment_ = 0;
  bool is_present_ = false; // In the block being printed.
};

} // namespace egc::x86
