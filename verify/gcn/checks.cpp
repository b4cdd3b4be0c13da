#include "verify/gcn/checks.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace egc::gcn::simulator {

namespace {

constexpr Registers vcc_pair{vcc, vcc + 2};

bool touches(std::span<const Operand> operands, Registers registers) {
  return std::ranges::any_of(operands, [&](const Operand& operand) { return operand.registers.overlaps(registers); });
}

bool reads_result(const Instruction& reader, const Instruction& writer, bool scalar_only) {
  return std::ranges::any_of(writer.results, [&](const Operand& result) {
    return (!scalar_only || result.registers.is_scalar()) && touches(reader.inputs, result.registers);
  });
}

bool names(const Instruction& instruction, Registers registers) {
  return touches(instruction.inputs, registers) || touches(instruction.results, registers) ||
         (instruction.saved_exec && instruction.saved_exec->overlaps(registers));
}

/// The data of a store or an atomic, which is its last input if it has any.
std::span<const Operand> data_of(const Instruction& store) {
  return std::span(store.inputs).last(1);
}

} // namespace

void WaitCheck::Queue::issue(std::span<const Operand> held) {
  ++issued;
  for (const Operand& operand : held)
    std::fill(holder.begin() + operand.registers.first, holder.begin() + operand.registers.end, issued);
}

bool WaitCheck::Queue::holds(std::span<const Operand> operands) const {
  return !is_empty() && std::ranges::any_of(operands, [&](const Operand& operand) {
    return std::any_of(holder.begin() + operand.registers.first, holder.begin() + operand.registers.end,
                       [&](std::uint32_t number) { return number > finished; });
  });
}

void WaitCheck::check_scalar_reads(std::span<const run::AccessRecord> accesses) const {
  for (const run::AccessRecord& read : scalar_reads_)
    for (const run::AccessRecord& write : accesses)
      if (write.overlaps(read))
        throw Error("s_waitcnt lgkmcnt is missing: the store may overtake a scalar load of the same memory");
}

/// The flag follows only writes of the whole of vcc, and on GFX6 a scalar load corrupts it.
void WaitCheck::follow_vccz(const Instruction& instruction) {
  if (instruction.kind == Instruction::Branch && !instruction.inputs.empty() && vccz_is_stale_)
    throw Error("vccz may be stale: the whole of vcc must be written, on GFX6 after all scalar loads have finished");
  for (const Operand& result : instruction.results)
    if (result.registers.overlaps(vcc_pair)) vccz_is_stale_ = result.registers.end - result.registers.first == 1;
  if (instruction.saved_exec && instruction.saved_exec->first == vcc) vccz_is_stale_ = false;
  if (cpu_.generation == 6 && !scalar_.is_empty()) vccz_is_stale_ = true;
}

void WaitCheck::issue(const Instruction& instruction, std::span<const run::AccessRecord> accesses) {
  if (instruction.unit == Instruction::ScalarMemory) {
    scalar_.issue(instruction.results);
    llvm::append_range(scalar_reads_, accesses);
  } else if (instruction.unit == Instruction::LocalMemory) {
    local_.issue(instruction.results);
  } else if (instruction.unit == Instruction::VectorMemory) {
    auto is_local = [](const run::AccessRecord& access) { return access.space == run::local_space; };
    const std::size_t locals = instruction.is_flat_access() ? llvm::count_if(accesses, is_local) : 0;
    if (locals > 0) flat_local_.issue(instruction.results);
    if (locals == 0 || locals < accesses.size()) vector_.issue(instruction.results);
    if (instruction.is_store()) check_scalar_reads(accesses);
    if (instruction.is_store() && cpu_.generation == 6) store_data_.issue(data_of(instruction));
  }
}

void WaitCheck::step(const Instruction& instruction, std::span<const run::AccessRecord> accesses) {
  if (instruction.kind == Instruction::Wait) {
    vector_.retire(instruction.vm_count);
    store_data_.retire(instruction.exp_count);
    local_.retire(instruction.lgkm_count);
    if (instruction.lgkm_count == 0) {
      scalar_.retire(0);
      flat_local_.retire(0);
      scalar_reads_.clear();
    }
    return;
  }

  if (instruction.kind == Instruction::Barrier && !(local_.is_empty() && flat_local_.is_empty()))
    throw Error("s_waitcnt lgkmcnt is missing: other waves may overtake an LDS access");

  // The results of one ordered queue arrive in order, so a later load may share registers with an earlier one.
  // So too where it fills half of a register, which is its last input.
  const bool fills_half = instruction.unit >= Instruction::VectorMemory && !instruction.is_store() &&
                          llvm::StringRef(instruction.text).contains("_d16");
  auto needs = [&](const Queue& queue, bool is_own_ordered_queue) {
    return queue.holds(
               std::span(instruction.inputs).first(instruction.inputs.size() - (fills_half && is_own_ordered_queue))) ||
           (!is_own_ordered_queue && queue.holds(instruction.results)) ||
           (instruction.saved_exec && queue.holds({{Operand{Operand::Words, 64, *instruction.saved_exec}}}));
  };
  if (needs(vector_, instruction.unit == Instruction::VectorMemory))
    throw Error("s_waitcnt vmcnt is missing: a load of one of its registers may not have finished");
  if (needs(local_, instruction.unit == Instruction::LocalMemory) || needs(scalar_, false) || needs(flat_local_, false))
    throw Error("s_waitcnt lgkmcnt is missing: a load of one of its registers may not have finished");
  if (store_data_.holds(instruction.results))
    throw Error("s_waitcnt expcnt is missing: a store may not have read the register that it overwrites");
  issue(instruction, accesses);
  follow_vccz(instruction);
}

