// Addresses, loads and stores.

#include "core/ir/address_spaces.h"
#include "core/ir/translator.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace egc::ir {

using llvm::APInt;
using namespace amdgpu;

namespace {

constexpr std::uint64_t max_stated_alignment = max_lanes * max_width / 8;

/// Evergreen numbers their space apart, but it is constant memory like any other.
bool is_into_implicit_arguments(const llvm::Value* pointer) {
  if (pointer->getType()->getPointerAddressSpace() != parameter_space) return false;
  while (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) pointer = step->getPointerOperand();
  const auto* call = llvm::dyn_cast<llvm::CallInst>(pointer);
  return call != nullptr && call->getCalledOperand()->getName() == "llvm.r600.implicitarg.ptr";
}

} // namespace

/// The constant part is added last, where an instruction's offset can take it.
ValueId Translator::address(const llvm::GEPOperator& source) {
  const Type type = type_of(&source);
  const unsigned lanes = type.lanes, width = type.width;
  auto in_each_lane = [&](const APInt& lane) {
    return constant(lanes == 1 ? lane : APInt::getSplat(type.bits(), lane));
  };
  auto spread = [&](const llvm::Value* operand) {
    return operand->getType()->isVectorTy() ? value(operand) : splat(value(operand), lanes);
  };
  const unsigned promises = KeepsObject | (source.hasNoUnsignedWrap() ? NoUnsignedWrap : 0);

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

/// Local and private memory are windows in the flat space, and their null pointer is -1.
ValueId Translator::cast_address(const llvm::Operator& source) {
  const Type from = type_of(source.getOperand(0)), to = type_of(&source);
  const ValueId pointer = value(source.getOperand(0));
  const unsigned lanes = to.lanes;
  if (from.width == 64 && to.width == 64) return pointer;
  if (from.address_space == short_constant_space || to.address_space == short_constant_space)
    return resize(pointer, lanes, to.width, ZExt);
  const bool widens = to.address_space == flat_space;
  const unsigned window = (widens ? from : to).address_space;
  if ((!widens && from.address_space != flat_space) || (window != local_space && window != private_space))
    throw Error("a cast from address space {} to {} is not supported", from.address_space, to.address_space);

  auto null = [&](const Type& type) {
    return constant(type.width == 64 ? APInt::getZero(type.bits()) : APInt::getAllOnes(type.bits()));
  };
  ValueId cast = resize(pointer, lanes, to.width, ZExt);
  if (widens) {
    const ValueId aperture = environment(window == local_space ? "egc.aperture.local" : "egc.aperture.private", 32);
    cast = lanes == 1 ? emit(Operator(Concat, 32, 32), {pointer, aperture})
                      : emit(Operator(Or, to.bits()),
                             {cast, splat(emit(Operator(Concat, 32, 32), {constant({32, 0}), aperture}), lanes)});
  }
  if (llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(source.getOperand(0)->stripInBoundsOffsets())) return cast;
  const ValueId is_null = emit(Operator(Eq, lanes, from.width), {pointer, null(from)});
  return emit(Operator(Select, lanes, to.width), {is_null, null(to), cast});
}

/// A load or store: one access of whole bytes for each field.
Translator::Fields Translator::access(const llvm::Instruction& source) {
  const bool is_store = llvm::isa<llvm::StoreInst>(source);
  const llvm::AtomicOrdering ordering =
      is_store ? llvm::cast<llvm::StoreInst>(source).getOrdering() : llvm::cast<llvm::LoadInst>(source).getOrdering();
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&source);
  const Type pointer_type = type_of(pointer);
  if (pointer_type.address_space == short_constant_space)
    if (const std::string* high = function_.attribute("amdgpu-32bit-address-high-bits");
        high != nullptr && *high != "0")
      throw Error("the attribute 'amdgpu-32bit-address-high-bits' is not supported");
  const unsigned space = is_into_implicit_arguments(pointer) ? constant_space : pointer_type.address_space;
  const Fields stored = is_store ? fields(source.getOperand(0)) : Fields();
  Fields loaded;
  unsigned next = 0;
  release(source, ordering);
  for (const Field& field : pieces_of(llvm::getLoadStoreType(&source), layout_)) {
    const unsigned size = type_of(field.type).bits(), padded = llvm::alignTo(size, 8);
    const std::uint64_t alignment = llvm::commonAlignment(llvm::getLoadStoreAlignment(&source), field.offset).value();
    if (source.isAtomic() && (size > 64 || 8 * alignment < size))
      throw Error("an atomic access must be aligned to its size, and have at most 64 bits");
    Fields operands{value(pointer)};
    if (field.offset != 0)
      operands[0] = emit(Operator(Add, 1, pointer_type.width),
                         {operands[0], constant({pointer_type.width, field.offset})}, KeepsObject);
    if (is_store) operands.push_back(resize(stored[next++], 1, padded, ZExt));
    if (is_store && needs_full_fence(source, ordering)) {
      emit_effect("atomic.xchg", Operator(0, padded, pointer_type.width, false, space).parameters, operands);
      acquire(source, ordering);
      continue;
    }
    const ValueId id =
        emit(Operator(is_store ? Store : Load, padded, pointer_type.width, std::min(alignment, max_alignment), space),
             operands);
    Instruction& access = function_.body[id];
    access.alignment = std::min(alignment, max_stated_alignment);
    access.padding = padded - size;
    access.is_volatile = source.isVolatile() || source.isAtomic();
    access.is_streaming = source.hasMetadata(llvm::LLVMContext::MD_nontemporal);
    access.is_invariant = source.hasMetadata(llvm::LLVMContext::MD_invariant_load);
    if (!is_store) loaded.push_back(slice(id, 0, size));
  }
  if (!is_store) acquire(source, ordering);
  return loaded;
}

/// The address in an entry of a constant table, which holds its distance from the table.
ValueId Translator::load_relative(const llvm::CallInst& source) {
  const unsigned width = type_of(&source).width;
  const ValueId table = value(source.getArgOperand(0));
  const ValueId entry =
      emit(Operator(Add, 1, width), {table, resize(value(source.getArgOperand(1)), 1, width, SExt)}, KeepsObject);
  const ValueId distance = emit(Operator(Load, 32, width, 1, flat_space), {entry});
  return emit(Operator(Add, 1, width), {table, resize(distance, 1, width, SExt)});
}

} // namespace egc::ir
