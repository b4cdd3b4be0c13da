#pragma once

#include "rules/language/diagnostics.h"

#include <deque>

namespace egc::language {

struct Token {
  enum Kind : std::uint8_t { Name, Variable, Number, String, Symbol, End };
  Kind kind = End;
  bool spaced = false; // White space comes before it.
  bool starts_line = false;
  Site site;
  std::string_view text; // A variable's has its sigil; a string's has no quotes, but keeps its escapes.

  bool is(std::string_view word) const { return text == word && kind != String; }
};
using Tokens = std::vector<Token>;

/// Keeps the text of tokens and names that is in no file.
class TextPool {
public:
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

private:
  std::deque<std::string> texts_;
};

/// The tokens of a file.
Tokens lex_file(std::string_view text, std::uint32_t file);
/// The tokens of a piece of another token, all at that one's site.
Tokens lex_fragment(std::string_view text, Site site);

} // namespace egc::language
