#include "verify/gcn/wave.h"

#include "rules/evaluator.h"

#include <bit>

namespace egc::gcn::simulator {

using llvm::APInt;

Wave::Wave(const Library& library, const Cpu& cpu, const Config& config, run::MachineDomain& domain)
    : library_(library), cpu_(cpu), config_(config), domain_(domain), vectors_(config.vgprs),
      scc_(domain.random.percent(50)) {
  auto junk = [&] { return std::uint32_t(domain.random.next()); };
  std::ranges::generate(scalars_, junk);
  for (auto& lanes : vectors_) std::ranges::generate(lanes, junk);
}

APInt Wave::read(const Operand& operand, unsigned lane) {
  switch (operand.kind) {
  case Operand::Memory: return run::MachineDomain::state();
  case Operand::Constant: return operand.value;
  case Operand::Scc: return {1, scc_};
  case Operand::Mask: return {1, pair(operand.registers.first) >> lane & 1};
  case Operand::Words: break;
  }
  const auto [first, end] = operand.registers;
  APInt value((end - first) * 32, 0);
  for (unsigned reg = first; reg < end; ++reg) value.insertBits(word(reg, lane), (reg - first) * 32, 32);
  return value.trunc(operand.bits);
}

void Wave::write(const Operand& operand, unsigned lane, const APInt& value) {
  const auto [first, end] = operand.registers;
  if (operand.kind == Operand::Scc) {
    scc_ = value.isOne();
  } else if (operand.kind == Operand::Mask) {
    set_pair(first, pair(first) | value.getZExtValue() << lane);
  } else {
    for (unsigned reg = first; reg < end; ++reg) word(reg, lane) = value.extractBitsAsZExtValue(32, (reg - first) * 32);
    m0_is_set_ |= first == m0;
  }
}

/// Turns a scratch descriptor, which gives each lane its own bytes, into the plain one for a lane.
void Wave::resolve_descriptor(APInt& descriptor, unsigned lane) const {
  constexpr unsigned address_bits = 48, format_offset = 96, add_lane_bit = format_offset + 23, plain_format = 0xf000;
  if (descriptor.extractBitsAsZExtValue(16, address_bits) != 0)
    throw Error("the descriptor's base address runs into its stride");
  if (!descriptor[add_lane_bit]) return;
  descriptor.insertBits(plain_format, format_offset, 32);
  descriptor += std::uint64_t(lane) * config_.scratch_bytes;
}

void Wave::check_lds_bounds(const APInt& base, std::span<const run::AccessRecord> accesses) const {
  if (cpu_.generation >= 9) return;
  if (!m0_is_set_) throw Error("m0, which bounds LDS addresses, is not set");
  if (cpu_.generation == 6 && base.isNegative()) throw Error("GFX6 takes a negative LDS base to be out of bounds");
  for (const run::AccessRecord& access : accesses)
    if (access.address + access.bytes > scalars_[m0]) throw Error("the LDS address is beyond the bound in m0");
}

Wave::Values Wave::evaluate(const Instruction& instruction, unsigned lane) {
  // An access's first input is the memory state, and its second the descriptor or base.
  constexpr unsigned base = 1;
  llvm::SmallVector<APInt, 6> inputs;
  for (const Operand& input : instruction.inputs) inputs.push_back(read(input, lane));
  if (instruction.is_buffer_access()) resolve_descriptor(inputs[base], lane);
  const std::size_t logged = domain_.memory.log.size();
  Values results = apply_operation<run::MachineDomain>(library_, domain_, instruction.op, inputs);
  if (instruction.unit == Instruction::LocalMemory)
    check_lds_bounds(inputs[base], std::span(domain_.memory.log).subspan(logged));
  return results;
}

void Wave::execute(const Instruction& instruction) {
  if (instruction.kind == Instruction::ReadLane || instruction.kind == Instruction::WriteLane) {
    const unsigned lane = instruction.inputs[1].value.getZExtValue();
    return write(instruction.results[0], lane, read(instruction.inputs[0], lane));
  }
  if (instruction.kind != Instruction::Declared) return;

  // An instruction that writes SGPRs or SCC runs once, and sees the first active lane of any VGPR.
  const Operand& first = instruction.results[0];
  const bool runs_once = first.kind == Operand::Scc || (first.kind == Operand::Words && first.registers.is_scalar());
  const std::uint64_t active = pair(exec), lanes = runs_once ? std::max<std::uint64_t>(active & -active, 1) : active;
  llvm::SmallVector<std::pair<unsigned, Values>, 1> outcomes;
  for (unsigned lane = 0; lane < wave_size; ++lane)
    if (lanes >> lane & 1) outcomes.emplace_back(lane, evaluate(instruction, lane));

  for (unsigned i = 0; i < instruction.results.size(); ++i) {
    const Operand& result = instruction.results[i];
    if (result.kind == Operand::Mask) set_pair(result.registers.first, 0);
    for (const auto& [lane, values] : outcomes) write(result, lane, values[i]);
  }
}

} // namespace egc::gcn::simulator
