#include "isel/schedule.h"

#include "isel/schedule/flags.h"
#include "isel/schedule/goals.h"
#include "isel/schedule/hide_latency.h"
#include "isel/schedule/ties.h"
#include "isel/target.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

using Profile = llvm::SmallVector<Pressure, 4>;

struct Plan {
  explicit Plan(const LoneBlock& block) : dependences(block.code, block.successions) {}
  Dependences dependences;
  std::vector<InstructionId> order;
  Profile profile;
};

/// How many words are live at each instruction of a block.
Profile measure(const LoneBlock& block, std::span<const InstructionId> order) {
  Profile profile(order.size());
  Pressure live = block.passing;
  llvm::SmallVector<bool, 128> is_live(block.code.words.size());
  const auto revive = [&](Word word) {
    live[block.code.words[word].file] += !is_live[word];
    is_live[word] = true;
  };
  for (std::size_t position = order.size(); position-- > 0;) {
    const MachineInstruction& instruction = block.code.instructions[order[position]];
    for_each_word(instruction.results, revive);
    profile[position] = live;
    for_each_word(instruction.results, [&](Word word) { --live[block.code.words[word].file]; });
    for_each_word(instruction.inputs, revive);
  }
  return profile;
}

void raise_to_peak(Pressure& peak, std::span<const Pressure> profile) {
  for (const Pressure& live : profile)
    for (LocationId file = 0; file < max_locations; ++file) peak[file] = std::max(peak[file], live[file]);
}

/// By what share the most crowded file exceeds its comfortable size.
float excess(std::span<const Pressure> profile, const RegisterFiles& files) {
  Pressure peak{};
  raise_to_peak(peak, profile);
  float share = 0;
  for (LocationId file = 0; file < max_locations; ++file)
    if (files[file].comfortable > 1) share = std::max(share, float(peak[file]) / float(files[file].comfortable) - 1);
  return share;
}

/// Whether each instruction between Entry and Exit needs the one before it.
bool is_only_order(const Plan& plan) {
  for (std::size_t i = 2; i + 1 < plan.order.size(); ++i)
    if (!llvm::is_contained(plan.dependences.predecessors(plan.order[i]), plan.order[i - 1])) return false;
  return true;
}

/// There is a planner of ties only on a two-address target.
void plan_least_pressure(LoneBlock& block, const Target& target, std::optional<TiePlanner>& ties, Plan& plan) {
  const RegisterFiles& files = target.register_files();

  plan.order = low_pressure_order(block.code, plan.dependences, files);
  if (ties && spare_copies(block.code, target.library, files, plan.dependences, plan.order, *ties))
    plan.order = low_pressure_order(block.code, plan.dependences, files);
  plan.profile = measure(block, plan.order);
  if (is_only_order(plan)) return;
  for (const auto find_goals : {effects_after_consumers, shared_values_by_height, relief_first}) {
    const float before = excess(plan.profile, files);
    if (before == 0) break;
    auto order =
        low_pressure_order(block.code, plan.dependences, files, find_goals(block.code, plan.dependences, plan.order));
    if (auto profile = measure(block, order); excess(profile, files) < before) {
      plan.order = std::move(order);
      plan.profile = std::move(profile);
    }
  }
}

void rearrange(std::vector<MachineInstruction>& code, std::span<const InstructionId> order) {
  if (std::ranges::is_sorted(order)) return;
  std::vector<MachineInstruction> ordered;
  ordered.reserve(order.size());
  for (const InstructionId id : order) ordered.push_back(std::move(code[id]));
  code = std::move(ordered);
}

} // namespace

void schedule(MachineFunction& function, const Target& target) {
  std::vector<LoneBlock> blocks = isolate_blocks(function);
  std::vector<Plan> plans;
  plans.reserve(blocks.size());
  std::optional<TiePlanner> ties;
  if (target.setting("two_address") != 0) ties.emplace();
  Pressure least{};
  for (LoneBlock& block : blocks) {
    Plan& plan = plans.emplace_back(block);
    plan_least_pressure(block, target, ties, plan);
    raise_to_peak(least, plan.profile);
  }

  Pressure budget;
  for (LocationId file = 0; file < max_locations; ++file) budget[file] = target.register_budget(file, least[file]);
  for (auto [block, plan] : llvm::zip(blocks, plans)) {
    hide_latency(block.code, plan.dependences, target, budget, plan.profile, block.is_in_loop, plan.order);
    rearrange(block.code.instructions, plan.order);
  }
  reunite_blocks(blocks, function);
  recompute_flags(function, target.register_files());
}

} // namespace egc
