#include "isel/parameters.h"

#include "isel/lists.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// By word.
llvm::SmallVector<bool> find_needed(const MachineFunction& code, UnusedCode unused) {
  llvm::SmallVector<bool> is_needed(code.words.size());
  std::vector<Lists<Word>::Entry> needs;
  for (const MachineInstruction& instruction : code.instructions)
    for_each_word(instruction.inputs, [&](Word input) {
      if (unused == UnusedCode::Goes && is_pure(instruction))
        for_each_word(instruction.results, [&](Word result) { needs.push_back({result, input}); });
      else
        is_needed[input] = true;
    });
  for (const MachineBlock& block : code.blocks)
    for (const MachineEdge& edge : block.edges)
      for (const auto [parameter, argument] : llvm::zip(code.blocks[edge.target].parameters, edge.arguments))
        if (argument != no_word) needs.push_back({parameter, argument});

  const Lists<Word> sources(code.words.size(), needs);
  llvm::SmallVector<Word> work;
  for (Word word = 0; word < code.words.size(); ++word)
    for (work.assign(is_needed[word], word); !work.empty();)
      for (const Word source : sources[work.pop_back_val()])
        if (!std::exchange(is_needed[source], true)) work.push_back(source);
  return is_needed;
}

} // namespace

void remove_unused_parameters(MachineFunction& code, UnusedCode unused) {
  if (llvm::all_of(code.blocks, [](const MachineBlock& block) { return block.parameters.empty(); })) return;
  const llvm::SmallVector<bool> is_needed = find_needed(code, unused);
  for (MachineBlock& block : code.blocks)
    for (MachineEdge& edge : block.edges)
      llvm::erase_if(edge.arguments, [&](const Word& argument) {
        return !is_needed[code.blocks[edge.target].parameters[&argument - edge.arguments.data()]];
      });
  for (MachineBlock& block : code.blocks) llvm::erase_if(block.parameters, [&](Word word) { return !is_needed[word]; });
}

} // namespace egc
