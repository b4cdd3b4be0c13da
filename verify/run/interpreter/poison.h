#pragma once

#include "core/ir/function.h"
#include "rules/arithmetic.h"
#include "rules/evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

/// A value of the IR, with a mask of the bits that are poison or otherwise left open.
template <class Value>
struct Tracked {
  Value bits, open;
};

/// A domain, with all junk bits the same. Bits that differ between the two choices are open.
template <Domain D>
struct Settled {
  using Value = typename D::Value;
  D& domain;
  bool junk_bit;
  FloatMode float_mode = domain.float_mode;

  Value constant(const llvm::APInt& value) { return domain.constant(value); }
  Value junk(unsigned bits) { return constant(junk_bit ? llvm::APInt::getAllOnes(bits) : llvm::APInt::getZero(bits)); }
  Value binary(Primitive code, const Value& a, const Value& b) { return domain.binary(code, a, b); }
  Value select(const Value& condition, const Value& a, const Value& b) { return domain.select(condition, a, b); }
  Value slice(const Value& value, unsigned offset, unsigned bits) { return domain.slice(value, offset, bits); }
  Value concat(const Value& low, const Value& high) { return domain.concat(low, high); }
  Value convert(Primitive code, const Value& value, unsigned bits) { return domain.convert(code, value, bits); }
  Value floating(Primitive code, std::span<const Value> in) { return domain.floating(code, in); }
  Value load(Access access, const auto&... operands) { return domain.load(access, operands...); }
  Value store(Access access, const auto&... operands) { return domain.store(access, operands...); }
};

/// What the IR adds to the meaning of its pure instructions: where poison arises, and how it spreads. Undefined bits
/// and frozen poison stay open, so nothing that depends on them is ever expected of compiled code.
///
/// The domain also needs `undefined_if(condition, reason)`.
template <Domain D>
class PoisonSemantics {
public:
  using Value = typename D::Value;
  using Operand = Tracked<Value>;

  /// Without latitude, float arithmetic that may give several results gives one of them.
  PoisonSemantics(const Library& library, D& domain, bool with_latitude = true)
      : library_(library), domain_(domain), with_latitude_(with_latitude) {}

  /// `chosen` is one of the results that a lane-wise operation allows, with what of it is still open, in place of all.
  Operand apply(const ir::Instruction& instruction, std::span<const Operand> in,
                const std::optional<Operand>& chosen = {}) {
    if (chosen)
      return {chosen->bits,
              lane_by_lane(instruction, library_[library_.operations[instruction.op.code].name], in, *chosen)};
    const Operator& op = instruction.op;
    llvm::SmallVector<Value, 4> bits, open;
    for (const Operand& operand : in) {
      bits.push_back(operand.bits);
      open.push_back(operand.open);
    }
    const Value result = evaluate(op, bits, false);
    const unsigned size = instruction.bits;
    switch (op.code) {
    case Undef: return {result, ones(size)};
    case Freeze:
    case Concat: return {result, evaluate(op, open, false)};
    case And:
    case Or:
    case Xor: {
      const Value either = on(Or, open[0], open[1]);
      if ((instruction.promises & ir::Disjoint) == 0) return {result, either};
      return {result, domain_.select(any(on(And, bits[0], bits[1]), size), ones(size), either)};
    }
    case Select: {
      const Value unsure = std::exchange(open[0], bits[0]), picked = evaluate(op, open, false);
      return {result, evaluate(op, {{unsure, ones(size), picked}}, false)};
    }
    case Slice:
      if (instruction.promises == 0) return {result, evaluate(op, open, false)};
      break;
    default: break;
    }

    const std::string_view name = library_[library_.operations[op.code].name];
    if (name == "extractelement" || name == "insertelement") {
      const Value outside = on(Ule, number(32, op[0]), bits.back());
      return {result, domain_.select(outside, ones(size), moved(op, in, in.size() - 1, 32, size))};
    }
    if (name == "experimental.vector.extract.last.active") return {result, moved(op, in, 1, op[0], size)};
    const bool unspecified = op.code >= primitive_count &&
                             library_[library_.operations[op.code].results][0].unspecified &&
                             (with_latitude_ || !may_give_nan(library_, op.code));
    return {result, lane_by_lane(instruction, name, in,
                                 {result, unspecified ? on(Xor, result, evaluate(op, bits, true)) : zero(size)})};
  }

private:
  Value evaluate(const Operator& op, std::span<const Value> operands, bool junk_bit) {
    Settled<D> settled{domain_, junk_bit};
    return apply_operation(library_, settled, op, operands)[0];
  }

