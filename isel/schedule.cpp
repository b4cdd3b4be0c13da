#include "isel/schedule.h"

#include "isel/schedule/flags.h"
#include "isel/schedule/hide_latency.h"
#include "isel/target.h"

namespace egc {

void schedule(MachineFunction& function, const Target& target) {
  const Dependences dependences(function);
  std::vector<InstructionId> order = low_pressure_order(function, dependences, target.register_files());
  hide_latency(function, dependences, target, order);

  std::vector<MachineInstruction> ordered;
  ordered.reserve(order.size());
  for (const InstructionId id : order) ordered.push_back(std::move(function.instructions[id]));
  function.instructions = std::move(ordered);
  recompute_flags(function, target.register_files());
}

} // namespace egc
