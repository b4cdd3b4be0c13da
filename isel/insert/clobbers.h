#pragma once

#include "isel/prepare/memory/objects.h"

#include <llvm/ADT/DenseMap.h>

namespace egc {

/// Finds when the function may write the memory that a load reads.
class Clobbers {
public:
  enum When : std::uint8_t { Never, OnlyLater, Earlier };

  Clobbers(const ir::Function& function, const Target& target);

  /// The instructions with effects are given in order, with a call of `begin_block` before each block's.
  void begin_block(BlockId block) { written_ = on_entry_[block]; }
  void pass(ir::ValueId write) { written_ |= writes_.lookup(write); }
  When of(const ir::Instruction& load) const;
  bool has_written() const { return written_ != 0; }

private:
  /// A bit for each of `regions_`, and the top one for any other memory.
  using Regions = std::uint64_t;
  static constexpr Regions anything = Regions(1) << 63;

  Regions written_by(const ir::Instruction& write);

  const ir::Function& function_;
  const Target& target_;
  llvm::SmallVector<Region, 4> regions_;
  llvm::SmallDenseMap<ir::ValueId, Regions, 8> writes_;
  std::vector<Regions> on_entry_;
  Regions written_ = 0, ever_written_ = 0;
};

} // namespace egc
