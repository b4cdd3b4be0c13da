#include "isel/allocate/arguments.h"

#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

class Separator {
public:
  Separator(MachineFunction& function, const Liveness& liveness, const RegisterFiles& files)
      : function_(function), files_(files), liveness_(liveness), incoming_(incoming_edges(function)),
        last_edges_(function.words.size()) {}

  void run() {
    for (BlockId id = function_.blocks.size(); id-- > 0;)
      if (function_.blocks[id].exit == BlockExit::Else) separate_in_arm(id);
    for (const auto [id, code] : llvm::enumerate(code_by_block(function_)))
      for (MachineEdge& edge : function_.blocks[id].edges) separate(id, edge, code.back());
    splice_.apply();
  }

private:
  MachineEdge& edge_of(Incoming incoming) { return function_.blocks[incoming.block].edges[incoming.edge]; }

  Word add_word_like(Word model) {
    last_edges_.emplace_back();
    return function_.add_word_like(model);
  }

  /// Visits the arguments that cannot hand their registers over, each with its parameter.
  void for_each_entangled(MachineEdge& edge, bool may_omit, auto visit) {
    if (edge.arguments.empty()) return;
    ++edges_;
    for (const Word word : liveness_.live_in(edge.target)) last_edges_[word] = edges_;
    for (auto [word, parameter] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters)) {
      if (files_[function_.words[parameter].file].has_homes) continue;
      if (word == no_word ? !may_omit
                          : std::exchange(last_edges_[word], edges_) == edges_ ||
                                function_.words[word].channel != function_.words[parameter].channel)
        visit(word, parameter);
    }
  }

  /// The lanes that take an Else's second edge have all come from the If's arm, so their copies can be made there.
  void separate_in_arm(BlockId id) {
    MachineBlock& block = function_.blocks[id];
    MachineEdge &skipping = edge_of(incoming_[id].front()), &from_arm = edge_of(incoming_[id].back());
    for_each_entangled(block.edges[1], true, [&](Word& word, Word parameter) {
      const std::size_t index = llvm::find(block.parameters, word) - block.parameters.begin();
      skipping.arguments.push_back(no_word);
      from_arm.arguments.push_back(index < block.parameters.size() ? Word(from_arm.arguments[index]) : word);
      block.parameters.push_back(word = add_word_like(parameter));
    });
  }

  void separate(BlockId source, MachineEdge& edge, const MachineInstruction& exit) {
    const auto all = incoming_[edge.target];
    const bool is_first_of_several = all.size() > 1 && all[1].block < edge.target && &edge == &edge_of(all[0]);
    for_each_entangled(edge, edge.target <= source || is_first_of_several, [&](Word& word, Word parameter) {
      MachineOperand operand{.kind = MachineOperand::Registers, .location = function_.words[parameter].file};
      MachineInstruction& rename = splice_.insert_before(exit, {.role = MachineInstruction::Rename});
      if (word != no_word) {
        rename.inputs.emplace_back(operand).words = {word};
        operand.tied = 0;
      }
      operand.words = {word = add_word_like(parameter)};
      rename.results.push_back(std::move(operand));
    });
  }

  MachineFunction& function_;
  const RegisterFiles& files_;
  const Liveness& liveness_;
  const Lists<Incoming> incoming_;
  std::vector<unsigned> last_edges_; // For each word, the last edge examined that carries it.
  unsigned edges_ = 0;
  Splice splice_{function_};
};

} // namespace

void separate_arguments(MachineFunction& function, const Liveness& liveness, const RegisterFiles& files) {
  const auto needs_it = [&](const MachineBlock& block) {
    return llvm::any_of(block.parameters, [&](Word word) { return !files[function.words[word].file].has_homes; });
  };
  if (llvm::any_of(function.blocks, needs_it)) Separator(function, liveness, files).run();
}

} // namespace egc
