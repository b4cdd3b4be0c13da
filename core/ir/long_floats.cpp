// `x86_fp80` and `fp128`. The first has the operations of x87.egr, and all else is a call to a library.

#include "core/ir/translator.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

using llvm::APInt;
using llvm::CmpInst;
using Llvm = llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

namespace {

constexpr unsigned x87_width = 80, slot_width = 128;

/// As the names in the compiler's support library spell a type.
std::string_view mode_of(const Type& type) {
  if (type.kind == Type::Integer) return type.width == 64 ? "di" : "ti";
  return type.width == 16 ? "hf" : type.width == 32 ? "sf" : type.width == 64 ? "df" : type.width == 80 ? "xf" : "tf";
}

/// The name in the C library, without its suffix, of the function that takes and gives what an intrinsic does.
std::string_view c_name(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> renamed[] = {{"minnum", "fmin"},
                                                                              {"maxnum", "fmax"},
                                                                              {"minimum", "fminimum"},
                                                                              {"maximum", "fmaximum"},
                                                                              {"minimumnum", "fminimum_num"},
                                                                              {"maximumnum", "fmaximum_num"}};
  static constexpr std::string_view same[] = {
      "acos",  "asin", "atan",  "atan2",     "ceil",   "cos",     "cosh", "exp",   "exp10",  "exp2",
      "floor", "fma",  "log",   "log10",     "llrint", "llround", "log2", "lrint", "lround", "nearbyint",
      "pow",   "rint", "round", "roundeven", "sin",    "sinh",    "sqrt", "tan",   "tanh",   "trunc"};
  for (const auto& [own, other] : renamed)
    if (own == name) return other;
  return llvm::is_contained(same, name) ? name : std::string_view();
}

} // namespace

/// Translates one instruction.
class Translator::LongFloats {
public:
  LongFloats(Translator& translator, const Llvm& source) : t_(translator), source_(source) {}

  Fields translate() {
    switch (const unsigned code = source_.getOpcode()) {
    case Llvm::FAdd:
    case Llvm::FSub:
    case Llvm::FMul:
    case Llvm::FDiv: return {arithmetic(source_.getOpcodeName(), operand(0), operand(1)).id};
    case Llvm::FRem: return {in_libm("fmod", {operand(0), operand(1)}, result()).id};
    case Llvm::FNeg: return {with_mask(Xor, operand(0), sign())};
    case Llvm::FCmp: return {compare(llvm::cast<llvm::FCmpInst>(source_).getPredicate())};
    case Llvm::FPExt:
    case Llvm::FPTrunc: return {convert(operand(0), result()).id};
    case Llvm::SIToFP:
    case Llvm::UIToFP: return {from_integer(code == Llvm::SIToFP)};
    case Llvm::FPToSI:
    case Llvm::FPToUI: return {to_integer(code == Llvm::FPToSI)};
    case Llvm::Call: return call(llvm::cast<llvm::CallInst>(source_));
    default: return {};
    }
  }

private:
  Typed operand(unsigned index) { return t_.typed(source_.getOperand(index)); }
  Type result() const { return t_.type_of(&source_); }
  APInt sign() const { return APInt::getSignMask(result().width); }
  Typed resized(const Typed& value, unsigned width, Primitive extension) {
    return {t_.resize(value.id, 1, width, extension), integer_type(width)};
  }
  ValueId with_mask(Primitive code, const Typed& value, const APInt& mask) {
    return t_.emit(Operator(code, value.type.width), {value.id, t_.constant(mask)});
  }

  static auto ids(llvm::ArrayRef<Typed> values) {
    return llvm::map_to_vector(values, [](const Typed& value) { return value.id; });
  }
  static auto types(llvm::ArrayRef<Typed> values) {
    return llvm::map_to_vector(values, [](const Typed& value) { return value.type; });
  }
  Typed apply(const std::string& name, llvm::ArrayRef<Typed> operands, const Type& type) {
    return {t_.emit_operation(name, ids(operands), types(operands), type), type};
  }
  /// The x87's operations take and give whole slots.
  Typed in_x87(std::string_view name, llvm::SmallVector<Typed, 2> operands, const Type& type) {
    for (Typed& operand : operands)
      if (operand.type.width == x87_width) operand = resized(operand, slot_width, AnyExt);
    const Typed whole =
        apply(fmt::format("x87.{}", name), operands, type.width == x87_width ? integer_type(slot_width) : type);
    return {t_.slice(whole.id, 0, type.width), type};
  }
  Typed in_library(const std::string& name, llvm::ArrayRef<Typed> operands, const Type& type) {
    return {t_.call_library(name, ids(operands), types(operands), type)[0], type};
  }
  Typed in_libm(std::string_view name, llvm::ArrayRef<Typed> operands, const Type& type) {
    return in_library(fmt::format("{}{}", name, operands[0].type.width == x87_width ? "l" : "f128"), operands, type);
  }

  Typed arithmetic(std::string_view name, const Typed& a, const Typed& b) {
    return a.type.width == x87_width ? in_x87(name, {a, b}, a.type)
                                     : in_library(fmt::format("__{}tf3", name.substr(1)), {a, b}, a.type);
  }

