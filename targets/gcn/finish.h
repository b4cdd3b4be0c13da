#pragma once

// The passes around allocation, in the order in which they run.

#include "isel/liveness.h"
#include "targets/gcn/cpu.h"
#include "targets/gcn/listing.h"

namespace egc::gcn {

/// Keeps registers that a memory instruction may still be reading from being reused at once, which would cost a wait.
void hold_memory_operands(MachineFunction& code, const Cpu& cpu, const Isa& isa);

/// Tells the allocator which results would have a shorter encoding in the register of an input.
void prefer_short_forms(MachineFunction& code, const Isa& isa);
/// Gives the blocks words for the exec masks that they save and restore.
void keep_exec_masks(MachineFunction& code, const Isa& isa);
/// Where m0 has other uses, tells the allocator that LDS accesses overwrite it.
void share_m0(MachineFunction& code, const Cpu& cpu, const Isa& isa);

/// One past the highest register that is written in each location.
Pressure count_registers(const MachineFunction& code);
/// Gives the real instructions: moves become copies, and copies of what a register already holds are dropped.
/// Spilled SGPRs go to the VGPRs from `first_holder` on.
Listing expand_moves(const ir::Function& kernel, MachineFunction& code, unsigned first_holder, const Target& target,
                     const Cpu& cpu, const Isa& isa);
/// Appends a block's change to the exec mask, and a branch for each edge. A block's label is its number.
void expand_exit(const MachineBlock& block, const MachineInstruction& exit, const Isa& isa, Listing& listing);
/// Drops the restores of the exec mask, the skips over arms and the tests of vcc that are not needed.
void tidy_exec(Listing& listing, const Target& target, const Cpu& cpu, const Isa& isa);
/// Threads jumps, falls through, and drops what nothing leads to.
void tidy_branches(Listing& listing);
/// Before GFX9, m0 bounds LDS addresses.
void open_lds(Listing& listing, const Cpu& cpu, const Isa& isa);
/// Takes the short encodings, where a lane mask has been given vcc or a result the register of an input.
void shrink(Listing& listing, const Target& target, const Isa& isa);
void insert_waits(Listing& listing, const Cpu& cpu, const Isa& isa);
void avoid_hazards(Listing& listing, const Cpu& cpu, const Isa& isa);
void extend_branches(Listing& listing, const Target& target);
void print_body(const ir::Function& kernel, const Listing& listing, const Isa& isa, std::string& out);

} // namespace egc::gcn
