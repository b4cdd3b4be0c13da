#include "isel/insert/clobbers.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

constexpr unsigned device_scope = 2;

} // namespace

Clobbers::Clobbers(const ir::Function& function, const Target& target)
    : function_(function), target_(target), on_entry_(function.blocks.size()) {
  std::vector<Regions> in_block(function.blocks.size());
  for (std::size_t block = 0; block < in_block.size(); ++block) {
    for (const ir::ValueId id : function.blocks[block].instructions)
      if (function.body[id].effect == ir::Effect::Writes)
        in_block[block] |= writes_[id] = written_by(function.body[id]);
    ever_written_ |= in_block[block];
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t block = 0; block < in_block.size(); ++block) {
      const Regions before = on_entry_[block];
      for (const BlockId from : function.blocks[block].predecessors)
        on_entry_[block] |= on_entry_[from] | in_block[from];
      changed |= on_entry_[block] != before;
    }
  }
}

Clobbers::Regions Clobbers::written_by(const ir::Instruction& write) {
  if (has_address(write)) {
    const Region region = region_of(function_, target_, write);
    const std::size_t index = llvm::find(regions_, region) - regions_.begin();
    if (index == 63) return anything;
    if (index == regions_.size()) regions_.push_back(region);
    return Regions(1) << index;
  }
  // The threads of a group run this function too. Whatever any of them writes may be visible after they meet.
  const std::string_view name = target_.library[target_.library.operations[write.op.code].name];
  const bool stays_in_group = name.ends_with("barrier") || (name == "fence" && write.op[0] < device_scope);
  return stays_in_group && target_.flow_model() != FlowModel::Free ? ~anything : anything;
}

Clobbers::When Clobbers::of(const ir::Instruction& load) const {
  const Region region = region_of(function_, target_, load);
  if (region.is_constant) return Never;
  Regions overlapping = anything;
  for (std::size_t i = 0; i < regions_.size(); ++i)
    if (may_overlap(function_, region, regions_[i])) overlapping |= Regions(1) << i;
  return (overlapping & ever_written_) == 0 ? Never : (overlapping & written_) == 0 ? OnlyLater : Earlier;
}

} // namespace egc
