#pragma once

// What a wave finds in its registers when it starts.

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

/// Those that are enabled fill the SGPRs from s0, in this order.
enum class Input : std::uint8_t {
  // The user SGPRs. Without HSA, there is only the segment's address.
  ScratchDescriptor,
  Packet,
  Queue,
  Segment,
  DispatchId,
  FlatScratch,
  // The system SGPRs.
  GroupX,
  GroupY,
  GroupZ,
  WaveOffset,
  // On GFX9, the prologue copies these from special registers.
  LocalAperture,
  PrivateAperture,
  End,
};

unsigned words_of(Input input);

struct Inputs {
  std::uint16_t enabled = 0;
  std::uint16_t last_item = 0; // The work-item ids are in v0 up to this register.

  bool has(Input input) const { return (enabled >> unsigned(input) & 1) != 0; }
  void enable(Input input) { enabled |= 1U << unsigned(input); }
  unsigned first_register(Input input) const;
  unsigned user_sgprs() const { return first_register(Input::GroupX); }
};

/// Its registers are only provisional, until `place_inputs` knows which others the code reads.
AbiBuilder::Value read_input(Input input, const Isa& isa, AbiBuilder& builder);
/// Enables the inputs that the extracted code reads, and gives them their registers.
void place_inputs(MachineFunction& code, const Cpu& cpu, const Isa& isa);
Inputs placed_inputs(const MachineFunction& code);

} // namespace egc::gcn
