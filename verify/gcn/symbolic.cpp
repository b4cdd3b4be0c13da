#include "verify/gcn/symbolic.h"

#include "verify/gcn/lane.h"
#include "verify/run/kernel_arguments.h"

namespace egc::gcn::simulator {

using run::Term;

namespace {

class SymbolicLane {
public:
  SymbolicLane(const Library& library, const Cpu& cpu, run::SymbolicMachine& machine)
      : machine_(machine), evaluate_(library, cpu, machine), scc_(machine.junk(1)) {}

  void start(const Config& config, const run::SymbolicLaunch& launch) {
    machine_.add_buffer("kernel arguments", run::global_space, number(64, run::segment_address), config.segment_bytes,
                        std::span(launch.argument_bytes)
                            .first(std::min<std::size_t>(config.segment_bytes, launch.argument_bytes.size())),
                        true);
    for (unsigned reg = 0; reg < config.user_words.size(); ++reg) words_[reg] = number(32, config.user_words[reg]);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (const auto reg = config.group_id(axis)) words_[*reg] = launch.group[axis];
      if (axis <= config.last_item_id) words_[scalar_registers + axis] = launch.item[axis];
    }
    if (config.has_scratch) {
      machine_.add_buffer("scratch", run::global_space, number(64, scratch_address), config.scratch_bytes, {}, false);
      words_[config.scratch_offset()] = number(32, 0);
    }
    set_words(exec_pair, machine_.ballot(number(1, 1)));
  }

  void execute(const Instruction& instruction) {
    machine_.at(instruction.text);
    if (instruction.kind == Instruction::Barrier) throw run::Unsupported("one lane alone cannot pass a barrier");
    if (instruction.kind == Instruction::ReadLane || instruction.kind == Instruction::WriteLane)
      return move_lane(instruction);
    if (instruction.kind != Instruction::Declared) return;

    if (instruction.unit != Instruction::ScalarAlu && instruction.unit != Instruction::ScalarMemory)
      machine_.require(machine_.binary(Eq, words(exec_pair), machine_.ballot(number(1, 1))), "exec has changed");
    llvm::SmallVector<Term, 6> inputs;
    for (const Operand& input : instruction.inputs) {
      const Term value = read(input);
      inputs.push_back(instruction.runs_once() && !input.registers.is_scalar() ? machine_.in_first_lane(value) : value);
    }
    const auto results = evaluate_(instruction, inputs, word(m0));
    for (unsigned i = 0; i < results.size(); ++i) write(instruction.results[i], results[i]);
  }

private:
  static constexpr Registers exec_pair{exec, exec + 2};

  Term number(unsigned bits, std::uint64_t value) { return machine_.constant(llvm::APInt(bits, value)); }

  Term word(unsigned reg) {
    if (!words_[reg]) words_[reg] = machine_.junk(32);
    return *words_[reg];
  }

  Term words(Registers registers) {
    llvm::SmallVector<Term, 4> parts;
    for (unsigned reg = registers.first; reg < registers.end; ++reg) parts.push_back(word(reg));
    return join_lanes<run::SymbolicMachine>(machine_, parts);
  }

  void set_words(Registers registers, const Term& value) {
    for (unsigned reg = registers.first; reg < registers.end; ++reg)
      words_[reg] = machine_.slice(value, (reg - registers.first) * 32, 32);
    written_lanes_.erase(written_lanes_.lower_bound({registers.first, 0}),
                         written_lanes_.lower_bound({registers.end, 0}));
  }

  Term read(const Operand& operand) {
    switch (operand.kind) {
    case Operand::Memory: return run::SymbolicMachine::state();
    case Operand::Constant: return machine_.constant(operand.value);
    case Operand::Scc: return scc_;
    case Operand::Mask: return machine_.lane_bit(words(operand.registers));
    case Operand::Words: break;
    }
    return machine_.slice(words(operand.registers), 0, operand.bits);
  }

  void write(const Operand& operand, const Term& value) {
    if (operand.kind == Operand::Scc) scc_ = value;
    if (operand.kind == Operand::Mask) set_words(operand.registers, machine_.ballot(value));
    if (operand.kind == Operand::Words) set_words(operand.registers, value);
  }

  /// Only a word that v_writelane_b32 put there is known of another lane.
  void move_lane(const Instruction& instruction) {
    const unsigned from = instruction.inputs[0].registers.first, to = instruction.results[0].registers.first;
    const unsigned lane = instruction.inputs[1].value.getZExtValue();
    if (instruction.kind == Instruction::WriteLane) {
      written_lanes_[{to, lane}] = word(from);
      words_[to].reset();
    } else if (const auto found = written_lanes_.find({from, lane}); found != written_lanes_.end()) {
      words_[to] = found->second;
    } else {
      throw run::Unsupported("it reads a value of another lane");
    }
  }

  run::SymbolicMachine& machine_;
  LaneEvaluator<run::SymbolicMachine> evaluate_;
  PerRegister<std::optional<Term>> words_;
  std::map<std::pair<unsigned, unsigned>, Term> written_lanes_; // By register and lane.
  Term scc_;
};

} // namespace

void execute_lane(const Library& library, const Cpu& cpu, const Kernel& kernel, const run::SymbolicLaunch& launch,
                  run::SymbolicMachine& machine) {
  SymbolicLane lane(library, cpu, machine);
  lane.start(kernel.config, launch);
  for (const Instruction& instruction : kernel.code) {
    if (instruction.kind == Instruction::End) return;
    instruction.naming_faults([&] { lane.execute(instruction); });
  }
  throw Error("the kernel does not end in s_endpgm");
}

} // namespace egc::gcn::simulator
