#pragma once

// Other lists of instructions for `low_pressure_order` to reach first, where its own order crowds the registers.
// Each takes any valid order.

#include "isel/schedule/dependences.h"

namespace egc {

/// The effects, each after the last instructions that can work on what was loaded before it. An effect waits for all
/// earlier loads, whose values would otherwise pile up.
std::vector<InstructionId> effects_after_consumers(const Dependences& dependences,
                                                   std::span<const InstructionId> order);

/// The instructions with several users, those farthest from the end first. Chains that feed each other then advance
/// together, where a search would run ahead along one and keep its values for the others.
std::vector<InstructionId> shared_values_by_height(const Dependences& dependences,
                                                   std::span<const InstructionId> order);

/// Every instruction. One that ends more words than it defines moves up to just after its last operand.
std::vector<InstructionId> relief_first(const Dependences& dependences, std::span<const InstructionId> order);

/// The same for one that defines no more than it ends, together with the operands that are only for it. A sum that
/// nothing needs until the end then keeps up with its terms.
std::vector<InstructionId> stragglers_first(const Dependences& dependences, std::span<const InstructionId> order);

} // namespace egc