  ValueId compare(CmpInst::Predicate predicate) {
    if (predicate == CmpInst::FCMP_FALSE) return t_.constant({1, 0});
    if ((predicate & CmpInst::FCMP_UNO) != 0)
      return t_.emit(Operator(Xor, 1), {compare(CmpInst::getInversePredicate(predicate)), t_.constant({1, 1})});
    Typed a = operand(0), b = operand(1);
    if (predicate == CmpInst::FCMP_OLT || predicate == CmpInst::FCMP_OLE) {
      std::swap(a, b);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    if (a.type.width == x87_width)
      return apply("x87." + CmpInst::getPredicateName(predicate).str(), in_x87("flags", {a, b}, integer_type(5)),
                   integer_type(1))
          .id;
    // Each of these functions gives a number that compares with zero as its first operand does with the second.
    const auto zero_is = [&](Primitive relation, std::string_view name) {
      return t_.emit(Operator(relation, 1, 32),
                     {t_.constant({32, 0}), in_library(fmt::format("__{}tf2", name), {a, b}, integer_type(32)).id});
    };
    switch (predicate) {
    case CmpInst::FCMP_OEQ: return zero_is(Eq, "eq");
    case CmpInst::FCMP_OGT: return zero_is(Slt, "gt");
    case CmpInst::FCMP_OGE: return zero_is(Sle, "ge");
    case CmpInst::FCMP_ORD: return zero_is(Eq, "unord");
    default: return t_.emit(Operator(And, 1), {zero_is(Ne, "ne"), zero_is(Eq, "unord")});
    }
  }

  Typed convert(const Typed& value, const Type& to) {
    const unsigned narrow = std::min(value.type.width, to.width), wide = std::max(value.type.width, to.width);
    const bool extends = to.width == wide;
    if (wide == x87_width && narrow >= 32)
      return in_x87(fmt::format("{}.{}", extends ? "from" : "to", narrow), {value}, to);
    return in_library(fmt::format("__{}{}{}2", extends ? "extend" : "trunc", mode_of(value.type), mode_of(to)), value,
                      to);
  }

  ValueId from_integer(bool is_signed) {
    const Typed whole = resized(operand(0), operand(0).type.width <= 64 ? 64 : 128, is_signed ? SExt : ZExt);
    const Type to = result();
    if (to.width == x87_width && whole.type.width == 64)
      return apply(is_signed ? "x87.sitofp" : "x87.uitofp", whole, to).id;
    return in_library(fmt::format("__float{}{}{}", is_signed ? "" : "un", mode_of(whole.type), mode_of(to)), whole, to)
        .id;
  }

  ValueId to_integer(bool is_signed) {
    const Typed value = operand(0);
    const Type to = integer_type(result().width <= 64 ? 64 : 128);
    const Typed whole =
        value.type.width == x87_width && to.width == 64
            ? apply("x87.fptoi", value, to)
            : in_library(fmt::format("__fix{}{}{}", is_signed ? "" : "uns", mode_of(value.type), mode_of(to)), value,
                         to);
    return resized(whole, result().width, ZExt).id;
  }

  /// For a function that gives its second result through a pointer.
  Fields with_second_result(std::string_view name, const Type& second) {
    const Typed value = operand(0), slot{t_.stack_slot({16, 16, 0}, 64), {Type::Pointer, false, 1, 64}};
    return {in_libm(name, {value, slot}, value.type).id, t_.emit(Operator(Load, second.width, 64, 1, 0), slot.id)};
  }

  Fields call(const llvm::CallInst& source) {
    const intrinsic::ID id = source.getIntrinsicID();
    if (id == intrinsic::not_intrinsic || !source.doesNotAccessMemory() ||
        !is_long_float(source.getOperand(0)->getType()))
      return {};
    const Typed x = operand(0);
    const bool has_int = source.arg_size() == 2 && source.getOperand(1)->getType()->isIntegerTy(32);
    switch (id) {
    case intrinsic::fabs: return {with_mask(And, x, ~sign())};
    case intrinsic::copysign:
      return {t_.emit(Operator(Or, x.type.width), {with_mask(And, x, ~sign()), with_mask(And, operand(1), sign())})};
    case intrinsic::arithmetic_fence: return {x.id};
    case intrinsic::fmuladd: return {arithmetic("fadd", arithmetic("fmul", x, operand(1)), operand(2)).id};
    case intrinsic::is_fpclass:
      return {apply("is.fpclass", {apply(fmt::format("same_class.{}", x.type.width), x, float_type(32)), operand(1)},
                    result())
                  .id};
    case intrinsic::sincos: return {in_libm("sin", x, x.type).id, in_libm("cos", x, x.type).id};
    case intrinsic::modf: return with_second_result("modf", x.type);
    default: break;
    }
    if (id == intrinsic::sqrt && x.type.width == x87_width) return {in_x87("sqrt", {x}, x.type).id};
    if (id == intrinsic::ldexp && has_int) return {in_libm("ldexp", {x, operand(1)}, x.type).id};
    if (id == intrinsic::powi && has_int)
      return {in_library(fmt::format("__powi{}2", mode_of(x.type)), {x, operand(1)}, x.type).id};
    if (id == intrinsic::frexp && source.getType()->getStructElementType(1)->isIntegerTy(32))
      return with_second_result("frexp", integer_type(32));

    const std::string_view name = c_name(intrinsic_name(source));
    if (name.empty() || (source.getType()->isIntegerTy() && result().width > 64))
      throw Error("the intrinsic 'llvm.{}' is not supported on a float of {} bits", intrinsic_name(source).str(),
                  x.type.width);
    llvm::SmallVector<Typed, 3> operands;
    for (unsigned i = 0; i < source.arg_size(); ++i) operands.push_back(operand(i));
    return {in_libm(name, operands, result()).id};
  }

  Translator& t_;
  const Llvm& source_;
};

Translator::Fields Translator::long_float_arithmetic(const llvm::Instruction& source) {
  return LongFloats(*this, source).translate();
}

} // namespace egc::ir
