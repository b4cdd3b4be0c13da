#include "targets/x86/printer.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "isel/explain/notes.h"
#include "isel/print.h"
#include "targets/x86/branches.h"
#include "targets/x86/frame.h"
#include "targets/x86/labels.h"
#include "targets/x86/operands.h"
#include "targets/x86/shorten.h"
#include "targets/x86/symbols.h"

namespace egc::x86 {

namespace {

/// A condition of floats/conditions.egr that the encoding lacks.
constexpr unsigned if_floats_equal = 16;

class Printer {
public:
  Printer(unsigned number, Frame& frame, Operands& operands, const Library& library, const Locations& locations,
          std::string& out)
      : number_(number), frame_(frame), operands_(operands), library_(library), locations_(locations), out_(out) {}

  void print(const MachineFunction& code, const Labels& labels, std::span<const FrameState> states) {
    BlockId block = 0;
    std::string jump; // Of a tail call.
    bool follows_call = false;
    for (const MachineInstruction& instruction : code.instructions) {
      if (instruction.role == MachineInstruction::Entry) {
        labels.print_start(block, out_);
        if (!states.empty()) frame_.enter_block(states[block], out_);
      }
      if (code.blocks[block].loop_depth > 0) break_false_dependence(instruction);
      const std::size_t start = out_.size();
      print(instruction);
      if (instruction.clobbers && frame_.is_tail_call(instruction)) {
        jump = "\tjmp" + out_.substr(out_.find('\t', start + 1));
        out_.resize(start);
      }
      if (has_text(instruction) || instruction.role == MachineInstruction::Entry) follows_call = instruction.clobbers;
      if (instruction.role != MachineInstruction::Exit) continue;
      const MachineBlock& ended = code.blocks[block++];
      print_jumps(ended, instruction, block, labels);
      if (ended.exit == BlockExit::Unreachable && !follows_call && !out_.ends_with("\tud2\n")) out_ += "\tud2\n";
      if (ended.exit == BlockExit::Return)
        frame_.print_epilogue(std::exchange(jump, {}), block != code.blocks.size(), out_);
    }
    labels.print_strays(out_);
  }

private:
  struct Skip {
    std::string label;
    unsigned code = 0;
    std::size_t label_start = 0, end = 0; // In the text.
  };

  void print(const MachineInstruction& instruction) {
    const std::size_t start = out_.size();
    if (instruction.role == MachineInstruction::Move) print_move(instruction);
    if (instruction.role == MachineInstruction::Call) frame_.print_call(instruction, operands_, out_);
    if (instruction.role != MachineInstruction::Real)
      return mark_line(out_.size() != start ? instruction.note : no_note, out_);
    if (has_tag(instruction, library_, conditional_)) return print_conditional(instruction);
    print_text(instruction);
  }

  void print_text(const MachineInstruction& instruction) {
    out_ += '\t';
    const std::size_t start = out_.size();
    print_instruction(
        library_, instruction,
        [&](const MachineOperand& operand, std::string_view style, std::string&) {
          operands_.print(instruction, operand, style);
        },
        out_);
    if (const std::size_t space = out_.find(' ', start); space != std::string::npos) out_[space] = '\t';
    out_ += '\n';
  }

  std::string new_label() { return fmt::format(".Lskip{}_{}", number_, skip_count_++); }

  void print_jumps(const MachineBlock& block, const MachineInstruction& exit, BlockId next, const Labels& labels) {
    const Ending ending = plan_ending(block, exit, next);
    if (ending.branch) print_jump_if(ending.branch->first, labels.name(ending.branch->second));
    if (ending.jump) print_to(out_, "\tjmp\t", labels.name(*ending.jump), '\n');
    if (block.exit != BlockExit::Indirect) return;
    print_to(out_, '\t', labels.prefix_of_jump(block), "jmpq\t*");
    operands_.print_place(exit.inputs[0].location, exit.inputs[0].reg);
    out_ += '\n';
  }

