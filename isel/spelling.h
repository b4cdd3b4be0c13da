#pragma once

#include "isel/machine.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// Verbatim text, or an Input or Result with its style.
struct SpelledPiece {
  AsmPiece::Kind kind;
  unsigned index;
  std::string_view text;
};

/// Goes through the `asm` template of a form, with its numbers and its modifiers' texts filled in. Printing and reading
/// both rest on this.
void spell(const Library& library, FormId form, const Parameters& parameters, std::span<const Modifier> modifiers,
           llvm::function_ref<void(const SpelledPiece&)> visit);

/// The text that a modifier gives to a field of an instruction's template, if it changes that.
std::optional<std::string_view> shown_in(const Library& library, const AsmPiece& field, FormId modifier,
                                         unsigned operand);

} // namespace egc
