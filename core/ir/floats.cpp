// What LLVM's float instructions and intrinsics become.

#include "core/float_format.h"
#include "core/ir/translator.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace egc::ir {

using llvm::dyn_cast;
using Llvm = llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

namespace {

constexpr float any_error = std::numeric_limits<float>::infinity();
constexpr float estimate_error = 2.5;
constexpr float library_error = 4; // The IR sets no bound on `exp` and its like.

unsigned flags_of(const Llvm& source) {
  if (!llvm::isa<llvm::FPMathOperator>(source)) return 0;
  const llvm::FastMathFlags flags = source.getFastMathFlags();
  return (flags.noNaNs() ? NoNaNs : 0) | (flags.noInfs() ? NoInfinities : 0) |
         (flags.noSignedZeros() ? NoSignedZeros : 0) | (flags.allowReciprocal() ? AllowReciprocal : 0) |
         (flags.allowContract() ? AllowContraction : 0) | (flags.approxFunc() ? AllowApproximation : 0) |
         (flags.allowReassoc() ? AllowReassociation : 0);
}

/// Evergreen flushes every denormal `float` and no `half`, and only estimates quotients and roots, whatever the IR
/// says.
bool is_for_evergreen(const llvm::Function& source) {
  return source.getParent()->getTargetTriple().getArch() == llvm::Triple::r600;
}

/// How far from the exact result the source lets an operation be.
float allowed_error(std::string_view name, const Llvm& source) {
  const bool is_library = name.starts_with("math.") || name.starts_with("libm.");
  if (!is_library && name != "fdiv" && name != "sqrt" && name != "rsqrt") return 0;
  if (source.hasApproxFunc()) return any_error;
  const float stated = llvm::cast<llvm::FPMathOperator>(source).getFPAccuracy();
  return std::max(stated, is_library ? library_error : is_for_evergreen(*source.getFunction()) ? estimate_error : 0);
}

/// The endings of the names that the operation may have in the rule files, loosest first.
llvm::SmallVector<std::string_view, 8> endings(unsigned flags, float error) {
  const bool no_nans = (flags & NoNaNs) != 0, no_signs = (flags & NoSignedZeros) != 0;
  const std::pair<bool, std::string_view> all[] = {{error == any_error, ".afn"},
                                                   {error >= 2.5, ".ulp2.5"},
                                                   {error >= 2, ".ulp2"},
                                                   {error >= 1, ".ulp1"},
                                                   {(flags & AllowReciprocal) != 0, ".arcp"},
                                                   {no_nans && no_signs, ".nnan.nsz"},
                                                   {no_nans, ".nnan"},
                                                   {no_signs, ".nsz"},
                                                   {true, ".packed"},
                                                   {true, ""}};
  llvm::SmallVector<std::string_view, 8> allowed;
  for (const auto& [is_allowed, ending] : all)
    if (is_allowed) allowed.push_back(ending);
  return allowed;
}

std::optional<Primitive> primitive_named(std::string_view name) {
  if (name == "select") return Select;
  for (Opcode code = FAdd; is_float(code); ++code)
    if (describe(Primitive(code)).name == name) return Primitive(code);
  return std::nullopt;
}

Type with_lanes(Type type, unsigned lanes) {
  type.lanes = lanes;
  return type;
}

Type with_width(Type type, unsigned width) {
  type.width = width;
  return type;
}

/// One term of a sum, with the negations around it taken off.
struct Term {
  const llvm::Value* value;
  bool is_negated = false;

