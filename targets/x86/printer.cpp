#include "targets/x86/printer.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "rules/statics.h"
#include "targets/x86/address.h"
#include "targets/x86/branches.h"
#include "targets/x86/frame.h"

#include <bit>

namespace egc::x86 {

namespace {

constexpr std::string_view conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                           "s", "ns", "p", "np", "l", "ge", "le", "g"};

/// A condition of floats/conditions.egr that the encoding lacks.
constexpr unsigned if_floats_equal = 16;

class Printer {
public:
  Printer(unsigned number, const Frame& frame, const Library& library, const Locations& locations, std::string& out)
      : number_(number), frame_(frame), library_(library), locations_(locations), out_(out) {}

  void print(const MachineFunction& code) {
    const std::vector<Ending> endings = plan_endings(code, frame_.is_empty());
    BlockId block = 0;
    std::string leave = "\tretq\n";
    for (const MachineInstruction& instruction : code.instructions) {
      const Ending& ending = endings[block];
      if (instruction.role == MachineInstruction::Entry && ending.has_label)
        out_ += fmt::format("{}{}:\n", ending.is_loop_header ? "\t.p2align\t4\n" : "", label(block));
      if (code.blocks[block].loop_depth > 0) break_false_dependence(instruction);
      const std::size_t start = out_.size();
      print(instruction);
      if (&instruction == frame_.tail_call()) {
        leave = "\tjmp" + out_.substr(out_.find('\t', start + 1));
        out_.resize(start);
      }
      if (instruction.role != MachineInstruction::Exit) continue;
      if (ending.branch) print_jump_if(ending.branch->first, label(ending.branch->second));
      if (ending.jump) out_ += fmt::format("\tjmp\t{}\n", label(*ending.jump));
      if (code.blocks[block++].exit == BlockExit::Unreachable) out_ += "\tud2\n";
      if (ending.returns) frame_.print_epilogue(leave, block != endings.size(), out_);
    }
  }

  void print(const MachineInstruction& instruction) {
    if (instruction.role == MachineInstruction::Move) print_move(instruction.inputs[0], instruction.results[0]);
    if (instruction.role != MachineInstruction::Real) return;
    if ((library_.forms[instruction.form].tags & conditional_) != 0) return print_conditional(instruction);
    print_text(instruction);
  }

  void print_text(const MachineInstruction& instruction) {
    out_ += '\t';
    const std::size_t start = out_.size();
    print_instruction(
        library_, instruction,
        [&](const MachineOperand& operand, std::string_view style, std::string&) {
          print_operand(instruction, operand, style);
        },
        out_);
    if (const std::size_t space = out_.find(' ', start); space != std::string::npos) out_[space] = '\t';
    out_ += '\n';
  }

  void print_constant_pool() {
    if (pool_.empty()) return;
    out_ += "\t.section\t.rodata.cst16,\"aM\",@progbits,16\n\t.p2align\t4\n";
    for (unsigned i = 0; i < pool_.size(); ++i)
      out_ += fmt::format(".LCPI{}_{}:\n\t.quad\t{:#018x}, {:#018x}\n", number_, i,
                          pool_[i].extractBitsAsZExtValue(64, 0), pool_[i].extractBitsAsZExtValue(64, 64));
  }

private:
  struct Lanes {
    unsigned count, width;
  };

  struct Skip {
    std::string label;
    unsigned code = 0;
    std::size_t label_start = 0, end = 0; // In the text.
  };

  std::string new_label() { return fmt::format(".Lskip{}_{}", number_, skip_count_++); }
 std::string label(BlockId block) const { return fmt::format(".LBB{}_{}", number_, block); }

