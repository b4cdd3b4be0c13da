#include "core/tools/saturate/tokens.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace egc::egg {

Tokens::Tokens(std::string path, llvm::StringRef text)
    : path_(std::move(path)), text_(text), rest_(text), next_(scan()) {}

Token Tokens::scan() {
  for (rest_ = rest_.drop_while(llvm::isSpace); rest_.starts_with(';');) rest_ = rest_.split('\n').second.ltrim();
  if (rest_.empty()) return {Token::End, text_.drop_front(text_.size())};
  const auto cut = [&](Token::Kind kind, std::size_t size) {
    return Token{kind, std::exchange(rest_, rest_.drop_front(size)).take_front(size)};
  };
  if (rest_[0] == '(') return cut(Token::Open, 1);
  if (rest_[0] == ')') return cut(Token::Close, 1);
  std::size_t size = 1;
  if (rest_[0] != '"') {
    while (size < rest_.size() && !llvm::isSpace(rest_[size]) && !llvm::is_contained({'(', ')', ';'}, rest_[size]))
      ++size;
    return cut(Token::Word, size);
  }
  while (size < rest_.size() && rest_[size] != '"') size += rest_[size] == '\\' ? 2 : 1;
  if (size >= rest_.size()) throw error({Token::String, rest_}, "the string does not end");
  return cut(Token::String, size + 1);
}

Token Tokens::take() {
  return std::exchange(next_, scan());
}

Token Tokens::take(Token::Kind kind, std::string_view what) {
  if (next_.kind == kind) return take();
  if (next_.kind == Token::End) throw error(next_, "expected {}, but the file ends", what);
  throw error(next_, "expected {}, not '{}'", what, next_.text.str());
}

bool Tokens::take_if(Token::Kind kind) {
  if (next_.kind != kind) return false;
  take();
  return true;
}

std::string Tokens::unquote(const Token& token) const {
  constexpr std::string_view escapes = "nt\\\"", meanings = "\n\t\\\"";
  std::string text;
  for (std::size_t i = 1; i + 1 < token.text.size(); ++i) {
    if (token.text[i] != '\\')
      text += token.text[i];
    else if (const std::size_t escape = escapes.find(token.text[++i]); escape != escapes.npos)
      text += meanings[escape];
    else
      throw error(token, "the string has an unknown escape");
  }
  return text;
}

std::string Tokens::place(const Token& token) const {
  const llvm::StringRef before = text_.take_front(token.text.data() - text_.data());
  return fmt::format("{}:{}:{}", path_, before.count('\n') + 1, before.size() - before.rfind('\n'));
}

} // namespace egc::egg
