#pragma once

#include "isel/machine.h"

namespace egc {

/// A form with the modifiers that it has absorbed so far, and the places that those leave to its operands.
struct Variant {
  Variant(const Library& library, const Form& form);

  /// Whether the form of a modifier may be the next on an input or, for Modifier::on_result, on the first result.
  bool admits(const Library& library, const Form& modifier, unsigned operand) const;
  void absorb(const Library& library, FormId modifier, const Parameters& parameters, unsigned operand);

  llvm::SmallVector<OperandForm, 4> inputs;
  OperandForm result;
  llvm::SmallVector<Modifier, 2> modifiers;
  ModifierKinds needs; // Empty once it has a modifier of the kinds that its form needs.
};

} // namespace egc
