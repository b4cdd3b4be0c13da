#include "verify/x86/listing.h"

#include "verify/run/simulator.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::x86::simulator {

using llvm::StringRef, run::changes_reading, run::emits_nothing;

bool Listing::Section::add_entry(StringRef directive, StringRef operands) {
  const StringRef label = take_symbol(operands);
  const bool is_relative = directive == ".long" && operands.consume_front("-") && operands == last_label;
  if (!label.starts_with(".L") || !(is_relative || (directive == ".quad" && operands.empty()))) return false;
  entries.push_back({bytes.size(), is_relative ? 4U : 8U, label});
  bytes.resize(bytes.size() + entries.back().bytes);
  return true;
}

bool Listing::Section::add_data(StringRef directive, StringRef operands) {
  constexpr std::int64_t max_log2_alignment = 12;
  if (directive != ".p2align") return add_entry(directive, operands) || run::add_data(directive, operands, bytes);
  const auto log2 = take_number(operands);
  operands = operands.ltrim(", ");
  const std::uint8_t fill = take_number(operands).value_or(0);
  if (!log2 || *log2 < 0 || *log2 > max_log2_alignment || !operands.empty()) return false;
  alignment = std::max(alignment, 1U << *log2);
  bytes.resize(llvm::alignTo(bytes.size(), 1U << *log2), fill);
  return true;
}

Listing::Listing(StringRef assembly) {
  enter(".text");
  assembly.consume_front("\xef\xbb\xbf");
  for (const StringRef line : llvm::split(assembly, '\n')) add(run::without_comment(line, '#'));
}

void Listing::enter(StringRef section) {
  current_ = &sections_[section];
  current_->is_constant = section.starts_with(".rodata");
}

void Listing::add(StringRef statement) {
  StringRef rest = statement;
  for (StringRef name; !(name = run::take_label(rest)).empty(); current_->last_label = name) {
    const Label label{current_, current_->statements.size(), current_->bytes.size()};
    if (!labels_.try_emplace(name.trim('"'), label).second) obstacle_ = statement;
    current_->label_offsets.push_back(label.offset);
  }
  if ((statement = rest).empty()) return;
  const StringRef first = take_symbol(rest);
  rest = rest.ltrim();
  if (changes_reading(first) || (emits_nothing(first) && !rest.contains('"') && rest.contains(';')))
    obstacle_ = statement;
  if (first == ".section") return enter(rest.split(',').first.trim().trim('"'));
  if (first == ".text" || first == ".data" || first == ".bss") return enter(first);
  // Code is padded with instructions that do nothing.
  if (emits_nothing(first) || (current_->is_constant ? current_->add_data(first, rest) : first == ".p2align")) return;
  current_->statements.push_back(statement);
}

llvm::ArrayRef<StringRef> Listing::code(StringRef label) const {
  if (!obstacle_.empty()) throw run::Unsupported("cannot read assembly that has '{}'", obstacle_.str());
  const auto found = labels_.find(label.trim('"'));
  if (found == labels_.end() || found->second.section->is_constant)
    throw run::Unsupported("the assembly has no function '{}'", label.str());
  return llvm::ArrayRef(found->second.section->statements).drop_front(found->second.statement);
}

bool Listing::has_constant(StringRef label) const {
  const auto found = labels_.find(label.trim('"'));
  return found != labels_.end() && found->second.section->is_constant;
}

Constant Listing::constant(StringRef label) const {
  if (!has_constant(label)) throw run::Unsupported("'{}' is not a constant of this file", label.str());
  const auto [section, statement, offset] = labels_.at(label.trim('"'));
  if (!section->statements.empty()) throw run::Unsupported("cannot read '{}'", section->statements[0].str());
  const auto next = llvm::upper_bound(section->label_offsets, offset);
  const std::size_t end = next == section->label_offsets.end() ? section->bytes.size() : *next;
  Constant constant{llvm::ArrayRef(section->bytes).slice(offset, end - offset),
                    unsigned(llvm::MinAlign(section->alignment, offset))};
  for (const TableEntry& entry : section->entries)
    if (entry.offset >= offset && entry.offset < end)
      constant.entries.push_back({entry.offset - offset, entry.bytes, entry.label});
  return constant;
}

} // namespace egc::x86::simulator
