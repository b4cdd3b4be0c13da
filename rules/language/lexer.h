#pragma once

#include "rules/language/diagnostics.h"

#include <deque>

namespace egc::language {

struct Token {
  /// A `Faulty` one has been reported, and spoils its declaration.
  enum Kind : std::uint8_t { Name, Variable, Number, String, Symbol, Faulty, End };
  Kind kind = End;
  bool spaced = false; // White space comes before it.
  bool starts_line = false;
  Site site;
  std::string_view text; // A variable's has its sigil; a string's has no quotes, but keeps its escapes.

  bool is(std::string_view word) const { return text == word && kind != String; }
};
using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

/// Keeps the text of tokens and names that is in no file.
class TextPool {
public:
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

private:
  std::deque<std::string> texts_;
};

/// The tokens of a file.
Tokens lex_file(std::string_view text, std::uint32_t file, Diagnostics& diagnostics);
/// The tokens of a piece of another token, all at that one's site.
Tokens lex_fragment(std::string_view text, Site site);

/// The position of the bracket that closes the '(' or '{' at `open`.
std::size_t closing(TokenSpan tokens, std::size_t open);
/// Fails at the first bracket that has no partner, or that nests too deep.
void check_brackets(TokenSpan tokens);

} // namespace egc::language
