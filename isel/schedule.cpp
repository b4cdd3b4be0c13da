#include "isel/schedule.h"

#include "isel/schedule/flags.h"
#include "isel/schedule/hide_latency.h"
#include "isel/schedule/pressure.h"
#include "isel/schedule/ties.h"
#include "isel/target.h"

#include <llvm/ADT/STLExtras.h>

#include <forward_list>
#include <numeric>

namespace egc {
namespace {

/// A block with slow loads, until the whole function's need of registers is known.
struct Unfinished {
  LoneBlock block;
  Dependences dependences;
  Profile profile;
};

bool leaves_choice(std::span<const MachineInstruction> code) {
  return code.size() > 3 ||
         llvm::any_of(code[1].results, [](const MachineOperand& result) { return result.tied >= 0; });
}

class Scheduler {
public:
  Scheduler(MachineFunction& function, const Target& target)
      : function_(function), target_(target), files_(target.register_files()) {
    if (target.setting("two_address") != 0) ties_.emplace();
  }

  void run() {
    for_each_lone_block(function_, files_, [&](LoneBlock& block) {
      leaves_choice(block.code.instructions) ? order(block) : keep_order(block);
    });
    Pressure budget;
    for (LocationId file = 0; file < max_locations; ++file) budget[file] = target_.register_budget(file, least_[file]);
    for (auto& [block, dependences, profile] : unfinished_) {
      hide_latency(block, dependences, target_, budget, profile);
      reunite(block, function_);
    }
    recompute_flags(function_, files_);
  }

private:
  void keep_order(LoneBlock& block) {
    block.order.resize(block.code.instructions.size());
    std::iota(block.order.begin(), block.order.end(), 0);
    for (const Pressure& live : measure_pressure(Sketch(block.code), block.passing, block.order))
      raise_peak(least_, live);
    reunite(block, function_);
  }

  void order(LoneBlock& block) {
    Dependences dependences(block);
    block.order = low_pressure_order(dependences, files_);
    if (ties_ && spare_copies(block.code, target_.library, files_, dependences, block.order, *ties_))
      block.order = low_pressure_order(dependences, files_);
    Profile profile = lower_pressure(block, dependences, files_);
    for (const Pressure& live : profile) raise_peak(least_, live);
    if (has_slow_load(block.code, target_))
      unfinished_.push_front({std::move(block), std::move(dependences), std::move(profile)});
    else
      reunite(block, function_);
  }

  MachineFunction& function_;
  const Target& target_;
  const RegisterFiles& files_;
  std::optional<TiePlanner> ties_; // Only on a two-address target.
  Pressure least_{};               // The registers that the blocks so far need.
  std::forward_list<Unfinished> unfinished_;
};

} // namespace

void schedule(MachineFunction& function, const Target& target) {
  Scheduler(function, target).run();
}

} // namespace egc
