#pragma once

#include "verify/x86/operand.h"

namespace egc::x86::simulator {

/// One instruction's text.
struct Line {
  explicit Line(llvm::StringRef text);

  /// The size that the mnemonic adds to one of the stems, or 0.
  unsigned size_after(std::initializer_list<llvm::StringRef> stems) const;
  /// Nothing if one cannot be read.
  std::optional<std::vector<Operand>> read_operands() const;

  /// The declared instruction that has the same effect, but for what `conventions` says and the carry of inc and dec.
  std::string respelled() const;
  Conventions conventions() const;

  llvm::StringRef mnemonic, operands;
};

} // namespace egc::x86::simulator
