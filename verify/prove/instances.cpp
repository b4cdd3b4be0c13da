#include "verify/prove/instances.h"

#include "rules/statics.h"

#include <fmt/core.h>

#include <numeric>

namespace egc::prove {

namespace {

/// Whether the first parameter is a lane count, and not a size in bits.
bool has_lanes(const Term& term) {
  if (term.kind != Term::Apply) return term.kind == Term::Literal;
  const Shape shape = describe(term.code).shape;
  return shape != Shape::Leaf && shape != Shape::Bitwise && shape != Shape::Same;
}

bool is_uniform_literal(const Term& term, std::int64_t value) {
  return term.kind == Term::Literal && (value == 0 || value == -1);
}

} // namespace

std::uint64_t count_values(const Claim::Variable& variable) {
  std::uint64_t count = 0;
  for (const auto [low, high] : variable.values) count += low <= high ? std::uint64_t(high) - low + 1 : 0;
  return count;
}

std::int64_t nth_value(const Claim::Variable& variable, std::uint64_t index) {
  for (const auto [low, high] : variable.values) {
    if (low > high) continue;
    if (index <= std::uint64_t(high) - low) return low + index;
    index -= std::uint64_t(high) - low + 1;
  }
  return 0;
}

Operator Instance::operation(const Claim& claim, TermId id) const {
  const auto& size = terms[id].parameters;
  return Operator(claim.terms[id].code, size[0], size[1], size[2], size[3]);
}

std::vector<Instance> Instance::in_each_mode(const Claim& claim) const {
  FloatMode matters;
  for (TermId id = 0; id < terms.size(); ++id) {
    const Primitive code = claim.terms[id].code;
    if (code < FPExt || code > FUnordered) continue;
    for (const std::int64_t width : {terms[id].parameters[1], terms[id].parameters[code <= FPTrunc ? 2 : 1]})
      (width == 32 ? matters.flushes_float : matters.flushes_others) = true;
  }
  std::vector<Instance> all;
  for (const FloatMode each : {FloatMode(), {true, false}, {false, true}, {true, true}})
    if (each.flushes_float <= matters.flushes_float && each.flushes_others <= matters.flushes_others)
      all.emplace_back(*this).mode = each;
  return all;
}

std::string Instance::describe(const Claim& claim) const {
  std::string text;
  for (std::size_t i = 0; i < variables.size(); ++i)
    text += fmt::format("{}{} = {}", i == 0 ? "" : ", ", claim.variables[i].name, variables[i]);
  for (const unsigned width : {32, 64})
    if (mode.flushes(width)) text += fmt::format("{}flushes({})", text.empty() ? "" : ", ", width);
  return text;
}

InstanceCursor::InstanceCursor(const Claim& claim)
    : claim_(claim), levels_(claim.variables.size() + 1), variables_(claim.variables.size()),
      statics_(claim.statics.size()) {
  std::vector<unsigned> level_of;
  for (const Static& expr : claim.statics) {
    if (expr.kind == StaticKind::Literal)
      level_of.push_back(0);
    else if (expr.kind == StaticKind::Variable)
      level_of.push_back(expr.value + 1);
    else
      level_of.push_back(std::max({level_of[expr.a], level_of[expr.b], level_of[expr.c]}));
    levels_[level_of.back()].statics.push_back(level_of.size() - 1);
  }
  for (const StaticId restriction : claim.restrictions)
    levels_[level_of[restriction]].restrictions.push_back(restriction);
}

double InstanceCursor::combinations() const {
  double product = 1;
  for (const Claim::Variable& variable : claim_.variables) product *= double(count_values(variable));
  return product;
}

bool InstanceCursor::enter(unsigned level) {
  for (const StaticId id : levels_[level].statics) {
    const Static& expr = claim_.statics[id];
    switch (expr.kind) {
    case StaticKind::Literal: statics_[id] = expr.value; break;
    case StaticKind::Variable: statics_[id] = variables_[expr.value]; break;
    case StaticKind::Choose: statics_[id] = statics_[statics_[expr.a] != 0 ? expr.b : expr.c]; break;
    default: statics_[id] = apply_static(expr.kind, statics_[expr.a], statics_[expr.b]);
    }
  }
  return std::ranges::all_of(levels_[level].restrictions, [&](StaticId id) { return statics_[id] != 0; });
}

bool InstanceCursor::bind(unsigned variable, std::int64_t value) {
  variables_[variable] = value;
  return enter(variable + 1);
}

bool InstanceCursor::descend(unsigned variable, llvm::function_ref<bool()> visit) {
  if (variable == variables_.size()) return visit();
  const std::uint64_t count = count_values(claim_.variables[variable]);
  for (std::uint64_t i = 0; i < count; ++i) {
    if (steps_left_-- == 0) return false;
    if (bind(variable, nth_value(claim_.variables[variable], i)) && !descend(variable + 1, visit)) return false;
  }
  return true;
}

bool InstanceCursor::for_each(std::uint64_t step_limit, llvm::function_ref<bool()> visit) {
  steps_left_ = step_limit;
  return !enter(0) || descend(0, visit);
}

bool InstanceCursor::sample_variable(unsigned variable) {
  const std::uint64_t count = count_values(claim_.variables[variable]),
                      scale = 2U << random_() % std::min(1 + attempts_ / 4, 8U);
  const std::uint64_t start = random_() % scale;
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(count, UINT16_MAX); ++i)
    if (bind(variable, nth_value(claim_.variables[variable], (start + i) % count))) return true;
  return false;
}

