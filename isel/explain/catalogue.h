#pragma once

#include "rules/library.h"

namespace egc {

struct CompileOptions;

/// A rule, operation or instruction as its author declared it. They sort in the order of the files.
struct Declared {
  std::uint32_t file, offset;
  std::string_view name;

  Declared(const Library& library, const auto& item)
      : file(item.place.file), offset(item.place.offset), name(library[item.name]) {}
  auto operator<=>(const Declared&) const = default;
};

/// A declaration, and the consecutive rules of the library that it stands for.
struct RuleEntry {
  Declared declared;
  Range<Rule> variants;

  bool has(std::uint32_t rule) const { return rule - variants.first < variants.count; }
};

std::vector<RuleEntry> list_rules(const Library& library);
/// Those of one name. If there are none, the Error suggests a spelling.
std::vector<RuleEntry> find_rules(const Library& library, std::string_view name);
/// "; did you mean 'NAME'?", or how to find the names.
std::string suggest_rule(std::span<const Library* const> libraries, std::string_view name);

/// "FILE:LINE"
std::string line_of(const Library& library, SourcePlace place);
inline std::string line_of(const Library& library, const Declared& declared) {
  return line_of(library, SourcePlace{declared.file, declared.offset});
}
/// "NAME (FILE:LINE)"
std::string cite(const Library& library, const Declared& declared);

/// The words that declare the kinds of rule, in their order.
constexpr std::string_view kind_names[rule_kind_count] = {"simplify", "inst", "rule", "lower", "op", "fallback"};
inline std::string_view name_of(RuleKind kind) {
  return kind_names[unsigned(kind)];
}

/// Whether a path is the given one, or ends in it after a slash, or lies in such a folder.
bool is_under(std::string_view path, std::string_view wanted);

/// For each rule of a library, whether the options turn it off. A name or file that it lacks is an Error.
std::vector<bool> disabled_rules(const Library& library, const CompileOptions& options);

} // namespace egc
