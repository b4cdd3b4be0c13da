#include "core/error.h"
#include "isel/schedule/dependences.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// A depth-first search from the end of the function, which emits an instruction when it has all its predecessors.
class Search {
public:
  Search(const Dependences& dependences, const RegisterFiles& files)
      : code_(dependences.code), dependences_(dependences), nodes_(code_.size()) {
    Dependences::Edges flag_edges;
    for (InstructionId id = 0; id < code_.size(); ++id) {
      Node& node = nodes_[id];
      const auto is_flag = [&](Word word) { return files[code_.file(word)].kind == RegisterFile::Flags; };
      for (const Word word : code_.inputs(id)) {
        const InstructionId definition = dependences.definition(word);
        node.depth = std::max(node.depth, nodes_[definition].depth + 1);
        if (!is_flag(word)) continue;
        node.flag_producer = definition;
        flag_edges.push_back({definition, id});
      }
      for (const Word word : code_.results(id)) node.writes_flags |= is_flag(word);
      if (!code_[id].is_constant) node.depth = std::max(node.depth, 1U);
    }
    flag_readers_ = {code_.size(), flag_edges};
    order_.reserve(code_.size());
  }

  std::vector<InstructionId> run(std::span<const InstructionId> first) {
    const InstructionId exit = code_.size() - 1;
    if (!first.empty()) rank_by_need();
    emit(0);
    for (const InstructionId id : first)
      if (id != exit) visit(id);
    if (const InstructionId last_effect = dependences_.writer(code_[exit].reads_state); last_effect != no_instruction)
      visit(last_effect);
    for (InstructionId id = 1; id <= exit; ++id)
      if (dependences_.successors(id).empty()) visit(id);
    if (order_.size() != code_.size()) throw cyclic();
    return std::move(order_);
  }

private:
  /// Bounds on the work spent in keeping one flag's readers together.
  static constexpr unsigned longest_flag_chain = 64, deepest_detour = 64;
  /// A store waits for all earlier loads. Past this many, their values are combined as they come.
  static constexpr unsigned many_loads = 24;

  struct Node {
    enum State : std::uint8_t { Waiting, Open, Emitted };
    State state = Waiting;
    bool writes_flags = false;
    unsigned need = 0;  // If set, it counts before the depth.
    unsigned depth = 0; // Only constants have 0.
    InstructionId flag_producer = no_instruction;
  };

  struct Frame {
    InstructionId id;
    std::uint32_t agenda_base; // Its entries of the agenda lie above this.
    /// The frame whose detour this one is on, if any. A detour fetches, ahead of a flag's producer, the other operands
    /// of its readers. It is given up if it meets an effect or needs the producer.
    std::uint32_t detour_of;
    bool has_operands = false;
  };
  static constexpr std::uint32_t no_frame = ~0U;

  static Error cyclic() { return Error("internal error: the selected instructions depend on each other in a cycle"); }
  bool emitted(InstructionId id) const { return nodes_[id].state == Node::Emitted; }

  /// Once goals have placed the shared values, trees are left. Sethi and Ullman's numbers order those best.
  void rank_by_need() {
    llvm::SmallVector<unsigned, 64> uses(code_.size());
    for (InstructionId id = 0; id < code_.size(); ++id)
      for (const Word word : code_.inputs(id)) ++uses[dependences_.definition(word)];
    for (InstructionId id = 1; id < code_.size(); ++id) {
      llvm::SmallVector<unsigned, 4> needs;
      for (const Word word : code_.inputs(id)) {
        if (const InstructionId operand = dependences_.definition(word); operand != 0 && uses[operand] == 1)
          needs.push_back(nodes_[operand].need);
      }
      if (needs.size() > 1) std::ranges::sort(needs, std::greater());
      unsigned& need = nodes_[id].need = !code_[id].is_constant;
      for (const auto [held, own] : llvm::enumerate(needs)) need = std::max<unsigned>(need, own + held);
    }
  }

  void visit(InstructionId root) {
    if (!emitted(root)) open(root, no_frame);
    while (!stack_.empty()) {
      Frame& frame = stack_.back();
      if (agenda_.size() > frame.agenda_base) {
        descend(agenda_.pop_back_val(), frame.has_operands ? stack_.size() - 1 : frame.detour_of);
      } else if (!std::exchange(frame.has_operands, true) && !flag_readers_[frame.id].empty()) {
        plan_detours(frame.id);
      } else {
        const InstructionId id = frame.id;
        stack_.pop_back();
        if (emitted(id)) continue;
        emit(id);
        if (!stack_.empty() && dependences_.predecessors(stack_.back().id).size() > many_loads) consume(id);
      }
    }
  }

