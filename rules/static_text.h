#pragma once

// Static expressions as a rule's author writes them.

#include "rules/library.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// For any table of expressions.
struct StaticPrinter {
  llvm::function_ref<Static(StaticId)> node;
  llvm::function_ref<std::string(const Static&)> name_of; // A leaf that is no literal.

  std::string whole(StaticId id) const;
  /// In parentheses, unless it is a leaf or a call.
  std::string operand(StaticId id) const;
};

std::string static_text(const Library& library, const Scope& scope, StaticId id);
/// "8|16|32..64"
std::string set_text(std::span<const Interval> set);

} // namespace egc
