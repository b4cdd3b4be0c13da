#include "verify/prove/sizes.h"

#include "rules/statics.h"
#include "verify/prove/instances.h"

#include <bit>

namespace egc::prove {

using solver::Integer;
using Size = SymbolicSizes::Size;

namespace {

/// Within this, statics are true integers: no operation on two of them wraps.
constexpr std::int64_t largest_static = std::int64_t(1) << 30;

bool is_condition(StaticKind kind) {
  return (kind >= StaticKind::Eq && kind <= StaticKind::Either) || kind == StaticKind::Not;
}

} // namespace

SymbolicSizes::SymbolicSizes(z3::context& context, const Claim& claim, const Assignment& assignment)
    : claim_(claim), linear_(context), statics_(claim.statics.size()) {
  for (unsigned i = 0; i < assignment.size(); ++i) {
    variables_.push_back(assignment[i] ? Size(*assignment[i]) : unknown());
    const z3::expr variable = term(variables_.back());
    z3::expr_vector parts(context);
    for (const auto [low, high] : claim.variables[i].values)
      parts.push_back(context.int_val(low) <= variable && variable <= context.int_val(high));
    linear_.assume(z3::mk_or(parts));
  }
  for (const Static& expr : claim.statics) {
    std::optional<Interval> range = compute_range(expr);
    const bool is_exact = range && range->low == range->high;
    if (range && !is_exact && (range->low < -largest_static || range->high > largest_static)) range.reset();
    ranges_.push_back(range);
  }
  for (const StaticId restriction : claim.restrictions) linear_.assume(holds(restriction));
}

std::optional<Interval> SymbolicSizes::compute_range(const Static& expr) const {
  using enum StaticKind;
  if (expr.kind == Literal) return Interval{expr.value, expr.value};
  if (expr.kind == Variable) {
    if (const auto value = variables_[expr.value].constant())
      return Interval{std::int64_t(*value), std::int64_t(*value)};
    const auto& parts = claim_.variables[expr.value].values;
    return Interval{std::ranges::min(parts, {}, &Interval::low).low, std::ranges::max(parts, {}, &Interval::high).high};
  }
  const auto a = ranges_[expr.a], b = ranges_[expr.b], c = ranges_[expr.c];
  if (expr.kind == Choose)
    return b && c ? std::optional(Interval{std::min(b->low, c->low), std::max(b->high, c->high)}) : std::nullopt;
  auto at = [&](std::int64_t x, std::int64_t y) { return apply_static(expr.kind, x, y); };
  if (a && b && a->low == a->high && b->low == b->high) return Interval{at(a->low, b->low), at(a->low, b->low)};
  if (is_condition(expr.kind)) return Interval{0, 1};
  if (!a || !b || std::min(a->low, b->low) < -largest_static || std::max(a->high, b->high) > largest_static)
    return std::nullopt;
  const std::int64_t magnitude = std::max(a->high, -a->low);
  switch (expr.kind) {
  case Div:
  case Rem: return Interval{a->low >= 0 && b->low >= 0 ? 0 : -magnitude, magnitude};
  case And:
  case Or:
  case Xor: {
    const auto reach = std::int64_t(std::bit_ceil(std::uint64_t(std::max({magnitude, b->high, -b->low}) + 1)));
    return Interval{std::min(a->low, b->low) >= 0 ? 0 : -reach, reach - 1};
  }
  case Shl:
  case Shr:
    if (b->low < 0 || b->high > 30) return std::nullopt;
    [[fallthrough]];
  default: // The rest are monotonic in each operand.
    const auto [low, high] =
        std::minmax({at(a->low, b->low), at(a->low, b->high), at(a->high, b->low), at(a->high, b->high)});
    return Interval{low, high};
  }
}

const Size& SymbolicSizes::operator[](StaticId id) {
  if (!statics_[id]) statics_[id] = compute(id);
  return *statics_[id];
}

z3::expr SymbolicSizes::holds(StaticId id) {
  const Static& expr = claim_.statics[id];
  SymbolicSizes& size = *this;
  switch (expr.kind) {
  case StaticKind::Eq: return equal(size[expr.a], size[expr.b]);
  case StaticKind::Ne: return !equal(size[expr.a], size[expr.b]);
  case StaticKind::Lt: return less(size[expr.a], size[expr.b]);
  case StaticKind::Le: return !less(size[expr.b], size[expr.a]);
  case StaticKind::Both: return holds(expr.a) && holds(expr.b);
  case StaticKind::Either: return holds(expr.a) || holds(expr.b);
  case StaticKind::Not: return !holds(expr.a);
  default: return !equal(size[id], 0);
  }
}

Size SymbolicSizes::choose(const z3::expr& condition, const Size& a, const Size& b) {
  return a == b ? a : linear_.atom(z3::ite(condition, term(a), term(b)));
}

/// Gives `at(2^k)` for the least 2^k that is no less than the static, whose range is known.
Size SymbolicSizes::by_magnitude(StaticId id, const std::function<Size(std::int64_t)>& at) {
  std::int64_t power = apply_static(StaticKind::CeilPow2, ranges_[id]->high, 0);
  Size result = at(power);
  while ((power /= 2) >= std::max<std::int64_t>(ranges_[id]->low, 1))
    result = choose(less(power, (*this)[id]), result, at(power));
  return result;
}

Size SymbolicSizes::by_power_of_two(StaticId id, const std::function<Size(std::int64_t)>& at) {
  return ranges_[id] ? by_magnitude(id, at) : unknown();
}

/// The usual idioms: a mask of low bits, and the lowest set bit.
std::optional<Size> SymbolicSizes::compute_bitwise(const Static& expr) {
  if (expr.kind != StaticKind::And) return std::nullopt;
  for (const auto& [x, y] : {std::pair(expr.a, expr.b), std::pair(expr.b, expr.a)}) {
    const Size value = (*this)[x], other = (*this)[y];
    if (const auto mask = other.constant(); mask && std::has_single_bit(std::uint64_t(std::int64_t(*mask + 1))))
      return divide(value, *mask + 1).remainder;
    if (!(value + other == 0) || ranges_[x]->low < 0) continue;
    Size lowest = 0;
    for (std::int64_t bit = std::bit_floor(std::uint64_t(ranges_[x]->high)); bit > 0; bit /= 2)
      lowest = choose(equal(divide(value, 2 * bit).remainder, 0), lowest, bit);
    return lowest;
  }
  return std::nullopt;
}

Size SymbolicSizes::compute(StaticId id) {
  using enum StaticKind;
  const Static& expr = claim_.statics[id];
  const auto& range = ranges_[id];
  if (range && range->low == range->high) return range->low;
  if (expr.kind == Variable) return variables_[expr.value];
  if (is_condition(expr.kind)) return choose(holds(id), 1, 0);
  const Size a = (*this)[expr.a], b = (*this)[expr.b];
  auto floor_power = [&](const std::function<Size(std::int64_t)>& at) {
    return by_magnitude(expr.a, [&](std::int64_t power) { return choose(equal(a, power), at(power), at(power / 2)); });
  };
  switch (range ? expr.kind : Setting) {
  case Add: return a + b;
  case Sub: return a - b;
  case StaticKind::Mul: {
    Size product = a * b;
    linear_.assume(term(product - range->low) >= 0 && term(product - range->high) <= 0);
    return product;
  }
  case Div:
  case Rem: {
    // Statics round toward zero, and give 0 for a zero divisor.
    const Division division = divide(a, b);
    const Size& result = expr.kind == Div ? division.quotient : division.remainder;
    if (ranges_[expr.a]->low >= 0 && ranges_[expr.b]->low > 0) return result;
    return choose(!less(a, 0) && less(0, b), result, unknown());
  }
  case StaticKind::Shl:
  case Shr:
    if (const auto count = b.constant()) {
      const Size factor = solver::power_of_two(std::int64_t(*count));
      return expr.kind == Shr ? divide(a, factor).quotient : a * factor;
    }
    break;
  case Min: return choose(less(a, b), a, b);
  case Max: return choose(less(a, b), b, a);
  case Choose: return choose(holds(expr.a), b, (*this)[expr.c]);
  case CeilPow2: return by_magnitude(expr.a, [](std::int64_t power) { return power; });
  case FloorPow2: return floor_power([](std::int64_t power) { return power; });
  case Log2: return floor_power([](std::int64_t power) { return apply_static(Log2, power, 0); });
  case Setting: break;
  default:
    if (const auto result = compute_bitwise(expr)) return *result;
  }
  note_obstacles(id);
  Size result = unknown();
  if (range) linear_.assume(within(result, range->low, range->high + 1));
  return result;
}

void SymbolicSizes::note_obstacles(StaticId id) {
  const Static& expr = claim_.statics[id];
  if (expr.kind == StaticKind::Literal) return;
  if (expr.kind != StaticKind::Variable)
    for (const StaticId operand : {expr.a, expr.b, expr.c}) note_obstacles(operand);
  else if (!variables_[expr.value].constant())
    obstacles_.insert(expr.value);
}

z3::expr SymbolicSizes::difference(const Size& a, const Size& b) {
  return term(*compared_.insert(a - b).first);
}

z3::expr SymbolicSizes::equal(const Size& a, const Size& b) {
  if (const auto gap = (a - b).constant()) return linear_.context.bool_val(*gap == 0);
  return difference(a, b) == 0;
}

SymbolicSizes::Division SymbolicSizes::divide(const Size& dividend, const Size& divisor) {
  const Size whole = dividend.multiples_of(divisor), rest = dividend - whole * divisor;
  if (rest == 0) return {whole, 0};
  if (rest.constant() && divisor.constant() && *divisor.constant() > 0)
    return {whole + floorDiv(*rest.constant(), *divisor.constant()), mod(*rest.constant(), *divisor.constant())};
  auto known = divisions_.find({rest, divisor});
  if (known == divisions_.end()) {
    const Division parts{unknown(), unknown()};
    const Size sum = parts.quotient * divisor + parts.remainder;
    linear_.assume(z3::implies(less(0, divisor), equal(rest, sum) && within(parts.remainder, 0, divisor)));
    if (const auto atom = rest.lone_atom()) divided_.emplace(*atom, sum);
    divisions_.emplace(std::pair(parts.remainder, divisor), Division{0, parts.remainder});
    known = divisions_.emplace(std::pair(rest, divisor), parts).first;
  }
  return {whole + known->second.quotient, known->second.remainder};
}

Size SymbolicSizes::with_divisions_undone(Size polynomial) const {
  for (const auto& [atom, sum] : divided_) {
    const auto found = polynomial.terms.find({atom});
    if (found != polynomial.terms.end()) polynomial = polynomial + (sum - Size(Integer(1), {atom})) * found->second;
  }
  return polynomial;
}

void SymbolicSizes::add_sign_facts(const Size& polynomial) {
  std::set<solver::Atom> factors;
  for (const auto& entry : polynomial.terms)
    if (entry.first.size() > 1) factors.insert(entry.first.begin(), entry.first.end());
  for (const solver::Atom atom : factors) {
    const Size factor(Integer(1), {atom}), count = polynomial.multiples_of(factor);
    if (!explained_.emplace(atom, count).second) continue;
    const z3::expr x = term(factor), n = term(count), product = term(factor * count);
    linear_.assume(z3::implies(x >= 0 && n >= 1, product >= x) && z3::implies(x >= 0 && n <= -1, product <= -x) &&
                   z3::implies(x == 0 || n == 0, product == 0) && z3::implies(n == 1, product == x));
    add_sign_facts(count);
  }
}

void SymbolicSizes::order_products() {
  const auto products = linear_.products();
  for (const solver::Monomial& a : products)
    for (const solver::Monomial& b : products)
      if (a < b && std::ranges::find_first_of(a, b) != a.end())
        add_sign_facts(Size(Integer(1), a) - Size(Integer(1), b));
}

z3::expr SymbolicSizes::facts() {
  for (const Size& polynomial : compared_) {
    add_sign_facts(polynomial);
    add_sign_facts(with_divisions_undone(polynomial));
  }
  return linear_.facts();
}

std::optional<unsigned> SymbolicSizes::obstacle() const {
  // A width matters more than a lane count, since positions are divided by it.
  std::vector<std::tuple<bool, std::uint64_t, unsigned>> candidates;
  const auto products = linear_.products();
  for (unsigned i = 0; i < variables_.size(); ++i) {
    const auto atom = variables_[i].lone_atom();
    if (!atom) continue;
    const bool is_factor =
        std::ranges::any_of(products, [&](auto& product) { return std::ranges::count(product, *atom); });
    const bool is_divisor =
        std::ranges::any_of(divisions_, [&](auto& entry) { return entry.first.second == variables_[i]; });
    if (is_factor || obstacles_.contains(i))
      candidates.emplace_back(!is_divisor && !obstacles_.contains(i), count_values(claim_.variables[i]), i);
  }
  return candidates.empty() ? std::nullopt : std::optional(std::get<2>(std::ranges::min(candidates)));
}

std::vector<std::int64_t> SymbolicSizes::variables_in(const z3::model& model) {
  std::vector<std::int64_t> values;
  for (const Size& variable : variables_) values.push_back(model.eval(term(variable), true).get_numeral_int64());
  return values;
}

} // namespace egc::prove
