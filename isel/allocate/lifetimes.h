#pragma once

#include "isel/lists.h"
#include "isel/machine.h"

namespace egc {

/// Group n of a function reads its inputs at time 2n and writes its results at 2n + 1.
using Time = std::uint32_t;

/// Calls `visit(group, time)` for each group of instructions in turn.
void for_each_group(std::span<MachineInstruction> code, auto visit) {
  Time time = 0;
  for (std::size_t first = 0, end = 1; first < code.size(); first = end++, time += 2) {
    while (end < code.size() && code[end].joins_previous) ++end;
    visit(code.subspan(first, end - first), time);
  }
}

/// Whether the words of the first two inputs may change places.
bool can_swap_inputs(const MachineInstruction& instruction, const Library& library);

struct Use {
  Time time;
  std::uint16_t position;        // Among the operand's words.
  std::uint16_t later_lists = 0; // How many of the word's uses from here on are in lists.
  MachineOperand* operand;
  /// The word's next use from here on that cares where it is, in a list or a fixed register, and the widest such use.
  /// They may be uses of its heirs.
  const Use *next_goal = nullptr, *widest_goal = nullptr;
};

/// A tied result is the heir of the input word that dies for it. A line of heirs is planned as one long life.
struct Life {
  Time start = 0, last = 0;
  Word founder = no_word, heir = no_word;
  Time line_last = 0;
  std::uint32_t uses_past = 0;
  bool starts_fixed = false;
  const MachineInstruction* constant = nullptr; // Its definition, if that can be repeated anywhere.
};

/// When each word of a scheduled function is written and read, and where it will be wanted.
class Lifetimes {
public:
  /// Also makes both ends of a tie fixed if one is.
  Lifetimes(MachineFunction& function, const Library& library);

  const Life& operator[](Word word) const { return lives_[word]; }
  /// Stands for no_word in registers: it is never live.
  Word junk() const { return lives_.size() - 1; }
  /// The first use after `time`, if any. Calls must not go back past a use.
  const Use* next_use(Word word, Time time);

private:
  void find_heirs(const MachineInstruction& instruction, const Library& library, Time time);
  void find_goals(Word word);

  std::vector<Life> lives_;
  Lists<Use> uses_;
};

} // namespace egc
