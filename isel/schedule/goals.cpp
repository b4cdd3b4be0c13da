#include "isel/schedule/goals.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// Lists the instructions of an order, and moves some pure ones up to just after their operands.
class Lister {
public:
  explicit Lister(const Dependences& dependences)
      : code_(dependences.code), dependences_(dependences), uses_(code_.word_count()), is_listed_(code_.size()) {
    for (InstructionId id = 0; id < code_.size(); ++id)
      for (const Word word : code_.inputs(id)) ++uses_[word];
  }

  bool has(InstructionId id) const { return is_listed_[id]; }
  bool is_ready(InstructionId id) const {
    return llvm::all_of(dependences_.predecessors(id), [&](InstructionId earlier) { return has(earlier); });
  }
  bool is_own_operand(InstructionId id) const { return code_[id].is_pure && dependences_.successors(id).size() == 1; }
  /// The words that it would define, less those that it would end.
  int growth(InstructionId id) const {
    int growth = 0;
    for (const Word word : code_.results(id)) growth += uses_[word] > 0;
    for (const Word word : code_.inputs(id)) growth -= uses_[word] == 1;
    return growth;
  }

  /// With `brings_operands`, an instruction is also offered when an operand that is only for it could be listed.
  std::vector<InstructionId> follow(std::span<const InstructionId> order, bool brings_operands, auto moves_up) {
    goals_.reserve(order.size());
    for (const InstructionId next : order)
      for (llvm::SmallVector<InstructionId> work{next}; !work.empty();) {
        const InstructionId id = work.pop_back_val();
        if (has(id)) continue;
        if (id == next || (code_[id].is_pure && moves_up(id))) {
          for (const InstructionId operand : dependences_.predecessors(id))
            if (!has(operand)) add(operand);
          add(id);
          llvm::append_range(work, dependences_.successors(id));
        } else if (brings_operands && is_own_operand(id) && is_ready(id)) {
          work.push_back(dependences_.successors(id)[0]);
        }
      }
    return std::move(goals_);
  }

private:
  void add(InstructionId id) {
    is_listed_[id] = true;
    // A constant is reached from its user.
    if (!code_[id].is_constant) goals_.push_back(id);
    for (const Word word : code_.inputs(id)) --uses_[word];
  }

  const Sketch& code_;
  const Dependences& dependences_;
  llvm::SmallVector<unsigned, 64> uses_;
  llvm::SmallVector<bool, 64> is_listed_;
  std::vector<InstructionId> goals_;
};

} // namespace

std::vector<InstructionId> effects_after_consumers(const Dependences& dependences,
                                                   std::span<const InstructionId> order) {
  const Sketch& code = dependences.code;
  // An instruction's era is the number of effects that must precede it.
  llvm::SmallVector<unsigned, 64> era(code.size());
  llvm::SmallVector<bool, 64> has_loaded(code.size()); // In its own era.
  llvm::SmallVector<InstructionId> effects;
  for (const InstructionId id : order) {
    if (code[id].writes_state != no_state) {
      effects.push_back(id);
      era[id] = effects.size();
      continue;
    }
    for (const InstructionId earlier : dependences.predecessors(id)) era[id] = std::max(era[id], era[earlier]);
    has_loaded[id] = llvm::any_of(dependences.predecessors(id), [&](InstructionId earlier) {
      return era[earlier] == era[id] && (has_loaded[earlier] || earlier == dependences.writer(code[id].reads_state));
    });
  }

  llvm::SmallVector<llvm::SmallVector<InstructionId, 2>, 8> consumers(effects.size() + 1);
  for (const InstructionId id : order) {
    const auto goes_on = [&](InstructionId later) { return code[later].is_pure && era[later] == era[id]; };
    if (code[id].is_pure && has_loaded[id] && llvm::none_of(dependences.successors(id), goes_on))
      consumers[era[id]].push_back(id);
  }
  std::vector<InstructionId> goals;
  goals.reserve(order.size());
  for (const InstructionId effect : effects) {
    llvm::append_range(goals, consumers[era[effect] - 1]);
    goals.push_back(effect);
  }
  return goals;
}

std::vector<InstructionId> shared_values_by_height(const Dependences& dependences,
                                                   std::span<const InstructionId> order) {
  const Sketch& code = dependences.code;
  llvm::SmallVector<unsigned, 64> height(order.size()), uses(code.word_count());
  std::vector<InstructionId> goals;
  goals.reserve(order.size());
  for (const InstructionId id : llvm::reverse(order)) {
    for (const InstructionId later : dependences.successors(id)) height[id] = std::max(height[id], height[later] + 1);
    const bool is_shared = llvm::any_of(code.results(id), [&](Word word) { return uses[word] > 1; });
    for (const Word word : code.inputs(id)) ++uses[word];
    if ((is_shared && code[id].reads_state == no_state && !code[id].is_constant) || code[id].writes_state != no_state)
      goals.push_back(id);
  }
  std::ranges::sort(goals, {}, [&](InstructionId id) { return std::pair(~height[id], id); });
  return goals;
}

std::vector<InstructionId> relief_first(const Dependences& dependences, std::span<const InstructionId> order) {
  Lister lister(dependences);
  return lister.follow(order, false, [&](InstructionId id) { return lister.is_ready(id) && lister.growth(id) < 0; });
}

std::vector<InstructionId> stragglers_first(const Dependences& dependences, std::span<const InstructionId> order) {
  Lister lister(dependences);
  return lister.follow(order, true, [&](InstructionId id) {
    int growth = lister.growth(id);
    for (const InstructionId operand : dependences.predecessors(id)) {
      if (lister.has(operand)) continue;
      if (!lister.is_own_operand(operand) || !lister.is_ready(operand)) return false;
      growth += lister.growth(operand);
    }
    return growth <= 0;
  });
}

} // namespace egc