  Value on(Primitive code, const Value& a, const Value& b) { return domain_.binary(code, a, b); }
  Value number(unsigned width, std::uint64_t value) { return domain_.constant({width, value}); }
  Value zero(unsigned width) { return number(width, 0); }
  Value ones(unsigned width) { return domain_.constant(llvm::APInt::getAllOnes(width)); }
  Value lowest(unsigned width) { return domain_.constant(llvm::APInt::getSignedMinValue(width)); }
  Value any(const Value& value, unsigned width) { return on(Ne, value, zero(width)); }

  /// The open bits of an operation that only moves lanes, as its operand `control` directs.
  Value moved(const Operator& op, std::span<const Operand> in, unsigned control, unsigned control_bits, unsigned size) {
    llvm::SmallVector<Value, 4> masks;
    for (unsigned i = 0; i < in.size(); ++i) masks.push_back(i == control ? in[i].bits : in[i].open);
    return domain_.select(any(in[control].open, control_bits), ones(size), evaluate(op, masks, false));
  }

  /// The lanes of an operation, and the width of each operand's. One that mixes lanes counts as having only one.
  std::pair<unsigned, llvm::SmallVector<unsigned, 4>> shape_of(const Operator& op, unsigned operands) const {
    if (op.code < primitive_count) return {op[0], llvm::SmallVector<unsigned, 4>(operands, op[1])};
    const Operation& operation = library_.operations[op.code];
    const auto variables = static_variables(op);
    const StaticContext statics{library_, variables};
    unsigned lanes = statics(library_[operation.results][0].type.lanes);
    const auto types = library_[operation.scope.values].first(operands);
    if (llvm::any_of(types, [&](const ValueVariable& value) { return statics(value.type.lanes) != lanes; })) lanes = 1;
    llvm::SmallVector<unsigned, 4> widths;
    for (const ValueVariable& value : types) widths.push_back(statics.bits(value.type) / lanes);
    return {lanes, widths};
  }

