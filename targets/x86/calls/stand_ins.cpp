#include "targets/x86/calls/stand_ins.h"

#include "isel/allocate/moves.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace egc::x86 {

namespace {

bool covers(const MachineOperand& operand, Place place) {
  return is_in(operand, place.first) && operand.reg <= place.second &&
         place.second < operand.reg + int(operand.words.size());
}

bool any_covers(std::span<const MachineOperand> operands, Place place) {
  return llvm::any_of(operands, [&](const MachineOperand& operand) { return covers(operand, place); });
}

Place place_of(const MachineOperand& operand) {
  return {operand.location, operand.reg};
}

MachineInstruction move(Place from, Place to) {
  return make_move(word_at(from.first, from.second, no_word), word_at(to.first, to.second, no_word));
}

/// What some blocks do to one place.
struct History {
  unsigned writes = 0, last_write = 0; // The first block's instructions are numbered; all others come later.
  std::optional<Place> source{};       // If the last write is a move.
};

/// Every place that is named has an entry.
llvm::MapVector<Place, History> find_histories(std::span<const MachineOperand> arguments,
                                               std::span<const Draft* const> blocks) {
  llvm::MapVector<Place, History> histories;
  const auto note = [&](std::span<const MachineOperand> operands, auto visit) {
    for (const MachineOperand& operand : operands)
      for (int i = 0; operand.kind == MachineOperand::Registers && i < int(operand.words.size()); ++i)
        visit(histories[{operand.location, operand.reg + i}], i);
  };
  const auto mention = [](History&, int) {};
  note(arguments, mention);
  for (const Draft* block : blocks) {
    note(block->last.inputs, mention);
    for (const MachineInstruction& instruction : block->code) {
      const unsigned time = block == blocks[0] ? &instruction - block->code.data() + 1 : ~0U;
      note(instruction.inputs, mention);
      note(instruction.results, [&](History& history, int i) {
        history = {history.writes + 1, time};
        if (instruction.role == MachineInstruction::Move)
          history.source = {instruction.inputs[0].location, instruction.inputs[0].reg + i};
      });
    }
  }
  return histories;
}

} // namespace

bool is_live(Place place, const Drafts& blocks, BlockId start) {
  llvm::SetVector<BlockId> reached;
  reached.insert(start);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Draft& block = blocks[reached[next]];
    const auto first = llvm::find_if(block.code, [&](const MachineInstruction& each) {
      return any_covers(each.inputs, place) || any_covers(each.results, place);
    });
    if (any_covers((first != block.code.end() ? *first : block.last).inputs, place)) return true;
    if (first != block.code.end()) continue;
    for (const MachineEdge& edge : block.edges) reached.insert(edge.target);
  }
  return false;
}

bool StandIns::is_saved(Place place) const {
  return place.first == locations_.spill ||
         (place.first == locations_.gpr && llvm::is_contained(callee_saved, place.second));
}

/// A place that only copies a register which then stays as it is needs no other.
bool StandIns::choose(std::span<const MachineOperand> arguments, std::span<const Draft* const> blocks) {
  const llvm::MapVector<Place, History> histories = find_histories(arguments, blocks);
  chosen_.clear();
  Place spare{locations_.gpr, Rax};
  for (const auto& [place, history] : histories) {
    if (!is_saved(place)) continue;
    if (history.writes == 1 && history.source && !is_saved(*history.source) &&
        histories.lookup(*history.source).last_write < history.last_write) {
      chosen_[place] = *history.source;
      continue;
    }
    while (spare.second <= R11 && (spare.second == Rsp || is_saved(spare) || histories.contains(spare))) ++spare.second;
    if (spare.second > R11) return false;
    chosen_[place] = spare;
    ++spare.second;
  }
  return true;
}

void StandIns::rename(Draft& block) const {
  const auto renamed = [&](Place place) { return chosen_.contains(place) ? chosen_.lookup(place) : place; };
  for (MachineInstruction& instruction : std::exchange(block.code, {})) {
    if (instruction.role != MachineInstruction::Move) {
      for (MachineOperand& operand : llvm::concat<MachineOperand>(instruction.inputs, instruction.results))
        if (operand.kind == MachineOperand::Registers) operand.reg = renamed(place_of(operand)).second;
      block.code.push_back(std::move(instruction));
      continue;
    }
    Place from = place_of(instruction.inputs[0]), to = place_of(instruction.results[0]);
    for (std::size_t left = instruction.inputs[0].words.size(); left > 0; --left, ++from.second, ++to.second) {
      if (renamed(from) == renamed(to)) continue;
      MachineInstruction& single = block.code.emplace_back(move(renamed(from), renamed(to)));
      single.parameters = instruction.parameters;
      single.note = instruction.note;
    }
  }
}

std::vector<MachineInstruction> StandIns::moves_for(const Drafts& blocks, BlockId entry) const {
  std::vector<MachineInstruction> moves;
  for (const auto& [place, stand_in] : chosen_)
    if (is_live(place, blocks, entry)) moves.push_back(move(stand_in, place));
  return moves;
}

} // namespace egc::x86