  const Llvm* contractible_product() {
    for (const auto* step = dyn_cast<Llvm>(value); step != nullptr; step = dyn_cast<Llvm>(value)) {
      if (step->getOpcode() != Llvm::FNeg)
        return step->getOpcode() == Llvm::FMul && step->hasAllowContract() ? step : nullptr;
      value = step->getOperand(0);
      is_negated = !is_negated;
    }
    return nullptr;
  }
};

FloatMode stated_mode(const llvm::Function& source) {
  auto flushes = [&](const llvm::fltSemantics& format) {
    using Mode = llvm::DenormalMode;
    const Mode mode = source.getDenormalMode(format);
    // Flushing results is only ever allowed, but flushing operands is demanded.
    if (mode.Input == Mode::PositiveZero || (mode.inputsAreZero() && mode.Output == Mode::IEEE))
      throw Error("the denormal mode '{}' is not supported", mode.str());
    return mode.inputsAreZero();
  };
  return {flushes(llvm::APFloat::IEEEsingle()), flushes(llvm::APFloat::IEEEdouble())};
}

} // namespace

FloatMode float_mode_of(const llvm::Function& source) {
  return is_for_evergreen(source) ? FloatMode{.flushes_float = true} : stated_mode(source);
}

/// Translates one instruction.
class Translator::Floats {
public:
  Floats(Translator& translator, const Llvm& source) : t_(translator), source_(source), flags_(flags_of(source)) {}

  Fields translate() {
    switch (source_.getOpcode()) {
    case Llvm::FAdd:
    case Llvm::FSub:
    case Llvm::FMul:
    case Llvm::FDiv: return {arithmetic()};
    case Llvm::FNeg:
    case Llvm::FRem: return {on_operands(source_.getOpcodeName())};
    case Llvm::FCmp: return {compare(llvm::cast<llvm::FCmpInst>(source_).getPredicate())};
    case Llvm::Select: return select();
    case Llvm::Call: return call(llvm::cast<llvm::CallInst>(source_));
    default: return {};
    }
  }

private:
  Typed operand(unsigned index) { return t_.typed(source_.getOperand(index)); }
  Typed lanes(const Typed& whole, unsigned first, unsigned count = 1) {
    if (whole.type.lanes == 1) return whole;
    return {t_.slice(whole.id, first * whole.type.width, count * whole.type.width), with_lanes(whole.type, count)};
  }
  Typed number(const llvm::APInt& value, const Type& type) {
    return {t_.constant(llvm::APInt::getSplat(type.bits(), value)), type};
  }

  /// The loosest operation of this name that the flags allow. A vector too long for it is taken apart.
  Typed apply(std::string_view name, llvm::ArrayRef<Typed> operands, const Type& result, unsigned flags = 0) {
    const float error = allowed_error(name, source_);
    llvm::SmallVector<ValueId, 3> ids;
    llvm::SmallVector<Type, 3> types, lane_types;
    for (const Typed& operand : operands) {
      ids.push_back(operand.id);
      types.push_back(operand.type);
      lane_types.push_back(with_lanes(operand.type, 1));
    }
    for (const std::string_view ending : endings(flags, error)) {
      const llvm::SmallString<32> joined{name, ending};
      const std::string_view full_name = joined.str();
      std::optional<Operator> op = t_.resolve_(full_name, types, result);
      if (const auto code = op ? std::nullopt : primitive_named(full_name))
        op = Operator(*code, result.lanes, types.back().width);
      if (op) {
        const ValueId id = t_.emit(*op, ids, flags);
        t_.function_.body[id].bits = result.bits();
        t_.function_.body[id].max_ulps = error;
        return {id, result};
      }
      if (result.lanes > 1 && t_.resolve_(full_name, lane_types, with_lanes(result, 1)))
        return in_two_parts(name, operands, result, flags);
    }
    throw Error("the operation '{}' is not supported", name);
  }

  Typed in_two_parts(std::string_view name, llvm::ArrayRef<Typed> operands, const Type& result, unsigned flags) {
    auto part = [&](unsigned first, unsigned count) {
      llvm::SmallVector<Typed, 3> parts;
      for (const Typed& operand : operands) parts.push_back(lanes(operand, first, count));
      return apply(name, parts, with_lanes(result, count), flags).id;
    };
    const unsigned split = std::bit_ceil(result.lanes) / 2;
    const ValueId low = part(0, split), high = part(split, result.lanes - split);
    return {t_.emit(Operator(Concat, t_.bits(low), t_.bits(high)), {low, high}), result};
  }

