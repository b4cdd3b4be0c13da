#include "verify/prove/bit_functions.h"

#include <utility>

namespace egc::prove {

using solver::Formula;
using Size = BitFunctions::Size;

BitFunctions::BitFunctions(z3::context& context, const Claim& claim, SymbolicSizes& sizes)
    : context_(context), claim_(claim), sizes_(sizes), integer_(context.int_sort()), facts_(context) {}

z3::expr BitFunctions::unknown_bit(TermId id, const Size& position) {
  return context_.function(context_.int_symbol(id), 1, &integer_, context_.bool_sort())(sizes_.term(position));
}

SymbolicSizes::Division BitFunctions::locate(const Size& position, StaticId lanes, const Size& width) {
  return sizes_[lanes] == 1 ? SymbolicSizes::Division{0, position} : sizes_.divide(position, width);
}

/// An open bit that is not private gets the same choice as all the others of its term.
z3::expr BitFunctions::open_bit(TermId id, const Size& position, bool is_private) {
  if (!claim_.terms[id].is_chosen) return unknown_bit(id, position);
  const auto [choice, is_new] =
      choices_.try_emplace(id, Choice{solver::fresh_constant(context_.bool_sort()), is_private});
  if (!is_new) choice->second.is_private = false;
  return choice->second.bit;
}

z3::expr BitFunctions::opaque_bit(TermId id, const SymbolicSizes::Division& place, const Size& position) {
  applications_.push_back({id, place.quotient, place.remainder, unknown_bit(id, position)});
  return applications_.back().result;
}

z3::expr BitFunctions::literal_bit(const Term& literal, const Size& position) {
  const Size& value = sizes_[literal.parameters[2]];
  if (value == 0 || value == -1) return context_.bool_val(value == -1);
  const Size offset = locate(position, literal.parameters[0], sizes_[literal.parameters[1]]).remainder;
  if (!value.constant())
    return context_.function("digit", integer_, integer_, context_.bool_sort())(sizes_.term(value),
                                                                                sizes_.term(offset));
  const auto digits = std::int64_t(*value.constant());
  Formula result = context_.bool_val(digits < 0);
  for (int i = 62; i >= 0; --i)
    if (((digits >> i ^ digits >> (i + 1)) & 1) != 0)
      result = z3::ite(sizes_.less(i, offset), result, context_.bool_val((digits >> i & 1) != 0));
  return result;
}

/// A shift by a literal that is less than the width only moves bits.
z3::expr BitFunctions::shifted_bit(TermId id, const SymbolicSizes::Division& place, const Size& position) {
  const Term &shift = claim_.terms[id], &amount = claim_.terms[shift.operands[1]];
  if (amount.kind != Term::Literal || amount.parameters[1] != shift.parameters[1])
    return opaque_bit(id, place, position);
  const Size width = sizes_[shift.parameters[1]], count = sizes_[amount.parameters[2]];
  const Size distance = shift.code == Shl ? 0 - count : count;
  const z3::expr entering =
      shift.code == AShr ? bit(shift.operands[0], place.quotient * width + width - 1) : context_.bool_val(false);
  const z3::expr moved = z3::ite(sizes_.within(place.remainder + distance, 0, width),
                                 bit(shift.operands[0], position + distance), entering);
  return z3::ite(sizes_.within(count, 0, width), moved, opaque_bit(id, place, position));
}

z3::expr BitFunctions::lane_bit(TermId id, const Size& position, bool is_private) {
  const Term& term = claim_.terms[id];
  const Shape shape = describe(term.code).shape;
  const Size from = sizes_[term.parameters[1]];
  const Size to = shape == Shape::Compare                         ? 1
                  : shape == Shape::Slice || shape == Shape::Cast ? sizes_[term.parameters[2]]
                                                                  : from;
  const auto place = locate(position, term.parameters[0], to);
  auto source = [&](const Size& offset, bool stays_private) {
    return bit(term.operands[0], place.quotient * from + offset, stays_private);
  };
  auto extend = [&](const z3::expr& above, bool stays_private) {
    return z3::ite(sizes_.less(place.remainder, from), source(place.remainder, stays_private), above);
  };
  switch (term.code) {
  case Select: {
    const z3::expr condition = bit(term.operands[0], place.quotient),
                   chosen = bit(term.operands[1], position, is_private);
    return z3::ite(condition, chosen, bit(term.operands[2], position, is_private));
  }
  case Slice: return source(place.remainder + sizes_[term.parameters[3]], is_private);
  case ZExt: return extend(context_.bool_val(false), is_private);
  case SExt: return extend(source(from - 1, false), false);
  case AnyExt: return extend(open_bit(id, position, is_private), is_private);
  case Shl:
  case LShr:
  case AShr: return shifted_bit(id, place, position);
  default: return opaque_bit(id, place, position);
  }
}

z3::expr BitFunctions::bit(TermId id, const Size& position, bool is_private) {
  const Term& term = claim_.terms[id];
  if (++steps_ > step_limit) return context_.bool_val(false);
  auto operand = [&](unsigned index, const Size& at) { return bit(term.operands[index], at, is_private); };
  switch (term.kind) {
  case Term::Input: positions_.insert(position); return unknown_bit(id, position);
  case Term::Literal: return literal_bit(term, position);
  case Term::KnownZero:
  case Term::KnownOne:
    return unknown_bit(id, position) && operand(0, position) == context_.bool_val(term.kind == Term::KnownOne);
  default: break;
  }
  switch (term.code) {
  case Undef: return open_bit(id, position, is_private);
  case Freeze: return operand(0, position);
  case And:
  case Or:
  case Xor: {
    const z3::expr a = operand(0, position), b = operand(1, position);
    return term.code == And ? a && b : term.code == Or ? a || b : a != b;
  }
  case Concat: {
    const Size& low_bits = sizes_[term.parameters[0]];
    const z3::expr low = operand(0, position);
    return z3::ite(sizes_.less(position, low_bits), low, operand(1, position - low_bits));
  }
  case Load: return operand(0, 8 * address(id) + position);
  case Store:
  case StoreMasked: {
    const z3::expr hits = store_hits(id, position), stored = operand(2, position - 8 * address(id));
    return z3::ite(hits, stored, operand(0, position));
  }
  default: return lane_bit(id, position, is_private);
  }
}

z3::expr BitFunctions::store_hits(TermId store, const Size& position) {
  const Term& term = claim_.terms[store];
  const Size offset = position - 8 * address(store);
  const z3::expr inside = sizes_.within(offset, 0, sizes_[term.parameters[0]]);
  return term.code == Store ? inside : inside && bit(term.operands[3], offset);
}

z3::expr BitFunctions::is_written(TermId state, const Size& position) {
  if (!claim_.terms[state].is(Store) && !claim_.terms[state].is(StoreMasked)) return context_.bool_val(false);
  const z3::expr here = store_hits(state, position);
  return here || is_written(claim_.terms[state].operands[0], position);
}

/// A pointer as an integer. Only sums and literals are followed, and it is not tied to the pointer's bits.
Size BitFunctions::number(TermId id) {
  if (numbers_.contains(id)) return numbers_.at(id);
  const Term& term = claim_.terms[id];
  Size result = sizes_.unknown();
  if (const auto bits = sizes_[term.bits].constant()) {
    const Size modulus = solver::power_of_two(std::int64_t(*bits));
    const bool is_scalar = sizes_[term.parameters[0]] == 1;
    std::optional<Size> exact;
    if (term.kind == Term::Literal && is_scalar) exact = sizes_[term.parameters[2]];
    if ((term.is(Add) || term.is(Sub)) && is_scalar) {
      const Size a = number(term.operands[0]);
      exact = a + number(term.operands[1]) * (term.code == Add ? 1 : -1);
    }
    facts_.push_back(sizes_.within(result, 0, modulus));
    for (int wraps = -1; exact && wraps <= 1; ++wraps) {
      const Size reduced = *exact + wraps * modulus;
      facts_.push_back(z3::implies(sizes_.within(reduced, 0, modulus), sizes_.equal(result, reduced)));
    }
  }
  return numbers_[id] = result;
}

/// Two applications of one operation agree, unless their operands differ at some position.
void BitFunctions::relate(const Applications& left, const Applications& right) {
  for (const Application& a : left) {
    for (const Application& b : right) {
      const Term &x = claim_.terms[a.term], &y = claim_.terms[b.term];
      if (x.code != y.code || z3::eq(a.result, b.result) || gave_up()) continue;
      const Size offset = sizes_.unknown(), width = sizes_[x.parameters[1]];
      auto operand_bits = [&](const Term& term, const Size& lane) {
        std::vector<Formula> bits;
        for (const TermId operand : term.operands) bits.emplace_back(bit(operand, lane * width + offset));
        return std::pair(bits, std::exchange(applications_, {}));
      };
      const auto [x_bits, x_inner] = operand_bits(x, a.lane);
      const auto [y_bits, y_inner] = operand_bits(y, b.lane);
      z3::expr_vector differences(context_);
      for (unsigned i = 0; i < x_bits.size(); ++i) differences.push_back(x_bits[i] != y_bits[i]);
      const z3::expr alike = sizes_.equal(width, sizes_[y.parameters[1]]) && sizes_.equal(a.offset, b.offset) &&
                             sizes_.equal(sizes_[x.parameters[2]], sizes_[y.parameters[2]]);
      facts_.push_back(
          z3::implies(alike && a.result != b.result, sizes_.within(offset, 0, width) && z3::mk_or(differences)));
      relate(x_inner, y_inner);
    }
  }
}

z3::expr BitFunctions::sides_agree(const Size& position) {
  applications_.clear();
  const z3::expr pattern = bit(claim_.pattern, position, true);
  const Applications in_pattern = std::exchange(applications_, {});
  Formula agree = pattern == bit(claim_.replacement, position);
  relate(in_pattern, std::exchange(applications_, {}));
  for (const auto& [id, choice] : choices_) {
    if (!choice.is_private) {
      facts_.push_back(!choice.bit);
      continue;
    }
    auto with = [&, &bit = choice.bit](bool value) {
      z3::expr_vector from(context_), to(context_);
      from.push_back(bit);
      to.push_back(context_.bool_val(value));
      return agree.substitute(from, to);
    };
    agree = with(false) || with(true);
  }
  return agree;
}

/// A guard speaks of every position, but only those that have come up are used.
void BitFunctions::assume_guard(TermId guard, const std::set<Size>& positions) {
  const Term& term = claim_.terms[guard];
  if (term.is(And)) {
    for (const TermId operand : term.operands) assume_guard(operand, positions);
    return;
  }
  const Size& bits = sizes_[claim_.terms[term.is(Eq) ? term.operands[0] : guard].bits];
  for (const Size& position : positions) {
    const z3::expr first = bit(term.is(Eq) ? term.operands[0] : guard, position);
    const z3::expr holds = term.is(Eq) ? first == bit(term.operands[1], position) : first;
    facts_.push_back(z3::implies(sizes_.within(position, 0, bits), holds));
  }
}

z3::expr BitFunctions::facts() {
  const std::set<Size> positions = positions_;
  for (const TermId guard : claim_.guards) assume_guard(guard, positions);
  return z3::mk_and(facts_);
}

} // namespace egc::prove
