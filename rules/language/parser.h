#pragma once

#include "rules/language/names.h"

#include <llvm/ADT/SmallVector.h>

namespace egc::language {

/// The kind of the declaration that starts at a token, if one does.
std::optional<Declaration::Kind> declaration_at(TokenSpan tokens, std::size_t i);

/// Cuts a file at the words that start declarations, filling in only their kinds, names and tokens.
void split_declarations(std::span<Token> tokens, std::deque<Declaration>& out, Diagnostics& diagnostics);

/// Parses one declaration. It needs all the names first, since `shl -1, K` and `K - 1` differ only in them.
class Parser {
public:
  Parser(Declaration& declaration, const Names& names, std::deque<Syntax>& nodes);
  void parse();

private:
  // Tokens
  const Token& peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end_;
  }
  const Token& take() { return next_ < tokens_.size() ? tokens_[next_++] : end_; }
  bool at(std::string_view word) const { return peek().is(word); }
  bool adjoins(std::string_view word) const { return at(word) && !peek().spaced; }
  bool accept(std::string_view word);
  void expect(std::string_view word);
  void close_angle();
  Word word(Token::Kind kind, std::string_view what);
  [[noreturn]] void expected(std::string_view what) const;

  // Expressions: parse_expression.cpp
  Syntax& node(Syntax::Kind kind, Site site, std::string_view text = {}, SyntaxList operands = {});
  const Generic::Kind* local(std::string_view name) const;
  bool is_declared(std::string_view name) const { return local(name) || names_.symbol(name); }
  bool at_assignment(std::size_t ahead = 0) const;
  bool at_operand(std::size_t ahead = 0) const;
  bool at_type() const;
  const Syntax* type();
  const Syntax* expression();
  const Syntax* enclosed(bool in_angles = false);
  const Syntax* binary(unsigned precedence);
  const Syntax* unary();
  const Syntax* primary();
  const Syntax* named();
  const Syntax* each();
  const Syntax* operand(unsigned precedence = 0);
  Word operation_name();
  void call_operands(Syntax& application);
  void bare_operands(Syntax& application);
  void suffixes(Syntax& application);
  SyntaxList set();

  // Declarations: parse_declaration.cpp
  void generics();
  void parameters();
  void assignments();
  bool rule_clause();
  void rule();
  void definition();
  void location();
  void immediate();

  // Instructions: parse_instruction.cpp
  std::vector<PlaceSyntax> places();
  Parameter machine_operand();
  void operand_marks(Parameter& operand);
  void instruction();
  bool instruction_clause();
  bool form_clause(FormSyntax& form);
  CostSyntax cost();
  std::vector<PieceSyntax> assembly_text();
  PieceSyntax assembly_field(std::string_view field, Site site);

  /// Binds tighter than comparisons, and than `|`.
  static constexpr unsigned bitwise_precedence = 4, member_precedence = 5;

  Declaration& declaration_;
  const Names& names_;
  std::deque<Syntax>& nodes_;
  std::span<Token> tokens_;
  std::size_t next_ = 0;
  Token end_;
  llvm::SmallVector<std::pair<std::string_view, Generic::Kind>, 8> locals_;
  unsigned depth_ = 0;
  bool in_angles_ = false;  // A `>` may close a list.
  bool in_operand_ = false; // A `to` may be an outer application's.
};

} // namespace egc::language
