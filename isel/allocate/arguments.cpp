#include "isel/allocate/arguments.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

class Separator {
public:
  Separator(MachineFunction& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), incoming_(incoming_edges(function)), uses_(function.words.size()) {
    for (const MachineInstruction& instruction : function.instructions)
      if (is_constant(instruction))
        for_each_word(instruction.results, [&](Word word) { uses_[word].is_constant = true; });
  }

  void run() {
    for (BlockId id = function_.blocks.size(); id-- > 0;)
      if (function_.blocks[id].exit == BlockExit::Else) separate_in_arm(id);
    code_.reserve(function_.instructions.size());
    BlockId id = 0;
    for (MachineInstruction& instruction : function_.instructions) {
      if (instruction.role == MachineInstruction::Exit) {
        for (MachineEdge& edge : function_.blocks[id].edges) separate(id, edge);
        ++id;
      }
      code_.push_back(std::move(instruction));
    }
    function_.instructions = std::move(code_);
  }

private:
  struct Usage {
    unsigned last_edge = 0; // The last edge examined that carries it.
    bool is_constant = false;
  };

  MachineEdge& edge_of(Incoming incoming) { return function_.blocks[incoming.block].edges[incoming.edge]; }

  Word add_word_like(Word model) {
    function_.words.push_back(WordInfo(function_.words[model]));
    uses_.emplace_back();
    return function_.words.size() - 1;
  }

  /// Visits the arguments that cannot hand their registers over, each with its parameter.
  void for_each_entangled(MachineEdge& edge, bool may_omit, auto visit) {
    if (edge.arguments.empty()) return;
    ++edges_;
    for (const Word word : liveness_.live_in(edge.target)) uses_[word].last_edge = edges_;
    for (auto [word, parameter] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters))
      if (word == no_word ? !may_omit
                          : uses_[word].is_constant || std::exchange(uses_[word].last_edge, edges_) == edges_ ||
                                function_.words[word].channel != function_.words[parameter].channel)
        visit(word, parameter);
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

  void separate(BlockId source, MachineEdge& edge) {
    const auto all = incoming_[edge.target];
    const bool is_first_of_several = all.size() > 1 && all[1].block < edge.target && &edge == &edge_of(all[0]);
    for_each_entangled(edge, edge.target <= source || is_first_of_several, [&](Word& word, Word parameter) {
      MachineOperand operand{.kind = MachineOperand::Registers, .location = function_.words[parameter].file};
      MachineInstruction& rename = code_.emplace_back(MachineInstruction{.role = MachineInstruction::Rename});
      if (word != no_word) {
        rename.inputs.emplace_back(operand).words = {word};
        operand.tied = 0;
      }
      operand.words = {word = add_word_like(parameter)};
      rename.results.push_back(std::move(operand));
    });
  }

  MachineFunction& function_;
  const Liveness& liveness_;
  const Lists<Incoming> incoming_;
  std::vector<Usage> uses_;
  unsigned edges_ = 0;
  std::vector<MachineInstruction> code_;
};

} // namespace

void remove_dead_parameters(MachineFunction& function) {
  std::vector<Lists<Word>::Entry> passed;
  for (const MachineBlock& block : function.blocks)
    for (const MachineEdge& edge : block.edges)
      for (const auto [argument, parameter] : llvm::zip(edge.arguments, function.blocks[edge.target].parameters))
        if (argument != no_word) passed.push_back({parameter, argument});
  const Lists<Word> arguments(function.words.size(), passed);

  std::vector<bool> needed(function.words.size());
  llvm::SmallVector<Word> pending;
  for (const MachineInstruction& instruction : function.instructions)
    for_each_word(instruction.inputs, [&](Word word) { pending.push_back(word); });
  while (!pending.empty()) {
    const Word word = pending.pop_back_val();
    if (!needed[word]) llvm::append_range(pending, arguments[word]);
    needed[word] = true;
  }

  const auto keep_needed = [&](llvm::SmallVectorImpl<Word>& words, std::span<const Word> parameters) {
    unsigned kept = 0;
    for (unsigned i = 0; i < words.size(); ++i)
      if (needed[parameters[i]]) words[kept++] = words[i];
    words.truncate(kept);
  };
  for (MachineBlock& block : function.blocks)
    for (MachineEdge& edge : block.edges) keep_needed(edge.arguments, function.blocks[edge.target].parameters);
  for (MachineBlock& block : function.blocks) keep_needed(block.parameters, block.parameters);
}

void separate_arguments(MachineFunction& function, const Liveness& liveness) {
  Separator(function, liveness).run();
}

} // namespace egc
