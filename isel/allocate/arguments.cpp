#include "isel/allocate/arguments.h"

#include "isel/allocate/lifetimes.h"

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
  MachineEdge& edge_of(Incoming incoming) { return function_.blocks[incoming.block].edges[incoming.edge]; }

  Word add_word_like(Word model) {
    function_.words.push_back(WordInfo(function_.words[model]));
    last_edges_.emplace_back();
    return function_.words.size() - 1;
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
  const RegisterFiles& files_;
  const Liveness& liveness_;
  const Lists<Incoming> incoming_;
  std::vector<unsigned> last_edges_; // For each word, the last edge examined that carries it.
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

void repeat_constant_arguments(MachineFunction& function) {
  std::vector<const MachineInstruction*> constants(function.words.size());
  for (const MachineInstruction& instruction : function.instructions)
    if (is_repeatable(instruction, function)) constants[instruction.results[0].words[0]] = &instruction;

  std::vector<std::pair<BlockId, MachineInstruction>> repeats;
  std::vector<bool> is_unread(function.words.size());
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (MachineEdge& edge : block.edges)
      for (Word& argument : edge.arguments) {
        if (argument == no_word || !constants[argument] || block.exit == BlockExit::Else) continue;
        is_unread[argument] = true;
        MachineInstruction& repeat = repeats.emplace_back(id, *constants[argument]).second;
        repeat.joins_previous = false;
        function.words.push_back(WordInfo(function.words[argument]));
        repeat.results[0].words[0] = argument = function.words.size() - 1;
      }
  if (repeats.empty()) return;
  is_unread.resize(function.words.size());
  for (const MachineInstruction& instruction : function.instructions)
    for_each_word(instruction.inputs, [&](Word word) { is_unread[word] = false; });
  for (const MachineBlock& block : function.blocks)
    for (const MachineEdge& edge : block.edges)
      for (const Word argument : edge.arguments)
        if (argument != no_word) is_unread[argument] = false;

  std::vector<MachineInstruction> code;
  code.reserve(function.instructions.size() + repeats.size());
  auto repeat = repeats.begin();
  BlockId id = 0;
  for (MachineInstruction& instruction : function.instructions) {
    if (instruction.role == MachineInstruction::Exit) {
      for (; repeat != repeats.end() && repeat->first == id; ++repeat) code.push_back(std::move(repeat->second));
      ++id;
    }
    if (!is_repeatable(instruction, function) || !is_unread[instruction.results[0].words[0]])
      code.push_back(std::move(instruction));
  }
  function.instructions = std::move(code);
}

void separate_arguments(MachineFunction& function, const Liveness& liveness, const RegisterFiles& files) {
  Separator(function, liveness, files).run();
}

} // namespace egc
