#include "isel/schedule/dependences.h"

#include "core/error.h"

namespace egc {

Dependences::Dependences(const MachineFunction& function)
    : definitions_(function.words.size(), no_instruction), writers_(function.state_count + 1, no_instruction) {
  const auto& code = function.instructions;
  std::vector<Lists<InstructionId>::Entry> edges;
  edges.reserve(3 * code.size());
  for (InstructionId id = 0; id < code.size(); ++id) {
    for_each_word(code[id].results, [&](Word word) { definitions_[word] = id; });
    if (code[id].writes_state != no_state)
      writers_[code[id].writes_state] = id;
    else if (code[id].reads_state != no_state)
      edges.push_back({code[id].reads_state, id});
  }
  const Lists<InstructionId> readers(writers_.size(), edges);

  edges.clear();
  std::vector<InstructionId> last_successor(code.size(), no_instruction);
  for (InstructionId id = 0; id < code.size(); ++id) {
    const MachineInstruction& instruction = code[id];
    const auto follow = [&](InstructionId earlier) {
      if (earlier != no_instruction && std::exchange(last_successor[earlier], id) != id) edges.push_back({id, earlier});
    };
    follow(writer(instruction.reads_state));
    for_each_word(instruction.inputs, [&](Word word) {
      if (definitions_[word] == no_instruction) throw Error("internal error: word {} has no definition", word);
      follow(definitions_[word]);
    });
    if (instruction.writes_state != no_state && instruction.reads_state != no_state)
      for (const InstructionId reader : readers[instruction.reads_state]) follow(reader);
  }
  predecessors_ = {code.size(), edges};
  for (auto& edge : edges) std::swap(edge.key, edge.value);
  successors_ = {code.size(), edges};
}

} // namespace egc
