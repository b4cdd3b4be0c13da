#include "rules/language/parser.h"

#include "rules/language/keywords.h"
#include "rules/language/spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace egc::language {

namespace {

struct Opener {
  std::string_view word;
  Declaration::Kind kind;
  RuleKind rule_kind = RuleKind::Optional;
};

constexpr Opener openers[] = {{"simplify", Declaration::Rule, RuleKind::Simplify},
                              {"rule", Declaration::Rule},
                              {"lower", Declaration::Rule, RuleKind::Lower},
                              {"fallback", Declaration::Rule, RuleKind::Fallback},
                              {"op", Declaration::Op},
                              {"proposal", Declaration::Op},
                              {"inst", Declaration::Inst},
                              {"def", Declaration::Def},
                              {"const", Declaration::Def},
                              {"setting", Declaration::Setting},
                              {"set", Declaration::Set},
                              {"group", Declaration::Group},
                              {"location", Declaration::Location},
                              {"immediate", Declaration::Immediate},
                              {"modifier", Declaration::Modifier},
                              {"operands", Declaration::Operands},
                              {"cost", Declaration::Cost}};

bool is_rule_kind(const Token& token) {
  const Opener* found = std::ranges::find(openers, token.text, &Opener::word);
  return found != std::end(openers) && found->kind == Declaration::Rule;
}

const Opener* opener_at(std::span<const Token> tokens, std::size_t i) {
  if (tokens[i].kind != Token::Name || i + 1 == tokens.size() || tokens[i + 1].kind != Token::Name) return nullptr;
  const Opener* found = std::ranges::find(openers, tokens[i].text, &Opener::word);
  if (found == std::end(openers)) return nullptr;
  const Token& name = tokens[i + 1];
  if (found->kind == Declaration::Cost && (name.is("latency") || name.is("throughput") || name.is("bytes")))
    return nullptr;
  if (i == 0 || tokens[i].starts_line) return found;
  // These words may also be tags, places or variables.
  const Token& before = tokens[i - 1];
  const bool continues = before.is("tags") || (before.kind == Token::Symbol && !before.is(")") && !before.is(">"));
  return continues || name.starts_line ? nullptr : found;
}

bool is_test_at(TokenSpan tokens, std::size_t i) {
  return tokens[i].is("test") && tokens[i].starts_line && i + 1 < tokens.size() && tokens[i + 1].spaced &&
         !tokens[i + 1].is("=");
}

/// For a word that stands where a keyword may.
std::string keyword_suggestion(const Token& token) {
  std::vector<std::string_view> words;
  llvm::append_range(words, declaration_words);
  llvm::append_range(words, clause_words);
  llvm::append_range(words, inner_words);
  return token.kind != Token::Name || llvm::is_contained(words, token.text) ? "" : suggestion(token.text, words);
}

} // namespace

std::optional<Declaration::Kind> declaration_at(TokenSpan tokens, std::size_t i) {
  if (is_test_at(tokens, i)) return Declaration::Test;
  const Opener* opener = opener_at(tokens, i);
  return opener ? std::optional(opener->kind) : std::nullopt;
}

void split_declarations(std::span<Token> tokens, std::deque<Declaration>& out, Diagnostics& diagnostics) {
  Declaration* open = nullptr;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_assumed = tokens[i].is("assumed") && i + 2 < tokens.size() && is_rule_kind(tokens[i + 1]);
    if (is_assumed) tokens[++i].starts_line = true;
    if (is_test_at(tokens, i)) {
      open = &out.emplace_back(
          Declaration{.kind = Declaration::Test, .name = {"test", tokens[i].site}, .tokens = tokens.subspan(i + 1, 0)});
    } else if (const Opener* opener = opener_at(tokens, i)) {
      ++i;
      open = &out.emplace_back(Declaration{opener->kind,
                                           opener->rule_kind,
                                           {tokens[i].text, tokens[i].site},
                                           tokens.subspan(i + 1, 0),
                                           std::uint32_t(out.size())});
      open->is_assumed = is_assumed;
      open->is_proposal = opener->word == "proposal";
    } else if (open) {
      open->tokens = {open->tokens.data(), open->tokens.size() + 1};
    } else if (i == 0) {
      diagnostics.report({tokens[0].site, fmt::format("expected a declaration or a template's name, found '{}'{}",
                                                      tokens[0].text, keyword_suggestion(tokens[0]))});
    }
  }
}

Parser::Parser(Declaration& declaration, const Names& names, std::deque<Syntax>& nodes)
    : declaration_(declaration), names_(names), nodes_(nodes), tokens_(declaration.tokens) {
  end_.site = tokens_.empty() ? declaration.name.site : tokens_.back().site;
  // A name from `where` may be used before it is bound.
  bool binds = false;
  for (std::size_t i = 0; i + 1 < tokens_.size(); ++i) {
    binds |= tokens_[i].is("where") || tokens_[i].is("sem");
    if (binds && tokens_[i].kind == Token::Name && tokens_[i + 1].is("="))
      locals_.emplace_back(tokens_[i].text, Generic::Open);
  }
}

bool Parser::accept(std::string_view word) {
  return at(word) && ++next_;
}

void Parser::expect(std::string_view word) {
  if (!accept(word)) expected(fmt::format("'{}'", word));
}

void Parser::close_angle() {
  if (!at(">>") && !at(">=")) return expect(">");
  tokens_[next_].text.remove_prefix(1);
  tokens_[next_].spaced = false;
}

Word Parser::word(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) expected(what);
  const Token& token = take();
  return {token.text, token.site};
}

