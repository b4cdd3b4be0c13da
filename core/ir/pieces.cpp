// Integers and vectors beyond the limits of the rules are held in pieces, of 64 bits or of 64 lanes.

#include "core/ir/translator.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

using Llvm = llvm::Instruction;

namespace {

constexpr unsigned max_pieces = 64;

bool is_wide_integer(const llvm::Type* type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > max_width;
}

unsigned lane_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector == nullptr ? 1 : vector->getNumElements();
}

bool is_long_vector(const llvm::Type* type) {
  return lane_count(type) > max_lanes;
}

void add_pieces(const Field& whole, const llvm::DataLayout& layout, llvm::SmallVectorImpl<Field>& pieces) {
  const bool is_vector = whole.type->isVectorTy();
  const unsigned units = is_vector ? lane_count(whole.type) : whole.type->getIntegerBitWidth();
  const unsigned step = is_vector ? max_lanes : limb_bits;
  if (units > max_pieces * step)
    throw Error("the type '{}' has more than the limit of {} {}", text_of(*whole.type), max_pieces * step,
                is_vector ? "lanes" : "bits");
  std::uint64_t offset = whole.offset;
  for (unsigned first = 0; first < units; first += step) {
    const unsigned count = std::min(step, units - first);
    pieces.push_back({is_vector ? llvm::FixedVectorType::get(whole.type->getScalarType(), count)
                                : static_cast<llvm::Type*>(whole.type->getWithNewBitWidth(count)),
                      offset});
    offset += layout.getTypeStoreSize(pieces.back().type);
  }
}

bool is_lane_wise(const Llvm& source) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&source);
  if (call == nullptr)
    return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                     llvm::GetElementPtrInst>(source);
  return call->doesNotAccessMemory() && is_long_vector(call->getType()) &&
         is_long_vector(call->getOperand(0)->getType()) && !call->getCalledOperand()->getName().contains(".vector.") &&
         !call->getCalledOperand()->getName().contains(".matrix.");
}

} // namespace

bool is_in_pieces(const llvm::Type* type, const llvm::DataLayout& layout) {
  return (is_wide_integer(type) || is_long_vector(type)) && is_for_x86(layout);
}

llvm::SmallVector<Field, 2> pieces_of(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isSingleValueType() && !is_in_pieces(type, layout)) return {{type, 0}};
  llvm::SmallVector<Field, 2> pieces;
  for (const Field& field : fields_of(type, layout))
    is_in_pieces(field.type, layout) ? add_pieces(field, layout, pieces) : pieces.push_back(field);
  return pieces;
}

Type Translator::type_of(llvm::Type* type) const {
  if (piece_ && is_long_vector(type)) type = pieces_of(type, layout_)[*piece_].type;
  const auto known = types_.find(type);
  return known != types_.end() ? known->second : types_.try_emplace(type, translate_type(type, layout_)).first->second;
}

/// Throws for a type that is not supported.
unsigned Translator::checked_lane_count(const llvm::Value* value) const {
  llvm::Type* type = value->getType();
  type_of(is_long_vector(type) ? pieces_of(type, layout_)[0].type : type);
  return lane_count(type);
}

/// A run of the bits of values that are laid end to end.
ValueId Translator::bits_of(llvm::ArrayRef<ValueId> parts, unsigned offset, unsigned size) {
  while (offset >= bits(parts[0])) offset -= bits(parts.consume_front());
  if (offset + size <= bits(parts[0])) return slice(parts[0], offset, size);
  const unsigned half = llvm::bit_ceil(size) / 2;
  const unsigned split = offset == 0 && half % bits(parts[0]) == 0 ? half : bits(parts[0]) - offset;
  return emit(Operator(Concat, split, size - split),
              {bits_of(parts, offset, split), bits_of(parts, offset + split, size - split)});
}

/// The low bits of values that are laid end to end, as the pieces of a type.
Translator::Fields Translator::regroup(llvm::ArrayRef<ValueId> parts, llvm::Type* type) {
  Fields result;
  for (const Field& piece : pieces_of(type, layout_))
    result.push_back(bits_of(parts, 8 * piece.offset, type_of(piece.type).bits()));
  return result;
}

/// Of a constant or a rearrangement of lanes.
Translator::Fields Translator::build_pieces(const llvm::Value* source) {
  const auto pieces = pieces_of(source->getType(), layout_);
  const Lanes all = source->getType()->isVectorTy() ? lanes(source) : Lanes();
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(source);
  Fields result;
  for (const auto [index, piece] : llvm::enumerate(pieces)) {
    const Type type = type_of(piece.type);
    if (type.is_vector)
      result.push_back(join(llvm::ArrayRef(all).slice(index * max_lanes, type.lanes), type.width));
    else if (number != nullptr)
      result.push_back(constant(number->getValue().extractBits(type.width, index * limb_bits)));
    else
      result.push_back(emit(Operator(Undef, type.width), {}));
  }
  return result;
}

/// While one piece of an instruction is translated, a long vector stands for that piece of it.
Translator::Fields Translator::fields_in_piece(const llvm::Value* source) {
  const unsigned piece = *std::exchange(piece_, std::nullopt);
  const Fields all = fields(source);
  piece_ = piece;
  return is_long_vector(source->getType()) ? Fields{all[piece]} : all;
}

/// Empty for an instruction that treats pieces as it does fields, or that egc cannot take apart.
Translator::Fields Translator::in_pieces(const Llvm& source) {
  llvm::Type *result = source.getType(), *first = source.getOperand(0)->getType();
  if (source.getOpcode() == Llvm::BitCast) return regroup(fields(source.getOperand(0)), result);
  if (is_wide_integer(result) || is_wide_integer(first)) return wide_arithmetic(source);

  Fields parts;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&source); call != nullptr && result->isIntegerTy()) {
    llvm::StringRef name = intrinsic_name(*call);
    if (!name.consume_front("vector.reduce.")) return {};
    const unsigned width = result->getIntegerBitWidth();
    for (const ValueId piece : fields(source.getOperand(0))) parts.push_back(reduce(name, piece, width));
    return {reduce(name, bits_of(parts, 0, parts.size() * width), width)};
  }
  if (!is_lane_wise(source)) return {};
  const std::size_t count = pieces_of(result, layout_).size();
  for (piece_ = 0; *piece_ < count; ++*piece_) parts.append(translate(llvm::cast<llvm::Operator>(source)));
  piece_.reset();
  return parts;
}

} // namespace egc::ir
