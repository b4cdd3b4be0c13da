#pragma once

#include "core/ir/function.h"
#include "rules/library.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace egc {

/// An SSA value that fills one register. Wider values are lists of words, so slicing and joining them is free
/// until allocation must make the list's registers consecutive.
using Word = std::uint32_t;
/// In an input, a register whose contents do not matter.
constexpr Word no_word = ~0U;

struct WordInfo {
  LocationId file = 0;
  std::int8_t channel = -1;    // If set, the word may only be in registers of this number modulo the file's channels.
  std::uint16_t read_bits = 0; // If not 0, no user reads a larger value from it.
};

/// For MachineOperand::lingers: any later instruction would, and its wait would serve all such operands before it.
constexpr std::uint8_t until_waited = 255;

constexpr std::uint32_t no_symbol = ~0U;

struct MachineOperand {
  enum Kind : std::uint8_t { Memory, Registers, Immediate };
  Kind kind = Memory;
  LocationId location = 0;
  std::uint8_t immediate = 0; // Its kind, among the library's immediates.
  std::uint8_t alignment = 1; // Of the first register.
  std::int8_t tied = -1;      // These three are as in OperandForm.
  bool early = false;
  std::int16_t fixed = -1;
  std::int8_t prefers = -1; // For a result: an input whose registers, if they are free, would allow a shorter form.
  /// For an input: how many of the following instructions would have to wait before overwriting its registers.
  std::uint8_t lingers = 0;
  bool may_be_spilled =
      false;    // For an input: it, or one other, may be read from the spill file, and then has that location.
  int reg = -1; // The first register, once allocated.
  llvm::SmallVector<Word, 2> words;
  [[no_unique_address]] llvm::APInt value{}; // Of an immediate, at the operand's width.
  std::uint32_t symbol = no_symbol; // Of an immediate: one of the function's symbols, to which its value is added.
};

/// A memory state. Readers of a state run after its writer and before the instruction that makes the next from it.
using StateId = std::uint32_t;
/// No access, or a read of memory that nothing writes.
constexpr StateId no_state = ~0U;

/// How an access should use the caches.
enum class CachePolicy : std::uint8_t { Normal, Bypass, Stream };

/// A modifier that an instruction has absorbed.
struct Modifier {
  static constexpr std::uint8_t on_result = 255;
  FormId form = 0;
  Parameters parameters{};
  std::uint8_t operand = 0; // The index of an input, or `on_result`.
  std::uint8_t extras = 0;  // Where its inputs after the first are among the instruction's, after the declared ones.
};

struct MachineInstruction {
  enum Role : std::uint8_t {
    Real,   // `form` at `parameters`, with operands in the order of its declaration.
    Entry,  // First in a block, whose first state it writes. In block 0, its results are the registers live on entry.
    Exit,   // Last in a block. Its inputs are the function's results, or the condition of a branch.
    Order,  // Only passes the memory state on, after its inputs exist. It has no text.
    Call,   // The function's call site `site`, with the operands that the target gave. It may write any memory.
    Move,   // From the allocator: one input to one result of the same words, in one file or to or from its spill file.
    Rename, // From the allocator, with no text: its result is its tied input, or anything if it has none.
  };
  Role role = Real;
  bool joins_previous = false; // In one group with it: a group reads all its inputs, then writes all its results.
  bool clobbers = false;       // It overwrites the `clobbered` registers of every file.
  CachePolicy cache = CachePolicy::Normal;
  FormId form = 0;
  Parameters parameters{};
  StateId reads_state = no_state, writes_state = no_state;
  std::uint32_t annotation = 0; // The target's own, carried through allocation.
  std::uint32_t site = 0;
  std::uint32_t note = 0; // If not 0, numbers the comment that explains it.
  std::vector<MachineOperand> inputs, results;
  std::vector<Modifier> modifiers; // Of those on one operand, the nearest to the instruction comes first.
};

void for_each_word(const std::vector<MachineOperand>& operands, auto visit) {
  for (const MachineOperand& operand : operands)
    for (const Word word : operand.words)
      if (word != no_word) visit(word);
}

inline bool has_text(const MachineInstruction& instruction) {
  return instruction.role == MachineInstruction::Real || instruction.role == MachineInstruction::Call ||
         instruction.role == MachineInstruction::Move;
}

/// Where the cover must put the operands of a call, and where it finds the results.
struct CallPlaces {
  struct Operand {
    std::uint32_t value = 0; // In the e-graph.
    std::uint16_t bits = 0;  // Of a result.
    LocationId location = 0;
    std::int16_t reg = -1; // Any, if negative.
  };
  std::uint32_t site = 0;
  bool clobbers = false;
  std::vector<Operand> inputs{}, results{};
};

