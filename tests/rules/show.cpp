#include "tests/rules/show.h"

#include "core/error.h"

#include <algorithm>

namespace egc::test {

namespace {

constexpr std::string_view prelude = R"(
setting word_bits
set widths = 8|16|32|64
set lanes = 1|2|4
location gpr bits 32 upto 128 align 2
location flag bits 1 in gpr registers 2 uniform port opaque
immediate small<W: widths>(iW #c) bytes 1 port = #c + 16 <= 80 when word_bits == 32
)";

template <class Entries, class Show>
std::string joined(const Entries& entries, std::string_view separator, const Show& show_entry) {
  std::string text;
  for (const auto& entry : entries) text.append(text.empty() ? "" : separator).append(show_entry(entry));
  return text;
}

} // namespace

Library compile_text(std::string_view text) {
  const RuleSource sources[] = {{"prelude.egr", std::string(prelude)}, {"test.egr", std::string(text)}};
  return Library::own(compile_rules(sources));
}

std::string errors_of(std::string_view text) {
  try {
    compile_text(text);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string show(const Library& library, const Scope& scope, ExprId id) {
  const Expr& expr = library.exprs[id];
  auto number = [&](StaticId part) { return static_text(library, scope, part); };
  if (expr.kind == ExprKind::Literal)
    return fmt::format("{}:{}x{}", number(expr.index), number(expr.type.lanes), number(expr.type.width));
  if (expr.kind != ExprKind::Apply)
    return fmt::format("{}{}", expr.kind == ExprKind::Variable ? "" : "known ",
                       library[library[scope.values][expr.index].name]);
  const std::span parameters(expr.parameters.begin(), std::ranges::find(expr.parameters, no_static));
  return fmt::format("{}<{}>({}){}", library[library.operations[expr.op].name], joined(parameters, ",", number),
                     joined(library[expr.operands], ", ", [&](ExprId part) { return show(library, scope, part); }),
                     expr.index ? fmt::format(".{}", expr.index) : "");
}

std::string show_rules(std::string_view text) {
  const Library library = compile_text(text);
  return joined(library.rules, "\n", [&](const Rule& rule) {
    return show(library, rule.scope, rule.pattern) + " => " + show(library, rule.scope, rule.replacement);
  });
}

} // namespace egc::test
