#pragma once

// In machine code, a call has the role Call or, if a rule chose it, the tag `call`. Its arguments and results are
// operands in fixed registers.

#include "targets/x86/registers.h"

#include <llvm/ADT/DenseMap.h>

namespace egc::x86 {

/// Before scheduling: gives each call a result in the flags, and marks those with the tag as clobbering.
void clobber_flags_at_calls(MachineFunction& code, const Library& library, const Locations& locations);

/// Before scheduling: has an indirect call read its callee from memory, where nothing else uses that load. The call
/// takes the load's form and annotation, and its inputs come first.
void fold_callee_loads(MachineFunction& code, const Library& library);

/// The arguments that are made from nothing, such as numbers and addresses. Scheduling and allocation do not see them:
/// each is made in its register after the moves that set up its call, so it needs no other register and no copy.
class ConstantArguments {
public:
  void take_from(MachineFunction& code);
  void put_into(MachineFunction& code);

private:
  llvm::DenseMap<std::uint32_t, std::vector<MachineInstruction>> by_state_; // The one that the call makes.
};

} // namespace egc::x86
