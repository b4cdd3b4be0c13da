#include "isel/liveness.h"
#include "targets/gcn/finish.h"
#include "targets/gcn/registers.h"
#include "targets/gpu/layout.h"

namespace egc::gcn {

namespace {

class MoveExpander {
public:
  MoveExpander(const ir::Function& kernel, const MachineFunction& code, unsigned first_holder, const Target& target,
               const Cpu& cpu, const Isa& isa)
      : target_(target), cpu_(cpu), isa_(isa), blocks_(code.blocks), incoming_(incoming_edges(code)),
        first_holder_(first_holder), first_spill_(llvm::alignTo(lay_out_stack(kernel).bytes, 4)) {}

  /// What is known of the registers carries over from a lone predecessor, unless lanes wake up.
  void enter(BlockId block) {
    const auto edges = incoming_[block];
    if (edges.size() != 1 || edges[0].block + 1 != block || blocks_[block - 1].exit > BlockExit::If)
      for (std::uint64_t& value : contents_) value = next_unknown_++;
    if (block != 0) listing.emplace_back(Control::Label, block);
  }

  void leave(BlockId block, const MachineInstruction& exit) {
    expand_exit(blocks_[block], exit, isa_, listing);
    forget_results(exit);
  }

  void expand(const MachineInstruction& move) {
    const MachineOperand &from = move.inputs[0], &to = move.results[0];
    const LocationId source = isa_.library.locations[from.location].file;
    const LocationId target = isa_.library.locations[to.location].file;
    const std::size_t first = listing.size();
    for (unsigned i = 0; i < to.words.size(); ++i)
      move_word(in_registers(target, to.reg + i), in_registers(source, from.reg + i));
    for (std::size_t i = first; i < listing.size(); ++i) listing[i].instruction.note = move.note;
  }

  void add(MachineInstruction instruction) {
    const FormId form = instruction.form;
    if (is_copy(instruction)) {
      if (!record_copy(instruction)) return;
      if (form == isa_.s_mov_b32 && join_with_previous(instruction)) return;
    } else {
      forget_results(instruction);
    }
    if (isa_.is(instruction, isa_.private_access)) instruction.inputs[1] = scratch_descriptor();
    listing.emplace_back(std::move(instruction));
  }

  Listing listing;

private:
  MachineOperand scratch_descriptor() const { return in_registers(isa_.sgpr, cpu_.scratch_descriptor(), 4); }

  bool is_copy(const MachineInstruction& instruction) const {
    return (isa_.is_scalar_move(instruction) || is_a(instruction, isa_.library, isa_.v_mov_b32)) &&
           instruction.modifiers.empty() && !isa_.has_exec(instruction.inputs) && !isa_.has_exec(instruction.results);
  }

  void move_word(const MachineOperand& to, const MachineOperand& from) {
    const auto holder = [&](const MachineOperand& lane) {
      return in_registers(isa_.vgpr, first_holder_ + lane.reg / wave_lanes);
    };
    const auto number = [](const MachineOperand& lane) { return immediate_operand({32, lane.reg % wave_lanes}); };
    if (to.location == isa_.lanes) {
      add({.form = isa_.spill_to_lane, .inputs = {from, number(to)}, .results = {holder(to)}});
    } else if (from.location == isa_.lanes) {
      add({.form = isa_.reload_from_lane, .inputs = {holder(from), number(from)}, .results = {to}});
    } else if (to.location == isa_.scc) {
      add({.form = isa_.form("S_CMP_LG_U32"), .inputs = {from, immediate_operand({32, 0})}, .results = {to}});
    } else if (from.location == isa_.scc) {
      add({.form = isa_.form("S_CSELECT"),
           .parameters = {32},
           .inputs = {immediate_operand({32, 1}), immediate_operand({32, 0}), from},
           .results = {to}});
    } else if (to.location == isa_.scratch) {
      MachineInstruction store = scratch_access("BUFFER.STORE", {32}, to.reg);
      store.inputs.push_back(from);
      store.results.emplace_back();
      add(std::move(store));
    } else if (from.location == isa_.scratch) {
      MachineInstruction load = scratch_access("BUFFER.LOAD", {32, global_space}, from.reg);
      load.results.push_back(to);
      add(std::move(load));
    } else {
      add(copy(to.location == isa_.vgpr ? isa_.v_mov_b32 : isa_.s_mov_b32, to, from));
    }
  }

