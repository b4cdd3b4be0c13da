// Which of LLVM's types the reader takes, and their fields.

#include "core/ir/address_spaces.h"
#include "core/ir/parse/limits.h"
#include "core/ir/translator.h"

namespace egc::ir {

namespace {

constexpr unsigned max_fields = 256;

void add_fields(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout,
                llvm::SmallVectorImpl<Field>& fields) {
  if (!type->isAggregateType()) {
    fields.push_back({type, offset});
  } else if (!type->isSized() || type->isScalableTy()) {
    throw Error("the type '{}' is not supported", text_of(*type));
  } else if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      add_fields(record->getElementType(i), offset + layout.getStructLayout(record)->getElementOffset(i), layout,
                 fields);
  } else if (!type->isEmptyTy()) {
    llvm::Type* element = type->getArrayElementType();
    for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i)
      add_fields(element, offset + i * layout.getTypeAllocSize(element), layout, fields);
  }
  if (fields.size() > max_fields) throw Error("a value of more than {} fields is not supported", max_fields);
}

} // namespace

bool is_for_x86(const llvm::DataLayout& layout) {
  return layout.getStringRepresentation().find("-f80:") != std::string::npos;
}

bool is_long_float(const llvm::Type* type) {
  return type->isX86_FP80Ty() || type->isFP128Ty();
}

Type translate_type(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isIntegerTy() && type->getIntegerBitWidth() <= max_width) return integer_type(type->getIntegerBitWidth());
  llvm::Type* lane = type->getScalarType();
  const bool is_float =
      lane->isHalfTy() || lane->isFloatTy() || lane->isDoubleTy() || (is_long_float(type) && is_for_x86(layout));
  if (!(is_float || lane->isIntOrPtrTy()) || llvm::isa<llvm::ScalableVectorType>(type))
    throw Error("the type '{}' is not supported", text_of(*type));
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const std::uint64_t lanes = vector ? vector->getNumElements() : 1, width = layout.getTypeSizeInBits(lane);
  if (width > max_width) throw Error("the type '{}' is wider than the limit of {} bits", text_of(*lane), max_width);
  if (lanes > max_lanes) throw Error("the type '{}' has more than the limit of {} lanes", text_of(*type), max_lanes);
  const unsigned space = lane->isPointerTy() ? lane->getPointerAddressSpace() : 0;
  if (!llvm::isUInt<16>(space) || (lane->isPointerTy() && layout.getIndexSizeInBits(space) != width))
    throw Error("address space {} is not supported", space);
  if (space == amdgpu::region_space && !is_for_x86(layout))
    throw Error(
        "address space 2 is the global data share (GDS), which is not supported. It was once constant memory: {}",
        old_numbering_advice);
  const Type::Kind kind = is_float ? Type::Float : lane->isPointerTy() ? Type::Pointer : Type::Integer;
  return {kind, vector != nullptr, std::uint16_t(lanes), std::uint16_t(width), std::uint16_t(space)};
}

llvm::SmallVector<Field, 2> fields_of(llvm::Type* type, const llvm::DataLayout& layout) {
  llvm::SmallVector<Field, 2> fields;
  check_extent(type, layout);
  if (!type->isVoidTy()) add_fields(type, 0, layout, fields);
  return fields;
}

} // namespace egc::ir
