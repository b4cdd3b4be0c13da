#include "targets/gcn/finish.h"

#include <numeric>

namespace egc::gcn {

namespace {

MachineOperand in_registers(LocationId location, unsigned reg, unsigned count = 1) {
  MachineOperand operand;
  operand.kind = MachineOperand::Registers;
  operand.location = location;
  operand.reg = std::int16_t(reg);
  operand.words.assign(count, no_word);
  return operand;
}

MachineInstruction copy(FormId form, MachineOperand to, MachineOperand from) {
  return {.form = form, .inputs = {std::move(from)}, .results = {std::move(to)}};
}

class MoveExpander {
public:
  explicit MoveExpander(const Isa& isa) : isa_(isa) { std::iota(contents_.begin(), contents_.end(), first_unknown); }

  void expand(const MachineInstruction& move) {
    const MachineOperand &from = move.inputs[0], &to = move.results[0];
    const LocationId source = isa_.library.locations[from.location].file;
    const LocationId target = isa_.library.locations[to.location].file;
    const FormId form = target == isa_.vgpr   ? isa_.v_mov_b32
                        : source == isa_.vgpr ? isa_.v_readfirstlane_b32
                                              : isa_.s_mov_b32;
    for (unsigned i = 0; i < to.words.size(); ++i)
      add(copy(form, in_registers(target, to.reg + i), in_registers(source, from.reg + i)));
  }

  void add(MachineInstruction instruction) {
    const FormId form = instruction.form;
    if (form == isa_.s_mov_b32 || form == isa_.s_mov_b64 || form == isa_.v_mov_b32) {
      if (!record_copy(instruction)) return;
      if (form == isa_.s_mov_b32 && join_with_previous(instruction)) return;
    } else {
      for (const MachineOperand& result : instruction.results) {
        const Registers written = isa_.registers(result);
        for (unsigned reg = written.first; reg < written.end; ++reg) contents_[reg] = next_unknown_++;
      }
    }
    listing.push_back({std::move(instruction)});
  }

  Listing listing;

private:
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
    first = copy(isa_.s_mov_b64, in_registers(isa_.sgpr, to & ~1U, 2), in_registers(isa_.sgpr, from & ~1U, 2));
    return true;
  }

  /// A register's contents are a 32-bit constant or, from here up, a number that stands for one unknown value.
  static constexpr std::uint64_t first_unknown = 1ULL << 32;
  const Isa& isa_;
  PerRegister<std::uint64_t> contents_;
  std::uint64_t next_unknown_ = 2 * first_unknown;
};

} // namespace

Listing expand_moves(MachineFunction& code, const Isa& isa) {
  MoveExpander expander(isa);
  expander.listing.reserve(code.instructions.size() + 1);
  for (MachineInstruction& instruction : code.instructions) {
    if (instruction.role == MachineInstruction::Move)
      expander.expand(instruction);
    else if (instruction.role == MachineInstruction::Real)
      expander.add(std::move(instruction));
  }
  return std::move(expander.listing);
}

void open_lds(Listing& listing, const Cpu& cpu, const Isa& isa) {
  auto uses_lds = [&](const Statement& statement) { return isa.is(statement.instruction, isa.lds); };
  if (cpu.generation >= 9 || std::ranges::none_of(listing, uses_lds)) return;
  // After the first scalar loads, it runs while they are under way.
  const auto place = std::ranges::find_if(
      listing, [&](const Statement& statement) { return !isa.is(statement.instruction, isa.smem); });
  const MachineOperand no_limit{.kind = MachineOperand::Immediate, .value = llvm::APInt::getAllOnes(32)};
  listing.insert(place, {copy(isa.s_mov_b32, in_registers(isa.sgpr, m0), no_limit)});
}

} // namespace egc::gcn
