#pragma once

#include "isel/machine.h"

namespace egc {

/// Gathers the instructions that a pass adds and drops, while the code stays as it is, and then makes all the changes.
class Splice {
public:
  explicit Splice(MachineFunction& function) : code_(function.instructions) {}

  /// Those for one place keep their order. The reference lasts until the next is added.
  MachineInstruction& insert_before(const MachineInstruction& place, MachineInstruction added) {
    return insert(&place - code_.data(), std::move(added));
  }
  MachineInstruction& insert_after(const MachineInstruction& place, MachineInstruction added) {
    return insert(&place - code_.data() + 1, std::move(added));
  }
  void erase(const MachineInstruction& instruction) { erased_.push_back(&instruction - code_.data()); }

  void apply();

private:
  MachineInstruction& insert(std::uint32_t index, MachineInstruction&& added) {
    places_.emplace_back(index, added_.size());
    return added_.emplace_back(std::move(added));
  }
  void remove_erased();
  void move_in_added();

  std::vector<MachineInstruction>& code_;
  std::vector<MachineInstruction> added_;
  llvm::SmallVector<std::pair<std::uint32_t, std::uint32_t>> places_; // In the code, and among the added.
  llvm::SmallVector<std::uint32_t> erased_;
};

} // namespace egc
