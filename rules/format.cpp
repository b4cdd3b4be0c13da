#include "rules/format.h"

#include "rules/language/keywords.h"
#include "rules/language/parser.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace egc {

using namespace language;

namespace {

constexpr int step = 2, pattern_indent = 6, tab_width = 8;
constexpr std::size_t max_columns = 120;

bool is_arrow(const Token& token) {
  return token.is("=>") || token.is("~>");
}

bool is_clause(const Token& token) {
  return token.kind == Token::Name && llvm::is_contained(clause_words, token.text);
}

int columns_of(llvm::StringRef space) {
  int columns = 0;
  for (const char c : space) columns += c == '\t' ? tab_width - columns % tab_width : 1;
  return columns;
}

/// Keeps the author's line breaks, and the alignment of continued lines, clauses and tables of rules. Whether there is
/// a space between two tokens can change their meaning, so that is kept too, except beside commas and arrows.
class Formatter {
public:
  Formatter(llvm::StringRef text, TokenSpan tokens) : text_(text), tokens_(tokens) {}

  std::string run() {
    for (const llvm::StringRef line : llvm::split(text_, '\n')) {
      std::size_t end = next_;
      while (end < tokens_.size() && start_of(end) < line.end()) ++end;
      if (end > next_)
        write_code(line, end);
      else
        waiting_.push_back(line.trim());
    }
    write_waiting(base(), true);
    return out_;
  }

private:
  enum class Statement : std::uint8_t { None, Rule, Template, Use, Other };

  const char* start_of(std::size_t i) const { return text_.data() + tokens_[i].site.place.offset; }
  const char* end_of(std::size_t i) const {
    return start_of(i) + tokens_[i].text.size() + (tokens_[i].kind == Token::String ? 2 : 0);
  }
  int base() const { return step * bodies_; }
  bool closes_body(std::size_t i) const { return brackets_ == 0 && bodies_ > 0 && tokens_[i].is("}"); }

  bool is_use(std::size_t i) const {
    if (tokens_[i].kind != Token::Name || i + 1 == tokens_.size() || !tokens_[i + 1].is("(") || tokens_[i + 1].spaced)
      return false;
    const bool follows_operator =
        i > 0 && tokens_[i - 1].kind == Token::Symbol && !llvm::is_contained({")", "{", "}", ">"}, tokens_[i - 1].text);
    return brackets_ == 0 && i != pattern_ && !follows_operator;
  }

  Statement statement_at(std::size_t i, bool is_outermost) const {
    if (brackets_ > 0) return Statement::None;
    if (tokens_[i].is("template")) return Statement::Template;
    // A parameter may stand for the kind of a rule.
    const bool has_name = i + 1 < tokens_.size() && tokens_[i + 1].kind == Token::Name && !tokens_[i + 1].starts_line;
    if (tokens_[i].text.starts_with('$') && has_name && is_outermost) return Statement::Rule;
    if (is_use(i) && is_outermost) return Statement::Use;
    const auto kind = declaration_at(tokens_, i + (tokens_[i].is("assumed") && i + 1 < tokens_.size()));
    return !kind ? Statement::None : kind == Declaration::Rule ? Statement::Rule : Statement::Other;
  }

  /// The token after the name and the variables of the rule that starts here.
  std::size_t pattern_of(std::size_t i) const {
    i += tokens_[i].is("assumed") ? 3 : 2;
    if (i + 2 >= tokens_.size() || (tokens_[i].text.starts_with('$') && !tokens_[i].starts_line)) return SIZE_MAX;
    if (!tokens_[i].is("<") || (tokens_[i].spaced && !tokens_[i + 2].is(":"))) return i;
    while (i < tokens_.size() && !is_arrow(tokens_[i]) && !(tokens_[i].is(">") && !tokens_[i].spaced)) ++i;
    return i + 1;
  }

  /// Also notes what statement the line starts, if any.
  int indent_of_line(int written) {
    const Token& first = tokens_[next_];
    // A template may stand for clauses as well as for declarations, so what follows its use is left where it is.
    const bool is_open = statement_ != Statement::None && statement_ != Statement::Use;
    const Statement starts = statement_at(next_, !is_open || (written <= written_start_ && next_ != pattern_));
    in_use_ = is_use(next_) || (in_use_ && brackets_ > 0);
    int indent = std::max(written + shift_, base() + (is_open ? step : 0));
    if (starts != Statement::None) {
      statement_ = starts;
      written_start_ = written;
      if (starts == Statement::Rule) pattern_ = pattern_of(next_);
      indent = base();
    } else if (closes_body(next_)) {
      indent = base() - step;
    } else if (next_ == pattern_) {
      indent = std::max(indent, base() + pattern_indent);
    } else if (is_open && brackets_ == 0 && (is_arrow(first) || is_clause(first) || first.is("="))) {
      indent = base() + step;
    }
    shift_ = indent - written;
    return indent;
  }

