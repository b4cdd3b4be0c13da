#include "rules/language/parser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace egc::language {

namespace {

constexpr unsigned max_depth = 256, comparison_precedence = 3;

unsigned precedence_of(const Token& token) {
  if (token.kind != Token::Symbol) return 0;
  return llvm::StringSwitch<unsigned>(token.text)
      .Case("||", 1)
      .Case("&&", 2)
      .Cases({"==", "!=", "<", "<=", ">", ">="}, comparison_precedence)
      .Case("|", 4)
      .Case("^", 5)
      .Case("&", 6)
      .Cases({"<<", ">>"}, 7)
      .Cases({"+", "-"}, 8)
      .Cases({"*", "/", "%"}, 9)
      .Default(0);
}

bool is_keyword(std::string_view name) {
  static constexpr std::string_view keywords[] = {"to",   "at",    "align",       "space",      "x",      "where",
                                                  "if",   "when",  "sem",         "requires",   "match",  "manual",
                                                  "asm",  "cost",  "ports",       "tags",       "late",   "alias",
                                                  "form", "bytes", "commutative", "throughput", "latency"};
  return llvm::is_contained(keywords, name);
}

/// The width of a type that has a name; empty for other names.
std::string_view named_width(std::string_view name) {
  return name == "half" ? "16" : name == "float" ? "32" : name == "double" ? "64" : "";
}

} // namespace

Syntax& Parser::node(Syntax::Kind kind, Site site, std::string_view text, SyntaxList operands) {
  return nodes_.emplace_back(Syntax{kind, site, text, std::move(operands)});
}

const Generic::Kind* Parser::local(std::string_view name) const {
  for (const auto& [text, kind] : llvm::reverse(locals_))
    if (text == name) return &kind;
  return nullptr;
}

bool Parser::at_assignment(std::size_t ahead) const {
  if (peek(ahead).kind != Token::Variable && peek(ahead).kind != Token::Name) return false;
  if (peek(ahead).starts_line)
    while (peek(ahead).kind == Token::Variable && peek(ahead + 1).is(",")) ahead += 2;
  return peek(ahead + 1).is("=");
}

bool Parser::at_operand(std::size_t ahead) const {
  const Token& token = peek(ahead);
  switch (token.kind) {
  case Token::Name: return !at_assignment(ahead) && (!is_keyword(token.text) || is_declared(token.text));
  case Token::Variable: return !at_assignment(ahead);
  case Token::Symbol:
    return token.is("(") || token.is("~") || token.is("!") ||
           ((token.is("-") || token.is("<")) && token.spaced && !peek(ahead + 1).spaced);
  default: return token.kind == Token::Number;
  }
}

bool Parser::at_type() const {
  const std::string_view name = peek().text;
  if (peek().kind != Token::Name) return at("<");
  if (name == "i" && peek(1).is("(") && !peek(1).spaced) return true;
  if (const Generic::Kind* kind = local(name)) return *kind == Generic::Type;
  if (names_.symbol(name)) return false;
  return name == "mem" || !named_width(name).empty() ||
         (name.size() > 1 && name[0] == 'i' &&
          (llvm::isDigit(name[1]) || llvm::isUpper(name[1]) || is_declared(name.substr(1))));
}

const Syntax* Parser::type() {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  const Site site = peek().site;
  if (depth_ > max_depth) fail(site, "this type nests more than {} deep", max_depth);
  if (accept("<")) {
    const Syntax* lanes = binary(bitwise_precedence);
    expect("x");
    const Syntax* element = type();
    close_angle();
    return &node(Syntax::VectorType, site, {}, {lanes, element});
  }
  if (peek().kind != Token::Name) expected("a type");
  const std::string_view name = peek().text;
  const bool is_float = !named_width(name).empty() && !(local(name) && *local(name) == Generic::Type);
  if (!is_float && !at_type() && !is_declared(name)) expected("a type");
  take();
  if (is_float) return &node(Syntax::IntegerType, site, {}, {&node(Syntax::Number, site, named_width(name))});
  if (name == "i" && accept("(")) {
    const Syntax* width = enclosed();
    expect(")");
    return &node(Syntax::IntegerType, site, {}, {width});
  }
  if (name == "mem" || is_declared(name)) return &node(Syntax::Name, site, name);
  const Syntax& width = node(llvm::isDigit(name[1]) ? Syntax::Number : Syntax::Name, site, name.substr(1));
  return &node(Syntax::IntegerType, site, {}, {&width});
}

