// Arithmetic on integers of more than 128 bits, which come of long runs of bit-fields and of `_BitInt`.

#include "core/ir/translator.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

using llvm::CmpInst;
using Llvm = llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

/// Translates one instruction. A number is a list of whole limbs, the lowest first.
class Translator::WideIntegers {
public:
  WideIntegers(Translator& translator, const Llvm& source)
      : t_(translator), source_(source), count_(limbs_in(source.getOperand(0)->getType())) {}

  Fields translate() {
    const unsigned code = source_.getOpcode();
    switch (code) {
    case Llvm::And: return result(each(And, operand(0), operand(1)));
    case Llvm::Or: return result(each(Or, operand(0), operand(1)));
    case Llvm::Xor: return result(each(Xor, operand(0), operand(1)));
    case Llvm::Add:
    case Llvm::Sub:
    case Llvm::Mul: return result(compute(code, operand(0), operand(1)));
    case Llvm::Shl:
    case Llvm::LShr:
    case Llvm::AShr: return result(shift(code, operand(0, code == Llvm::AShr), operand(1)[0]));
    case Llvm::ICmp: return {compare(llvm::cast<llvm::ICmpInst>(source_).getPredicate())};
    case Llvm::Trunc:
    case Llvm::ZExt:
    case Llvm::SExt: count_ = limbs_in(source_.getType()); return result(operand(0, code == Llvm::SExt));
    case Llvm::Call: return call(llvm::cast<llvm::CallInst>(source_));
    default: return {};
    }
  }

private:
  static constexpr Type limb = integer_type(limb_bits);

  static unsigned limbs_in(const llvm::Type* type) { return llvm::divideCeil(type->getScalarSizeInBits(), limb_bits); }

  unsigned width() const { return source_.getOperand(0)->getType()->getIntegerBitWidth(); }
  ValueId number(std::uint64_t value) { return t_.constant({limb_bits, value}); }
  ValueId apply(Primitive code, ValueId a, ValueId b) {
    return t_.emit(describe(code).shape == Shape::Bitwise ? Operator(code, limb_bits) : Operator(code, 1, limb_bits),
                   {a, b});
  }
  ValueId sign_of(ValueId top) { return apply(AShr, top, number(limb_bits - 1)); }

  /// Cut or extended to `count_` limbs.
  Fields limbs(const Fields& pieces, bool is_signed) {
    const unsigned width = this->width();
    Fields all;
    for (unsigned low = 0; low < width; low += limb_bits)
      all.push_back(
          t_.resize(t_.bits_of(pieces, low, std::min(limb_bits, width - low)), 1, limb_bits, is_signed ? SExt : ZExt));
    all.resize(count_, is_signed ? sign_of(all.back()) : number(0));
    return all;
  }
  Fields operand(unsigned index, bool is_signed = false) {
    return limbs(t_.fields(source_.getOperand(index)), is_signed);
  }
  Fields result(const Fields& value) { return t_.regroup(value, source_.getType()); }

  Fields each(Primitive code, Fields a, const Fields& b) {
    for (unsigned i = 0; i < count_; ++i) a[i] = apply(code, a[i], b[i]);
    return a;
  }
  Fields choose(ValueId condition, Fields a, const Fields& b) {
    for (unsigned i = 0; i < count_; ++i) a[i] = t_.emit(Operator(Select, 1, limb_bits), {condition, a[i], b[i]});
    return a;
  }

  /// Adds or subtracts in place, and gives the carry.
  ValueId accumulate(bool subtracts, llvm::MutableArrayRef<ValueId> total, const Fields& terms) {
    ValueId carry = t_.constant({1, 0});
    for (unsigned i = 0; i < total.size(); ++i) {
      const Fields step = t_.with_carry(subtracts, total[i], terms[i], carry);
      carry = step[0];
      total[i] = step[1];
    }
    return carry;
  }

  Fields compute(unsigned code, Fields a, const Fields& b) {
    if (code != Llvm::Mul) {
      accumulate(code == Llvm::Sub, a, b);
      return a;
    }
    Fields total(count_, number(0));
    for (unsigned row = 0; row < count_; ++row) {
      Fields low, high;
      for (unsigned i = 0; row + i < count_; ++i) {
        low.push_back(apply(Mul, a[i], b[row]));
        high.push_back(t_.emit_operation("umulh", {a[i], b[row]}, {limb, limb}, limb));
      }
      accumulate(false, llvm::MutableArrayRef(total).drop_front(row), low);
      accumulate(false, llvm::MutableArrayRef(total).drop_front(row + 1), high);
    }
    return total;
  }

