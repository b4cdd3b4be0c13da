#include "verify/gcn/checks.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn::simulator {

namespace {

bool touches(std::span<const Operand> operands, Registers registers) {
  return std::ranges::any_of(operands, [&](const Operand& operand) { return operand.registers.overlaps(registers); });
}

bool touches(std::span<const Operand> operands, const std::deque<Registers>& pending) {
  return std::ranges::any_of(pending, [&](Registers registers) { return touches(operands, registers); });
}

bool reads_result(const Instruction& reader, const Instruction& writer, bool scalar_only) {
  return std::ranges::any_of(writer.results, [&](const Operand& result) {
    return (!scalar_only || result.registers.is_scalar()) && touches(reader.inputs, result.registers);
  });
}

void retire(std::deque<Registers>& queue, unsigned left) {
  while (queue.size() > left) queue.pop_front();
}

} // namespace

void WaitCheck::check_scalar_reads(std::span<const run::AccessRecord> accesses) const {
  for (const run::AccessRecord& write : accesses)
    for (const run::AccessRecord& read : scalar_reads_)
      if (write.space == read.space && write.address < read.address + read.bytes &&
          read.address < write.address + write.bytes)
        throw Error("s_waitcnt lgkmcnt is missing: the store may overtake a scalar load of the same memory");
}

void WaitCheck::step(const Instruction& instruction, std::span<const run::AccessRecord> accesses) {
  if (instruction.kind == Instruction::Wait) {
    retire(vector_results_, instruction.vm_count);
    retire(store_data_, instruction.exp_count);
    retire(local_results_, instruction.lgkm_count);
    // Scalar loads finish in any order, so only a count of zero says anything of them.
    if (instruction.lgkm_count == 0) {
      scalar_results_.clear();
      scalar_reads_.clear();
    }
    return;
  }

  if (instruction.kind == Instruction::Barrier && !local_results_.empty())
    throw Error("s_waitcnt lgkmcnt is missing: other waves may overtake an LDS access");

  // The results of one ordered queue arrive in order, so a later load may share registers with an earlier one.
  auto needs = [&](const std::deque<Registers>& queue, bool is_own_ordered_queue) {
    return touches(instruction.inputs, queue) || (!is_own_ordered_queue && touches(instruction.results, queue));
  };
  if (needs(vector_results_, instruction.unit == Instruction::VectorMemory))
    throw Error("s_waitcnt vmcnt is missing: a load of one of its registers may not have finished");
  if (needs(local_results_, instruction.unit == Instruction::LocalMemory) || needs(scalar_results_, false))
    throw Error("s_waitcnt lgkmcnt is missing: a load of one of its registers may not have finished");
  if (touches(instruction.results, store_data_))
    throw Error("s_waitcnt expcnt is missing: a store may not have read the register that it overwrites");

  if (instruction.unit == Instruction::ScalarMemory) {
    scalar_results_.push_back(instruction.results[0].registers);
    llvm::append_range(scalar_reads_, accesses);
  } else if (instruction.unit == Instruction::LocalMemory) {
    local_results_.push_back(instruction.results[0].registers);
  } else if (instruction.unit == Instruction::VectorMemory) {
    vector_results_.push_back(instruction.results[0].registers);
    if (instruction.is_store()) check_scalar_reads(accesses);
    if (instruction.is_store() && cpu_.generation == 6) store_data_.push_back(instruction.inputs.back().registers);
  }
}

unsigned HazardCheck::required_gap(const Instruction& first, const Instruction& second) const {
  if (first.unit == Instruction::VectorAlu && reads_result(second, first, true)) {
    if (second.unit == Instruction::ScalarMemory && cpu_.generation == 6) return 4;
    if (second.unit == Instruction::VectorMemory && cpu_.generation >= 8) return 5;
  }
  if (first.unit == Instruction::VectorMemory && first.is_store() && second.unit == Instruction::VectorAlu) {
    const Operand& data = first.inputs.back();
    if (cpu_.generation >= 8 && data.bits > 64 && touches(second.results, data.registers)) return 1;
  }
  return 0;
}

void HazardCheck::check_replay(const Instruction& instruction) const {
  std::vector<const Instruction*> run{&instruction};
  for (auto earlier = history_.rbegin(); earlier != history_.rend() && (*earlier)->unit == instruction.unit; ++earlier)
    run.push_back(*earlier);
  // Earlier stores alone cannot be disturbed: they are done before a later load returns.
  if (std::all_of(run.begin() + 1, run.end(), [](const Instruction* earlier) { return earlier->is_store(); })) return;
  for (const Instruction* load : run) {
    if (load->is_store()) continue;
    if (instruction.is_store()) throw Error("with xnack, a store may not directly follow the load '{}'", load->text);
    for (const Instruction* reader : run)
      if (reads_result(*reader, *load, false))
        throw Error("with xnack, '{}' could not be replayed after '{}'", reader->text, load->text);
  }
}

void HazardCheck::step(const Instruction& instruction) {
  constexpr unsigned longest_gap = 5;
  unsigned gap = 0;
  for (auto earlier = history_.rbegin(); earlier != history_.rend() && gap < longest_gap; ++earlier) {
    if (const unsigned required = required_gap(**earlier, instruction); gap < required)
      throw Error("it needs {} wait states after '{}', and has {}", required, (*earlier)->text, gap);
    gap += (*earlier)->wait_states;
  }
  if (cpu_.xnack && (instruction.unit == Instruction::ScalarMemory || instruction.unit == Instruction::VectorMemory))
    check_replay(instruction);
  history_.push_back(&instruction);
}

void check_registers(const Kernel& kernel, const Cpu& cpu) {
  for (const Instruction& instruction : kernel.code) {
    if (cpu.generation >= 9 || touches(instruction.results, Registers{m0, m0 + 1})) break;
    if (instruction.unit == Instruction::LocalMemory)
      throw Error("at '{}': m0, which bounds LDS addresses, is not set", instruction.text);
  }

  const Config& config = kernel.config;
  if (cpu.fixed_sgpr_count && config.sgprs != 96)
    throw Error("{} needs 96 SGPRs declared, not {}", cpu.name, config.sgprs);
  auto uses_vcc = [](const Instruction& instruction) { return touches(instruction.results, Registers{vcc, vcc + 2}); };
  // vcc, and below it the xnack mask, take the top of the allocation.
  const unsigned reserved = cpu.xnack ? 4 : std::ranges::any_of(kernel.code, uses_vcc) ? 2 : 0;
  const Registers beyond[] = {{config.sgprs - reserved, vcc},
                              {scalar_registers + config.vgprs, scalar_registers + vector_registers}};
  for (const Instruction& instruction : kernel.code)
    for (const Registers registers : beyond)
      if (registers.first < registers.end &&
          (touches(instruction.inputs, registers) || touches(instruction.results, registers)))
        throw Error("'{}' uses a register beyond the {} SGPRs and {} VGPRs declared", instruction.text, config.sgprs,
                    config.vgprs);
}

} // namespace egc::gcn::simulator