const Syntax* Parser::expression() {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  const Syntax* condition = binary(1);
  const Site site = peek().site;
  if (!accept("?")) return condition;
  const Syntax* chosen = expression();
  expect(":");
  return &node(Syntax::Choose, site, {}, {condition, chosen, expression()});
}

const Syntax* Parser::enclosed(bool in_angles) {
  const llvm::SaveAndRestore angles(in_angles_, in_angles), outermost(in_operand_, false);
  return expression();
}

const Syntax* Parser::binary(unsigned precedence) {
  const llvm::SaveAndRestore depth(depth_);
  const Syntax* left = unary();
  while (precedence_of(peek()) >= precedence) {
    if (in_angles_ && peek().text[0] == '>' && (!peek().spaced || peek().starts_line)) break;
    ++depth_;
    const Token& symbol = take();
    left = &node(Syntax::Operator, symbol.site, symbol.text, {left, binary(precedence_of(symbol) + 1)});
  }
  return left;
}

const Syntax* Parser::unary() {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  if (depth_ > max_depth) fail(peek().site, "this expression nests more than {} deep", max_depth);
  if (at("-") || at("~") || at("!")) {
    const Token& symbol = take();
    return &node(Syntax::Operator, symbol.site, symbol.text, {unary()});
  }
  const Syntax* result = primary();
  if (!accept(".")) return result;
  const Word name = word(Token::Name, "the name of a result");
  return &node(Syntax::ResultOf, name.site, name.text, {result});
}

const Syntax* Parser::primary() {
  const Token& token = peek();
  if (token.kind == Token::Number) return &node(Syntax::Number, token.site, take().text);
  if (token.kind == Token::Variable) return &node(Syntax::Name, token.site, take().text);
  if (accept("(")) {
    const Syntax* inner = enclosed();
    expect(")");
    return inner;
  }
  if (at_type()) {
    const Syntax* written = type();
    if (!at_operand()) return written;
    Syntax& typed = node(Syntax::Typed, token.site, {}, {binary(bitwise_precedence)});
    typed.type = written;
    return &typed;
  }
  if (token.kind != Token::Name || (is_keyword(token.text) && !is_declared(token.text))) expected("an expression");
  return at("each") ? each() : named();
}

const Syntax* Parser::each() {
  const Site site = take().site;
  const Word index = word(Token::Name, "a name for the lane's number");
  expect("in");
  const Syntax* count = binary(1);
  expect(":");
  locals_.emplace_back(index.text, Generic::Integer);
  const Syntax* lane = enclosed();
  locals_.pop_back();
  return &node(Syntax::Each, site, index.text, {count, lane});
}

Word Parser::operation_name() {
  const Word name = word(Token::Name, "an operation");
  if (name.text != "icmp") return name;
  const Word predicate = word(Token::Name, "a comparison such as 'eq'");
  if (local(predicate.text)) return predicate;
  const Symbol* comparison = names_.symbol(fmt::format("icmp {}", predicate.text));
  if (!comparison)
    fail(predicate.site, "'{}' is not a comparison{}", predicate.text,
         names_.suggest_name(fmt::format("icmp {}", predicate.text)));
  return {comparison->name, name.site};
}

