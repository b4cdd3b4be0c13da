#include "verify/gcn/timing.h"

namespace egc::gcn::simulator {

namespace {

constexpr unsigned slot_cycles = 4, jump_cycles = 16, max_unfinished = 63;

} // namespace

void Clock::wait(std::deque<std::uint64_t>& queue, unsigned left) {
  for (; queue.size() > left; queue.pop_front()) now = std::max(now, queue.front());
}

void Clock::step(const Instruction& instruction, bool jumps) {
  now += std::uint64_t(slot_cycles * instruction.slots) + (jumps ? jump_cycles : 0);
  const std::uint64_t finished = now + instruction.latency;
  if (instruction.kind == Instruction::Wait) {
    wait(vector_, instruction.vm_count);
    wait(local_, instruction.lgkm_count);
    if (instruction.lgkm_count == 0) now = std::max(now, scalar_);
  } else if (instruction.unit == Instruction::ScalarMemory) {
    scalar_ = std::max(scalar_, finished);
  } else if (instruction.unit == Instruction::VectorMemory || instruction.unit == Instruction::LocalMemory) {
    auto& queue = instruction.unit == Instruction::VectorMemory ? vector_ : local_;
    queue.push_back(finished);
    wait(queue, max_unfinished);
  }
}

unsigned occupancy(const Cpu& cpu, const Config& config, unsigned lds_bytes, unsigned waves_in_group) {
  constexpr unsigned max_waves = 10, simds = 4, unit_lds_bytes = 65536;
  const unsigned simd_sgprs = cpu.generation >= 8 ? 800 : 512;
  const unsigned groups = unit_lds_bytes / std::max(lds_bytes, 1U);
  return std::min({max_waves, vector_registers / config.vgprs, simd_sgprs / config.sgprs,
                   unsigned(llvm::divideCeil(groups * waves_in_group, simds))});
}

} // namespace egc::gcn::simulator
