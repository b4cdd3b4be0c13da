// What each LLVM instruction becomes.

#include "core/ir/translator.h"
#include "core/ir/weights.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

using llvm::dyn_cast;
using Llvm = llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

namespace {

unsigned promises_of(const llvm::Operator& source) {
  unsigned promises = 0;
  if (const auto* wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&source))
    promises = (wrapping->hasNoSignedWrap() ? NoSignedWrap : 0) | (wrapping->hasNoUnsignedWrap() ? NoUnsignedWrap : 0);
  else if (const auto* narrowing = dyn_cast<llvm::TruncInst>(&source))
    promises =
        (narrowing->hasNoSignedWrap() ? NoSignedWrap : 0) | (narrowing->hasNoUnsignedWrap() ? NoUnsignedWrap : 0);
  else if (const auto* exact = dyn_cast<llvm::PossiblyExactOperator>(&source))
    promises = exact->isExact() ? Exact : 0;
  else if (const auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&source))
    promises = either->isDisjoint() ? Disjoint : 0;
  else if (const auto* widening = dyn_cast<llvm::PossiblyNonNegInst>(&source))
    promises = widening->hasNonNeg() ? NonNegative : 0;
  return promises;
}

} // namespace

/// Nothing for an instruction that has no file of its own.
std::optional<Translator::Fields> Translator::translate_apart(const Llvm& source) {
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&source))
    for (const auto family : {&Translator::hint, &Translator::masked_access, &Translator::x86_intrinsic})
      if (auto result = (this->*family)(*call)) return result;
  if (store_nontemporal(source)) return Fields();
  if (source.getNumOperands() == 0) return std::nullopt;
  const llvm::Type *type = source.getType(), *first = source.getOperand(0)->getType();
  Fields result;
  if (!piece_ && (is_in_pieces(type, layout_) || is_in_pieces(first, layout_)))
    result = in_pieces(source);
  else
    result = is_long_float(type) || is_long_float(first) ? long_float_arithmetic(source) : floating(source);
  return result.empty() ? std::nullopt : std::optional(std::move(result));
}

Translator::Fields Translator::translate(const llvm::Operator& source) {
  if (const auto* instruction = dyn_cast<Llvm>(&source))
    if (auto result = translate_apart(*instruction)) return std::move(*result);
  auto defined = [&](std::string_view name) {
    return operation(name, source, source.getNumOperands(), source.getType(), promises_of(source));
  };
  switch (source.getOpcode()) {
  case Llvm::Add: return {binary(source, Add)};
  case Llvm::Sub: return {binary(source, Sub)};
  case Llvm::Mul: return {binary(source, Mul)};
  case Llvm::UDiv:
  case Llvm::URem: return {divide(source, ZExt)};
  case Llvm::SDiv:
  case Llvm::SRem: return {divide(source, SExt)};
  case Llvm::And: return {binary(source, And)};
  case Llvm::Or: return {binary(source, Or)};
  case Llvm::Xor: return {binary(source, Xor)};
  case Llvm::Shl: return {defined("shl.any")};
  case Llvm::LShr: return {defined("lshr.any")};
  case Llvm::AShr: return {defined("ashr.any")};
  case Llvm::ICmp: return {compare(llvm::cast<llvm::ICmpInst>(source))};
  case Llvm::Select: return select(source);
  case Llvm::Trunc: return {cast(source, Slice)};
  case Llvm::ZExt: return {cast(source, ZExt)};
  case Llvm::SExt: return {cast(source, SExt)};
  case Llvm::UIToFP: return {cast(source, UIToFP)};
  case Llvm::SIToFP: return {cast(source, SIToFP)};
  case Llvm::FPExt: return {cast(source, FPExt)};
  case Llvm::FPTrunc: return {cast(source, FPTrunc)};
  case Llvm::FPToUI: return {defined("fptoui")};
  case Llvm::FPToSI: return {defined("fptosi")};
  case Llvm::PtrToInt:
  case Llvm::PtrToAddr:
  case Llvm::IntToPtr:
  case Llvm::BitCast: {
    const Type type = type_of(&source);
    return {resize(value(source.getOperand(0)), type.lanes, type.width, ZExt)};
  }
  case Llvm::Freeze: {
    Fields frozen = fields(source.getOperand(0));
    for (ValueId& field : frozen) field = emit(Operator(Freeze, bits(field)), {field});
    return frozen;
  }
  case Llvm::GetElementPtr: return {address(llvm::cast<llvm::GEPOperator>(source))};
  case Llvm::AddrSpaceCast: return {cast_address(source)};
  case Llvm::Alloca: return {allocate(llvm::cast<llvm::AllocaInst>(source))};
  case Llvm::AtomicRMW:
  case Llvm::AtomicCmpXchg: return atomic(llvm::cast<Llvm>(source));
  case Llvm::Fence: fence(llvm::cast<llvm::FenceInst>(source)); return {};
  case Llvm::Load:
  case Llvm::Store: return access(llvm::cast<Llvm>(source));
  case Llvm::ExtractElement:
  case Llvm::InsertElement: return {dynamic_lane(source)};
  case Llvm::ExtractValue: return aggregate(source, llvm::cast<llvm::ExtractValueInst>(source).getIndices());
  case Llvm::InsertValue: return aggregate(source, llvm::cast<llvm::InsertValueInst>(source).getIndices());
  case Llvm::VAArg: return call_builtin("va_arg", {value(source.getOperand(0))}, source.getType());
  case Llvm::Call: return call(llvm::cast<llvm::CallInst>(source));
  default: throw Error("the instruction '{}' is not supported", Llvm::getOpcodeName(source.getOpcode()));
  }
}

