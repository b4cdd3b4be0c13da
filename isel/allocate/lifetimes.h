#pragma once

#include "isel/liveness.h"

#include <list>

namespace egc {

/// Group n of a function reads its inputs at time 2n and writes its results at 2n + 1.
using Time = std::uint32_t;
constexpr Time never = ~0U;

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

/// Whether it makes one word from nothing, in any register and with no other result.
bool is_repeatable(const MachineInstruction& instruction, const MachineFunction& function);

struct Use {
  Time time;
  std::uint16_t position : 15;   // Among the operand's words.
  bool is_goal : 1 = false;      // It cares where the word is: in a list, or in a fixed register.
  std::uint16_t later_lists = 0; // How many of the word's uses from here on are in lists.
  MachineOperand* operand;
  /// The word's next goal from here on, and its widest. They may be uses of its heirs.
  const Use *next_goal = nullptr, *widest_goal = nullptr;
};

/// A tied result is the heir of the input word that dies for it, and a parameter that of its first argument. A line of
/// heirs is planned as one long life.
struct Life {
  Time start = 0;
  Time last = 0;        // In the present block, if the word dies there.
  Time last_of_all = 0; // In any block.
  Word founder = no_word, heir = no_word;
  Time line_last = 0;
  Word destination = no_word; // The parameter that it or an heir is passed to,
  Time handover = 0;          // and when.
  std::uint32_t uses_past = 0;
  bool starts_fixed = false;
  const MachineInstruction* constant = nullptr; // Its definition, if that can be repeated anywhere.
};

/// When each word of a scheduled function is written and read, and where it will be wanted.
class Lifetimes {
public:
  /// Also makes both ends of a tie fixed if one is.
  Lifetimes(MachineFunction& function, const Library& library, const Liveness& liveness);

  /// Blocks are entered in their order.
  void enter(BlockId block);
  BlockId block() const { return block_; }
  Time exit_time(BlockId block) const { return blocks_[block].exit; }
  /// Whether an edge leads back to it.
  bool is_header(BlockId block) const { return blocks_[block].last_in_loop != 0; }
  BlockId last_in_loop(BlockId header) const { return blocks_[header].last_in_loop; }

  /// When the first call from `time` on overwrites its registers, or `never`.
  Time next_call(Time time) const { return *std::ranges::lower_bound(calls_, time); }

  const Life& operator[](Word word) const { return lives_[word]; }
  /// Stands for no_word in registers: it is never live.
  Word junk() const { return lives_.size() - 1; }
  /// The first use after `time`, if any. Calls must not go back past a use.
  const Use* next_use(Word word, Time time);
  /// How long until the word is read again, perhaps on a loop's next turn. Leaving a loop counts as very long.
  float distance(Word word, Time time);

private:
  struct BlockTimes {
    Time entry = 0, exit = 0;
    BlockId last_in_loop = 0;
  };
  using Uses = std::vector<Lists<Use>::Entry>;
  /// From the first walk over the code.
  struct Notes {
    Uses uses;
    std::vector<Word> defined; // In order, so that heirs come later.
    std::vector<const MachineOperand*> lists;
  };

  void note_operands(MachineInstruction& instruction, Time time, Notes& notes);
  void note_edges(BlockId block, Time time, Uses& uses);
  void find_heirs(const MachineInstruction& instruction, const Library& library, Time time);
  void find_heirs(BlockId block);
  void aim_loop_parameters();
  void shape_parameters(const MachineOperand& list, std::vector<std::size_t>& widths, Uses& uses);
  void find_goals(Word word);

  const MachineFunction& function_;
  const Liveness& liveness_;
  std::vector<Life> lives_;
  Lists<Use> uses_;
  llvm::SmallVector<BlockTimes, 1> blocks_;
  llvm::SmallVector<Time> calls_;
  MachineOperand argument_;          // What the use of a word by an edge points to.
  std::list<MachineOperand> shapes_; // Lists of parameters whose arguments form lists.
  BlockId block_ = 0;
  llvm::SmallVector<BlockId> open_loops_;
};

} // namespace egc