bool InstanceCursor::sample() {
  for (unsigned attempt = 0; attempt < 500 && enter(0); ++attempt) {
    ++attempts_;
    unsigned bound = 0;
    while (bound < variables_.size() && sample_variable(bound)) ++bound;
    if (bound == variables_.size()) return true;
  }
  return false;
}

bool InstanceCursor::move_to(std::span<const std::int64_t> values) {
  if (values.size() != variables_.size() || !enter(0)) return false;
  for (unsigned i = 0; i < values.size(); ++i)
    if (!contains(claim_.variables[i].values, values[i]) || !bind(i, values[i])) return false;
  return true;
}

const Claim::Demand* InstanceCursor::typing_fault() const {
  for (const Claim::Demand& demand : claim_.typing)
    if (statics_[demand.condition] == 0) return &demand;
  return nullptr;
}

std::int64_t InstanceCursor::common_parts() const {
  std::int64_t parts = 0;
  for (const Term& term : claim_.terms) {
    if (term.is_state() || term.is(Concat)) return 1;
    const bool by_lanes = has_lanes(term) && !is_uniform_literal(term, statics_[term.parameters[2]]);
    parts = std::gcd(parts, statics_[by_lanes ? term.parameters[0] : term.bits]);
    if (parts == 1) break;
  }
  return parts;
}

std::int64_t InstanceCursor::size() const {
  std::int64_t total = 0;
  for (const Term& term : claim_.terms) total += std::clamp<std::int64_t>(statics_[term.bits], 0, INT32_MAX);
  return total;
}

Instance InstanceCursor::divided(std::int64_t parts) const {
  Instance result{variables_, parts};
  result.terms.reserve(claim_.terms.size());
  for (const Term& term : claim_.terms) {
    Instance::Sizes sizes{statics_[term.bits] / result.parts};
    for (unsigned i = 0; i < 4; ++i) sizes.parameters[i] = statics_[term.parameters[i]];
    sizes.parameters[0] /= result.parts;
    if (is_uniform_literal(term, sizes.parameters[2])) sizes.parameters = {1, sizes.bits, sizes.parameters[2], 0};
    // All of a claim's accesses are in one space, and it does not matter which.
    if (term.is_access()) sizes.parameters[3] = 0;
    result.terms.push_back(sizes);
  }
  return result;
}

} // namespace egc::prove