  /// Keeps an instruction from waiting for an earlier turn of its loop, only to keep lanes that nothing reads.
  void break_false_dependence(const MachineInstruction& instruction) {
    if (instruction.role != MachineInstruction::Real || (library_.forms[instruction.form].tags & merges_) == 0) return;
    const MachineOperand& result = instruction.results[0];
    const auto is_read = [&](const MachineOperand& input) {
      return input.kind == MachineOperand::Registers && input.location == result.location && input.reg == result.reg;
    };
    if (std::ranges::none_of(instruction.inputs, is_read))
      out_ += fmt::format("\txorps\t{0}, {0}\n", place(result.location, result.reg));
  }

  void print_jump_if(unsigned code, const std::string& target) {
    if (code == if_floats_equal)
      out_ += fmt::format("\tjp\t{0}\n\tje\t{1}\n{0}:\n", new_label(), target);
    else if (code == (if_floats_equal ^ 1))
      out_ += fmt::format("\tjne\t{0}\n\tjp\t{0}\n", target);
    else
      out_ += fmt::format("\tj{}\t{}\n", conditions[code], target);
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

  Lanes declared_type(const MachineInstruction& instruction, const MachineOperand& operand) const {
    const Operator op(library_.forms[instruction.form].instruction, instruction.parameters);
    const Operation& operation = library_.operations[op.code];
    const auto is_operand = [&](const MachineOperand& other) { return &other == &operand; };
    const auto &inputs = instruction.inputs, &results = instruction.results;
    const auto input = std::ranges::find_if(inputs, is_operand);
    const TypeExpr type = input != inputs.end() ? library_[operation.scope.values][input - inputs.begin()].type
                                                : library_[operation.results][&operand - results.data()].type;
    const auto variables = static_variables(op);
    const StaticContext evaluate{library_, variables};
    return {unsigned(evaluate(type.lanes)), unsigned(evaluate(type.width))};
  }

  void print_operand(const MachineInstruction& instruction, const MachineOperand& operand, std::string_view style) {
    static constexpr std::string_view size_letters = "bwlq", lane_letters[] = {"b", "w", "d", "q", "dq"};
    const Lanes type = declared_type(instruction, operand);
    const int log2_bytes = std::countr_zero(type.width) - 3;
    if (style == "size")
      out_ += size_letters[log2_bytes];
    else if (style == "lane")
      out_ += lane_letters[log2_bytes];
    else if (style == "double_lane")
      out_ += lane_letters[log2_bytes + 1];
    else if (style == "condition")
      out_ += conditions[operand.value.getZExtValue()];
    else if (style == "offset")
 out_ += std::to_string(frame_.slot(operand.location, operand.reg));
 else if (style == "unsigned")
      out_ += '$' + std::to_string(operand.value.getZExtValue());
    else if (locations_.is_memory_operand(operand.location))
      print_address(instruction, operand);
    else if (operand.kind == MachineOperand::Immediate &&
             library_[library_.immediates[operand.immediate].name] == "pool")
      print_pool_entry(operand.value.zext(128));
    else if (operand.kind == MachineOperand::Immediate)
      out_ += '$' + std::to_string(operand.value.getSExtValue());
    else
      out_ += place(operand.location, operand.reg, style == "8" ? 8 : style == "32" ? 32 : type.count * type.width);
  }

  void print_pool_entry(const llvm::APInt& value) {
    const std::size_t index = std::ranges::find(pool_, value) - pool_.begin();
    if (index == pool_.size()) pool_.push_back(value);
    out_ += fmt::format(".LCPI{}_{}(%rip)", number_, index);
  }

  void print_address(const MachineInstruction& instruction, const MachineOperand& operand) {
    const auto mode = std::bit_cast<AddressMode>(instruction.annotation);
    auto next = instruction.inputs.begin() + library_.forms[instruction.form].inputs.count;
    std::int64_t displacement = operand.value.getSExtValue();
    std::string_view base;
    if (mode.base == AddressMode::Arguments) {
      displacement += frame_.arguments();
      base = "%rsp";
    } else if (mode.base == AddressMode::Register) {
      const MachineOperand& holder = *next++;
      const bool is_slot = holder.location == locations_.stack;
      if (is_slot) displacement += frame_.slot(holder.location, holder.reg);
      base = gpr_name(is_slot ? int(Rsp) : holder.reg, 64);
    }
    if (displacement != 0 || base.empty()) out_ += std::to_string(displacement);
    if (mode.scale > 1)
      out_ += fmt::format("({},{},{})", base, gpr_name(next->reg, 64), mode.scale);
    else if (mode.scale == 1)
      out_ += fmt::format("({},{})", base, gpr_name(next->reg, 64));
    else if (!base.empty())
      out_ += fmt::format("({})", base);
  }

  std::string place(LocationId location, unsigned reg, unsigned bits = 64) const {
    if (location == locations_.gpr) return std::string(gpr_name(reg, bits));
    if (location == locations_.xmm) return "%xmm" + std::to_string(reg);
    return std::to_string(frame_.slot(location, reg)) + "(%rsp)";
  }

  void print_move(const MachineOperand& from, const MachineOperand& to) {
    if (from.location == locations_.eflags || to.location == locations_.eflags) return print_flags_move(from, to);
    const bool is_vector = from.location == locations_.xmm || from.location == locations_.stack;
    const bool between_slots = from.location == to.location && from.location == locations_.stack;
    const auto move = [&](const std::string& source, const std::string& destination) {
      out_ += fmt::format("\t{}\t{}, {}\n", is_vector ? "movaps" : "movq", source, destination);
    };
    const std::string scratch = between_slots ? std::to_string(frame_.scratch()) + "(%rsp)" : "";
    if (between_slots) move("%xmm0", scratch);
    for (unsigned i = 0; i < from.words.size(); ++i) {
      if (between_slots) move(place(from.location, from.reg + i), "%xmm0");
      move(between_slots ? "%xmm0" : place(from.location, from.reg + i), place(to.location, to.reg + i));
    }
    if (between_slots) move(scratch, "%xmm0");
  }

  /// The flags can only be pushed and popped, which must happen below the red zone.
  void print_flags_move(const MachineOperand& from, const MachineOperand& to) {
    const bool saves = from.location == locations_.eflags;
    const int slot = frame_.slot(locations_.spill, saves ? to.reg : from.reg) + red_zone_bytes;
    out_ += fmt::format("\tleaq\t-{0}(%rsp), %rsp\n\t.cfi_adjust_cfa_offset {0}\n", red_zone_bytes);
    out_ += saves ? "\tpushfq\n" : fmt::format("\tpushq\t{}(%rsp)\n", slot);
    out_ += "\t.cfi_adjust_cfa_offset 8\n";
    out_ += saves ? fmt::format("\tpopq\t{}(%rsp)\n", slot) : "\tpopfq\n";
    out_ += "\t.cfi_adjust_cfa_offset -8\n";
    out_ += fmt::format("\tleaq\t{0}(%rsp), %rsp\n\t.cfi_adjust_cfa_offset -{0}\n", red_zone_bytes);
  }

  unsigned number_;
  const Frame& frame_;
  const Library& library_;
  const Locations& locations_;
  std::string& out_;
  const std::uint64_t conditional_ = library_.tag("conditional"), merges_ = library_.tag("merges");
  std::vector<llvm::APInt> pool_;
  Skip skip_;
  unsigned skip_count_ = 0;
};

} // namespace

void print_function(const ir::Function& function, unsigned number, const MachineFunction& code, const Library& library,
                    const Locations& locations, std::string& out) {
  const Frame frame(function, code, library, locations);
  Printer printer(number, frame, library, locations, out);
  out += "\t.text\n";
  begin_symbol(function, 4, out);
  frame.print_prologue(out);
  printer.print(code);
  end_symbol(function, number, out);
  out += "\t.cfi_endproc\n";
  printer.print_constant_pool();
}

} // namespace egc::x86
