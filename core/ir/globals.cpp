#include "core/ir/globals.h"

#include "core/ir/translator.h"

#include <llvm/IR/Constants.h>

namespace egc::ir {

using llvm::APInt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

// Zeros at the end of a variable do not count.
constexpr std::uint64_t max_data_bytes = 1 << 30;

void write_bits(const APInt& bits, std::uint64_t offset, Data& data) {
  const unsigned count = llvm::divideCeil(bits.getActiveBits(), 8);
  if (count == 0) return;
  if (offset + count > max_data_bytes) throw Error("an initialiser is larger than the limit of 1 GiB");
  data.bytes.resize(std::max<std::size_t>(data.bytes.size(), offset + count));
  llvm::StoreIntToMemory(bits, data.bytes.data() + offset, count);
}

} // namespace

Linkage linkage_of(const llvm::GlobalValue& global) {
  return global.hasLocalLinkage() ? Linkage::Internal : global.isWeakForLinker() ? Linkage::Weak : Linkage::External;
}

Visibility visibility_of(const llvm::GlobalValue& global) {
  return global.hasHiddenVisibility()      ? Visibility::Hidden
         : global.hasProtectedVisibility() ? Visibility::Protected
                                           : Visibility::Default;
}

Globals::Globals(const llvm::Module& module) : layout_(module.getDataLayout()) {
  for (const llvm::GlobalValue& global : module.global_values()) {
    ids_[&global] = values_.size();
    values_.push_back(&global);
  }
}

Symbol Globals::describe(const llvm::GlobalValue& global) const {
  const auto* object = dyn_cast<llvm::GlobalObject>(global.stripPointerCastsAndAliases());
  if (object == nullptr || isa<llvm::GlobalIFunc>(object))
    throw Error("the alias '{}' is not supported", global.getName().str());
  if (object->isThreadLocal()) throw Error("the thread-local variable '{}' is not supported", global.getName().str());
  const std::uint32_t id = ids_.at(object);
  Symbol symbol{.name = object->hasName() ? object->getName().str() : fmt::format("__unnamed_{}", id),
                .id = id,
                .is_function = isa<llvm::Function>(object),
                .is_defined = !object->isDeclaration(),
                .linkage = linkage_of(*object),
                .visibility = visibility_of(*object),
                .address_space = std::uint16_t(object->getAddressSpace()),
                .is_preemptible = !object->isDSOLocal()};
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(object)) {
    llvm::Type* type = variable->getValueType();
    symbol.is_constant = variable->isConstant();
    if (type->isSized()) symbol.bytes = layout_.getTypeAllocSize(type);
    symbol.alignment =
        variable->getAlign().value_or(type->isSized() ? layout_.getABITypeAlign(type) : llvm::Align()).value();
  }
  return symbol;
}

Data Globals::data(const Symbol& variable) const {
  const auto& source = llvm::cast<llvm::GlobalVariable>((*this)[variable]);
  Data data{.is_undefined = !source.hasInitializer() || isa<llvm::UndefValue>(source.getInitializer())};
  if (!data.is_undefined) write(*source.getInitializer(), 0, data);
  return data;
}

void Globals::write(const llvm::Constant& value, std::uint64_t offset, Data& data) const {
  llvm::Type* type = value.getType();
  if (value.isNullValue() || isa<llvm::UndefValue>(value)) return;
  if (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0) {
    const Type vector = translate_type(type, layout_);
    APInt packed(vector.bits(), 0);
    for (unsigned i = 0; i < vector.lanes; ++i)
      if (const auto* lane = llvm::dyn_cast_or_null<llvm::ConstantInt>(value.getAggregateElement(i)))
        packed.insertBits(lane->getValue(), i * vector.width);
    return write_bits(packed, offset, data);
  }
  if ((type->isAggregateType() || type->isVectorTy()) && !isa<llvm::ConstantExpr>(value)) {
    auto* record = dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; const llvm::Constant* part = value.getAggregateElement(i); ++i) {
      const std::uint64_t stride =
          type->isVectorTy() ? layout_.getTypeStoreSize(part->getType()) : layout_.getTypeAllocSize(part->getType());
      write(*part, offset + (record ? layout_.getStructLayout(record)->getElementOffset(i) : i * stride), data);
    }
    return;
  }
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&value)) return write_bits(integer->getValue(), offset, data);
  if (const auto* real = dyn_cast<llvm::ConstantFP>(&value))
    return write_bits(real->getValue().bitcastToAPInt(), offset, data);

  const auto* expression = dyn_cast<llvm::ConstantExpr>(&value);
  const bool is_conversion = expression != nullptr && (expression->getOpcode() == llvm::Instruction::IntToPtr ||
                                                       expression->getOpcode() == llvm::Instruction::PtrToInt);
  const unsigned bits = layout_.getTypeSizeInBits(type);
  if (is_conversion && layout_.getTypeSizeInBits(expression->getOperand(0)->getType()) == bits)
    return write(*expression->getOperand(0), offset, data);
  if (type->isPointerTy()) {
    APInt addend(bits, 0);
    const auto* base = dyn_cast<llvm::GlobalValue>(value.stripAndAccumulateConstantOffsets(layout_, addend, true));
    if (base != nullptr && layout_.getTypeSizeInBits(base->getType()) == bits) {
      data.relocations.push_back({offset, bits / 8, describe(*base)});
      return write_bits(addend, offset, data);
    }
  }
  throw Error("the initialiser '{}' is not supported", text_of(value));
}

} // namespace egc::ir