  void descend(InstructionId id, std::uint32_t detour_of) {
    if (emitted(id)) return;
    const bool is_open = nodes_[id].state == Node::Open;
    if (detour_of == no_frame) {
      if (is_open) throw cyclic();
    } else if (is_open || code_[id].writes_state != no_state || stack_.size() - detour_of > deepest_detour) {
      for (; stack_.size() > detour_of + 1; stack_.pop_back()) {
        agenda_.truncate(stack_.back().agenda_base);
        if (!emitted(stack_.back().id)) nodes_[stack_.back().id].state = Node::Waiting;
      }
      return;
    }
    open(id, detour_of);
  }

  void open(InstructionId id, std::uint32_t detour_of) {
    nodes_[id].state = Node::Open;
    const std::uint32_t base = agenda_.size();
    stack_.push_back({id, base, detour_of});
    for (const InstructionId earlier : dependences_.predecessors(id))
      if (!emitted(earlier)) agenda_.push_back(earlier);
    const auto urgency = [&](InstructionId earlier) {
      if (code_[earlier].writes_state != no_state) return std::pair(UINT64_MAX, ~earlier);
      const std::uint64_t need = earlier == nodes_[id].flag_producer ? 0 : nodes_[earlier].need + 1;
      return std::pair(need << 32 | nodes_[earlier].depth, ~earlier);
    };
    if (agenda_.size() > base + 1)
      std::sort(agenda_.begin() + base, agenda_.end(), [&](auto a, auto b) { return urgency(a) < urgency(b); });
  }

  void plan_detours(InstructionId producer) {
    llvm::SmallVector<InstructionId> chain{producer};
    for (unsigned i = 0; i < chain.size() && chain.size() < longest_flag_chain; ++i)
      chain.append(flag_readers_[chain[i]].begin(), flag_readers_[chain[i]].end());
    for (const InstructionId reader : llvm::reverse(chain))
      for (const InstructionId operand : dependences_.predecessors(reader))
        if (nodes_[operand].state == Node::Waiting && operand != nodes_[reader].flag_producer)
          agenda_.push_back(operand);
  }

  /// Also emits the ready readers of its flag: last of all one that overwrites the flag, whose own readers follow.
  void emit(InstructionId id) {
    append(id);
    while (!flag_readers_[id].empty()) {
      const auto readers = flag_readers_[id];
      for (const InstructionId reader : readers)
        if (!nodes_[reader].writes_flags && is_ready(reader)) append(reader);
      const auto next = std::ranges::find_if(readers, [&](InstructionId reader) { return is_ready(reader); });
      if (next == readers.end()) return;
      append(id = *next);
    }
  }

  /// Follows a value for as long as it has one user, which lacks nothing but constants.
  void consume(InstructionId id) {
    const auto has_no_effect = [&](InstructionId other) { return code_[other].writes_state == no_state; };
    const auto is_at_hand = [&](InstructionId other) { return emitted(other) || code_[other].is_constant; };
    while (has_no_effect(id) && std::ranges::count_if(dependences_.successors(id), has_no_effect) == 1) {
      id = *std::ranges::find_if(dependences_.successors(id), has_no_effect);
      const auto operands = dependences_.predecessors(id);
      if (nodes_[id].state != Node::Waiting || !flag_readers_[id].empty() ||
          code_[id].role == MachineInstruction::Exit || !std::ranges::all_of(operands, is_at_hand))
        return;
      for (const InstructionId operand : operands)
        if (!emitted(operand)) append(operand);
      append(id);
    }
  }

  bool is_ready(InstructionId id) const {
    return !emitted(id) && code_[id].role != MachineInstruction::Exit &&
           std::ranges::all_of(dependences_.predecessors(id), [&](InstructionId earlier) { return emitted(earlier); });
  }

  void append(InstructionId id) {
    nodes_[id].state = Node::Emitted;
    order_.push_back(id);
  }

  const Sketch& code_;
  const Dependences& dependences_;
  llvm::SmallVector<Node, 32> nodes_;
  Lists<InstructionId> flag_readers_;
  llvm::SmallVector<Frame, 32> stack_;
  llvm::SmallVector<InstructionId, 64> agenda_; // What the open instructions still have to visit, the next on top.
  std::vector<InstructionId> order_;
};

} // namespace

std::vector<InstructionId> low_pressure_order(const Dependences& dependences, const RegisterFiles& files,
                                              std::span<const InstructionId> first) {
  return Search(dependences, files).run(first);
}

} // namespace egc
