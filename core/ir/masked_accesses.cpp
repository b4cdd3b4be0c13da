// Masked loads and stores, gathers and scatters. Each lane is an access of its own, and one that is masked off goes to
// a spare stack slot, so there are no branches.

#include "core/ir/translator.h"

namespace egc::ir {

namespace intrinsic = llvm::Intrinsic;

std::optional<Translator::Fields> Translator::masked_access(const llvm::CallInst& source) {
  const intrinsic::ID id = source.getIntrinsicID();
  const bool is_packed = id == intrinsic::masked_expandload || id == intrinsic::masked_compressstore;
  const bool is_scattered = id == intrinsic::masked_gather || id == intrinsic::masked_scatter;
  if (!is_for_x86(layout_) ||
      (!is_packed && !is_scattered && id != intrinsic::masked_load && id != intrinsic::masked_store))
    return std::nullopt;

  // A load has pointer, mask and default lanes; a store has lanes, pointer and mask.
  const bool stores = source.getType()->isVoidTy();
  const llvm::Value *data = source.getArgOperand(stores ? 0 : 2), *pointer = source.getArgOperand(stores ? 1 : 0);
  const Type type = type_of(data);
  if (type.width % 8 != 0 || type_of(pointer).address_space != 0)
    throw Error("a masked access must be to whole bytes in address space 0");
  const ValueId mask = value(source.getArgOperand(stores ? 2 : 1)), zero = constant({64, 0});
  const ValueId spare = stack_slot({type.width / 8U, 1, 0}, 64), stride = constant({64, type.width / 8U});
  const Operator access(stores ? Store : Load, type.width, 64, 1, 0), choose_address(Select, 1, 64);

  ValueId next = value(pointer);
  Fields loaded;
  for (unsigned i = 0; i < type.lanes; ++i) {
    const ValueId is_on = slice(mask, i, 1), lane = slice(value(data), i * type.width, type.width);
    const ValueId address = emit(choose_address, {is_on, is_scattered ? slice(next, 64 * i, 64) : next, spare});
    if (stores)
      emit(access, {address, lane});
    else
      loaded.push_back(emit(Operator(Select, 1, type.width), {is_on, emit(access, address), lane}));
    if (!is_scattered)
      next = emit(Operator(Add, 1, 64), {next, is_packed ? emit(choose_address, {is_on, stride, zero}) : stride});
  }
  return stores ? Fields() : Fields{bits_of(loaded, 0, type.bits())};
}

} // namespace egc::ir
