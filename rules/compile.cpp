#include "rules/compile.h"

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

/// Without a byte-order mark or carriage returns, so that places are the same however the file was saved.
RuleSource cleaned(RuleSource source) {
  if (source.text.size() > max_file_bytes)
    throw RuleError("{}: error: a rule file may have at most {} MiB", source.path, max_file_bytes >> 20);
  if (llvm::hasUTF16ByteOrderMark({source.text.data(), source.text.size()}))
    throw RuleError("{}: error: the file is UTF-16; save it as UTF-8", source.path);
  if (source.text.starts_with("\xef\xbb\xbf")) source.text.erase(0, 3);
  if (source.text.find('\n') == std::string::npos) std::ranges::replace(source.text, '\r', '\n');
  std::erase(source.text, '\r');
  return source;
}

} // namespace

RuleSource read_rule_file(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw RuleError("{}: error: {}", path, file.getError().message());
  return {path, (*file)->getBuffer().str()};
}

std::string compile_rules(std::span<const RuleSource> written) {
  std::vector<RuleSource> sources;
  for (const RuleSource& source : written) sources.push_back(cleaned(source));
  Diagnostics diagnostics(sources);

  // A fault in these first steps loses whole declarations, whose users would all be blamed.
  std::vector<Tokens> files(sources.size());
  for (std::uint32_t i = 0; i < files.size(); ++i)
    diagnostics.attempt({{i, 0}}, [&] { files[i] = lex_file(sources[i].text, i); });
  TextPool texts;
  expand_templates(files, texts, diagnostics);
  diagnostics.finish();

  std::deque<Declaration> declarations;
  for (Tokens& file : files) split_declarations(file, declarations, diagnostics);
  Names names;
  std::vector<Declaration*> declared;
  for (Declaration& declaration : declarations)
    if (diagnostics.attempt(declaration.name.site, [&] { names.declare(declaration, diagnostics); }))
      declared.push_back(&declaration);
  std::deque<Syntax> syntax;
  for (Declaration* declaration : declared)
    diagnostics.attempt(declaration->name.site, [&] { Parser(*declaration, names, syntax).parse(); });

  Program program(diagnostics, names, declarations);
  program.compile();
  diagnostics.finish();

  LibraryDraft& draft = program.draft;
  for (const RuleSource& source : sources)
    draft.files.push_back({draft.append<char>(source.path), draft.append<char>(source.text)});
  diagnostics.attempt({}, [&] {
    build_match_tables(draft, [](SourcePlace place, const std::string& message) { throw Fault{{place}, message}; });
  });
  diagnostics.finish();
  return draft.serialize();
}

Library extend_library(const Library& base, std::span<const RuleSource> more) {
  std::vector<RuleSource> sources;
  for (const SourceFile& file : base.files)
    sources.push_back({std::string(base[file.path]), std::string(base[file.text])});
  llvm::append_range(sources, more);
  return Library::own(compile_rules(sources));
}

} // namespace egc
