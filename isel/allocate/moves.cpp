#include "isel/allocate/moves.h"

#include "core/error.h"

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
  const auto follows = [&](Slot slot, Slot previous) {
    return slot == previous + 1 && registers.number(slot) > 0 && !registers[slot].is_of_webs;
  };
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

/// Carries out a set of moves one after another.
class Sequencer {
public:
  Sequencer(Registers& registers, const Lifetimes& lives, const RegisterFiles& files, Time now,
            std::vector<MachineInstruction>& out)
      : registers_(registers), lives_(lives), files_(files), now_(now), out_(out) {}

  void add(Slot to) {
    const Slot from = choose_source(registers_, lives_, to, pending_.empty() ? no_slot : pending_.back().from);
    if (from == no_slot && !lives_[registers_[to].read].constant)
      throw Error("internal error: word {} is in no register", registers_[to].read);
    (from == no_slot ? constants_ : pending_).push_back({to, from, registers_[to].read});
  }

  bool run() {
    llvm::SmallVector<Move, 8> ready;
    while (!pending_.empty()) {
      ready.clear();
      llvm::copy_if(pending_, std::back_inserter(ready), [&](const Move& move) { return !moved_from(move.to); });
      if (ready.empty()) {
        Move& move = pending_[0];
        const LocationId file = registers_[move.from].file;
        Slot spare = find_spare(file, false, no_slot, registers_.number(move.from));
        if (spare == no_slot && files_[file].spill_file) spare = find_spare(*files_[file].spill_file);
        if (spare == no_slot) return false;
        ready.push_back({spare, std::exchange(move.from, spare), move.word});
      }
      llvm::SmallVector<Move, 8> direct, indirect;
      for (const Move& move : ready) (transit(move) ? indirect : direct).push_back(move);
      append_independent(registers_, direct, out_);
      retire(direct);
      for (const Move& move : indirect) {
        if (!append_indirect(move)) return false;
        retire({&move, 1});
      }
    }
    for (const Move& move : constants_) {
      out_.push_back(*lives_[move.word].constant);
      out_.back().joins_previous = false;
      out_.back().results[0].reg = registers_.number(move.to);
    }
    return true;
  }

private:
  const Move* moved_from(Slot slot) const {
    const auto found = llvm::find_if(pending_, [&](const Move& move) { return move.from == slot; });
    return found == pending_.end() ? nullptr : found;
  }

  void retire(std::span<const Move> done) {
    llvm::erase_if(pending_, [&](const Move& move) {
      return llvm::any_of(done, [&](const Move& other) { return other.to == move.to; });
    });
  }

  /// A register whose contents nothing needs. One that is `brief`ly used may be waiting for a move of its own.
  /// It is in the channel of register `like`.
  Slot find_spare(LocationId file, bool brief = false, Slot other_than = no_slot, int like = 0) {
    const Slot base = registers_.base(file);
    for (const std::int16_t number : registers_.order(file)) {
      if ((number - like) % int(files_[file].channels) != 0) continue;
      const Slot slot = base + number;
      const Register& reg = registers_[slot];
      const auto goes_there = [&](const Move& move) { return move.to == slot; };
      const bool is_free = reg.read == no_word
                               ? reg.held == no_word || lives_[reg.held].last <= now_ || reg.written != no_word
                               : brief && (llvm::any_of(pending_, goes_there) || llvm::any_of(constants_, goes_there));
      if (is_free && slot != other_than && !moved_from(slot)) return slot;
    }
    return no_slot;
  }

  /// The file that a move must pass through: memory is reached only from the files that spill to it.
  std::optional<LocationId> transit(const Move& move) const {
    const LocationId from = registers_[move.from].file, to = registers_[move.to].file;
    if (files_[from].spill_file == to || files_[to].spill_file == from) return {};
    const LocationId memory = files_[from].spill_file ? to : from;
    for (LocationId file = 0; file < max_locations && !files_[memory].spill_file; ++file)
      if (files_[file].kind == RegisterFile::Ordinary && files_[file].spill_file == memory) return file;
    return {};
  }

  bool append_indirect(const Move& move) {
    const auto append = [&](Move step) { append_independent(registers_, {&step, 1}, out_); };
    const LocationId file = *transit(move);
    Slot through = find_spare(file, true), saved = no_slot;
    Word borrowed = no_word;
    if (through == no_slot) {
      through = registers_.base(file) + registers_.order(file)[0];
      borrowed = moved_from(through) ? moved_from(through)->word : registers_[through].when_read();
      if ((saved = find_spare(*files_[file].spill_file, false, move.from)) == no_slot) return false;
      append({saved, through, borrowed});
    }
    append({through, move.from, move.word});
    append({move.to, through, move.word});
    if (saved != no_slot) append({through, saved, borrowed});
    return true;
  }

  Registers& registers_;
  const Lifetimes& lives_;
  const RegisterFiles& files_;
  const Time now_;
  std::vector<MachineInstruction>& out_;
  llvm::SmallVector<Move, 8> pending_, constants_;
};

} // namespace

bool append_moves(Registers& registers, const Lifetimes& lives, const RegisterFiles& files, Time now,
                  std::vector<MachineInstruction>& out) {
  llvm::SmallVector<Slot, 8> targets;
  for (const Slot slot : registers.touched())
    if (registers[slot].when_read() != registers[slot].held) targets.push_back(slot);
  if (targets.empty()) return true;
  llvm::sort(targets);
  Sequencer sequencer(registers, lives, files, now, out);
  for (const Slot to : targets) sequencer.add(to);
  return sequencer.run();
}

} // namespace egc