  ValueId on_operands(std::string_view name) {
    const auto* call = dyn_cast<llvm::CallInst>(&source_);
    llvm::SmallVector<Typed, 3> operands;
    for (const llvm::Value* value : call != nullptr ? call->args() : source_.operands())
      operands.push_back(t_.typed(value));
    return apply(name, operands, t_.type_of(&source_), flags_).id;
  }

  Typed negated_if(bool condition, const Typed& value) { return condition ? apply("fneg", value, value.type) : value; }

  Typed sum() {
    const Type type = t_.type_of(&source_);
    const Term terms[] = {{source_.getOperand(0)}, {source_.getOperand(1), source_.getOpcode() == Llvm::FSub}};
    auto whole = [&](const Term& term) { return negated_if(term.is_negated, t_.typed(term.value)); };
    // A product with no other use is the better one to absorb.
    const unsigned preferred = terms[0].value->hasOneUse() || !terms[1].value->hasOneUse() ? 0 : 1;
    for (const unsigned index : {preferred, 1 - preferred}) {
      Term term = terms[index];
      if (const Llvm* product = source_.hasAllowContract() ? term.contractible_product() : nullptr)
        return apply("fmuladd",
                     {whole({product->getOperand(0), term.is_negated}), t_.typed(product->getOperand(1)),
                      whole(terms[1 - index])},
                     type, flags_);
    }
    return apply("fadd", {whole(terms[0]), whole(terms[1])}, type, flags_);
  }

  /// For a quotient by a root. Both must allow the contraction and its error, and the rule files must have it.
  bool may_estimate_inverse_root() {
    const Type lane = with_lanes(t_.type_of(&source_), 1);
    auto allows = [](const Llvm& part) {
      return part.hasApproxFunc() || (part.hasAllowContract() && allowed_error("rsqrt", part) >= 2);
    };
    return allows(source_) && allows(*llvm::cast<Llvm>(source_.getOperand(1))) &&
           t_.resolve_("rsqrt.ulp2", {&lane, 1}, lane);
  }

  /// `(x + a) + b` as `x + (a + b)`, and the same for products.
  std::optional<ValueId> with_constants_joined() {
    const auto* inner = dyn_cast<Llvm>(source_.getOperand(0));
    const auto may_regroup = [&](const Llvm* step) {
      return step != nullptr && step->getOpcode() == source_.getOpcode() && step->isAssociative() &&
             llvm::isa<llvm::Constant>(step->getOperand(1));
    };
    if (!may_regroup(&source_) || !may_regroup(inner)) return std::nullopt;
    const std::string_view name = source_.getOpcodeName();
    const Type type = t_.type_of(&source_);
    const Typed joined = apply(name, {t_.typed(inner->getOperand(1)), operand(1)}, type);
    return apply(name, {t_.typed(inner->getOperand(0)), joined}, type, flags_).id;
  }

  /// An operation with its neutral element need not quieten a NaN, though it must flush a denormal.
  ValueId arithmetic() {
    using namespace llvm::PatternMatch;
    const Type type = t_.type_of(&source_);
    const llvm::Value* kept = nullptr;
    auto is = [&](const auto& pattern) { return match(&source_, pattern); };
    const bool negates = is(m_FNeg(m_Value(kept)));
    const bool is_neutral = negates || is(m_c_FAdd(m_Value(kept), m_NegZeroFP())) ||
                            is(m_FSub(m_Value(kept), m_PosZeroFP())) || is(m_c_FMul(m_Value(kept), m_FPOne())) ||
                            is(m_FDiv(m_Value(kept), m_FPOne())) ||
                            (source_.hasNoSignedZeros() && is(m_c_FAdd(m_Value(kept), m_PosZeroFP())));
    if (is_neutral && !stated_mode(*source_.getFunction()).flushes(type.width))
      return apply("canonicalize.any", negated_if(negates, t_.typed(kept)), type, flags_).id;
    if (const llvm::Value* square = nullptr;
        is(m_FDiv(m_FPOne(), m_Sqrt(m_Value(square)))) && may_estimate_inverse_root())
      return apply("rsqrt", t_.typed(square), type, flags_).id;
    if (const auto regrouped = with_constants_joined()) return *regrouped;
    const bool is_sum = source_.getOpcode() == Llvm::FAdd || source_.getOpcode() == Llvm::FSub;
    return is_sum ? sum().id : on_operands(source_.getOpcodeName());
  }

