#include "isel/schedule.h"

#include "isel/schedule/flags.h"
#include "isel/schedule/goals.h"
#include "isel/schedule/hide_latency.h"
#include "isel/target.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

struct Plan {
  Dependences dependences;
  std::vector<InstructionId> order;
};

/// The most words that are live at once in a block.
Pressure measure(const LoneBlock& block, std::span<const InstructionId> order) {
  Pressure live = block.passing, peak{};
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
  return peak;
}

unsigned excess(const Pressure& peak, const RegisterFiles& files) {
  unsigned words = 0;
  for (LocationId file = 0; file < max_locations; ++file)
    if (files[file].kind == RegisterFile::Ordinary) words += peak[file] - std::min(peak[file], files[file].comfortable);
  return words;
}

/// Gives the order's peak.
Pressure choose_order(const LoneBlock& block, const RegisterFiles& files, Plan& plan) {
  plan.order = low_pressure_order(block.code, plan.dependences, files);
  Pressure peak = measure(block, plan.order);
  for (const auto find_goals : {effects_after_consumers, shared_values_by_height}) {
    if (excess(peak, files) == 0) break;
    std::vector<InstructionId> other = low_pressure_order(block.code, plan.dependences, files, find_goals(block.code, plan.dependences, plan.order));
    if (const Pressure other_peak = measure(block, other); excess(other_peak, files) < excess(peak, files)) {
      plan.order = std::move(other);
      peak = other_peak;
    }
  }
  return peak;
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
    const Pressure peak = choose_order(block, target.register_files(), plan);
for (LocationId file = 0; file < max_locations; ++file) least[file] = std::max(least[file], peak[file]);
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
