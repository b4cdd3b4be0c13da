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

MachineOperand immediate(unsigned bits, std::uint64_t value) {
  return {.kind = MachineOperand::Immediate, .value = llvm::APInt(bits, value)};
}

MachineInstruction copy(FormId form, MachineOperand to, MachineOperand from) {
  return {.form = form, .inputs = {std::move(from)}, .results = {std::move(to)}};
}

class MoveExpander {
public:
  MoveExpander(const Target& target, const Cpu& cpu, const Isa& isa) : target_(target), cpu_(cpu), isa_(isa) {
    std::iota(contents_.begin(), contents_.end(), first_unknown);
  }

  void expand(const MachineInstruction& move) {
    const MachineOperand &from = move.inputs[0], &to = move.results[0];
    const LocationId source = isa_.library.locations[from.location].file;
    const LocationId target = isa_.library.locations[to.location].file;
    for (unsigned i = 0; i < to.words.size(); ++i)
      move_word(in_registers(target, to.reg + i), in_registers(source, from.reg + i));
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
  void move_word(const MachineOperand& to, const MachineOperand& from) {
    const bool has_vgpr = to.location == isa_.vgpr || from.location == isa_.vgpr;
    if (to.location != isa_.scratch && from.location != isa_.scratch) {
      add(copy(to.location == isa_.vgpr ? isa_.v_mov_b32
               : has_vgpr               ? isa_.v_readfirstlane_b32
                                        : isa_.s_mov_b32,
               to, from));
    } else if (!has_vgpr) {
      move_word(in_registers(isa_.vgpr, transit_vgpr), from);
      move_word(to, in_registers(isa_.vgpr, transit_vgpr));
    } else if (to.location == isa_.scratch) {
      MachineInstruction store = scratch_access("BUFFER.STORE", {32}, to.reg);
      store.inputs.push_back(from);
      store.results.emplace_back();
      add(std::move(store));
    } else {
      MachineInstruction load = scratch_access("BUFFER.LOAD", {32, global_space}, from.reg);
      load.results.push_back(to);
      add(std::move(load));
    }
  }

  /// A buffer instruction, with its operands up to the offset.
  MachineInstruction scratch_access(std::string_view name, Parameters parameters, unsigned word) const {
    const Library& library = isa_.library;
    FormId form = library.operations[library.find_operation(name).value()].forms.first;
    while (!target_.has(library.forms[form], parameters)) ++form;
    return {.form = form,
            .parameters = parameters,
            .inputs = {MachineOperand(), in_registers(isa_.sgpr, cpu_.scratch_descriptor(), 4), immediate(32, 0),
                       immediate(64, word * 4)}};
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
    first = copy(isa_.s_mov_b64, in_registers(isa_.sgpr, to & ~1U, 2), in_registers(isa_.sgpr, from & ~1U, 2));
    return true;
  }

  /// A register's contents are a 32-bit constant or, from here up, a number that stands for one unknown value.
  static constexpr std::uint64_t first_unknown = 1ULL << 32;
  const Target& target_;
  const Cpu& cpu_;
  const Isa& isa_;
  PerRegister<std::uint64_t> contents_;
  std::uint64_t next_unknown_ = 2 * first_unknown;
};

} // namespace

unsigned spilled_words(const MachineFunction& code, const Isa& isa) {
  unsigned count = 0;
  for (const MachineInstruction& move : code.instructions)
    if (move.role == MachineInstruction::Move && move.results[0].location == isa.scratch)
      count = std::max<unsigned>(count, move.results[0].reg + move.results[0].words.size());
  return count;
}

Listing expand_moves(MachineFunction& code, const Target& target, const Cpu& cpu, const Isa& isa) {
  MoveExpander expander(target, cpu, isa);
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
  listing.insert(place, {copy(isa.s_mov_b32, in_registers(isa.sgpr, m0), immediate(32, ~0U))});
}

} // namespace egc::gcn
