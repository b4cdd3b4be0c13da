// The instructions that have no meaning for one lane alone, and so no `inst`. Some are read as one that has, with more.

#include "verify/gcn/linker.h"
#include "verify/gcn/program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace egc::gcn::simulator {

using llvm::StringRef;

namespace {

bool read_counts(StringRef text, Instruction& wait) {
  while (!(text = text.ltrim(" &,")).empty()) {
    unsigned* count = text.consume_front("vmcnt(")     ? &wait.vm_count
                      : text.consume_front("expcnt(")  ? &wait.exp_count
                      : text.consume_front("lgkmcnt(") ? &wait.lgkm_count
                                                       : nullptr;
    if (!count || text.consumeInteger(10, *count) || !text.consume_front(")")) return false;
  }
  return true;
}

/// Takes "hwreg(HW_REG_MODE, OFFSET, SIZE), " off the text.
bool read_mode_field(StringRef& text, Instruction& instruction) {
  return (text.consume_front("hwreg(HW_REG_MODE, ") || text.consume_front("hwreg(1, ")) &&
         !text.consumeInteger(10, instruction.field_offset) && text.consume_front(", ") &&
         !text.consumeInteger(10, instruction.field_bits) && text.consume_front("), ") &&
         instruction.field_offset + instruction.field_bits <= 8;
}

std::optional<Instruction::Condition> branch_condition(StringRef mnemonic) {
  return llvm::StringSwitch<std::optional<Instruction::Condition>>(mnemonic)
      .Case("s_branch", Instruction::Always)
      .Case("s_cbranch_scc0", Instruction::Scc0)
      .Case("s_cbranch_scc1", Instruction::Scc1)
      .Case("s_cbranch_vccz", Instruction::VccZero)
      .Case("s_cbranch_vccnz", Instruction::VccNonZero)
      .Case("s_cbranch_execz", Instruction::ExecZero)
      .Case("s_cbranch_execnz", Instruction::ExecNonZero)
      .Default(std::nullopt);
}

std::optional<Instruction> decode_control(StringRef mnemonic, StringRef operands, const Sections::Code& code) {
  Instruction instruction;
  if (const auto condition = branch_condition(mnemonic)) {
    const auto label = code.labels.find(operands);
    if (label == code.labels.end()) throw run::Unsupported("the label '{}' is not in the kernel", operands.str());
    instruction.kind = Instruction::Branch;
    instruction.condition = *condition;
    instruction.target = label->second;
    if (*condition == Instruction::VccZero || *condition == Instruction::VccNonZero)
      instruction.inputs = {{Operand::Words, 64, {vcc, vcc + 2}}};
  } else if ((mnemonic == "s_endpgm" || mnemonic == "s_barrier") && operands.empty()) {
    instruction.kind = mnemonic == "s_endpgm" ? Instruction::End : Instruction::Barrier;
  } else if (mnemonic == "s_trap") {
    instruction.kind = Instruction::Trap;
  } else if (mnemonic == "s_waitcnt" && read_counts(operands, instruction)) {
    instruction.kind = Instruction::Wait;
  } else if (unsigned extra = 0; mnemonic == "s_nop" && !operands.getAsInteger(0, extra) && extra < 8) {
    instruction.kind = Instruction::Nop;
    instruction.slots = instruction.wait_states += extra;
  } else if (mnemonic == "buffer_wbinvl1" || mnemonic == "buffer_wbinvl1_vol" || mnemonic == "s_set_gpr_idx_off") {
    instruction.kind = Instruction::Nop;
  } else {
    return {};
  }
  return instruction;
}

} // namespace

/// "TO, FROM, LANE"
std::optional<Instruction> Program::decode_lane_move(bool reads, StringRef operands) const {
  llvm::SmallVector<StringRef, 3> parts;
  operands.split(parts, ", ");
  if (parts.size() != 3) return {};
  auto operand = [&](StringRef text) { return decode_declared("v_mov_b32_e32 v0, " + text.str()).inputs[0]; };
  Instruction move{.kind = reads ? Instruction::ReadLane : Instruction::WriteLane, .unit = Instruction::VectorAlu};
  move.results = {operand(parts[0])};
  move.inputs = {operand(parts[1]), operand(parts[2])};
  if (move.results[0].kind != Operand::Words || move.results[0].registers.is_scalar() != reads ||
      move.inputs[0].registers.is_scalar() == reads || !move.inputs[1].registers.is_scalar())
    return {};
  return move;
}

std::optional<Instruction> Program::decode_special(StringRef line, const Sections::Code& code) const {
  auto [mnemonic, operands] = line.split(' ');
  if (auto control = decode_control(mnemonic, operands, code)) return control;
  if (mnemonic == "v_readlane_b32" || mnemonic == "v_writelane_b32")
    return decode_lane_move(mnemonic == "v_readlane_b32", operands);

  const auto [first, second] = operands.split(", ");
  auto move_to = [&](unsigned bits, StringRef to, StringRef from) {
    return decode_declared(fmt::format("s_mov_b{} {}, {}", bits, to.str(), from.str()));
  };
  auto move_number = [&](std::uint64_t number) {
    Instruction move = move_to(64, operands.split(", ").first, "0");
    move.inputs[0].value = number;
    return move;
  };
  if (mnemonic == "s_getpc_b64") return move_number(program_counter);
  if (mnemonic == "s_mov_b64" && cpu_.generation >= 9 && (second == "src_shared_base" || second == "src_private_base"))
    return move_number(second == "src_shared_base" ? run::local_aperture : run::private_aperture);
  if (mnemonic == "s_set_gpr_idx_on" && cpu_.generation >= 8) return move_to(32, "m0", first);

  if (mnemonic.consume_back("_saveexec_b64")) {
    Instruction logic = decode_declared(fmt::format("{}_b64 exec, {}, exec", mnemonic.str(), second.str()));
    logic.saved_exec = move_to(64, first, "0").results[0].registers;
    return logic;
  }
  if (Instruction set{.kind = Instruction::SetMode};
      (mnemonic == "s_setreg_imm32_b32" || mnemonic == "s_setreg_b32") && read_mode_field(operands, set)) {
    set.inputs = move_to(32, "s0", operands).inputs;
    return set;
  }
  if (const auto [stem, size] = mnemonic.split("_b");
      stem.drop_front().starts_with("_movrel") && (stem[0] == 's' || cpu_.generation < 9)) {
    Instruction move = decode_declared(fmt::format("{}_mov_b{} {}", stem[0], size.str(), operands.str()));
    move.indexed = (stem.contains("rels") ? 1 : 0) | (stem.ends_with("d") ? Instruction::indexed_result : 0);
    move.index_mask = ~0U;
    return move;
  }
  return {};
}

} // namespace egc::gcn::simulator