ValueId Translator::binary(const llvm::Operator& source, Primitive code) {
  const Type type = type_of(source.getOperand(0));
  const Operator op =
      describe(code).shape == Shape::Bitwise ? Operator(code, type.bits()) : Operator(code, type.lanes, type.width);
  return emit(op, {value(source.getOperand(0)), value(source.getOperand(1))}, promises_of(source));
}

/// At a width that is a power of two, which keeps the rules' proofs few.
ValueId Translator::divide(const llvm::Operator& source, Primitive extension) {
  const Type type = type_of(&source);
  Type wide = type;
  wide.width = std::max<unsigned>(8, llvm::bit_ceil(type.width));
  auto operand = [&](unsigned index) {
    return resize(value(source.getOperand(index)), type.lanes, wide.width, extension);
  };
  const std::string name = std::string(Llvm::getOpcodeName(source.getOpcode())) + ".any";
  const ValueId result = emit_operation(name, {operand(0), operand(1)}, {wide, wide}, wide, promises_of(source));
  return resize(result, type.lanes, type.width, extension);
}

/// An operation of the rule files, on the first operands of `source`.
ValueId Translator::operation(std::string_view name, const llvm::Operator& source, unsigned operands,
                              llvm::Type* result, unsigned promises) {
  llvm::SmallVector<ValueId, 4> values;
  llvm::SmallVector<Type, 4> types;
  for (unsigned i = 0; i < operands; ++i) {
    types.push_back(type_of(source.getOperand(i)));
    values.push_back(value(source.getOperand(i)));
  }
  return emit_operation(name, values, types, type_of(result), promises);
}

ValueId Translator::compare(const llvm::ICmpInst& source) {
  const Type type = type_of(source.getOperand(0));
  ValueId a = value(source.getOperand(0)), b = value(source.getOperand(1));
  llvm::CmpInst::Predicate predicate = source.getPredicate();
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)) {
    predicate = source.getSwappedPredicate();
    std::swap(a, b);
  }
  Primitive code = predicate == llvm::CmpInst::ICMP_EQ ? Eq : Ne;
  if (source.isRelational())
    code = llvm::ICmpInst::isLT(predicate) ? (source.isSigned() ? Slt : Ult) : (source.isSigned() ? Sle : Ule);
  return emit(Operator(code, type.lanes, type.width), {a, b}, source.hasSameSign() ? SameSign : 0);
}

ValueId Translator::cast(const llvm::Operator& source, Primitive code) {
  const Type from = type_of(source.getOperand(0)), to = type_of(&source);
  return emit(Operator(code, to.lanes, from.width, to.width), {value(source.getOperand(0))}, promises_of(source));
}

Translator::Fields Translator::select(const llvm::Operator& source) {
  const ValueId condition = value(source.getOperand(0));
  const unsigned lanes = bits(condition);
  Fields chosen = fields(source.getOperand(1));
  const Fields other = fields(source.getOperand(2));
  for (unsigned i = 0; i < chosen.size(); ++i) {
    chosen[i] = emit(Operator(Select, lanes, bits(chosen[i]) / lanes), {condition, chosen[i], other[i]});
    if (source.getType()->isFloatingPointTy()) function_.body[chosen[i]].type = type_of(&source);
    read_bias(llvm::cast<llvm::Instruction>(source), function_.body[chosen[i]]);
  }
  return chosen;
}

