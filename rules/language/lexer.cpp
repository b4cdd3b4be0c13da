#include "rules/language/lexer.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::language {

namespace {

bool in_word(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$';
}

class Lexer {
public:
  Lexer(std::string_view text, Site start, bool is_file) : text_(text), start_(start), is_file_(is_file) {}

  Tokens run() {
    Tokens tokens;
    for (;;) {
      const std::size_t previous_end = next_;
      const bool starts_line = skip_space() || (is_file_ && tokens.empty());
      if (next_ == text_.size()) return tokens;
      const std::size_t first = next_;
      Token token{.spaced = first > previous_end, .starts_line = starts_line, .site = site()};
      token.kind = scan();
      token.text = text_.substr(first, next_ - first);
      if (token.kind == Token::String) token.text = token.text.substr(1, token.text.size() - 2);
      tokens.push_back(token);
    }
  }

private:
  char peek(std::size_t ahead = 0) const { return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\0'; }
  Site site() const { return is_file_ ? Site{{start_.place.file, std::uint32_t(next_)}} : start_; }

  /// Says whether a line ended.
  bool skip_space() {
    bool line_ended = false;
    for (;;) {
      if (peek() == ';') next_ = std::min(text_.find('\n', next_), text_.size());
      if (!llvm::isSpace(peek())) return line_ended;
      line_ended |= text_[next_++] == '\n';
    }
  }

  Token::Kind scan() {
    const char first = peek();
    if (first == '"') return scan_string();
    if (in_word(first)) {
      const std::size_t start = next_;
      scan_word();
      if (peek() == '?' && text_.substr(start, next_ - start) == "add") ++next_;
      return llvm::isDigit(first) ? Token::Number : Token::Name;
    }
    const bool is_remainder = first == '%' && llvm::isDigit(peek(1)) && next_ > 0 && in_word(text_[next_ - 1]);
    if ((first == '%' || first == '#') && in_word(peek(1)) && !is_remainder) {
      ++next_;
      scan_word();
      return Token::Variable;
    }
    if (!llvm::isPrint(first))
      fail(site(), "byte {:#04x} is allowed only in comments and strings", std::uint8_t(first));
    static constexpr std::string_view pairs[] = {"=>", "~>", "->", "..", "<<", ">>",
                                                 "<=", ">=", "==", "!=", "&&", "||"};
    next_ += llvm::is_contained(pairs, text_.substr(next_, 2)) ? 2 : 1;
    return Token::Symbol;
  }

  void scan_word() {
    while (in_word(peek()) || (peek() == '.' && in_word(peek(1)))) {
      if (peek() == '$' && peek(1) == '{') {
        const Site start = site();
        for (next_ += 2; in_word(peek());) ++next_;
        if (peek() != '}') fail(start, "expected a parameter's name and '}}' after '${{'");
      }
      ++next_;
    }
  }

  Token::Kind scan_string() {
    const Site start = site();
    for (++next_; peek() != '"'; next_ += peek() == '\\' ? 2 : 1)
      if (next_ >= text_.size() || peek() == '\n') fail(start, "this string does not end on its line");
    ++next_;
    return Token::String;
  }

  std::string_view text_;
  Site start_;
  bool is_file_;
  std::size_t next_ = 0;
};

} // namespace

Tokens lex_file(std::string_view text, std::uint32_t file) {
  return Lexer(text, {{file, 0}}, true).run();
}

Tokens lex_fragment(std::string_view text, Site site) {
  return Lexer(text, site, false).run();
}

} // namespace egc::language