  ValueId compare(llvm::CmpInst::Predicate predicate) {
    using Compare = llvm::CmpInst;
    const Type type = t_.type_of(&source_);
    if (predicate == Compare::FCMP_FALSE || predicate == Compare::FCMP_TRUE)
      return number({1, predicate == Compare::FCMP_TRUE}, type).id;
    if (predicate == Compare::FCMP_ORD || (Compare::isUnordered(predicate) && predicate != Compare::FCMP_UNO))
      return t_.emit(Operator(Xor, type.lanes),
                     {compare(Compare::getInversePredicate(predicate)), compare(Compare::FCMP_TRUE)});
    const bool swaps = predicate == Compare::FCMP_OGT || predicate == Compare::FCMP_OGE;
    const llvm::StringRef name = Compare::getPredicateName(swaps ? Compare::getSwappedPredicate(predicate) : predicate);
    return apply("fcmp." + name.str(), {operand(swaps ? 1 : 0), operand(swaps ? 0 : 1)}, type, flags_).id;
  }

  Fields select() {
    const bool is_loose = (flags_ & (NoNaNs | NoSignedZeros)) != 0 && !source_.getType()->isAggregateType() &&
                          t_.type_of(source_.getOperand(0)).lanes == t_.type_of(&source_).lanes;
    return is_loose ? Fields{on_operands("select")} : Fields();
  }

  /// An exponent as 32 bits. Any beyond that range scales as far as one at its edge.
  Typed exponent() {
    Typed value = operand(1);
    const unsigned width = value.type.width;
    if (width > 32) {
      value = apply("smin", {value, number(llvm::APInt::getSignedMaxValue(32).sext(width), value.type)}, value.type);
      value = apply("smax", {value, number(llvm::APInt::getSignedMinValue(32).sext(width), value.type)}, value.type);
    }
    return {t_.resize(value.id, value.type.lanes, 32, SExt), with_width(value.type, 32)};
  }

  Fields decompose() {
    const Typed value = operand(0);
    const Type wanted = translate_type(source_.getType()->getStructElementType(1), t_.layout_);
    const ValueId exponent = apply("frexp.exponent", value, with_width(wanted, 32)).id;
    return {apply("frexp.mantissa", value, value.type).id, t_.resize(exponent, wanted.lanes, wanted.width, SExt)};
  }

  ValueId unary(std::string_view name) {
    const Typed value = operand(0);
    return apply(name, value, value.type, flags_).id;
  }

  /// A call if the target has the C library, and otherwise an operation that its rules compute.
  std::string elementary(std::string_view name) const {
    const Type single = float_type(32);
    return std::string(t_.resolve_("libm.exp", {&single, 1}, single) ? "libm." : "math.").append(name);
  }

  /// In place of a call, a small constant exponent takes a few products.
  ValueId integer_power() {
    constexpr unsigned most_exponent_bits = 8;
    const std::string name = elementary("powi");
    const Type type = t_.type_of(&source_);
    const auto* known = dyn_cast<llvm::ConstantInt>(source_.getOperand(1));
    if (!name.starts_with("libm.") || known == nullptr || !known->getValue().isSignedIntN(most_exponent_bits))
      return apply(name, {operand(0), exponent()}, type, flags_).id;
    const Typed one = number(FloatFormat(type.width).one(), type);
    std::optional<Typed> power;
    Typed square = operand(0);
    for (std::uint64_t rest = std::abs(known->getSExtValue()); rest != 0; rest /= 2) {
      if (rest % 2 != 0) power = power ? apply("fmul", {*power, square}, type) : square;
      if (rest > 1) square = apply("fmul", {square, square}, type);
    }
    return (known->isNegative() ? apply("fdiv", {one, power.value_or(one)}, type) : power.value_or(one)).id;
  }