  /// The open bits of a result whose lanes are each poison if any bit that goes into them is.
  Value lane_by_lane(const ir::Instruction& instruction, std::string_view name, std::span<const Operand> in,
                     const Operand& result) {
    const Opcode code = instruction.op.code;
    const auto [lanes, widths] = shape_of(instruction.op, in.size());
    const unsigned width = instruction.bits / lanes;
    const bool has_latitude = with_latitude_ && width >= 16 && may_give_nan(library_, code);
    llvm::SmallVector<Value, 4> masks;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      auto lane_of = [&](const Operand& whole, unsigned size) {
        return Operand{domain_.slice(whole.bits, lane * size, size),
                       any(domain_.slice(whole.open, lane * size, size), size)};
      };
      const Operand out = lane_of(result, width);
      Value poison = out.open;
      Value signals = zero(1);
      llvm::SmallVector<Operand, 3> operands;
      for (unsigned i = 0; i < in.size(); ++i) {
        operands.push_back(lane_of(in[i], widths[i]));
        poison = on(Or, poison, operands[i].open);
        if (has_latitude && widths[i] >= 16) signals = on(Or, signals, is_signalling(operands[i].bits, widths[i]));
      }
      if (is_division(name)) check_division(name.starts_with('s'), operands[0], operands[1], width);
      for (unsigned promise = 1; promise <= instruction.promises && promise < ir::NoNaNs; promise *= 2)
        if ((instruction.promises & promise) != 0)
          poison = on(Or, poison, breaks(ir::Promise(promise), code, name, operands, widths[0], out.bits));
      if ((instruction.promises & (ir::NoNaNs | ir::NoInfinities)) != 0) {
        poison = on(Or, poison, is_excluded(instruction.promises, out.bits, width));
        for (unsigned i = 0; i < (name == "ldexp" || name == "math.powi" ? 1 : in.size()); ++i)
          poison = on(Or, poison, is_excluded(instruction.promises, operands[i].bits, widths[i]));
      }
      masks.push_back(domain_.select(poison, ones(width),
                                     has_latitude ? latitude(instruction, out.bits, width, signals) : zero(width)));
    }
    return join_lanes<D>(domain_, masks);
  }

  static bool is_division(std::string_view name) {
    return name == "udiv.any" || name == "urem.any" || name == "sdiv.any" || name == "srem.any";
  }

  void check_division(bool is_signed, const Operand& a, const Operand& b, unsigned width) {
    domain_.undefined_if(on(Or, b.open, on(Eq, b.bits, zero(width))), "division by zero or by poison");
    if (is_signed)
      domain_.undefined_if(on(And, on(Or, a.open, on(Eq, a.bits, lowest(width))), on(Eq, b.bits, ones(width))),
                           "signed division overflows");
  }

  /// Whether one lane breaks a promise. `width` is that of the operands.
  Value breaks(ir::Promise promise, Opcode code, std::string_view name, std::span<const Operand> in, unsigned width,
               const Value& result) {
    const Value &a = in.front().bits, &b = in.back().bits;
    switch (promise) {
    case ir::KeepsObject: return zero(1);
    case ir::NonNegative: return on(Slt, a, zero(width));
    case ir::SameSign: return on(Slt, on(Xor, a, b), zero(width));
    case ir::Exact: return on(Ne, a, on(is_division(name) ? Mul : Shl, result, b));
    default: break;
    }
    const Primitive extension = promise == ir::NoSignedWrap ? SExt : ZExt;
    if (code == Slice) return on(Ne, a, domain_.convert(extension, result, width));
    if (name == "abs") return on(Eq, a, lowest(width));
    if (name == "shl.any") return on(Ne, a, on(extension == SExt ? AShr : LShr, result, b));
    auto wide = [&](const Value& value) { return domain_.convert(extension, value, 2 * width); };
    return on(Ne, wide(result), on(Primitive(code), wide(a), wide(b)));
  }

  Value magnitude(const Value& value, unsigned width) {
    return on(And, value, domain_.constant(~FloatFormat(width).sign()));
  }

  /// Whether a float is one that `nnan` or `ninf` rules out.
  Value is_excluded(unsigned promises, const Value& value, unsigned width) {
    Value excluded = zero(1);
    if (width == 1) return excluded;
    const Value infinity = domain_.constant(FloatFormat(width).infinity());
    if ((promises & ir::NoNaNs) != 0) excluded = on(Ult, infinity, magnitude(value, width));
    return (promises & ir::NoInfinities) == 0 ? excluded : on(Or, excluded, on(Eq, infinity, magnitude(value, width)));
  }

  Value is_signalling(const Value& value, unsigned width) {
    const Value size = magnitude(value, width);
    return on(And, on(Ult, domain_.constant(FloatFormat(width).infinity()), size),
              on(Ult, size, domain_.constant(FloatFormat(width).quiet_nan())));
  }

  /// The bits in which the allowed results of float arithmetic differ. An operand that `signals` may pass unchanged.
  Value latitude(const ir::Instruction& instruction, const Value& result, unsigned width, const Value& signals) {
    if (instruction.max_ulps > 0) return ones(width);
    const llvm::APInt nan = FloatFormat(width).quiet_nan();
    const Value size = magnitude(result, width);
    const Value free =
        domain_.select(signals, domain_.constant(~FloatFormat(width).infinity()), domain_.constant(~nan));
    const Value payload = domain_.select(on(Eq, size, domain_.constant(nan)), free, zero(width));
    if ((instruction.promises & ir::NoSignedZeros) == 0) return payload;
    return domain_.select(on(Eq, size, zero(width)), lowest(width), payload);
  }

  const Library& library_;
  D& domain_;
  bool with_latitude_;
};

} // namespace egc::run
