// The parser, its list of keywords and the editors' syntax files must agree.

#include "core/system.h"
#include "rules/language/keywords.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Regex.h>

#include <set>

using namespace egc;
using namespace egc::language;

namespace {

using Words = std::set<std::string>;

/// The words in the first group of each match.
Words words_in(llvm::StringRef text, const char* pattern, char separator = ' ') {
  Words words;
  const llvm::Regex regex(pattern, llvm::Regex::Newline);
  for (llvm::SmallVector<llvm::StringRef> groups; regex.match(text, &groups);) {
    for (const llvm::StringRef word : llvm::split(groups[1], separator)) words.emplace(word);
    text = text.drop_front(groups[0].end() - text.begin());
  }
  return words;
}

Words keywords() {
  Words all;
  using List = std::span<const std::string_view>;
  for (const List list : {List(declaration_words), List(clause_words), List(inner_words), List(type_words)})
    for (const std::string_view word : list) all.emplace(word);
  return all;
}

} // namespace

TEST_CASE("each word that the parser looks for is listed as a keyword") {
  for (const char* file : {"parse_declaration.cpp", "parse_expression.cpp", "parse_instruction.cpp"}) {
    const std::string source = read_file(EGC_SOURCE_DIR "/rules/language/" + std::string(file));
    const Words words = words_in(source, "[ts]\\(\"([a-z]+)\"\\)");
    CHECK(!words.empty());
    for (const std::string& word : words) CHECK_MESSAGE(keywords().contains(word), word);
  }
}

TEST_CASE("the editors highlight exactly the keywords") {
  CHECK(words_in(read_file(EGC_SOURCE_DIR "/editors/vim/syntax/egr.vim"), "^syntax keyword [A-Za-z]+ (.*)$") ==
        keywords());
  const std::string grammar = read_file(EGC_SOURCE_DIR "/editors/vscode/egr.tmLanguage.json");
  CHECK(llvm::cantFail(llvm::json::parse(grammar)).getAsObject()->getString("scopeName") == "source.egr");
  CHECK(words_in(grammar, "\\)\\(([a-z|]+)\\)\\(", '|') == keywords());
}
