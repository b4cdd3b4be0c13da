// The operators and built-in functions, on static integers and on values.

#include "rules/language/elaborator.h"

namespace egc::language {

namespace {

struct Infix {
  std::string_view symbol;
  StaticKind on_integers;
  Primitive on_values;
  bool swapped = false;
};

constexpr Infix infixes[] = {
    {"+", StaticKind::Add, Add},       {"-", StaticKind::Sub, Sub},   {"*", StaticKind::Mul, Mul},
    {"/", StaticKind::Div, UDiv},      {"%", StaticKind::Rem, URem},  {"<<", StaticKind::Shl, Shl},
    {">>", StaticKind::Shr, LShr},     {"&", StaticKind::And, And},   {"|", StaticKind::Or, Or},
    {"^", StaticKind::Xor, Xor},       {"==", StaticKind::Eq, Eq},    {"!=", StaticKind::Ne, Ne},
    {"<", StaticKind::Lt, Ult},        {"<=", StaticKind::Le, Ule},   {">", StaticKind::Lt, Ult, true},
    {">=", StaticKind::Le, Ule, true}, {"&&", StaticKind::Both, And}, {"||", StaticKind::Either, Or},
};

} // namespace

Item Elaborator::prefix(std::string_view symbol, const Item& operand, Site site) {
  if (symbol == "-") return infix("-", {.site = site, .term = terms_.literal(0)}, operand, site);
  if (symbol == "!" && operand.is_integer()) return integer_item(terms_.make(StaticKind::Not, operand.term));
  return infix("^", operand, {.site = site, .term = terms_.literal(-1)}, site);
}

Item Elaborator::infix(std::string_view symbol, Item left, Item right, Site site) {
  const Infix& operation = *std::ranges::find(infixes, symbol, &Infix::symbol);
  if (operation.swapped) std::swap(left, right);
  if (left.is_integer() && right.is_integer())
    return integer_item(terms_.make(operation.on_integers, left.term, right.term));
  if (symbol == "&&" || symbol == "||") {
    left = as_condition(left);
    right = as_condition(right);
  }
  const Item result = graph_.apply(operation.on_values, {left, right}, site);
  graph_.nodes[result.node].conjunction = symbol == "&&";
  return result;
}

Item Elaborator::as_condition(const Item& item) {
  if (!item.is_integer()) return graph_.as_value(item);
  const Type bits = {graph_.inference.fresh_type().lanes, terms_.literal(1)};
  const Item value = graph_.read_as({.site = item.site, .term = terms_.truth(item.term)}, bits);
  graph_.nodes[value.node].conjunction = true;
  return value;
}

Item Elaborator::choose(const Syntax& syntax, Site site, Frame& frame) {
  Item condition = evaluate(*syntax.operands[0], frame);
  if (condition.is_integer()) {
    condition.term = terms_.truth(graph_.inference.resolve(condition.term));
    // The other arm is left alone, so it may be ill-typed, or a def's use of itself.
    if (const auto holds = terms_.value(condition.term)) return evaluate(*syntax.operands[*holds ? 1 : 2], frame);
  }
  const Item a = evaluate(*syntax.operands[1], frame), b = evaluate(*syntax.operands[2], frame);
  if (condition.is_integer() && a.is_integer() && b.is_integer())
    return integer_item(terms_.make(StaticKind::Choose, condition.term, a.term, b.term));
  return graph_.apply(Select, {condition, a, b}, site);
}

Item Elaborator::function(const Symbol& symbol, const Application& application) {
  const auto kind = StaticKind(symbol.index);
  const auto& in = application.operands;
  const Site site = application.site;
  const bool is_choice = symbol.kind == Symbol::Function && (kind == StaticKind::Min || kind == StaticKind::Max);
  const std::size_t arity = symbol.kind == Symbol::Setting ? 0 : is_choice ? 2 : 1;
  if (in.size() != arity) fail(site, "'{}' takes {} operands, not {}", symbol.name, arity, in.size());

  if (symbol.kind == Symbol::Setting) return integer_item(terms_.leaf(StaticKind::Setting, symbol.index));
  if (symbol.kind == Symbol::Measure) return measure(symbol, in[0]);
  if (symbol.kind == Symbol::Known) {
    if (in[0].kind != Item::Value || graph_.nodes[in[0].node].kind != ExprKind::Variable)
      fail(in[0].site, "'{}' takes a variable of the pattern", symbol.name);
    const Node& variable = graph_.nodes[in[0].node];
    Item known = in[0];
    known.node = graph_.add({ExprKind(symbol.index), 0, variable.index, variable.type, site});
    return known;
  }
  if (kind >= StaticKind::Uniform) return fact(kind, in[0]);
  if (!is_choice) return integer_item(terms_.make(kind, graph_.integer(in[0])));
  if (in[0].is_integer() && in[1].is_integer()) return integer_item(terms_.make(kind, in[0].term, in[1].term));
  return graph_.apply(Select, {infix(kind == StaticKind::Min ? "<" : ">", in[0], in[1], site), in[0], in[1]}, site);
}

Item Elaborator::measure(const Symbol& symbol, const Item& operand) {
  if (operand.type.lanes == no_term) fail(operand.site, "'{}' takes a type or a value", symbol.name);
  const Type type = graph_.inference.resolve(operand.type);
  return integer_item(symbol.name == "lanes" ? type.lanes : symbol.name == "width" ? type.width : terms_.bits(type));
}

/// Of an expression, a fact holds if it does of all its variables.
Item Elaborator::fact(StaticKind kind, const Item& operand) {
  Term all = terms_.literal(1);
  graph_.walk(graph_.as_value(operand).node, [&](const Node& node) {
    if (node.kind == ExprKind::Variable) all = terms_.make(StaticKind::Both, all, terms_.leaf(kind, node.index));
  });
  return integer_item(all);
}

} // namespace egc::language
