#include "rules/language/parser.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace egc::language {

namespace {

char unescape(char escaped, Site site) {
  if (escaped == 'n') return '\n';
  if (escaped == 't') return '\t';
  if (escaped != '\\' && escaped != '"') fail(site, "a string has no escape '\\{}'", escaped);
  return escaped;
}

} // namespace

std::vector<PlaceSyntax> Parser::places() {
  std::vector<PlaceSyntax> found;
  do {
    found.push_back({word(Token::Name, "a location or an immediate")});
    if (!accept("@")) continue;
    const Token& token = peek();
    found.back().fixed = token.kind == Token::Name ? &node(Syntax::Name, token.site, take().text) : primary();
  } while (accept("|"));
  return found;
}

void Parser::operand_marks(Parameter& operand) {
  for (;;) {
    if (accept("tied"))
      operand.tied = word(Token::Variable, "the name of an input");
    else if (accept("early"))
      operand.early = true;
    else
      return;
  }
}

Parameter Parser::machine_operand() {
  Parameter operand;
  if (!at("mem") || peek(1).kind != Token::Variable) operand.places = places();
  operand.type = type();
  operand.name = word(Token::Variable, "the name of an operand");
  operand_marks(operand);
  return operand;
}

void Parser::instruction() {
  auto list = [&](std::vector<Parameter>& operands) {
    expect("(");
    if (accept(")")) return;
    do operands.push_back(machine_operand());
    while (accept(","));
    expect(")");
  };
  generics();
  list(declaration_.parameters);
  expect("->");
  if (at("("))
    list(declaration_.results);
  else
    declaration_.results.push_back(machine_operand());
  declaration_.forms.push_back({declaration_.name.site});
  while (instruction_clause() || rule_clause() || form_clause(declaration_.forms.back())) continue;
}

bool Parser::instruction_clause() {
  const Site site = peek().site;
  if (accept("commutative")) {
    declaration_.commutative = true;
  } else if (accept("sem")) {
    assignments();
  } else if (accept("requires")) {
    declaration_.preconditions.push_back(expression());
  } else if (accept("match")) {
    expect("when");
    declaration_.when.push_back(expression());
  } else if (accept("manual")) {
    if (!declaration_.manual || peek().kind != Token::Variable) declaration_.manual.emplace();
    for (; peek().kind == Token::Variable; accept(",")) declaration_.manual->push_back(word(Token::Variable, {}));
  } else if (accept("form")) {
    FormSyntax& form = declaration_.forms.emplace_back(FormSyntax{site});
    for (; peek().kind == Token::Variable; accept(",")) {
      Parameter& operand = form.operands.emplace_back(Parameter{word(Token::Variable, {})});
      expect(":");
      operand.places = places();
      operand_marks(operand);
    }
  } else {
    return false;
  }
  return true;
}

bool Parser::form_clause(FormSyntax& form) {
  const Site site = peek().site;
  if (accept("asm")) {
    if (form.text) fail(site, "this form already has its 'asm'; 'form' starts another");
    form.text = assembly_text();
  } else if (accept("cost")) {
    form.costs.push_back(cost());
    if (!peek().starts_line && accept("when")) form.costs.back().when = expression();
  } else if (accept("when")) {
    form.when.push_back(expression());
  } else if (accept("only")) {
    expect("when");
    form.only_when.push_back(expression());
  } else if (accept("needs")) {
    form.needs = places();
  } else if (at("shows") || at("encodes")) {
    const bool is_text = take().is("shows");
    do {
      const Word field = word(Token::Name, "the name of a field");
      form.shown.emplace_back(field, is_text ? word(Token::String, "a string") : word(Token::Number, "a number"));
    } while (accept(","));
  } else if (accept("ports")) {
    form.ports = expression();
  } else if (accept("tags")) {
    if (!form.tags) form.tags.emplace();
    if (peek().kind == Token::End || (peek().starts_line && !at_operand())) return true;
    do form.tags->push_back(word(Token::Name, "a tag"));
    while (accept(","));
  } else if (accept("late")) {
    form.late = true;
  } else if (accept("alias")) {
    form.alias = true;
  } else {
    return false;
  }
  return true;
}

CostSyntax Parser::cost() {
  CostSyntax cost;
  do {
    const Syntax** figure = at("latency")      ? &cost.latency
                            : at("throughput") ? &cost.throughput
                            : at("bytes")      ? &cost.bytes
                                               : nullptr;
    if (!figure) expected("'latency', 'throughput' or 'bytes'");
    take();
    *figure = expression();
  } while (accept(",") || at("latency") || at("throughput") || at("bytes"));
  return cost;
}

std::vector<PieceSyntax> Parser::assembly_text() {
  std::vector<PieceSyntax> pieces;
  do {
    const std::size_t first = pieces.size();
    const bool is_optional = accept("optional");
    if (is_optional) pieces.emplace_back();
    const auto [text, site] = word(Token::String, "a string");
    for (std::size_t i = 0; i < text.size(); ++i) {
      char c = text[i];
      const char after = i + 1 < text.size() ? text[i + 1] : '\0';
      if (c == '\\') {
        c = unescape(after, site);
        ++i;
      } else if ((c == '{' || c == '}') && after == c) {
        ++i;
      } else if (c == '{' || c == '}') {
        const std::size_t end = text.find('}', i);
        if (c == '}' || end == std::string_view::npos) fail(site, "this text has a lone '{0}'; write '{0}{0}'", c);
        pieces.push_back(assembly_field(text.substr(i + 1, end - i - 1), site));
        i = end;
        continue;
      }
      if (pieces.size() == first + is_optional || pieces.back().value) pieces.emplace_back();
      pieces.back().text += c;
    }
    if (is_optional) pieces[first].optional = pieces.size() - first - 1;
  } while (peek().kind == Token::String || at("optional"));
  return pieces;
}

PieceSyntax Parser::assembly_field(std::string_view field, Site site) {
  PieceSyntax piece;
  if (std::ranges::count(field, ':') > std::ranges::count(field, '?')) {
    const std::size_t colon = field.find('?') == std::string_view::npos ? field.find(':') : field.rfind(':');
    piece.text = field.substr(colon + 1);
    field = field.substr(0, colon);
  }
  Tokens tokens = lex_fragment(field, site);
  const llvm::SaveAndRestore outer_tokens(tokens_, std::span(tokens));
  const llvm::SaveAndRestore<std::size_t> outer_next(next_, 0);
  const llvm::SaveAndRestore outer_end(end_, Token{.site = site});
  piece.value = expression();
  if (peek().kind != Token::End) expected("'}' or ':'");
  return piece;
}

} // namespace egc::language