unsigned HazardCheck::required_gap(const Instruction& first, const Instruction& second) const {
  if (first.unit == Instruction::VectorAlu) {
    if (second.unit == Instruction::ScalarMemory && cpu_.generation == 6 && reads_result(second, first, true)) return 4;
    if (second.unit == Instruction::VectorMemory && cpu_.generation >= 8 && reads_result(second, first, true)) return 5;
    if (second.kind == Instruction::ReadLane || second.kind == Instruction::WriteLane)
      return touches(first.results, second.inputs[1].registers) ? 4 : 0;
    return second.text.starts_with("v_div_fmas") && touches(first.results, vcc_pair) ? 4 : 0;
  }
  if (first.kind == Instruction::SetMode) return second.kind != Instruction::SetMode ? 0 : cpu_.generation == 6 ? 1 : 2;
  if (first.unit == Instruction::ScalarAlu && second.unit == Instruction::ScalarAlu && second.indexed != 0)
    return cpu_.generation >= 9 && touches(first.results, {m0, m0 + 1}) ? 1 : 0;
  if (first.unit == Instruction::VectorMemory && first.is_store() && second.unit == Instruction::VectorAlu) {
    const Operand& data = data_of(first)[0];
    const bool has_offset_sgpr = first.is_buffer_access() && first.inputs[first.buffer_start()].kind == Operand::Words;
    if (cpu_.generation >= 8 && data.bits > 64 && !has_offset_sgpr && touches(second.results, data.registers)) return 1;
  }
  return 0;
}

void HazardCheck::check_replay(const Instruction& instruction) const {
  llvm::SmallVector<const Instruction*, 8> run{&instruction};
  for (auto earlier = history_.rbegin(); earlier != history_.rend() && (*earlier)->unit == instruction.unit; ++earlier)
    run.push_back(*earlier);
  // Earlier stores alone cannot be disturbed: they are done before a later load returns.
  auto returns_nothing = [](const Instruction* access) { return access->results.size() == 1 && access->is_store(); };
  if (std::all_of(run.begin() + 1, run.end(), returns_nothing)) return;
  for (const Instruction* load : run) {
    if (returns_nothing(load)) continue;
    if (instruction.is_store()) throw Error("with xnack, a store may not directly follow the load '{}'", load->text);
    for (const Instruction* reader : run)
      if (reads_result(*reader, *load, false))
        throw Error("with xnack, '{}' could not be replayed after '{}'", reader->text, load->text);
  }
}

void HazardCheck::step(const Instruction& instruction) {
  constexpr unsigned longest_gap = 5, remembered = 64;
  unsigned gap = 0;
  for (auto earlier = history_.rbegin(); earlier != history_.rend() && gap < longest_gap; ++earlier) {
    if (const unsigned required = required_gap(**earlier, instruction); gap < required)
      throw Error("it needs {} wait states after '{}', and has {}", required, (*earlier)->text, gap);
    gap += (*earlier)->wait_states;
  }
  if (cpu_.xnack && (instruction.unit == Instruction::ScalarMemory || instruction.unit == Instruction::VectorMemory))
    check_replay(instruction);
  if (history_.size() == 2 * remembered) history_.erase(history_.begin(), history_.begin() + remembered);
  history_.push_back(&instruction);
}

void check_every_branch(const Kernel& kernel, const Cpu& cpu) {
  constexpr unsigned max_visits = 16;
  struct Walk {
    unsigned next;
    WaitCheck waits;
    HazardCheck hazards;
  };
  std::vector<unsigned> visits(kernel.code.size());
  for (std::deque<Walk> walks{{0, WaitCheck(cpu), HazardCheck(cpu)}}; !walks.empty(); walks.pop_front())
    for (Walk& walk = walks.front(); walk.next < visits.size() && ++visits[walk.next] <= max_visits;) {
      const Instruction& instruction = kernel.code[walk.next++];
      run::naming_faults(instruction.text, [&] {
        walk.hazards.step(instruction);
        walk.waits.step(instruction, {});
      });
      if (instruction.kind == Instruction::End) break;
      if (instruction.kind != Instruction::Branch) continue;
      walks.push_back({instruction.target, walk.waits, walk.hazards});
      if (instruction.condition == Instruction::Always) break;
    }
}

void check_registers(const Kernel& kernel, const Cpu& cpu) {
  const Config& config = kernel.config;
  if (cpu.fixed_sgpr_count && config.sgprs != 96)
    throw Error("{} needs 96 SGPRs declared, not {}", cpu.name, config.sgprs);
  auto uses = [&](Registers registers) {
    return llvm::any_of(kernel.code, [&](const Instruction& instruction) { return names(instruction, registers); });
  };
  // vcc, below it the xnack mask and below that flat_scratch take the top of the allocation.
  const unsigned reserved = uses({flat_scratch, flat_scratch + 2}) ? 6 : cpu.xnack ? 4 : uses(vcc_pair) ? 2 : 0;
  const Registers beyond[] = {{config.sgprs - reserved, vcc},
                              {scalar_registers + config.vgprs, scalar_registers + vector_registers}};
  for (const Instruction& instruction : kernel.code)
    for (const Registers registers : beyond)
      if (registers.first < registers.end && names(instruction, registers))
        throw Error("'{}' uses a register beyond the {} SGPRs and {} VGPRs declared", instruction.text, config.sgprs,
                    config.vgprs);
}

} // namespace egc::gcn::simulator
