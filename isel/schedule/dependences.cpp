#include "isel/schedule/dependences.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

Dependences::Dependences(const LoneBlock& block)
    : code(block.code), definitions_(code.word_count(), no_instruction),
      writers_(block.code.state_count + 1, no_instruction) {
  Edges edges;
  edges.reserve(3 * code.size());
  for (InstructionId id = 0; id < code.size(); ++id) {
    for (const Word word : code.results(id)) definitions_[word] = id;
    if (code[id].writes_state != no_state)
      writers_[code[id].writes_state] = id;
    else if (code[id].reads_state != no_state)
      edges.push_back({code[id].reads_state, id});
  }
  const Lists<InstructionId> readers(writers_.size(), edges);

  edges.clear();
  llvm::SmallVector<InstructionId, 32> last_successor(code.size(), no_instruction);
  for (InstructionId id = 0; id < code.size(); ++id) {
    const Sketch::Step& instruction = code[id];
    const auto follow = [&](InstructionId earlier) {
      if (earlier != no_instruction && std::exchange(last_successor[earlier], id) != id) edges.push_back({id, earlier});
    };
    follow(writer(instruction.reads_state));
    for (const Word word : code.inputs(id)) {
      if (definitions_[word] == no_instruction) throw Error("internal error: word {} has no definition", word);
      follow(definitions_[word]);
    }
    if (instruction.writes_state != no_state && instruction.reads_state != no_state)
      for (const InstructionId reader : readers[instruction.reads_state]) follow(reader);
  }
  index(edges);
  const std::size_t indexed = edges.size();
  if (!block.successions.empty()) order_successions(block.successions, edges);
  if (edges.size() > indexed) index(edges);
}

void Dependences::add(Edges edges) {
  for (InstructionId id = 0; id < code.size(); ++id)
    for (const InstructionId earlier : predecessors(id)) edges.push_back({id, earlier});
  index(edges);
}

void Dependences::index(std::span<Lists<InstructionId>::Entry> edges) {
  const auto reverse = [&] {
    for (auto& edge : edges) std::swap(edge.key, edge.value);
  };
  predecessors_ = {code.size(), edges};
  reverse();
  successors_ = {code.size(), edges};
  reverse();
}

void Dependences::order_successions(std::span<const Succession> successions, Edges& edges) const {
  Edges uses;
  for (InstructionId id = 0; id < code.size(); ++id)
    for (const Word word : code.inputs(id)) uses.push_back({word, id});
  const Lists<InstructionId> readers(code.word_count(), uses);

  llvm::SmallVector<llvm::SmallVector<InstructionId, 1>, 16> added_successors(code.size());
  llvm::SmallVector<const Succession*, 16> reached(code.size());
  // The searches for cycles stop while their time is still linear.
  std::int64_t steps_left = 64 * edges.size();
  for (const Succession& succession : successions) {
    const InstructionId next = definitions_[succession.next];
    if (next == 0 || steps_left < 0) continue;
    for (llvm::SmallVector<InstructionId> pending{next}; !pending.empty(); --steps_left) {
      const InstructionId id = pending.pop_back_val();
      if (std::exchange(reached[id], &succession) == &succession) continue;
      llvm::append_range(pending, successors(id));
      pending.append(added_successors[id]);
    }
    const auto needs_next = [&](InstructionId reader) { return reader != next && reached[reader] == &succession; };
    if (llvm::any_of(readers[succession.old], needs_next) ||
        llvm::is_contained(readers[succession.old], code.size() - 1))
      continue;
    for (const InstructionId reader : readers[succession.old]) {
      if (reader == next || llvm::is_contained(predecessors(next), reader) ||
          llvm::is_contained(added_successors[reader], next))
        continue;
      added_successors[reader].push_back(next);
      edges.push_back({next, reader});
    }
  }
}

} // namespace egc
