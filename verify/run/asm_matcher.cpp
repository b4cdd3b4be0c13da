#include "verify/run/asm_matcher.h"

#include "core/concrete.h"
#include "rules/evaluator.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::run {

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

std::string fixed_text(const StaticContext& statics, const AsmPiece& piece) {
  return piece.kind == AsmPiece::Number ? std::to_string(statics(piece.index))
                                        : std::string(statics.library[piece.text]);
}

bool is_operand(const AsmPiece& piece) {
  return piece.kind == AsmPiece::Input || piece.kind == AsmPiece::Result;
}

} // namespace

AsmMatcher::AsmMatcher(const Target& target) : target_(target) {
  for (FormId id = 0; id < target.library.forms.size(); ++id) {
    const Form& form = target.library.forms[id];
    if (!form.alias && form.text.count > 0) add_instances(id, Operator(form.instruction), 0);
  }
}

void AsmMatcher::add_instances(FormId form, Operator op, unsigned parameter) {
  const Library& library = target_.library;
  const Operation& operation = library.operations[op.code];
  if (parameter < operation.scope.statics.count) {
    for (const Interval values : library[library[operation.scope.statics][parameter].values])
      for (std::int64_t value = values.low; value <= values.high; ++value) {
        op.parameters[parameter] = value;
        add_instances(form, op, parameter + 1);
      }
    return;
  }
  const auto variables = static_variables(op);
  const StaticContext statics{library, variables, target_.settings()};
  if (!statics.holds(operation.requirement) || !target_.has(library.forms[form], op.parameters)) return;
  std::string start;
  for (const AsmPiece& piece : library[library.forms[form].text]) {
    if (is_operand(piece)) break;
    start += fixed_text(statics, piece);
  }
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

bool AsmMatcher::fits(const Instance& instance, StringRef line, SlotReader read,
                      llvm::function_ref<void(unsigned, unsigned, bool)> tie) const {
  const Library& library = target_.library;
  const Form& form = library.forms[instance.form];
  const Operation& operation = library.operations[form.instruction];
  const auto variables = static_variables(instance.op);
  const StaticContext statics{library, variables, target_.settings()};
  std::array shown{std::vector<bool>(form.inputs.count), std::vector<bool>(form.results.count)};
  auto slot_of = [&](bool is_result, unsigned index, std::string_view style) {
    const TypeExpr type =
        is_result ? library[operation.results][index].type : library[operation.scope.values][index].type;
    return OperandSlot{library[is_result ? form.results : form.inputs][index],
                       style,
                       index,
                       unsigned(statics(type.lanes)),
                       unsigned(statics(type.width)),
                       is_result,
                       shown[is_result][index]};
  };

  Cursor cursor{line.trim()};
  for (const AsmPiece& piece : library[form.text]) {
    if (!is_operand(piece)) {
      if (!cursor.take(fixed_text(statics, piece))) return false;
      continue;
    }
    const bool is_result = piece.kind == AsmPiece::Result;
    if (!cursor.follows_word()) cursor.rest = cursor.rest.ltrim();
    if (!read(slot_of(is_result, piece.index, library[piece.text]), cursor.rest)) return false;
    shown[is_result][piece.index] = true;
  }
  if (!cursor.rest.empty()) return false;

  for (unsigned result = 0; result < form.results.count; ++result) {
    const int input = library[form.results][result].tied;
    if (input < 0 || shown[0][input] == shown[1][result]) continue;
    tie(result, input, shown[1][result]);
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
  const Library& library = target_.library;
  const std::int64_t width[] = {value.getBitWidth()};
  const StaticContext statics{library, width, target_.settings()};
  for (unsigned kind = 0; kind < library.immediates.size(); ++kind) {
    const Immediate& immediate = library.immediates[kind];
    if ((form.immediates >> kind & 1) == 0) continue;
    const bool has_width = immediate.scope.statics.count > 0
                               ? contains(library[library[immediate.scope.statics][0].values], width[0])
                               : statics.bits(library[immediate.scope.values][0].type) == width[0];
    if (!has_width || !statics.holds(immediate.when)) continue;
    ConcreteDomain domain;
    if (Evaluator<ConcreteDomain>(domain, statics, immediate.scope, {&value, 1})(immediate.accepts).isAllOnes())
      return kind;
  }
  return std::nullopt;
}

} // namespace egc::run
