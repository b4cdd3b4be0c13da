#pragma once

#include "targets/x86/frame.h"

#include <llvm/ADT/MapVector.h>

namespace egc::x86 {

inline bool is_pool_entry(const MachineOperand& operand, const Library& library) {
  return operand.kind == MachineOperand::Immediate && library[library.immediates[operand.immediate].name] == "pool";
}

/// By their number in the encoding.
inline constexpr std::string_view conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                                  "s", "ns", "p", "np", "l", "ge", "le", "g"};

/// Appends the operands of one allocated function in AT&T syntax, and gathers the constants that they name.
class Operands {
public:
  Operands(const ir::Function& function, const Frame& frame, const Library& library, const Locations& locations,
           std::string& out)
      : function_(function), frame_(frame), library_(library), locations_(locations), out_(out) {}

  /// `style` is what the instruction's `asm` has after the operand's colon.
  void print(const MachineInstruction& instruction, const MachineOperand& operand, std::string_view style);
  /// A register or a frame slot.
  void print_place(LocationId location, unsigned reg, unsigned bits = 64);
  void print_constant_pool();

private:
  struct Lanes {
    unsigned count, width;
  };

  Lanes declared_type(const MachineInstruction& instruction, const MachineOperand& operand) const;
  /// False if the style only varies the operand's usual text.
  bool print_styled(const MachineInstruction& instruction, const MachineOperand& operand, std::string_view style);
  void print_pool_entry(const llvm::APInt& value);
  void print_address(const MachineInstruction& instruction, const MachineOperand& operand);

  const ir::Function& function_;
  const Frame& frame_;
  const Library& library_;
  const Locations& locations_;
  std::string& out_;
  llvm::SmallMapVector<llvm::APInt, unsigned, 8> pool_; // With their numbers.
};

} // namespace egc::x86
