#include "targets/x86/frame.h"

#include "core/error.h"
#include "targets/x86/abi.h"
#include "targets/x86/calls.h"
#include "targets/x86/convention.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::x86 {

Frame::Frame(const ir::Function& function, const MachineFunction& code, const Library& library,
             const Locations& locations)
    : locations_(locations) {
  for (const Parts& parts : place_results(function).value_or(std::vector<Parts>()))
    for (const Part& part : parts)
      if (part.home == Part::InX87) x87_result_bits_.push_back(part.bits);

  bool needs_scratch = !x87_result_bits_.empty();
  std::array<bool, register_count> written{};
  const auto note_slots = [&](const MachineOperand& operand) {
    const unsigned end = operand.kind == MachineOperand::Registers ? operand.reg + operand.words.size() : 0;
    if (operand.location == locations.stack) vector_slots_ = std::max(vector_slots_, end);
    if (operand.location == locations.spill) word_slots_ = std::max(word_slots_, end);
  };
  for (const MachineInstruction& instruction : code.instructions) {
    llvm::for_each(instruction.inputs, note_slots);
    llvm::for_each(instruction.results, note_slots);
    for (const MachineOperand& result : instruction.results)
      if (result.kind == MachineOperand::Registers && result.location == locations.gpr)
        std::fill_n(written.begin() + result.reg, result.words.size(), true);
    if (instruction.role == MachineInstruction::Move)
      needs_scratch |=
          instruction.inputs[0].location == locations.stack && instruction.results[0].location == locations.stack;
  }
  vector_slots_ += needs_scratch;
  for (const Gpr reg : callee_saved)
    if (written[reg]) saved_.push_back(reg);

  const std::string* no_jumps = function.attribute("disable-tail-calls");
  const Calls calls(code, library, x87_result_bits_.empty() && (no_jumps == nullptr || *no_jumps != "true"));
  tail_call_ = calls.tail;
  const unsigned red_zone = calls.any_returns || function.attribute("noredzone") ? 0 : red_zone_bytes;
  const unsigned slot_bytes = vector_depth() + 8 * word_slots_ - pushed_bytes();
  adjustment_ = slot_bytes > red_zone ? slot_bytes - red_zone : 0;
  if (calls.any_returns) adjustment_ = llvm::alignTo(arguments(), 16) - pushed_bytes();
}

/// From the stack arguments, which are 16-byte aligned, down to the first 16-byte slot.
unsigned Frame::vector_depth() const {
  return vector_slots_ == 0 ? pushed_bytes() : llvm::alignTo(pushed_bytes(), 16) + 16 * vector_slots_;
}

int Frame::slot(LocationId file, unsigned number) const {
  const int vectors = arguments() - int(vector_depth());
  return file == locations_.stack ? vectors + 16 * int(number) : vectors - 8 * int(number + 1);
}

void Frame::print_prologue(std::string& out) const {
  out += "\t.cfi_startproc\n";
  unsigned depth = 8;
  for (const Gpr reg : saved_) {
    depth += 8;
    out += fmt::format("\tpushq\t{0}\n\t.cfi_def_cfa_offset {1}\n\t.cfi_offset {0}, -{1}\n", gpr_name(reg, 64), depth);
  }
  if (adjustment_) out += fmt::format("\tsubq\t${}, %rsp\n\t.cfi_def_cfa_offset {}\n", adjustment_, arguments());
}

void Frame::print_epilogue(std::string_view leave, bool code_follows, std::string& out) const {
  const bool restores_rules = code_follows && !is_empty();
  if (restores_rules) out += "\t.cfi_remember_state\n";
  for (unsigned reg = x87_result_bits_.size(); reg-- > 0;)
    out += fmt::format("\tmovaps\t%xmm{0}, {1}(%rsp)\n\tfld{2}\t{1}(%rsp)\n", x87_staging + reg, scratch(),
                       x87_result_bits_[reg] == 32 ? 's' : 'l');
  unsigned depth = pushed_bytes();
  if (adjustment_) out += fmt::format("\taddq\t${}, %rsp\n\t.cfi_def_cfa_offset {}\n", adjustment_, depth);
  for (const Gpr reg : llvm::reverse(saved_)) {
    depth -= 8;
    out += fmt::format("\tpopq\t{}\n\t.cfi_def_cfa_offset {}\n", gpr_name(reg, 64), depth);
  }
  out += leave;
  if (restores_rules) out += "\t.cfi_restore_state\n";
}

} // namespace egc::x86
