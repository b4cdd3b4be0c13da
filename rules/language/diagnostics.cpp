#include "rules/language/diagnostics.h"

#include <algorithm>
#include <cctype>

namespace egc::language {

namespace {
constexpr std::size_t max_faults = 50, max_notes = 6, context_bytes = 120;
}

std::uint32_t Diagnostics::add_use(std::string_view name, Site site) {
  uses_.push_back({name, site});
  return uses_.size() - 1;
}

SourcePlace Diagnostics::outermost(Site site) const {
  while (site.use) site = uses_[site.use].site;
  return site.place;
}

std::string Diagnostics::describe(SourcePlace place) const {
  return describe_place(sources_[place.file].path, sources_[place.file].text, place.offset);
}

void Diagnostics::report(const Fault& fault) {
  // A fault in a template or a def would otherwise be shown for each use.
  auto repeats = [&](const Fault& other) {
    return other.site.place.file == fault.site.place.file && other.site.place.offset == fault.site.place.offset;
  };
  if (!fault.message.empty() && !is_full() && std::ranges::none_of(faults_, repeats)) faults_.push_back(fault);
}

bool Diagnostics::is_full() const {
  return faults_.size() > max_faults;
}

bool Diagnostics::attempt(Site site, llvm::function_ref<void()> work) {
  try {
    work();
    return true;
  } catch (const Fault& fault) {
    report(fault);
  } catch (const Error& error) {
    report({site, error.what()});
  }
  return false;
}

std::string Diagnostics::show(SourcePlace place, std::string_view severity, std::string_view message) const {
  const std::string_view text = sources_[place.file].text;
  const std::size_t line_start = text.substr(0, place.offset).rfind('\n') + 1;
  const std::size_t start = place.offset - std::min(place.offset - line_start, context_bytes);
  std::string line(text.substr(start, std::min(text.find('\n', start), place.offset + context_bytes) - start)), indent;
  // A terminal would obey control characters, and gives one column to all the bytes of another character.
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\t'; }, '?');
  for (const char c : line.substr(0, place.offset - start))
    if ((c & 0xc0) != 0x80) indent += c == '\t' ? c : ' ';
  return fmt::format("{}: {}: {}\n{}\n{}^\n", describe(place), severity, message, line, indent);
}

void Diagnostics::finish() const {
  if (faults_.empty()) return;
  std::vector<Fault> shown(faults_.begin(), faults_.begin() + std::min(faults_.size(), max_faults));
  std::ranges::sort(shown, {}, [&](const Fault& fault) {
    const SourcePlace place = outermost(fault.site);
    return std::pair(place.file, place.offset);
  });
  std::string text;
  for (const Fault& fault : shown) {
    text += show(fault.site.place, "error", fault.message);
    std::size_t notes = 0;
    for (std::uint32_t id = fault.site.use; id; id = uses_[id].site.use) {
      const Use& use = uses_[id];
      if (++notes < max_notes || !use.site.use)
        text += show(use.site.place, "note", fmt::format("in this use of '{}'", use.name));
    }
  }
  if (is_full()) text += "further errors are not shown\n";
  text.pop_back();
  throw RuleError("{}", text);
}

} // namespace egc::language
