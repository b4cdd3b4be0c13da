#include "isel/allocate/moves.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

struct Move {
  Slot to, from;
  Word word;
};

MachineOperand operand_at(const Registers& registers, Slot slot, Word word) {
  MachineOperand operand;
  operand.kind = MachineOperand::Registers;
  operand.location = registers[slot].file;
  operand.reg = registers.number(slot);
  operand.words = {word};
  return operand;
}

/// None of the moves may overwrite the source of another. Neighbours become one instruction.
void append_independent(const Registers& registers, std::span<const Move> moves, std::vector<MachineInstruction>& out) {
  const auto follows = [&](Slot slot, Slot previous) { return slot == previous + 1 && registers.number(slot) > 0; };
  const Move* previous = nullptr;
  for (const Move& move : moves) {
    if (previous && follows(move.to, previous->to) && follows(move.from, previous->from)) {
      out.back().inputs[0].words.push_back(move.word);
      out.back().results[0].words.push_back(move.word);
    } else {
      out.push_back({.role = MachineInstruction::Move});
      out.back().inputs.push_back(operand_at(registers, move.from, move.word));
      out.back().results.push_back(operand_at(registers, move.to, move.word));
    }
    previous = &move;
  }
}

/// There is none for a constant that is better computed again.
Slot choose_source(const Registers& registers, const Lifetimes& lives, Slot to, Slot previous_source) {
  const Word word = registers[to].read;
  const auto is_near = [&](Slot slot) { return registers[slot].file == registers[to].file; };
  Slot from = registers.find_holder(word, [&](Slot slot) { return slot == previous_source + 1 && is_near(slot); });
  if (from == no_slot) from = registers.find_holder(word, is_near);
  if (from == no_slot && !lives[word].constant) from = registers.find_holder(word, [](Slot) { return true; });
  return from;
}

/// A register that nothing needs once only cycles are left to move.
Slot find_spare(Registers& registers, const Lifetimes& lives, LocationId file, Time now) {
  const Slot base = registers.base(file);
  for (const std::int16_t number : registers.order(file)) {
    const Register& reg = registers[base + number];
    if (reg.read == no_word && (reg.held == no_word || lives[reg.held].last <= now || reg.written != no_word))
      return base + number;
  }
  return no_slot;
}

} // namespace

bool append_moves(Registers& registers, const Lifetimes& lives, const RegisterFiles& files, Time now,
                  std::vector<MachineInstruction>& out) {
  llvm::SmallVector<Slot, 8> targets;
  for (const Slot slot : registers.touched())
    if (registers[slot].when_read() != registers[slot].held) targets.push_back(slot);
  if (targets.empty()) return true;
  llvm::sort(targets);

  llvm::SmallVector<Move, 8> pending, constants, ready;
  for (const Slot to : targets) {
    const Slot from = choose_source(registers, lives, to, pending.empty() ? no_slot : pending.back().from);
    (from == no_slot ? constants : pending).push_back({to, from, registers[to].read});
  }
  while (!pending.empty()) {
    ready.clear();
    for (const Move& move : pending)
      if (llvm::none_of(pending, [&](const Move& other) { return other.from == move.to; })) ready.push_back(move);
    if (ready.empty()) {
      Move& move = pending[0];
      const LocationId file = registers[move.from].file;
      Slot spare = find_spare(registers, lives, file, now);
      if (spare == no_slot && files[file].spill_file)
        spare = find_spare(registers, lives, *files[file].spill_file, now);
      if (spare == no_slot) return false;
      ready.push_back({spare, std::exchange(move.from, spare), move.word});
    }
    append_independent(registers, ready, out);
    llvm::erase_if(pending, [&](const Move& move) {
      return llvm::any_of(ready, [&](const Move& done) { return done.to == move.to; });
    });
  }
  for (const Move& move : constants) {
    out.push_back(*lives[move.word].constant);
    out.back().joins_previous = false;
    out.back().results[0].reg = registers.number(move.to);
  }
  return true;
}

} // namespace egc
