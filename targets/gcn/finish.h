#pragma once

// The passes around allocation, in the order in which they run.

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

/// The counters of unfinished memory operations.
enum Counter : std::uint8_t { VmCount, ExpCount, LgkmCount };
constexpr unsigned counter_count = 3;

/// An allocated instruction, and what must stand before it.
struct Statement {
  MachineInstruction instruction;
  std::array<std::optional<std::uint8_t>, counter_count> wait{}; // s_waitcnt, until no more than these are left.
  unsigned idle = 0;                                             // Wait states of s_nop.

  bool waits() const { return wait[VmCount] || wait[ExpCount] || wait[LgkmCount]; }
};
using Listing = std::vector<Statement>;

/// Keeps registers that a memory instruction may still be reading from being reused at once, which would cost a wait.
void hold_memory_operands(MachineFunction& code, const Cpu& cpu, const Isa& isa);

/// How many words of scratch memory each lane needs.
unsigned spilled_words(const MachineFunction& code, const Isa& isa);
/// Gives the real instructions: moves become copies, and copies of what a register already holds are dropped.
Listing expand_moves(MachineFunction& code, const Target& target, const Cpu& cpu, const Isa& isa);
/// Before GFX9, m0 bounds LDS addresses.
void open_lds(Listing& listing, const Cpu& cpu, const Isa& isa);
/// Takes the short encodings, where lane masks have been given vcc.
void shrink(Listing& listing, const Target& target);
void insert_waits(Listing& listing, const Cpu& cpu, const Isa& isa);
void avoid_hazards(Listing& listing, const Cpu& cpu, const Isa& isa);
void print_body(const Listing& listing, const Isa& isa, std::string& out);
/// Appends the config section and the code.
void print_kernel(const ir::Function& kernel, unsigned number, const Listing& listing, unsigned spilled, const Cpu& cpu,
                  const Isa& isa, std::string& out);

} // namespace egc::gcn