  ValueId to_integer(std::string_view rounding) {
    return apply("fptosi", Typed{unary(rounding), operand(0).type}, t_.type_of(&source_)).id;
  }

  /// A vector's halves are combined where the order is free and the target gains; otherwise its lanes, in order.
  ValueId reduce(std::string_view name, bool has_start) {
    Typed vector = operand(has_start ? 1 : 0);
    const Type single = float_type(32);
    const bool halves =
        (!has_start || source_.hasAllowReassoc()) && t_.resolve_("minnum.packed", {{single, single}}, single);
    for (unsigned half = vector.type.lanes / 2; halves && vector.type.lanes % 2 == 0; half /= 2)
      vector = apply(name, {lanes(vector, 0, half), lanes(vector, half, half)}, with_lanes(vector.type, half), flags_);
    Typed total = has_start ? operand(0) : lanes(vector, 0);
    for (unsigned i = has_start ? 0 : 1; i < vector.type.lanes; ++i)
      total = apply(name, {total, lanes(vector, i)}, total.type, flags_);
    return total.id;
  }

  Fields call(const llvm::CallInst& source) {
    const intrinsic::ID id = source.getIntrinsicID();
    if (id == intrinsic::not_intrinsic) return {};
    const std::string_view name = intrinsic_name(source);
    switch (id) {
    case intrinsic::trunc: return {unary("ftrunc")};
    case intrinsic::rint:
    case intrinsic::nearbyint: return {unary("roundeven")};
    case intrinsic::lrint:
    case intrinsic::llrint: return {to_integer("roundeven")};
    case intrinsic::lround:
    case intrinsic::llround: return {to_integer("round")};
    case intrinsic::ldexp: return {apply(name, {operand(0), exponent()}, t_.type_of(&source_), flags_).id};
    case intrinsic::powi: return {integer_power()};
    case intrinsic::bswap: // These too are declared only for short vectors.
    case intrinsic::bitreverse: return {on_operands(name)};
    case intrinsic::frexp: return decompose();
    case intrinsic::arithmetic_fence: return {operand(0).id};
    case intrinsic::sincos: return {unary(elementary("sin")), unary(elementary("cos"))};
    case intrinsic::exp:
    case intrinsic::exp2:
    case intrinsic::exp10:
    case intrinsic::log:
    case intrinsic::log2:
    case intrinsic::log10:
    case intrinsic::sin:
    case intrinsic::cos:
    case intrinsic::tan:
    case intrinsic::asin:
    case intrinsic::acos:
    case intrinsic::atan:
    case intrinsic::atan2:
    case intrinsic::sinh:
    case intrinsic::cosh:
    case intrinsic::tanh:
    case intrinsic::pow: return {on_operands(elementary(name))};
    case intrinsic::vector_reduce_fadd: return {reduce("fadd", true)};
    case intrinsic::vector_reduce_fmul: return {reduce("fmul", true)};
    case intrinsic::vector_reduce_fmin: return {reduce("minnum", false)};
    case intrinsic::vector_reduce_fmax: return {reduce("maxnum", false)};
    case intrinsic::vector_reduce_fminimum: return {reduce("minimum", false)};
    case intrinsic::vector_reduce_fmaximum: return {reduce("maximum", false)};
    default: break;
    }
    const bool is_arithmetic = source_.getType()->isFPOrFPVectorTy() && !source_.mayReadOrWriteMemory() &&
                               source_.getOperand(0)->getType() == source_.getType();
    return is_arithmetic || id == intrinsic::is_fpclass ? Fields{on_operands(name)} : Fields();
  }

  Translator& t_;
  const Llvm& source_;
  unsigned flags_;
};

Translator::Fields Translator::floating(const llvm::Instruction& source) {
  return Floats(*this, source).translate();
}

} // namespace egc::ir
