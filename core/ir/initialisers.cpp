// The bytes and relocations that a variable starts with.

#include "core/ir/translator.h"

#include <llvm/IR/Constants.h>

namespace egc::ir {

using llvm::APInt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

// Zeros at the end of a variable do not count.
constexpr std::uint64_t max_data_bytes = 1 << 30;

std::uint8_t* room_for(std::uint64_t count, std::uint64_t offset, Data& data) {
  if (offset + count > max_data_bytes) throw Error("an initialiser is larger than the limit of 1 GiB");
  data.bytes.resize(std::max<std::size_t>(data.bytes.size(), offset + count));
  return data.bytes.data() + offset;
}

void write_bits(const APInt& bits, std::uint64_t offset, Data& data) {
  if (const unsigned count = llvm::divideCeil(bits.getActiveBits(), 8); count != 0)
    llvm::StoreIntToMemory(bits, room_for(count, offset, data), count);
}

/// Lanes that are not whole bytes have no gaps between them.
APInt packed_lanes(const llvm::Constant& vector) {
  const unsigned width = vector.getType()->getScalarSizeInBits();
  APInt packed(vector.getType()->getPrimitiveSizeInBits(), 0);
  for (unsigned i = 0; i * width < packed.getBitWidth(); ++i) {
    const llvm::Constant* lane = vector.getAggregateElement(i);
    if (const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(lane))
      packed.insertBits(number->getValue(), i * width);
    else if (!llvm::isa_and_present<llvm::UndefValue>(lane))
      throw Error("the initialiser '{}' is not supported", text_of(vector));
  }
  return packed;
}

} // namespace

Data Globals::data(const Symbol& variable) const {
  const auto& source = llvm::cast<llvm::GlobalVariable>((*this)[variable]);
  if (source.hasImplicitSection()) throw Error("a section that '#pragma clang section' names is not supported");
  Data data{.is_undefined = !source.hasInitializer() || isa<llvm::UndefValue>(source.getInitializer()),
            .placement = placement(source),
            .is_common = source.hasCommonLinkage(),
            .is_mergeable = source.isConstant() && source.hasLocalLinkage() && source.hasGlobalUnnamedAddr()};
  if (const llvm::Type* type = source.getValueType(); type->isArrayTy() && type->getArrayElementType()->isIntegerTy())
    data.element_bytes = layout_.getTypeAllocSize(type->getArrayElementType());
  if (!data.is_undefined) write(*source.getInitializer(), 0, data);
  return data;
}

/// Nothing for a scalar that no relocation expresses.
std::optional<Globals::Sum> Globals::evaluate(const llvm::Constant& value) const {
  if (value.getType()->isVectorTy()) return {};
  const unsigned bits = layout_.getTypeSizeInBits(value.getType());
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&value)) return Sum{integer->getValue()};
  if (const auto* real = dyn_cast<llvm::ConstantFP>(&value)) return Sum{real->getValue().bitcastToAPInt()};
  if (isa<llvm::ConstantData>(value)) return Sum{APInt::getZero(bits)};
  const auto* expression = dyn_cast<llvm::ConstantExpr>(&value);
  if (expression == nullptr) return Sum{APInt::getZero(bits), &value};

  std::optional<Sum> sum = evaluate(*expression->getOperand(0));
  if (!sum) return {};
  const bool has_symbol = sum->added != nullptr || sum->subtracted != nullptr;
  if (const auto* step = dyn_cast<llvm::GEPOperator>(expression)) {
    APInt offset = APInt::getZero(layout_.getIndexTypeSizeInBits(step->getType()));
    if (!step->accumulateConstantOffset(layout_, offset)) return {};
    sum->number += offset.sextOrTrunc(bits);
    return sum;
  }
  if (expression->isCast()) {
    const unsigned from = sum->number.getBitWidth();
    // Address spaces need not agree on null, or on the size of a pointer.
    const bool changes_space = expression->getOpcode() == llvm::Instruction::AddrSpaceCast;
    if (has_symbol ? bits > from || (changes_space && bits != from) : changes_space) return {};
    sum->number = sum->number.zextOrTrunc(bits);
    return sum;
  }

  std::optional<Sum> other = evaluate(*expression->getOperand(1));
  if (!other) return {};
  if (expression->getOpcode() == llvm::Instruction::Xor) {
    if (has_symbol || other->added != nullptr || other->subtracted != nullptr) return {};
    return Sum{sum->number ^ other->number};
  }
  if (expression->getOpcode() == llvm::Instruction::Sub)
    other = Sum{-other->number, other->subtracted, other->added};
  else if (expression->getOpcode() != llvm::Instruction::Add)
    return {};
  if (sum->added == other->subtracted) sum->added = other->subtracted = nullptr;
  if (sum->subtracted == other->added) sum->subtracted = other->added = nullptr;
  if ((sum->added && other->added) || (sum->subtracted && other->subtracted)) return {};
  return Sum{sum->number + other->number, sum->added ? sum->added : other->added,
             sum->subtracted ? sum->subtracted : other->subtracted};
}

void Globals::write(const llvm::Constant& value, std::uint64_t offset, Data& data) const {
  llvm::Type* type = value.getType();
  if (value.isNullValue() || isa<llvm::UndefValue>(value)) return;
  if (const auto* numbers = dyn_cast<llvm::ConstantDataSequential>(&value)) {
    const llvm::StringRef bytes = numbers->getRawDataValues().rtrim('\0');
    llvm::copy(bytes, room_for(bytes.size(), offset, data));
    return;
  }
  if (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0) return write_bits(packed_lanes(value), offset, data);
  if ((type->isAggregateType() || type->isVectorTy()) && !isa<llvm::ConstantExpr>(value)) {
    auto* record = dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; const llvm::Constant* part = value.getAggregateElement(i); ++i) {
      const std::uint64_t stride =
          type->isVectorTy() ? layout_.getTypeStoreSize(part->getType()) : layout_.getTypeAllocSize(part->getType());
      write(*part, offset + (record ? layout_.getStructLayout(record)->getElementOffset(i) : i * stride), data);
    }
    return;
  }

  const std::optional<Sum> sum = evaluate(value);
  const unsigned bits = layout_.getTypeSizeInBits(type);
  const bool is_relocatable = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  if (!sum || (sum->added != nullptr ? !is_relocatable : sum->subtracted != nullptr))
    throw Error("the initialiser '{}' is not supported", text_of(value));
  write_bits(sum->number, offset, data);
  if (sum->added == nullptr) return;
  Data::Relocation& relocation =
      data.relocations.emplace_back(Data::Relocation{offset, bits / 8, describe(*sum->added)});
  if (sum->subtracted != nullptr) relocation.subtracted = describe(*sum->subtracted);
  if (relocation.symbol.thread_model != ThreadModel::None)
    throw Error("the address of the thread-local variable '{}' is no constant", relocation.symbol.name);
}

} // namespace egc::ir