void Parser::expected(std::string_view what) const {
  if (peek().kind == Token::End) fail(end_.site, "expected {} after this", what);
  if (peek().kind == Token::Name && peek().starts_line && peek(1).is("(") && !is_declared(peek().text))
    fail(peek().site, "there is no template '{}'{}", peek().text, suggestion(peek().text, names_.templates));
  fail(peek().site, "expected {}, found '{}'{}", what, peek().text, keyword_suggestion(peek()));
}

void Parser::parse() {
  switch (declaration_.kind) {
  case Declaration::Rule: rule(); break;
  case Declaration::Op:
  case Declaration::Def: definition(); break;
  case Declaration::Inst: instruction(); break;
  case Declaration::Setting:
  case Declaration::Modifier: break;
  case Declaration::Test: return; // See parse_test.
  case Declaration::Set:
  case Declaration::Group:
    expect("=");
    declaration_.members = set();
    break;
  case Declaration::Location: location(); break;
  case Declaration::Immediate: immediate(); break;
  case Declaration::Operands:
    expect("=");
    declaration_.places = places();
    break;
  case Declaration::Cost: {
    const Syntax* form = accept("form") ? expression() : nullptr;
    declaration_.cost = cost();
    declaration_.cost.form = form;
    if (accept("when")) declaration_.cost.when = expression();
    break;
  }
  }
  if (peek().kind != Token::End) expected("a clause or the next declaration");
  declaration_.parsed = true;
}

void Parser::generics() {
  if (!adjoins("<") && !(at("<") && peek(2).is(":"))) return;
  take();
  const llvm::SaveAndRestore angles(in_angles_, true);
  do {
    if (at(">")) break;
    Generic generic{.name = word(Token::Name, "the name of a variable")};
    if (accept(":")) {
      generic.values = set();
      const Syntax& first = *generic.values[0];
      const Declaration* collection = first.kind == Syntax::Name ? names_.collection(first.text) : nullptr;
      const bool lists_operations = collection ? collection->kind == Declaration::Group
                                               : first.kind == Syntax::Name && names_.operation(first.text);
      generic.kind = lists_operations ? Generic::Operation : at("x") ? Generic::Type : Generic::Integer;
      if (accept("x")) generic.widths = set();
    }
    if (accept("=")) generic.chosen = expression();
    locals_.emplace_back(generic.name.text, generic.kind);
    declaration_.generics.push_back(std::move(generic));
  } while (accept(","));
  close_angle();
}

void Parser::parameters() {
  if (!accept("(") || accept(")")) return;
  do {
    Parameter parameter;
    if (!peek(1).is(",") && !peek(1).is(")")) parameter.type = type();
    parameter.name = word(peek().kind == Token::Name ? Token::Name : Token::Variable, "the name of an operand");
    locals_.emplace_back(parameter.name.text, parameter.type ? Generic::Integer : Generic::Open);
    declaration_.parameters.push_back(std::move(parameter));
  } while (accept(","));
  expect(")");
}

void Parser::assignments() {
  do {
    Assignment assignment;
    do assignment.names.push_back(word(peek().kind == Token::Name ? Token::Name : Token::Variable, "a name to bind"));
    while (accept(","));
    expect("=");
    assignment.value = expression();
    declaration_.assignments.push_back(std::move(assignment));
  } while (accept(",") || peek().kind == Token::Variable || at_assignment());
}

bool Parser::rule_clause() {
  const Declaration::Kind kind = declaration_.kind;
  if (accept("where"))
    assignments();
  else if (kind != Declaration::Def && accept("if"))
    do declaration_.guards.push_back(expression());
    while (accept(","));
  else if (kind == Declaration::Op && accept("requires"))
    declaration_.preconditions.push_back(expression());
  else if ((kind == Declaration::Rule || kind == Declaration::Immediate) && accept("when"))
    declaration_.when.push_back(expression());
  else
    return false;
  return true;
}

void Parser::rule() {
  generics();
  declaration_.pattern = expression();
  declaration_.refines = accept("~>");
  if (!declaration_.refines && !accept("=>")) expected("'=>' or '~>'");
  declaration_.body = expression();
  while (rule_clause()) continue;
}

void Parser::definition() {
  generics();
  parameters();
  const Site site = peek().site;
  if (accept("->")) declaration_.results.push_back({.name = {"%result", site}, .type = type()});
  if (declaration_.kind == Declaration::Op) {
    if (declaration_.results.empty()) expected("'->' and the result's type");
    if (declaration_.is_proposal) return;
    declaration_.commutative = accept("commutative");
  }
  expect("=");
  declaration_.body = expression();
  while (rule_clause()) continue;
}

void Parser::location() {
  LocationSyntax& location = declaration_.location;
  for (;;) {
    if (accept("bits"))
      location.bits = expression();
    else if (accept("upto"))
      location.upto = expression();
    else if (accept("align"))
      location.align = expression();
    else if (accept("registers"))
      location.registers = expression();
    else if (accept("in"))
      location.file = word(Token::Name, "a location");
    else if (accept("uniform"))
      location.uniform = true;
    else if (accept("opaque"))
      location.opaque = true;
    else if (accept("port"))
      declaration_.uses_port = true;
    else
      break;
  }
  if (!location.bits) expected("'bits'");
}

void Parser::immediate() {
  generics();
  parameters();
  while (!accept("=")) {
    if (accept("bytes"))
      declaration_.cost.bytes = expression();
    else if (accept("port"))
      declaration_.uses_port = true;
    else
      expected("'bytes', 'port' or '='");
  }
  declaration_.body = expression();
  while (rule_clause()) continue;
}

} // namespace egc::language
