// Addresses, loads and stores.

#include "core/ir/translator.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace egc::ir {

using llvm::APInt;

namespace {

constexpr std::uint64_t max_alignment = 64, max_stated_alignment = max_lanes * max_width / 8;

} // namespace

/// The constant part is added last, where an instruction's offset can take it.
ValueId Translator::address(const llvm::GEPOperator& source) {
  const Type type = type_of(&source);
  const unsigned lanes = type.lanes, width = type.width;
  auto in_each_lane = [&](const APInt& lane) { return constant(APInt::getSplat(type.bits(), lane)); };
  auto spread = [&](const llvm::Value* operand) {
    return operand->getType()->isVectorTy() ? value(operand) : splat(value(operand), lanes);
  };
  const unsigned promises = source.hasNoUnsignedWrap() ? NoUnsignedWrap : 0;

  ValueId sum = spread(source.getPointerOperand());
  APInt offset = APInt::getZero(width);
  for (auto step = llvm::gep_type_begin(source); step != llvm::gep_type_end(source); ++step) {
    if (step.getIndexedType()->isScalableTy())
      throw Error("the type '{}' is not supported", text_of(*step.getIndexedType()));
    const llvm::Value* index = step.getOperand();
    if (llvm::StructType* record = step.getStructTypeOrNull()) {
      const unsigned field = llvm::cast<llvm::Constant>(index)->getUniqueInteger().getZExtValue();
      offset += layout_.getStructLayout(record)->getElementOffset(field);
      continue;
    }
    const APInt stride = APInt(64, step.getSequentialElementStride(layout_)).zextOrTrunc(width);
    if (const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(index)) {
      offset += fixed->getValue().sextOrTrunc(width) * stride;
      continue;
    }
    ValueId term = resize(spread(index), lanes, width, SExt);
    if (!stride.isPowerOf2())
      term = emit(Operator(Mul, lanes, width), {term, in_each_lane(stride)});
    else if (!stride.isOne())
      term = emit(Operator(Shl, lanes, width), {term, in_each_lane({width, stride.logBase2()})});
    sum = emit(Operator(Add, lanes, width), {sum, term}, promises);
  }
  return offset.isZero() ? sum : emit(Operator(Add, lanes, width), {sum, in_each_lane(offset)}, promises);
}

/// A load or store: one access of whole bytes for each field.
Translator::Fields Translator::access(const llvm::Instruction& source) {
  if (source.isAtomic()) throw Error("an atomic {} is not supported", source.getOpcodeName());
  const bool is_store = llvm::isa<llvm::StoreInst>(source);
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&source);
  const Type pointer_type = type_of(pointer);
  const Fields stored = is_store ? fields(source.getOperand(0)) : Fields();
  Fields loaded;
  unsigned next = 0;
  for (const Field& field : fields_of(llvm::getLoadStoreType(&source), layout_)) {
    const unsigned size = translate_type(field.type, layout_).bits(), padded = llvm::alignTo(size, 8);
    const std::uint64_t alignment = llvm::commonAlignment(llvm::getLoadStoreAlignment(&source), field.offset).value();
    Fields operands{value(pointer)};
    if (field.offset != 0)
      operands[0] =
          emit(Operator(Add, 1, pointer_type.width), {operands[0], constant({pointer_type.width, field.offset})});
    if (is_store) operands.push_back(resize(stored[next++], 1, padded, ZExt));
    const ValueId id = emit(Operator(is_store ? Store : Load, padded, pointer_type.width,
                                     std::min(alignment, max_alignment), pointer_type.address_space),
                            operands);
    function_.body[id].alignment = std::min(alignment, max_stated_alignment);
    function_.body[id].is_volatile = source.isVolatile();
    function_.body[id].padding = padded - size;
    if (!is_store) loaded.push_back(slice(id, 0, size));
  }
  return loaded;
}

} // namespace egc::ir
