#pragma once

#include "core/ir/function.h"
#include "rules/library.h"

namespace egc::x86 {

/// The bits of each value that its users read, found by visiting the users first.
class Demands {
public:
  /// It starts with what leaves a block: results, conditions and the operands of phis.
  Demands(const ir::Function& function, const Library& library);

  bool is_read(ir::ValueId id) const { return read_[id].has_value(); }
  bool is_read(ir::ValueId id, unsigned byte, unsigned count) const;

  void read_byte(ir::ValueId id, unsigned byte) { bits_of(id).setBits(8 * byte, 8 * byte + 8); }
  /// Passes what is read of an instruction on to its operands.
  void read_operands(ir::ValueId id);

private:
  llvm::APInt& bits_of(ir::ValueId id);
  unsigned independent_lanes(const Operator& op) const;

  const ir::Function& function_;
  const Library& library_;
  std::vector<std::optional<llvm::APInt>> read_;
};

} // namespace egc::x86