  /// Keeps an instruction from waiting for an earlier turn of its loop, only to keep lanes that nothing reads.
  void break_false_dependence(const MachineInstruction& instruction) {
    if (!has_tag(instruction, library_, merges_)) return;
    const MachineOperand& result = instruction.results[0];
    const auto is_read = [&](const MachineOperand& input) {
      return is_in(input, result.location) && input.reg == result.reg;
    };
    if (std::ranges::none_of(instruction.inputs, is_read))
      print_to(out_, "\txorps\t", xmm_name(result.reg), ", ", xmm_name(result.reg), '\n');
  }

  void print_jump_if(unsigned code, const std::string& target) {
    if (code == if_floats_equal)
      out_ += fmt::format("\tjp\t{0}\n\tje\t{1}\n{0}:\n", new_label(), target);
    else if (code == (if_floats_equal ^ 1))
      out_ += fmt::format("\tjne\t{0}\n\tjp\t{0}\n", target);
    else
      print_to(out_, "\tj", conditions[code], '\t', target, '\n');
  }

  /// Puts a jump around an instruction. One on the same flags that ends here is only made longer.
  void print_conditional(const MachineInstruction& instruction) {
    const unsigned code = instruction.inputs[0].value.getZExtValue() ^ 1;
    if (code == skip_.code && out_.size() == skip_.end) {
      out_.resize(skip_.label_start);
    } else {
      skip_.label = new_label();
      print_jump_if(code, skip_.label);
    }
    print_text(instruction);
    skip_.code = code;
    skip_.label_start = out_.size();
    out_ += skip_.label + ":\n";
    skip_.end = out_.size();
  }

  void print_move(const MachineInstruction& instruction) {
    const MachineOperand &from = instruction.inputs[0], &to = instruction.results[0];
    const unsigned bits = instruction.parameters == narrow_move ? 32 : 64;
    if (from.location == locations_.eflags || to.location == locations_.eflags)
      return frame_.print_flags_move(from, to, out_);
    const bool is_vector = from.location == locations_.xmm || from.location == locations_.stack;
    const bool between_slots = from.location == to.location && from.location == locations_.stack;
    const auto move = [&](LocationId source, unsigned source_reg, LocationId target, unsigned target_reg) {
      out_ += is_vector ? "\tmovaps\t" : bits == 32 ? "\tmovl\t" : "\tmovq\t";
      operands_.print_place(source, source_reg, bits);
      out_ += ", ";
      operands_.print_place(target, target_reg, bits);
      out_ += '\n';
    };
    if (between_slots) print_to(out_, "\tmovaps\t%xmm0, ", frame_.scratch().text(), '\n');
    for (unsigned i = 0; i < from.words.size(); ++i) {
      if (between_slots) move(from.location, from.reg + i, locations_.xmm, 0);
      move(between_slots ? locations_.xmm : from.location, between_slots ? 0 : from.reg + i, to.location, to.reg + i);
    }
    if (between_slots) print_to(out_, "\tmovaps\t", frame_.scratch().text(), ", %xmm0\n");
  }

  unsigned number_;
  Frame& frame_;
  Operands& operands_;
  const Library& library_;
  const Locations& locations_;
  std::string& out_;
  const std::uint64_t conditional_ = library_.tag("conditional"), merges_ = library_.tag("merges");
  Skip skip_;
  unsigned skip_count_ = 0;
};

} // namespace

void print_function(const ir::Function& function, const MachineFunction& code, std::span<const FrameState> states,
                    const Library& library, const Locations& locations, std::string& out) {
  Frame frame(function, code, locations);
  Operands operands(function, frame, library, locations, out);
  Printer printer(function.number, frame, operands, library, locations, out);
  begin_function(function, out);
  frame.print_start(out);
  if (states.empty()) frame.enter_block(FrameState::Built, out);
  const Labels labels(function, code);
  printer.print(code, labels, states);
  frame.print_end(out);
  end_function(function, out);
  out += "\t.cfi_endproc\n";
  labels.print_tables(out);
  operands.print_constant_pool();
}

} // namespace egc::x86
