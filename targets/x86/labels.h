#pragma once

#include "isel/machine.h"

namespace egc::x86 {

/// The names of an arranged function's blocks, and the jump tables that list them.
class Labels {
public:
  Labels(const ir::Function& function, const MachineFunction& code);

  std::string name(BlockId block) const;
  /// The targets of a table have no landing marks, so its jump must not be tracked.
  std::string_view prefix_of_jump(const MachineBlock& block) const;
  /// The alignment and labels that begin a block.
  void print_start(BlockId block, std::string& out) const;
  /// Labels whose addresses are taken, but that no `indirectbr` leads to, each get a byte at the function's end.
  void print_strays(std::string& out) const;
  void print_tables(std::string& out) const;

private:
  const ir::Function& function_;
  const MachineFunction& code_;
  std::vector<bool> is_target_;
  std::vector<std::pair<BlockId, std::uint32_t>> taken_; // The function's labels by block, the strays last.
};

} // namespace egc::x86