ValueId Translator::dynamic_lane(const llvm::Operator& source) {
  llvm::SmallVector<ValueId, 4> values;
  llvm::SmallVector<Type, 4> types;
  for (const llvm::Value* operand : source.operands()) {
    types.push_back(type_of(operand));
    values.push_back(value(operand));
  }
  // An index that loses bits was out of range, and so gives poison either way.
  values.back() = resize(values.back(), 1, 32, ZExt, NoUnsignedWrap);
  types.back().width = 32;
  return emit_operation(Llvm::getOpcodeName(source.getOpcode()), values, types, type_of(&source));
}

/// extractvalue or insertvalue.
Translator::Fields Translator::aggregate(const llvm::Operator& source, llvm::ArrayRef<unsigned> path) {
  Fields whole = fields(source.getOperand(0));
  llvm::Type* type = source.getOperand(0)->getType();
  std::size_t first = 0;
  for (const unsigned index : path) {
    if (type->isArrayTy())
      first += index * pieces_of(type->getArrayElementType(), layout_).size();
    else
      for (llvm::Type* earlier : type->subtypes().take_front(index)) first += pieces_of(earlier, layout_).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  if (source.getOpcode() == Llvm::ExtractValue)
    return Fields(llvm::ArrayRef(whole).slice(first, pieces_of(type, layout_).size()));
  llvm::copy(fields(source.getOperand(1)), whole.begin() + first);
  return whole;
}

Translator::Fields Translator::call(const llvm::CallInst& source) {
  const intrinsic::ID id = source.getIntrinsicID();
  if (id == intrinsic::not_intrinsic) return call_function(source);
  if (const auto results = frame_intrinsic(source)) return *results;
  if (memory_intrinsic(source)) return {};
  const llvm::StringRef full_name = intrinsic::getBaseName(id), name = intrinsic_name(source);
  const auto& user = llvm::cast<llvm::Operator>(static_cast<const Llvm&>(source));
  auto has_flag = [&] {
    return source.arg_size() == 2 && llvm::cast<llvm::Constant>(source.getOperand(1))->isOneValue();
  };
  auto count = [&](Primitive code) {
    if (has_flag()) return operation(name.str() + ".any", user, 1, source.getType());
    const Type type = type_of(&source);
    return emit(Operator(code, type.lanes, type.width), {value(source.getOperand(0))});
  };

  switch (id) {
  case intrinsic::ctlz: return {count(Ctlz)};
  case intrinsic::cttz: return {count(Cttz)};
  case intrinsic::ctpop: return {count(Ctpop)};
  case intrinsic::abs: return {operation(name, user, 1, source.getType(), has_flag() ? NoSignedWrap : 0)};
  case intrinsic::fptoui_sat: return {cast(user, FPToUISat)};
  case intrinsic::fptosi_sat: return {cast(user, FPToSISat)};
  case intrinsic::load_relative: return {load_relative(source)};
  case intrinsic::threadlocal_address: return {value(source.getOperand(0))};
  default: break;
  }
  if (llvm::StringRef joining = name; joining.consume_front("vector.reduce."))
    return {reduce(joining, value(source.getOperand(0)), type_of(&source).width)};
  if (name.starts_with("vector.deinterleave")) {
    const Lanes whole = lanes(source.getOperand(0));
    Fields parts;
    for (unsigned first = 0, count = source.getType()->getStructNumElements(); first < count; ++first) {
      Lanes part;
      for (unsigned i = first; i < whole.size(); i += count) part.push_back(whole[i]);
      parts.push_back(join(part, type_of(source.getOperand(0)).width));
    }
    return parts;
  }
  if (const auto* checked = dyn_cast<llvm::WithOverflowInst>(&source)) {
    const Primitive code = checked->getBinaryOp() == Llvm::Add ? Add : checked->getBinaryOp() == Llvm::Sub ? Sub : Mul;
    return {binary(user, code),
            operation(name.split('.').first.str() + ".overflow", user, 2, source.getType()->getStructElementType(1))};
  }

  const bool is_pure = source.getCalledFunction()->doesNotAccessMemory() && !source.hasOperandBundles() &&
                       !source.getType()->isVoidTy() && !source.getType()->isAggregateType();
  if (!is_pure) throw Error("the intrinsic '{}' is not supported", full_name.str());
  if (!source.arg_empty() || !intrinsic::isTargetIntrinsic(id))
    return {operation(name, user, source.arg_size(), source.getType())};
  return {environment(full_name, type_of(&source).bits())};
}

} // namespace egc::ir
