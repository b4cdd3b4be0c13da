#include "isel/prepare/ssa_builder.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

ValueId SsaBuilder::read(unsigned variable, BlockId block) {
  const auto [entry, is_new] = latest_.try_emplace({variable, block});
  if (!is_new) return entry->second;
  if (block == 0) return entry->second = editor_.undefined(bits(variable));
  const ValueId phi = editor_.make(Operator(Phi, bits(variable)), {});
  editor_[phi].type = types_[variable];
  joins_.push_back({block, variable, phi});
  return entry->second = phi;
}

void SsaBuilder::write(unsigned variable, BlockId block, ValueId value) {
  latest_[{variable, block}] = value;
  if (block != 0) changes_later_[variable] = true;
}

/// Passes over the blocks where no paths meet.
ValueId SsaBuilder::at_end(unsigned variable, BlockId block) {
  llvm::SmallVector<BlockId> passed;
  while (!latest_.contains({variable, block}) && editor_.block(block).predecessors.size() == 1)
    block = editor_.block(passed.emplace_back(block)).predecessors[0];
  const ValueId value = read(variable, block);
  for (const BlockId later : passed) latest_[{variable, later}] = value;
  return value;
}

void SsaBuilder::finish() {
  for (std::size_t next = 0; next < joins_.size(); ++next) {
    const Join join = joins_[next];
    if (!changes_later_[join.variable]) {
      editor_.replace(join.phi, read(join.variable, 0));
      continue;
    }
    for (const BlockId from : editor_.block(join.block).predecessors) {
      const ValueId operand = at_end(join.variable, from);
      editor_[join.phi].operands.push_back(operand);
    }
  }
  llvm::sort(joins_);
  for (auto join = joins_.begin(); join != joins_.end();) {
    const BlockId block = join->block;
    std::vector<ValueId> phis;
    for (; join != joins_.end() && join->block == block; ++join)
      if (changes_later_[join->variable]) phis.push_back(join->phi);
    std::vector<ValueId>& instructions = editor_.block(block).instructions;
    instructions.insert(instructions.begin() + std::ssize(editor_.phis(block)), phis.begin(), phis.end());
  }
}

} // namespace egc
