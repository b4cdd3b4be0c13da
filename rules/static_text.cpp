#include "rules/static_text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace egc {

namespace {

std::string_view spelling_of(StaticKind kind) {
  constexpr std::string_view spellings[] = {
      "+",  "-",  "*",  "/",   "%",   "<<", ">>",        "&",          "|",    "^", "==",      "!=",        "<",
      "<=", "&&", "||", "min", "max", "!",  "ceil_pow2", "floor_pow2", "log2", "?", "uniform", "unwritten", "constant"};
  return spellings[unsigned(kind) - unsigned(StaticKind::Add)];
}

} // namespace

std::string StaticPrinter::whole(StaticId id) const {
  using enum StaticKind;
  const Static expr = node(id);
  if (expr.a == no_static) return expr.kind == Literal ? std::to_string(expr.value) : name_of(expr);
  const std::string_view spelling = spelling_of(expr.kind);
  if (expr.kind <= Either) return fmt::format("{} {} {}", operand(expr.a), spelling, operand(expr.b));
  if (expr.kind <= Max) return fmt::format("{}({}, {})", spelling, whole(expr.a), whole(expr.b));
  if (expr.kind == Choose) return fmt::format("{} ? {} : {}", operand(expr.a), operand(expr.b), operand(expr.c));
  return expr.kind == Not ? '!' + operand(expr.a) : fmt::format("{}({})", spelling, whole(expr.a));
}

std::string StaticPrinter::operand(StaticId id) const {
  using enum StaticKind;
  const StaticKind kind = node(id).kind;
  return (kind >= Add && kind <= Either) || kind == Choose ? '(' + whole(id) + ')' : whole(id);
}

std::string static_text(const Library& library, const Scope& scope, StaticId id) {
  using enum StaticKind;
  const auto name_of = [&](const Static& leaf) {
    if (leaf.kind == Variable) return std::string(library[library[scope.statics][leaf.value].name]);
    if (leaf.kind == Setting) return std::string(library[library[library.directory.settings][leaf.value]]);
    return fmt::format("{}({})", spelling_of(leaf.kind), library[library[scope.values][leaf.value].name]);
  };
  return StaticPrinter{[&](StaticId part) { return library.statics[part]; }, name_of}.whole(id);
}

std::string set_text(std::span<const Interval> set) {
  std::vector<std::string> parts;
  for (const auto [low, high] : set)
    parts.push_back(low == high ? std::to_string(low) : fmt::format("{}{}{}", low, low + 1 == high ? "|" : "..", high));
  return llvm::join(parts, "|");
}

} // namespace egc