  /// A buffer instruction, with its operands up to the offset.
  MachineInstruction scratch_access(std::string_view name, Parameters parameters, unsigned word) {
    FormId form = isa_.form(name);
    while (!target_.has(isa_.library.forms[form], parameters)) ++form;
    const unsigned address = first_spill_ + word * 4, offset = address % near_scratch_bytes;
    MachineOperand start = immediate_operand({32, 0});
    if (address != offset) {
      // Unlike the offset, it counts the bytes of all lanes.
      start = in_registers(isa_.sgpr, far_spill_sgpr(cpu_));
      add(copy(isa_.s_mov_b32, start, immediate_operand({32, (address - offset) * wave_lanes})));
    }
    return {.form = form,
            .parameters = parameters,
            .inputs = {MachineOperand(), scratch_descriptor(), start, immediate_operand({64, offset})}};
  }

  void forget_results(const MachineInstruction& instruction) {
    for (const MachineOperand& result : instruction.results) {
      const Registers written = isa_.registers(result);
      for (unsigned reg = written.first; reg < written.end; ++reg) contents_[reg] = next_unknown_++;
    }
  }

  /// Whether the copy changes anything.
  bool record_copy(const MachineInstruction& instruction) {
    const MachineOperand& from = instruction.inputs[0];
    const Registers to = isa_.registers(instruction.results[0]);
    bool changes = false;
    for (unsigned i = 0; to.first + i < to.end; ++i) {
      const std::uint64_t value = from.kind == MachineOperand::Immediate ? from.value.extractBitsAsZExtValue(32, 32 * i)
                                                                         : contents_[isa_.registers(from).first + i];
      changes |= std::exchange(contents_[to.first + i], value) != value;
    }
    return changes;
  }

  /// Makes one s_mov_b64 of two copies between aligned pairs.
  bool join_with_previous(const MachineInstruction& second) {
    if (listing.empty() || listing.back().instruction.form != isa_.s_mov_b32) return false;
    MachineInstruction& first = listing.back().instruction;
    if (first.inputs[0].kind != MachineOperand::Registers || second.inputs[0].kind != MachineOperand::Registers)
      return false;
    const unsigned from = first.inputs[0].reg, to = first.results[0].reg;
    if (from % 2 != to % 2 || second.inputs[0].reg != int(from ^ 1) || second.results[0].reg != int(to ^ 1))
      return false;
    const std::uint32_t note = first.note;
    first = copy(isa_.s_mov_b64, in_registers(isa_.sgpr, to & ~1U, 2), in_registers(isa_.sgpr, from & ~1U, 2));
    first.note = note;
    return true;
  }

  /// A register's contents are a 32-bit constant or, from here up, a number that stands for one unknown value.
  static constexpr std::uint64_t first_unknown = 1ULL << 32;
  const Target& target_;
  const Cpu& cpu_;
  const Isa& isa_;
  std::span<const MachineBlock> blocks_;
  const Lists<Incoming> incoming_;
  const unsigned first_holder_; // Of the VGPRs that hold spilled SGPRs.
  const unsigned first_spill_;  // In scratch memory.
  PerRegister<std::uint64_t> contents_;
  std::uint64_t next_unknown_ = first_unknown;
};

} // namespace

Pressure count_registers(const MachineFunction& code) {
  Pressure counts{};
  for (const MachineInstruction& instruction : code.instructions)
    for (const MachineOperand& result : instruction.results)
      if (result.kind == MachineOperand::Registers)
        counts[result.location] = std::max<unsigned>(counts[result.location], result.reg + result.words.size());
  return counts;
}

Listing expand_moves(const ir::Function& kernel, MachineFunction& code, unsigned first_holder, const Target& target,
                     const Cpu& cpu, const Isa& isa) {
  MoveExpander expander(kernel, code, first_holder, target, cpu, isa);
  expander.listing.reserve(code.instructions.size() + 2 * code.blocks.size());
  BlockId block = 0;
  for (MachineInstruction& instruction : code.instructions) {
    switch (instruction.role) {
    case MachineInstruction::Entry: expander.enter(block); break;
    case MachineInstruction::Exit: expander.leave(block++, instruction); break;
    case MachineInstruction::Move: expander.expand(instruction); break;
    case MachineInstruction::Real: expander.add(std::move(instruction)); break;
    default: break;
    }
  }
  return std::move(expander.listing);
}

} // namespace egc::gcn