const Syntax* Parser::named() {
  const Word name = operation_name();
  const Generic::Kind* kind = local(name.text);
  const Symbol* symbol = kind ? nullptr : names_.symbol(name.text);
  const bool applies = kind ? *kind == Generic::Operation : symbol && symbol->takes_operands();
  const bool may_apply = kind ? *kind == Generic::Open : !symbol;
  const bool takes_suffixes = !in_operand_ || !symbol || symbol->needs_suffix();
  Syntax& application = node(Syntax::Apply, name.site, name.text);

  if (adjoins("<") && applies && (!symbol || symbol->declaration)) {
    take();
    do application.parameters.push_back(enclosed(true));
    while (accept(","));
    close_angle();
  }
  if (adjoins("(")) {
    call_operands(application);
    if (!in_operand_) suffixes(application);
  } else if (applies ? at_operand() || at("<") : may_apply && at_operand() && !at("-")) {
    bare_operands(application);
    if (takes_suffixes) suffixes(application);
  } else if (application.parameters.empty()) {
    application.kind = Syntax::Name;
    if (applies && !in_operand_ && at("to")) {
      application.kind = Syntax::Apply;
      suffixes(application);
    }
  }
  return &application;
}

const Syntax* Parser::operand(unsigned precedence) {
  const Site site = peek().site;
  const Syntax* written = at_type() ? type() : nullptr;
  if (written && !at_operand()) return written;
  const Syntax* value = precedence ? binary(precedence) : expression();
  if (!written) return value;
  Syntax& typed = node(Syntax::Typed, site, {}, {value});
  typed.type = written;
  return &typed;
}

void Parser::call_operands(Syntax& application) {
  const llvm::SaveAndRestore angles(in_angles_, false), nested(in_operand_, true);
  take();
  if (accept(")")) return;
  do application.operands.push_back(operand());
  while (accept(","));
  suffixes(application);
  expect(")");
}

void Parser::bare_operands(Syntax& application) {
  const llvm::SaveAndRestore nested(in_operand_, true);
  const Generic::Kind* kind = peek().kind == Token::Name ? local(peek().text) : nullptr;
  const bool open_type = kind && *kind == Generic::Open && at_operand(1) && peek(1).spaced && !peek(1).is("-");
  if ((at_type() && !at("mem")) || open_type) application.type = type();
  // So that `icmp eq #a, 0 && B` is a conjunction.
  const bool compares = application.text.starts_with("icmp ");
  auto continues = [&] { return at(",") && at_operand(1) && !(peek(1).kind == Token::Variable && peek(2).is("=")); };
  application.operands.push_back(operand());
  while (continues() && accept(",")) application.operands.push_back(operand(compares ? comparison_precedence : 0));
}

void Parser::suffixes(Syntax& application) {
  const llvm::SaveAndRestore nested(in_operand_, true);
  for (;;) {
    if (at(",") && (peek(1).is("align") || peek(1).is("space"))) take();
    if (!application.to && accept("to"))
      application.to = type();
    else if (!application.at && !application.to && accept("at"))
      application.at = expression();
    else if (!application.align && accept("align"))
      application.align = expression();
    else if (!application.space && accept("space"))
      application.space = expression();
    else
      return;
  }
}

SyntaxList Parser::set() {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  if (depth_ > max_depth) fail(peek().site, "this set nests more than {} deep", max_depth);
  SyntaxList members;
  do {
    const Token& token = peek();
    if (token.kind == Token::Name && !peek(1).is("(") && !peek(1).is("..") &&
        (at("icmp") || names_.collection(token.text) || names_.operation(token.text))) {
      const Word name = operation_name();
      members.push_back(&node(Syntax::Name, name.site, name.text));
    } else if (at("(") && (peek(2).is("|") || peek(2).is(".."))) {
      take();
      llvm::append_range(members, set());
      expect(")");
    } else {
      const Syntax* low = binary(member_precedence);
      members.push_back(accept("..") ? &node(Syntax::Interval, token.site, {}, {low, binary(member_precedence)}) : low);
    }
  } while (accept("|"));
  return members;
}

} // namespace egc::language