/// Whether it does nothing but give its results.
inline bool is_pure(const MachineInstruction& instruction) {
  return instruction.role == MachineInstruction::Real && instruction.writes_state == no_state;
}

/// Whether it gives the same results wherever it stands.
inline bool is_constant(const MachineInstruction& instruction) {
  return is_pure(instruction) &&
         std::ranges::all_of(instruction.inputs, [](auto& input) { return input.kind == MachineOperand::Immediate; });
}

using ir::BlockId;

struct MachineEdge {
  BlockId target;
  llvm::SmallVector<Word, 4> arguments; // One for each of the target's parameters, of the same file, or `no_word`.
  float probability = 1;                // Those of a block's edges add up to 1.
};

/// How control leaves a block. With two edges, the first is for a condition of 1.
///
/// Lanes part only at If, Else and Repeat, and meet again at the target of the second edge. An *arm* is all the blocks
/// from the first edge's target up to there; nothing else enters it, and one Jump leaves it.
enum class BlockExit : std::uint8_t {
  Return,
  Unreachable,
  Jump,
  Branch,   // All lanes go the same way.
  If,       // Those whose condition is 1 run the arm, while the others wait.
  Else,     // Ends a block where an If's lanes meet, which has no code and no condition: those that waited run the arm.
  Repeat,   // The only back edge of a loop and its only way out, where lanes wait once their condition is 0.
  Indirect, // To the address that the Exit reads. It may have any number of edges, to distinct blocks.
};

struct MachineBlock {
  BlockExit exit = BlockExit::Return;
  llvm::SmallVector<MachineEdge, 2> edges;
  llvm::SmallVector<Word, 4> parameters; // The words that its edges give values to.
  unsigned loop_depth = 0;
  float frequency = 1;             // How often it is expected to run for each call of the function.
  ir::Destinations destinations{}; // Of an Indirect exit.
  bool is_aligned = false;         // Set by `arrange_blocks`.
};

struct MachineFunction {
  /// Each block's run, from its Entry to its Exit, in the order of `blocks`.
  std::vector<MachineInstruction> instructions;
  /// A block comes after its dominators, and only a loop's back edges lead up. Loops and arms are contiguous; a loop
  /// has one edge into it, from a block that ends in a Jump.
  std::vector<MachineBlock> blocks;
  std::vector<WordInfo> words;
  StateId state_count = 0; // State 0 is memory on entry. No state passes from one block to another.

  const ir::Function* source = nullptr; // What it was compiled from.
  std::string summary;                  // What `Target::finish` leaves for `Target::end_module`.

  Word add_word(LocationId file) {
    words.push_back({file});
    return words.size() - 1;
  }
  Word add_word_like(Word model) {
    words.push_back(WordInfo(words[model]));
    return words.size() - 1;
  }
};

/// Visits the words that edges pass to parameters.
void for_each_argument(auto& function, auto visit) {
  for (auto& block : function.blocks)
    for (auto& edge : block.edges)
      for (auto& word : edge.arguments)
        if (word != no_word) visit(word);
}

/// The registers of one location, for the scheduler and the allocator.
struct RegisterFile {
  enum Kind : std::uint8_t {
    Unallocated, // The allocator leaves its operands alone: each keeps the `fixed` register of its definition, if any.
    Ordinary,
    Flags, // One register that cannot be copied: the scheduler keeps its live ranges apart.
  };
  Kind kind = Unallocated;
  std::vector<std::int16_t> order; // The registers to allocate, most wanted first. Others are used only where fixed.
  unsigned count = 0;              // One past the highest register.
  unsigned comfortable = 0;        // Using more registers than this costs the function something:
  float excess_cost = 0.85F;       // as much as this many copies.
  unsigned channels = 1;
  std::optional<LocationId> spill_file;
  std::uint64_t clobbered = 0; // A bit for each register that a callee may change.
  bool has_homes = false;      // A word that outlives its block or a call has its register chosen ahead, by frequency.
  unsigned parks_after = 32;   // Words are parked once blocks start with this many live for each instruction.
};

/// Indexed by the location that owns the file. Another location may list in `order` where it would rather start.
using RegisterFiles = std::array<RegisterFile, max_locations>;

/// Whether registers spill to a file, and it to no other. All its `count` places are alike, so it needs no `order`.
inline bool is_memory(const RegisterFiles& files, LocationId file) {
  return !files[file].spill_file && std::ranges::any_of(files, [&](const RegisterFile& other) {
    return other.kind == RegisterFile::Ordinary && other.spill_file == file;
  });
}

} // namespace egc