  /// By whole limbs, for each high bit of the amount, and then within them. A constant amount folds the choices away.
  Fields shift(unsigned code, Fields x, ValueId amount) {
    const ValueId fill = code == Llvm::AShr ? sign_of(x.back()) : number(0);
    const auto moved = [&](unsigned distance) {
      Fields all;
      for (unsigned i = 0; i < count_; ++i) {
        const unsigned from = code == Llvm::Shl ? i - distance : i + distance;
        all.push_back(from < count_ ? x[from] : fill);
      }
      return all;
    };
    for (unsigned distance = 1; distance < count_; distance *= 2)
      x = choose(t_.slice(amount, llvm::Log2_32(distance * limb_bits), 1), moved(distance), x);
    const Fields neighbours = moved(1);
    for (unsigned i = 0; i < count_; ++i)
      x[i] = code == Llvm::Shl ? t_.emit_operation("fshl", {x[i], neighbours[i], amount}, {limb, limb, limb}, limb)
                               : t_.emit_operation("fshr", {neighbours[i], x[i], amount}, {limb, limb, limb}, limb);
    return x;
  }

  ValueId test_equality(Primitive code, const Fields& a, const Fields& b) {
    ValueId differences = number(0);
    for (const ValueId difference : each(Xor, a, b)) differences = apply(Or, differences, difference);
    return apply(code, differences, number(0));
  }

  ValueId compare(CmpInst::Predicate predicate) {
    const bool is_signed = CmpInst::isSigned(predicate);
    Fields a = operand(0, is_signed), b = operand(1, is_signed);
    if (CmpInst::isEquality(predicate)) return test_equality(predicate == CmpInst::ICMP_EQ ? Eq : Ne, a, b);
    if (is_signed)
      for (ValueId* top : {&a.back(), &b.back()}) *top = apply(Xor, *top, number(1ULL << (limb_bits - 1)));
    if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isLE(predicate)) std::swap(a, b);
    const ValueId is_less = accumulate(true, a, b);
    return t_.emit(Operator(Xor, 1), {is_less, t_.constant({1, CmpInst::isNonStrictPredicate(predicate)})});
  }

  /// The exact result fits in twice the limbs.
  Fields with_overflow(const llvm::WithOverflowInst& source) {
    count_ *= 2;
    const Fields exact = compute(source.getBinaryOp(), operand(0, source.isSigned()), operand(1, source.isSigned()));
    Fields results = t_.regroup(exact, source.getLHS()->getType());
    results.push_back(test_equality(Ne, exact, limbs(results, source.isSigned())));
    return results;
  }

  /// The shift of the second operand is in two steps, so that none is by the whole width.
  Fields funnel(bool goes_left) {
    const ValueId amount = apply(URem, operand(2)[0], number(width())), rest = apply(Sub, number(width() - 1), amount);
    const unsigned first = goes_left ? Llvm::Shl : Llvm::LShr, second = goes_left ? Llvm::LShr : Llvm::Shl;
    return each(Or, shift(first, operand(goes_left ? 0 : 1), amount),
                shift(second, shift(second, operand(goes_left ? 1 : 0), number(1)), rest));
  }

  /// The intrinsics that the optimiser makes of the other operations.
  Fields call(const llvm::CallInst& source) {
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&source))
      return result(choose(compare(extreme->getPredicate()), operand(0), operand(1)));
    if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&source)) return with_overflow(*checked);
    if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&source)) {
      const auto test = [&](CmpInst::Predicate predicate) { return t_.resize(compare(predicate), 1, limb_bits, ZExt); };
      const ValueId greater = test(order->getGTPredicate()),
                    difference = apply(Sub, greater, test(order->getLTPredicate()));
      return {t_.resize(difference, 1, t_.type_of(&source).width, SExt)};
    }
    switch (const intrinsic::ID id = source.getIntrinsicID()) {
    case intrinsic::abs: {
      const Fields x = operand(0, true), signs(count_, sign_of(x.back()));
      return result(compute(Llvm::Sub, each(Xor, x, signs), signs));
    }
    case intrinsic::usub_sat:
      return result(
          choose(compare(CmpInst::ICMP_ULT), Fields(count_, number(0)), compute(Llvm::Sub, operand(0), operand(1))));
    case intrinsic::ctpop: {
      Fields total(count_, number(0));
      for (const ValueId part : operand(0))
        total[0] = apply(Add, total[0], t_.emit(Operator(Ctpop, 1, limb_bits), part));
      return result(total);
    }
    case intrinsic::fshl:
    case intrinsic::fshr: {
      // Only the lowest limb of the amount is read.
      const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(source.getOperand(2));
      const bool is_enough = std::has_single_bit(width()) || (fixed != nullptr && fixed->getValue().isIntN(limb_bits));
      return is_enough ? result(funnel(id == intrinsic::fshl)) : Fields();
    }
    default: return {};
    }
  }

  Translator& t_;
  const Llvm& source_;
  unsigned count_; // Of the limbs in each number.
};

Translator::Fields Translator::wide_arithmetic(const llvm::Instruction& source) {
  return WideIntegers(*this, source).translate();
}

} // namespace egc::ir
