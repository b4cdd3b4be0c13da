#pragma once

#include "rules/evaluator.h"
#include "verify/prove/instances.h"

#include <llvm/ADT/STLExtras.h>

#include <functional>

namespace egc::prove {

/// The values of one instance's terms. Inputs and known bits are drawn as junk.
template <Domain D>
class Evaluation {
public:
  using Value = typename D::Value;

  Evaluation(D& domain, const Claim& claim, const Instance& instance)
      : domain_(domain), claim_(claim), instance_(instance), values_(claim.terms.size()) {
    domain.float_mode = instance.mode;
  }

  /// Gives a value as large as a chosen term, from which that takes the bits that it leaves open.
  std::function<Value(TermId)> witness;
  /// Whether `witness` serves all terms that leave bits open, and not only the chosen ones.
  bool witnesses_all = false;
  /// Gives the bits to flip in each NaN of a float operation, if they could matter.
  std::function<std::optional<Value>(TermId)> payload;

  const Value& operator()(TermId id) {
    if (!values_[id]) values_[id].emplace(compute(id));
    return *values_[id];
  }

  /// A copy that will ask `witness` again.
  Evaluation without_choices() const {
    Evaluation copy = *this;
    for (TermId id = 0; id < values_.size(); ++id) {
      const Term& term = claim_.terms[id];
      if (term.is_chosen || llvm::any_of(term.operands, [&](TermId operand) { return !copy.values_[operand]; }))
        copy.values_[id].reset();
    }
    return copy;
  }

  Value all_ones(TermId id) { return domain_.constant(llvm::APInt::getAllOnes(instance_.terms[id].bits)); }

private:
  Value compute(TermId id) {
    const Term& term = claim_.terms[id];
    const auto& [bits, size] = instance_.terms[id];
    llvm::SmallVector<Value, 4> operands;
    for (const TermId operand : term.operands) operands.push_back((*this)(operand));
    switch (term.kind) {
    case Term::Input:
      if constexpr (requires { domain_.any_memory(); })
        if (term.is_state()) return domain_.any_memory();
      return domain_.junk(bits);
    case Term::Literal: return domain_.constant(splat_literal(size[2], size[0], size[1]));
    case Term::KnownZero: return some_of(domain_.binary(Xor, operands[0], all_ones(id)), bits);
    case Term::KnownOne: return some_of(operands[0], bits);
    default: break;
    }
    if (payload && makes_nan(term.code))
      return with_payload(id, apply_primitive<D>(domain_, instance_.operation(claim_, id), operands));
    if (witnesses_all ? !term.leaves_bits_open() : !term.is_chosen)
      return apply_primitive<D>(domain_, instance_.operation(claim_, id), operands);

    const Value open = witness(id);
    if (term.code == Undef) return open;
    if (size[1] == size[2]) return operands[0];
    llvm::SmallVector<Value, 4> lanes;
    for (unsigned lane = 0; lane < size[0]; ++lane)
      lanes.push_back(domain_.concat(domain_.slice(operands[0], lane * size[1], size[1]),
                                     domain_.slice(open, lane * size[2] + size[1], size[2] - size[1])));
    return join_lanes<D>(domain_, lanes);
  }

  Value with_payload(TermId id, const Value& result) {
    const std::optional<Value> flipped = payload(id);
    if (!flipped) return result;
    const unsigned count = instance_.terms[id].parameters[0], width = instance_.terms[id].bits / count;
    const Value nan = domain_.constant(FloatFormat(width).quiet_nan());
    llvm::SmallVector<Value, 4> lanes;
    for (unsigned lane = 0; lane < count; ++lane) {
      const Value plain = domain_.slice(result, lane * width, width);
      const Value other = domain_.binary(Or, nan, domain_.slice(*flipped, lane * width, width));
      lanes.push_back(domain_.select(domain_.binary(Eq, plain, nan), other, plain));
    }
    return join_lanes<D>(domain_, lanes);
  }

  /// Any of the set bits among those that the analysis tracks.
  Value some_of(const Value& value, unsigned bits) {
    const Value tracked = domain_.junk(std::min(bits, max_width));
    return domain_.binary(And, value, bits > max_width ? domain_.convert(ZExt, tracked, bits) : tracked);
  }

  D& domain_;
  const Claim& claim_;
  const Instance& instance_;
  std::vector<std::optional<Value>> values_;
};

} // namespace egc::prove
