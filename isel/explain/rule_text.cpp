#include "isel/explain/rule_text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

namespace egc {

namespace {

using llvm::StringRef;

StringRef first_name(StringRef text) {
  return text.ltrim().take_while([](char c) { return llvm::isAlnum(c) || !llvm::isASCII(c) || c == '_' || c == '.'; });
}

std::size_t line_start(StringRef text, std::size_t offset) {
  return text.take_front(offset).rfind('\n') + 1;
}

/// A declaration goes on while its lines are indented, and a template up to its closing brace.
StringRef lines_at(const Library& library, SourcePlace place) {
  const StringRef text = library[library.files[place.file].text];
  std::size_t first = line_start(text, place.offset), end = text.find('\n', first);
  for (std::size_t next = end; next < text.size(); next = text.find('\n', next + 1)) {
    const StringRef line = text.slice(next + 1, text.find('\n', next + 1));
    if (line.trim().empty()) continue;
    if (!llvm::isSpace(line[0]) && line[0] != '}') break;
    end = next + 1 + line.size();
  }
  while (first != 0 && text[line_start(text, first - 1)] == ';') first = line_start(text, first - 1);
  return text.slice(first, end);
}

std::vector<SourcePlace> find_lines(const Library& library, llvm::ArrayRef<StringRef> keywords, StringRef name) {
  std::vector<SourcePlace> places;
  for (const auto [index, file] : llvm::enumerate(library.files)) {
    const StringRef text = library[file.text];
    for (const StringRef line : llvm::split(text, '\n'))
      if (const auto [keyword, rest] = line.split(' ');
          llvm::is_contained(keywords, keyword) && first_name(rest) == name)
        places.push_back({std::uint32_t(index), std::uint32_t(rest.ltrim().data() - text.data())});
  }
  return places;
}

} // namespace

std::string declaration_text(const Library& library, SourcePlace place) {
  llvm::SetVector<StringRef> parts;
  parts.insert(lines_at(library, place));
  for (std::size_t i = 0; i < parts.size(); ++i)
    for (const StringRef line : llvm::split(StringRef(parts[i]), '\n'))
      if (const StringRef name = first_name(line);
          !name.empty() && line.ltrim().drop_front(name.size()).starts_with("("))
        for (const SourcePlace used : find_lines(library, {"template"}, name)) parts.insert(lines_at(library, used));
  return llvm::join(parts, "\n\n") + '\n';
}

std::vector<SourcePlace> find_declarations(const Library& library, std::string_view name) {
  return find_lines(
      library, {"const", "def", "group", "immediate", "location", "modifier", "operands", "set", "setting", "template"},
      name);
}

std::string note_at(const Library& library, SourcePlace place, std::string_view message) {
  const SourceFile& file = library.files[place.file];
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(library[file.text], library[file.path], false), {});
  std::string note;
  llvm::raw_string_ostream out(note);
  sources.PrintMessage(out, llvm::SMLoc::getFromPointer(library[file.text].data() + place.offset),
                       llvm::SourceMgr::DK_Note, message, {}, {}, false);
  return note;
}

} // namespace egc
