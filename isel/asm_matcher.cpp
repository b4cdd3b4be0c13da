#include "isel/asm_matcher.h"

#include "isel/spelling.h"
#include "rules/statics.h"

#include <llvm/ADT/StringExtras.h>

namespace egc {

using llvm::StringRef;

namespace {

bool is_word(char c) {
  return llvm::isAlnum(c) || c == '_';
}

/// A line, as far as it has been matched.
struct Cursor {
  StringRef line, rest = line;

  bool inside_word() const { return rest.size() < line.size() && !rest.empty() && is_word(rest[0]) && follows_word(); }
  bool follows_word() const { return rest.size() < line.size() && is_word(line[line.size() - rest.size() - 1]); }

  bool take(std::string_view text) {
    for (const char c : text) {
      if (llvm::isSpace(c)) {
        if (inside_word()) return false;
        rest = rest.ltrim();
        continue;
      }
      if (!is_word(c) || !follows_word()) rest = rest.ltrim();
      if (!rest.consume_front(StringRef(&c, 1))) return false;
    }
    return true;
  }
};

} // namespace

AsmMatcher::AsmMatcher(const Target& target) : target_(target), readings_(target) {
  const Library& library = target.library;
  for (FormId id = 0; id < library.forms.size(); ++id) {
    const Form& form = library.forms[id];
    if (form.alias || form.text.count == 0 || library.operations[form.instruction].modifies != Operation::Nothing)
      continue;
    for (const Operator& op : instances_of(library, form.instruction))
      if (target.has(form, op.parameters)) add_instance(id, op);
  }
}

void AsmMatcher::add_instance(FormId form, const Operator& op) {
  std::string start;
  spell(target_.library, form, op.parameters, {},
        [&](const SpelledPiece& piece) { start += piece.kind == AsmPiece::Verbatim ? piece.text : ","; });
  by_mnemonic_[StringRef(start).ltrim().take_while(is_word)].push_back({form, op});
}

std::vector<const AsmMatcher::Instance*> AsmMatcher::candidates(StringRef line) const {
  std::vector<const Instance*> found;
  const StringRef mnemonic = line.ltrim().take_while(is_word);
  for (std::size_t dropped = 0; dropped <= mnemonic.size(); ++dropped)
    if (const auto entry = by_mnemonic_.find(mnemonic.drop_back(dropped)); entry != by_mnemonic_.end())
      for (const Instance& instance : entry->second) found.push_back(&instance);
  return found;
}

bool AsmMatcher::fits(const Reading& reading, StringRef line, SlotReader read,
                      llvm::function_ref<void(unsigned, unsigned, bool)> tie) const {
  const auto results = target_.library[target_.library.forms[reading.form].results];
  std::array shown{std::vector<bool>(reading.inputs.size()), std::vector<bool>(results.size())};
  auto slot_of = [&](bool is_result, unsigned index, std::string_view style) {
    const auto [lanes, width] = (is_result ? reading.results : reading.inputs)[index];
    const OperandForm& place = !is_result   ? reading.variant.inputs[index]
                               : index == 0 ? reading.variant.result
                                            : results[index];
    return OperandSlot{place, style, index, lanes, width, is_result, shown[is_result][index]};
  };

  Cursor cursor{line.trim()};
  StringRef first_result;
  auto take = [&](const SpelledPiece& piece) {
    if (piece.kind == AsmPiece::Verbatim) return cursor.take(piece.text);
    const bool is_result = piece.kind == AsmPiece::Result;
    if (!cursor.follows_word()) cursor.rest = cursor.rest.ltrim();
    if (is_result && piece.index == 0) first_result = cursor.rest;
    if (!read(slot_of(is_result, piece.index, piece.text), cursor.rest)) return false;
    shown[is_result][piece.index] = true;
    return true;
  };
  bool matches = true;
  spell(target_.library, reading.form, reading.op.parameters, reading.variant.modifiers,
        [&](const SpelledPiece& piece) { matches = matches && take(piece); });
  if (!matches || !cursor.rest.empty()) return false;

  for (unsigned result = 0; result < results.size(); ++result) {
    const int input = slot_of(true, result, "").form.tied;
    if (input < 0 || shown[0][input] == shown[1][result]) continue;
    // A modifier may have widened the result.
    if (result != 0 || reading.variant.modifiers.empty() || shown[0][input])
      tie(result, input, shown[1][result]);
    else if (!read(slot_of(false, input, ""), first_result))
      return false;
    shown[0][input] = shown[1][result] = true;
  }
  for (const bool is_result : {false, true})
    for (unsigned index = 0; index < shown[is_result].size(); ++index) {
      OperandSlot slot = slot_of(is_result, index, "");
      slot.implicit = true;
      StringRef nothing;
      if (!slot.repeated && slot.bits() > 0 && !read(slot, nothing)) return false;
    }
  return true;
}

std::optional<unsigned> AsmMatcher::immediate_kind(const OperandForm& form, const llvm::APInt& value) const {
  for (const auto [kind, immediate] : llvm::enumerate(target_.library.immediates))
    if ((form.immediates >> kind & 1) != 0 && target_.accepts(immediate, value)) return kind;
  return std::nullopt;
}

} // namespace egc
