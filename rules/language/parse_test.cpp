#include "rules/language/parse_test.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace egc::language {

namespace {

constexpr unsigned max_depth = 256;

std::string as_written(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) {
    const bool is_quoted = token.kind == Token::String;
    text.append(token.spaced && !text.empty(), ' ').append(is_quoted, '"').append(token.text).append(is_quoted, '"');
  }
  return text;
}

/// Cuts before each of the words that stands outside brackets.
std::vector<TokenSpan> cut_before(TokenSpan tokens, std::initializer_list<std::string_view> words) {
  std::vector<TokenSpan> parts;
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is("(") || tokens[i].is("{")) {
      i = closing(tokens, i);
    } else if (tokens[i].kind == Token::Name && llvm::is_contained(words, tokens[i].text)) {
      parts.push_back(tokens.subspan(start, i - start));
      start = i;
    }
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

/// How many tokens make up the IR type that these start with; 0 if they start with none.
std::size_t type_length(TokenSpan tokens) {
  if (tokens.size() > 2 && tokens[0].is("<") && tokens[2].is("x"))
    return std::min<std::size_t>(4 + type_length(tokens.subspan(3).first(std::min<std::size_t>(tokens.size() - 3, 5))),
                                 tokens.size());
  if (tokens.empty() || tokens[0].kind != Token::Name) return 0;
  const std::string_view name = tokens[0].text;
  if (name == "ptr") return tokens.size() > 4 && tokens[1].is("addrspace") ? 5 : 1;
  const bool is_integer = name.size() > 1 && name[0] == 'i' && llvm::isDigit(name[1]);
  return is_integer || llvm::is_contained({"half", "bfloat", "float", "double", "x86_fp80", "fp128"}, name);
}

/// Writes nested instructions one after another. A name that none of them defines is a parameter.
class Flattener {
public:
  explicit Flattener(RuleTest& test) : test_(test) {}

  void add(TokenSpan tokens) {
    const bool is_named = tokens.size() > 2 && tokens[0].kind == Token::Variable && tokens[1].is("=");
    if (is_named) names_.insert(tokens[0].text);
    test_.instructions.push_back(flatten(tokens, 0));
  }

private:
  std::string flatten(TokenSpan tokens, unsigned depth) {
    std::string text, type; // In the IR, an operand's type is the last one before it.
    for (std::size_t i = 0, length = 1; i < tokens.size(); i += length) {
      const Token& token = tokens[i];
      const TokenSpan rest = tokens.subspan(i);
      text.append(token.spaced && !text.empty(), ' ');
      if (token.is("(") && token.spaced && rest.size() > 1 && rest[1].kind == Token::Name &&
          type_length(rest.subspan(1)) == 0) {
        if (depth == max_depth) fail(token.site, "this instruction nests more than {} deep", max_depth);
        length = closing(rest, 0) + 1;
        const std::string inner = flatten(rest.subspan(1, length - 2), depth + 1);
        const std::string name = fmt::format("%.{}", test_.instructions.size() + 1);
        test_.instructions.push_back(name + " = " + inner);
        text += name;
        continue;
      }
      if ((length = type_length(rest)) != 0)
        type = as_written(rest.first(length));
      else if (token.is("<")) // The lanes of a constant have types of their own.
        length = std::min<std::size_t>(llvm::find_if(rest, [](const Token& t) { return t.is(">"); }) - rest.begin() + 1,
                                       rest.size());
      else if (token.is("splat") && rest.size() > 1 && rest[1].is("("))
        length = closing(rest, 1) + 1;
      else
        length = 1;
      if (token.kind == Token::Variable && names_.insert(token.text).second) {
        if (type.empty()) fail(token.site, "expected a type before '{}', as in LLVM IR", token.text);
        test_.parameters.push_back(fmt::format("{} {}", type, token.text));
      }
      text += as_written(rest.first(length));
    }
    return text;
  }

  RuleTest& test_;
  std::set<std::string_view> names_;
};

void read_code(TokenSpan tokens, RuleTest& test) {
  if (llvm::any_of(tokens, [](const Token& token) { return token.is("define"); })) {
    test.module = as_written(tokens);
    return;
  }
  Flattener flattener(test);
  for (const TokenSpan part : cut_before(tokens, {"then"})) {
    if (part.empty() || (part.size() == 1 && part[0].is("then")))
      fail((part.empty() ? tokens : part)[0].site, "'then' stands between two instructions");
    flattener.add(part.subspan(part[0].is("then")));
  }
}

/// The tokens of a clause, which commas separate.
std::vector<std::string> items(TokenSpan clause, Token::Kind kind, std::string_view what) {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < clause.size(); i += 2) {
    if (i > 0 && !clause[i].is(",")) fail(clause[i].site, "expected a clause or ',', found '{}'", clause[i].text);
    if (i + 1 == clause.size() || clause[i + 1].kind != kind) fail(clause[i].site, "expected {} after this", what);
    found.emplace_back(clause[i + 1].text);
  }
  return found;
}

} // namespace

RuleTest parse_test(const Declaration& declaration, const Declaration* above, const Diagnostics& diagnostics) {
  const Site site = declaration.name.site;
  const SourcePlace place = diagnostics.outermost(site);
  RuleTest test{place.file, diagnostics.describe(place)};
  const std::vector<TokenSpan> parts = cut_before(declaration.tokens, {"on", "selects", "emits", "omits"});
  if (parts[0].empty()) fail(site, "expected an instruction or a function of LLVM IR after this");
  read_code(parts[0], test);
  for (const TokenSpan clause : llvm::drop_begin(parts)) {
    if (clause[0].is("on")) {
      if (clause.size() == 1) fail(clause[0].site, "expected a CPU after this");
      const std::string words = as_written(clause.subspan(1));
      for (const llvm::StringRef word : llvm::split(words, ' ')) test.target.emplace_back(word);
    } else if (clause[0].is("selects")) {
      for (const std::string& name : items(clause, Token::Name, "the name of a rule")) test.subjects.push_back({name});
    } else {
      llvm::append_range(clause[0].is("emits") ? test.emitted : test.omitted, items(clause, Token::String, "a string"));
    }
  }
  if (!test.subjects.empty()) return test;

  if (above && above->kind == Declaration::Rule) {
    const std::string start = diagnostics.describe(diagnostics.outermost(above->name.site));
    test.subjects.push_back({std::string(above->name.text), start.substr(0, start.rfind(':'))});
  } else if (above && (above->kind == Declaration::Inst || above->kind == Declaration::Op)) {
    test.subjects.push_back({std::string(above->name.text)});
  } else if (test.emitted.empty() && test.omitted.empty()) {
    fail(site, "a test must follow a rule, an op or an instruction, or have 'selects', 'emits' or 'omits'");
  }
  return test;
}

} // namespace egc::language
