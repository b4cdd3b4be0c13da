#pragma once

#include "isel/prepare/editor.h"

#include <llvm/ADT/DenseMap.h>

namespace egc {

/// Turns reads and writes of numbered variables into values, with phis only where a variable is live. Each block's
/// accesses must come in their order.
class SsaBuilder {
public:
  SsaBuilder(Editor& editor, std::vector<ir::Type> types)
      : editor_(editor), types_(std::move(types)), changes_later_(types_.size()) {}

  unsigned bits(unsigned variable) const { return types_[variable].bits(); }
  ValueId read(unsigned variable, BlockId block);
  void write(unsigned variable, BlockId block, ValueId value);
  /// Gives the phis their operands and their blocks. Many are needless, and tidying drops them.
  void finish();

private:
  struct Join {
    BlockId block;
    unsigned variable;
    ValueId phi;
    auto operator<=>(const Join&) const = default;
  };

  ValueId at_end(unsigned variable, BlockId block);

  Editor& editor_;
  const std::vector<ir::Type> types_;
  std::vector<bool> changes_later_; // Than the first block.
  llvm::DenseMap<std::pair<unsigned, BlockId>, ValueId> latest_;
  std::vector<Join> joins_;
};

} // namespace egc