  /// Whether a rule's pattern, replacement or clause starts here.
  bool starts_part(std::size_t i) const {
    return statement_ == Statement::Rule && brackets_ == 0 &&
           (i == pattern_ || is_arrow(tokens_[i]) || llvm::is_contained({"where", "if", "when"}, tokens_[i].text));
  }

  int gap_before(std::size_t i) const {
    const Token &before = tokens_[i - 1], &token = tokens_[i];
    const int written = start_of(i) - end_of(i - 1);
    if (in_use_) return written; // The arguments may become part of a string.
    if (token.is(",")) return 0;
    if (before.is(",")) return 1;
    const bool is_plain_rule = statement_ == Statement::Rule && brackets_ == 0;
    if ((starts_part(i) && (written > 0 || is_arrow(token))) || (is_plain_rule && is_arrow(before)))
      return std::max(written, 2);
    if (before.starts_line && is_clause(before)) return written;
    const bool may_separate = is_clause(token) || token.text.starts_with('$') || before.text.starts_with('$');
    return std::min(written, may_separate || is_arrow(token) || is_arrow(before) ? 2 : 1);
  }

  void follow_brackets(std::size_t i) {
    const Token& token = tokens_[i];
    if (token.is("{") && statement_ == Statement::Template && brackets_ == 0) {
      ++bodies_;
      statement_ = Statement::None;
    } else if (closes_body(i)) {
      --bodies_;
      statement_ = Statement::None;
    } else if (token.is("(") || token.is("{")) {
      ++brackets_;
    } else if ((token.is(")") || token.is("}")) && brackets_ > 0) {
      --brackets_;
    }
  }

  void write_code(llvm::StringRef line, std::size_t end) {
    const bool ends_body = closes_body(next_);
    const int indent = indent_of_line(columns_of(line.take_front(start_of(next_) - line.begin())));
    write_waiting(ends_body ? base() : indent, ends_body);
    // A rule's line that is too long is broken before each of its parts.
    std::string whole(indent, ' '), broken = whole;
    for (const std::size_t first = next_; next_ < end; follow_brackets(next_++)) {
      const std::string gap(next_ == first ? 0 : gap_before(next_), ' ');
      const std::string_view spelled(start_of(next_), end_of(next_));
      whole.append(gap).append(spelled);
      const bool breaks = gap.size() >= 2 && starts_part(next_);
      broken.append(breaks ? '\n' + std::string(base() + (next_ == pattern_ ? pattern_indent : step), ' ') : gap);
      broken.append(spelled);
    }
    out_ += whole.size() > max_columns ? broken : whole;
    const llvm::StringRef rest = line.drop_front(end_of(end - 1) - line.begin()).rtrim(), comment = rest.ltrim();
    if (!comment.empty()) out_.append(std::max<std::size_t>(rest.size() - comment.size(), 2), ' ').append(comment);
    out_ += '\n';
  }

  /// Writes the comments and blank lines before a line of code. Those right above it take its indentation.
  void write_waiting(int indent, bool is_end) {
    while (is_end && !waiting_.empty() && waiting_.back().empty()) waiting_.pop_back();
    const std::size_t attached = std::find(waiting_.rbegin(), waiting_.rend(), "").base() - waiting_.begin();
    for (const auto [i, comment] : llvm::enumerate(waiting_)) {
      if (!comment.empty())
        out_.append(i >= attached ? indent : base(), ' ').append(comment) += '\n';
      else if (!out_.empty() && !out_.ends_with("\n\n"))
        out_ += '\n';
    }
    waiting_.clear();
  }

  llvm::StringRef text_;
  TokenSpan tokens_;
  std::size_t next_ = 0, pattern_ = SIZE_MAX;
  std::vector<llvm::StringRef> waiting_;
  std::string out_;
  Statement statement_ = Statement::None;
  bool in_use_ = false;
  int bodies_ = 0, brackets_ = 0; // Of templates, and the others that are open inside those.
  int written_start_ = 0;         // The indentation that the statement had.
  int shift_ = 0;                 // How far the last line moved.
};

} // namespace

std::string format_rules(const RuleSource& written) {
  const RuleSource source = cleaned(written);
  Diagnostics diagnostics({&source, 1});
  const Tokens tokens = lex_file(source.text, 0, diagnostics);
  diagnostics.attempt({}, [&] { check_brackets(tokens); });
  diagnostics.finish();
  return Formatter(source.text, tokens).run();
}

} // namespace egc
