#include "rules/language/templates.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace egc::language {

namespace {

constexpr unsigned max_depth = 32;
constexpr std::size_t max_tokens = 4'000'000, max_token_length = 4096;

std::vector<TokenSpan> split_arguments(TokenSpan tokens) {
  std::vector<TokenSpan> arguments;
  for (std::size_t start = 0, i = 0; !tokens.empty() && i <= tokens.size(); ++i) {
    if (i == tokens.size() || tokens[i].is(",")) {
      const TokenSpan argument = tokens.subspan(start, i - start);
      const bool braced = !argument.empty() && argument[0].is("{") && closing(argument, 0) == argument.size() - 1;
      arguments.push_back(braced ? argument.subspan(1, argument.size() - 2) : argument);
      start = i + 1;
    } else if (tokens[i].is("(") || tokens[i].is("{")) {
      i = closing(tokens, i);
    }
  }
  return arguments;
}

std::string spell(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) text.append(token.spaced && !text.empty(), ' ').append(token.text);
  return text;
}

struct Template {
  Site site;
  std::vector<std::string_view> parameters;
  Tokens body;

  struct Reference {
    std::size_t parameter = 0, length = 0;
  };
  /// The longest `$name` or `${name}` that `text` starts with; its length is 0 if there is none.
  Reference reference(std::string_view text) const {
    Reference longest;
    if (!text.starts_with('$')) return longest;
    const bool braced = text.starts_with("${");
    const std::string_view rest = text.substr(1 + braced);
    for (const auto [index, name] : llvm::enumerate(parameters)) {
      const std::size_t length = name.size() + (braced ? 3 : 1);
      if (rest.starts_with(name) && (!braced || rest.substr(name.size()).starts_with('}')) && length > longest.length)
        longest = {index, length};
    }
    return longest;
  }

  std::string paste(const Token& token, std::span<const TokenSpan> arguments) const {
    std::string text;
    for (std::string_view rest = token.text; !rest.empty();) {
      const Reference found = reference(rest);
      if (found.length)
        text += spell(arguments[found.parameter]);
      else
        text += rest[0];
      rest.remove_prefix(std::max<std::size_t>(found.length, 1));
      if (text.size() > max_token_length) fail(token.site, "this grows past {} characters", max_token_length);
    }
    return text;
  }
};

class Expander {
public:
  Expander(TextPool& texts, Diagnostics& diagnostics) : texts_(texts), diagnostics_(diagnostics) {}

  Tokens take_templates(TokenSpan tokens) {
    Tokens rest;
    rest.reserve(tokens.size());
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].is("template"))
        i += define(tokens.subspan(i));
      else
        rest.push_back(tokens[i]);
    }
    return rest;
  }

  void expand(TokenSpan tokens, Tokens& out, unsigned depth = 0) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Template* used = use_at(tokens, i);
      if (!used) {
        out.push_back(tokens[i]);
        continue;
      }
      const Token& name = tokens[i];
      const std::size_t end = closing(tokens, i + 1), start = out.size();
      auto work = [&] {
        if (depth == max_depth) fail(name.site, "templates nest more than {} deep; does one use itself?", max_depth);
        const Tokens body = substitute(*used, name, split_arguments(tokens.subspan(i + 2, end - i - 2)));
        expand(take_templates(body), out, depth + 1);
      };
      if (depth > 0)
        work();
      else if (!diagnostics_.attempt(name.site, work))
        out.resize(start);
      i = end;
    }
  }

  std::vector<std::string_view> names() const {
    const auto keys = llvm::make_first_range(templates_);
    return {keys.begin(), keys.end()};
  }

private:
  /// Returns the position of the template's last token.
  std::size_t define(TokenSpan tokens) {
    if (tokens.size() < 3 || tokens[1].kind != Token::Name || !tokens[2].is("("))
      fail(tokens[0].site, "expected 'template NAME(PARAMETERS) {{ DECLARATIONS }}'");
    const std::size_t open = closing(tokens, 2) + 1;
    if (open == tokens.size() || !tokens[open].is("{")) fail(tokens[open - 1].site, "expected '{{' after this");
    const std::size_t close = closing(tokens, open);
    Template made{tokens[1].site, {}, Tokens(tokens.begin() + open + 1, tokens.begin() + close)};
    for (const TokenSpan parameter : split_arguments(tokens.subspan(3, open - 4))) {
      if (parameter.size() != 1 || parameter[0].kind != Token::Name)
        fail(parameter.empty() ? tokens[2].site : parameter[0].site, "a template's parameter must be a plain name");
      made.parameters.push_back(parameter[0].text);
    }
    const auto [entry, is_new] = templates_.emplace(tokens[1].text, std::move(made));
    if (!is_new)
      diagnostics_.report({tokens[1].site, fmt::format("template '{}' is already declared at {}", tokens[1].text,
                                                       diagnostics_.describe(entry->second.site.place))});
    return close;
  }

  const Template* use_at(TokenSpan tokens, std::size_t i) const {
    if (tokens[i].kind != Token::Name || i + 1 == tokens.size() || !tokens[i + 1].is("(") || tokens[i + 1].spaced)
      return nullptr;
    // Inside an expression, the name is that of an operation or a def.
    if (i > 0) {
      const Token& before = tokens[i - 1];
      if (before.kind == Token::Name || before.is(">") || before.is("}")
              ? !tokens[i].starts_line
              : before.kind == Token::Symbol && !before.is(")"))
        return nullptr;
    }
    const auto found = templates_.find(tokens[i].text);
    return found == templates_.end() ? nullptr : &found->second;
  }

  Tokens substitute(const Template& used, const Token& name, std::vector<TokenSpan> arguments) {
    if (arguments.empty() && used.parameters.size() == 1) arguments.emplace_back();
    if (arguments.size() != used.parameters.size())
      fail(name.site, "template '{}' takes {} arguments, not {}", name.text, used.parameters.size(), arguments.size());
    const std::uint32_t use = diagnostics_.add_use(name.text, name.site);
    Tokens out;
    out.reserve(used.body.size());
    for (Token token : used.body) {
      token.site.use = use;
      const std::size_t start = out.size();
      if (token.text.find('$') == std::string_view::npos || token.kind == Token::Faulty) {
        out.push_back(token);
      } else if (token.kind == Token::String) {
        token.text = texts_.keep(used.paste(token, arguments));
        out.push_back(token);
      } else if (const auto whole = used.reference(token.text); whole.length == token.text.size()) {
        llvm::append_range(out, arguments[whole.parameter]);
      } else {
        llvm::append_range(out, lex_fragment(texts_.keep(used.paste(token, arguments)), token.site));
      }
      if (out.size() > start) {
        out[start].spaced = token.spaced;
        out[start].starts_line = token.starts_line;
      }
      produced_ += out.size() - start;
      if (produced_ > max_tokens) fail(name.site, "templates expand to more than {} tokens", max_tokens);
    }
    return out;
  }

  TextPool& texts_;
  Diagnostics& diagnostics_;
  std::map<std::string_view, Template> templates_;
  std::size_t produced_ = 0;
};

} // namespace

std::vector<std::string_view> expand_templates(std::span<Tokens> files, TextPool& texts, Diagnostics& diagnostics) {
  Expander expander(texts, diagnostics);
  for (Tokens& file : files) diagnostics.attempt({}, [&] { file = expander.take_templates(std::exchange(file, {})); });
  for (Tokens& file : files) diagnostics.attempt({}, [&] { expander.expand(std::exchange(file, {}), file); });
  return expander.names();
}

} // namespace egc::language
