#include "rules/compile.h"

#include "core/system.h"
#include "rules/language/parse_test.h"
#include "rules/language/parser.h"
#include "rules/language/program.h"
#include "rules/language/templates.h"
#include "rules/match_tables.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace egc {

using namespace language;

namespace {

constexpr std::size_t max_file_bytes = 16 << 20;

/// Files as far as they can be read without knowing any names.
struct Outline {
  std::vector<RuleSource> sources;
  Diagnostics diagnostics;
  std::vector<Tokens> files;
  TextPool texts;
  std::vector<std::string_view> templates;
  std::deque<Declaration> declarations;
  std::vector<RuleTest> tests;

  explicit Outline(std::vector<RuleSource> written) : sources(std::move(written)), diagnostics(sources) {
    for (RuleSource& source : sources) source = cleaned(std::move(source));
    for (const RuleSource& source : sources) files.push_back(lex_file(source.text, files.size(), diagnostics));
    const std::size_t faulty_tokens = diagnostics.count();
    templates = expand_templates(files, texts, diagnostics);
    // A fault in a template loses whole declarations, whose users would all be blamed.
    if (diagnostics.count() > faulty_tokens) diagnostics.finish();
    for (Tokens& file : files) split(file);
  }

  void split(Tokens& file) {
    const std::size_t first = declarations.size();
    split_declarations(file, declarations, diagnostics);
    const Declaration* above = nullptr;
    for (const Declaration& declaration : llvm::drop_begin(declarations, first)) {
      if (declaration.kind != Declaration::Test)
        above = &declaration;
      else if (!declaration.is_spoilt())
        diagnostics.attempt(declaration.name.site,
                            [&] { tests.push_back(parse_test(declaration, above, diagnostics)); });
    }
  }
};

} // namespace

RuleSource cleaned(RuleSource source) {
  if (source.text.size() > max_file_bytes)
    throw RuleError("{}: error: a rule file may have at most {} MiB", source.path, max_file_bytes >> 20);
  const std::string& text = source.text = as_plain_text(std::move(source.text));
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}) || (text.size() > 1 && (text[0] == 0) != (text[1] == 0)))
    throw RuleError("{}: error: the file is UTF-16 that is damaged or has no byte-order mark; save it as UTF-8",
                    source.path);
  return source;
}

RuleSource read_rule_file(const std::string& path) {
  // An editor may cut the file short while it is read, which a mapping would not survive.
  const auto file = llvm::MemoryBuffer::getFile(path, false, false, true);
  if (!file) throw RuleError("{}: error: {}", path, file.getError().message());
  return {path, (*file)->getBuffer().str()};
}

std::vector<RuleSource> sources_of(const Library& library) {
  std::vector<RuleSource> sources;
  for (const SourceFile& file : library.files)
    sources.push_back({std::string(library[file.path]), std::string(library[file.text])});
  return sources;
}

std::vector<RuleTest> read_tests(const Library& library) {
  return Outline(sources_of(library)).tests;
}

std::string compile_rules(std::span<const RuleSource> written) {
  Outline outline({written.begin(), written.end()});
  Diagnostics& diagnostics = outline.diagnostics;
  std::deque<Declaration>& declarations = outline.declarations;
  Names names;
  names.templates = outline.templates;
  std::vector<Declaration*> declared;
  for (Declaration& declaration : declarations)
    if (diagnostics.attempt(declaration.name.site, [&] { names.declare(declaration, diagnostics); }))
      declared.push_back(&declaration);
  std::deque<Syntax> syntax;
  for (Declaration* declaration : declared)
    if (!declaration->is_spoilt())
      diagnostics.attempt(declaration->name.site, [&] { Parser(*declaration, names, syntax).parse(); });

  Program program(diagnostics, names, declarations);
  program.compile();
  diagnostics.finish();

  LibraryDraft& draft = program.draft;
  for (const RuleSource& source : outline.sources)
    draft.files.push_back({draft.append<char>(source.path), draft.append<char>(source.text)});
  diagnostics.attempt({}, [&] {
    build_match_tables(draft, [](SourcePlace place, const std::string& message) { throw Fault{{place}, message}; });
  });
  diagnostics.finish();
  draft.index_operations();
  return draft.serialize();
}

} // namespace egc
