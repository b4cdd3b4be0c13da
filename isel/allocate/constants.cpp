#include "isel/allocate/constants.h"

#include "isel/allocate/lifetimes.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace egc {
namespace {

/// For each block, the least frequent among itself and the blocks that alone lead into the loops around it.
std::vector<BlockId> find_quiet_blocks(const MachineFunction& function) {
  const Lists<Incoming> incoming = incoming_edges(function);
  struct Loop {
    BlockId last, quiet;
  };
  llvm::SmallVector<Loop> open;
  std::vector<BlockId> quiet;
  const auto quieter = [&](BlockId block) {
    const bool is_hoisted =
        !open.empty() && 1.5F * function.blocks[open.back().quiet].frequency < function.blocks[block].frequency;
    return is_hoisted ? open.back().quiet : block;
  };
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    while (!open.empty() && open.back().last < block) open.pop_back();
    const auto edges = incoming[block];
    if (edges.size() > 1 && edges[0].block < block && edges[1].block >= block) {
      const BlockId last = edges.back().block;
      const auto is_inside = [&](const Incoming& edge) { return block <= edge.block && edge.block <= last; };
      const auto is_sealed = [&](BlockId inner) { return llvm::all_of(incoming[inner], is_inside); };
      if (llvm::all_of(llvm::seq(block + 1, last + 1), is_sealed)) open.push_back({last, quiet[edges[0].block]});
    }
    quiet.push_back(quieter(block));
  }
  return quiet;
}

} // namespace

void localize_constants(MachineFunction& function, const RegisterFiles& files) {
  std::vector<MachineInstruction>& code = function.instructions;
  std::vector<const MachineInstruction*> constants(function.words.size());
  for (const MachineInstruction& instruction : code)
    if (is_repeatable(instruction, function) && files[function.words[instruction.results[0].words[0]].file].has_homes)
      constants[instruction.results[0].words[0]] = &instruction;
  if (llvm::none_of(constants, std::identity())) return;

  const std::vector<BlockId> quiet = find_quiet_blocks(function);
  const auto blocks = code_by_block(function);
  llvm::DenseMap<std::pair<Word, BlockId>, Word> copies;
  std::vector<Lists<std::pair<Word, Word>>::Entry> added; // The original and its copy, before an instruction.
  for (const auto [id, block] : llvm::enumerate(blocks)) {
    const auto localize = [&, id = id](Word& word, BlockId where, const MachineInstruction& user) {
      if (word >= constants.size() || !constants[word]) return;
      const auto [copy, is_new] = copies.try_emplace({word, where}, function.words.size());
      if (is_new) {
        const MachineInstruction* before = where == id ? &user : &blocks[where].back();
        added.push_back({std::uint32_t(before - code.data()), {word, function.add_word(function.words[word].file)}});
      }
      word = copy->second;
    };
    for (MachineInstruction& instruction : block)
      for (MachineOperand& input : instruction.inputs)
        for (Word& word : input.words) localize(word, input.fixed >= 0 ? id : quiet[id], instruction);
    for (MachineEdge& edge : function.blocks[id].edges)
      for (Word& argument : edge.arguments) localize(argument, id, block.back());
  }

  const Lists<std::pair<Word, Word>> before(code.size(), added);
  std::vector<MachineInstruction> all;
  all.reserve(code.size() + added.size());
  for (const auto [index, instruction] : llvm::enumerate(code)) {
    for (const auto& [original, copy] : before[index])
      all.emplace_back(*constants[original]).results[0].words[0] = copy;
    if (!is_repeatable(instruction, function) || !constants[instruction.results[0].words[0]])
      all.push_back(std::move(instruction));
  }
  code = std::move(all);
}

} // namespace egc
