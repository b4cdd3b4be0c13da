#include "isel/schedule.h"

#include "isel/schedule/flags.h"
#include "isel/schedule/hide_latency.h"
#include "isel/target.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

struct Plan {
  Dependences dependences;
  std::vector<InstructionId> order;
};

/// Raises `peak` to the most words that are live at once in a block.
void measure(const LoneBlock& block, std::span<const InstructionId> order, Pressure& peak) {
  Pressure live = block.passing;
  std::vector<bool> is_live(block.code.words.size());
  const auto revive = [&](Word word) {
    const LocationId file = block.code.words[word].file;
    if (!is_live[word]) peak[file] = std::max(peak[file], ++live[file]);
    is_live[word] = true;
  };
  for (const InstructionId id : llvm::reverse(order)) {
    const MachineInstruction& instruction = block.code.instructions[id];
    for_each_word(instruction.results, revive);
    for_each_word(instruction.results, [&](Word word) { --live[block.code.words[word].file]; });
    for_each_word(instruction.inputs, revive);
  }
}

void rearrange(std::vector<MachineInstruction>& code, std::span<const InstructionId> order) {
  std::vector<MachineInstruction> ordered;
  ordered.reserve(order.size());
  for (const InstructionId id : order) ordered.push_back(std::move(code[id]));
  code = std::move(ordered);
}

} // namespace

void schedule(MachineFunction& function, const Target& target) {
  std::vector<LoneBlock> blocks = isolate_blocks(function);
  std::vector<Plan> plans;
  Pressure least{};
  for (const LoneBlock& block : blocks) {
    Plan& plan = plans.emplace_back(Plan{Dependences(block.code, block.successions), {}});
    plan.order = low_pressure_order(block.code, plan.dependences, target.register_files());
    measure(block, plan.order, least);
  }
  Pressure budget;
  for (LocationId file = 0; file < max_locations; ++file) budget[file] = target.register_budget(file, least[file]);
  for (auto [block, plan] : llvm::zip(blocks, plans)) {
    Pressure room;
    for (LocationId file = 0; file < max_locations; ++file)
      room[file] = budget[file] - std::min(budget[file], block.passing[file]);
    hide_latency(block.code, plan.dependences, target, room, plan.order);
    rearrange(block.code.instructions, plan.order);
  }
  reunite_blocks(blocks, function);
  recompute_flags(function, target.register_files());
}

} // namespace egc
