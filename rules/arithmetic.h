#pragma once

#include "rules/model.h"

#include <llvm/ADT/SetVector.h>

namespace egc {

/// Whether an operation of a Library, or of its draft, is float arithmetic or is defined by some.
template <class Tables>
bool may_give_nan(const Tables& tables, Opcode code) {
  if (code < primitive_count) return makes_nan(code);
  llvm::SmallSetVector<Opcode, 16> reached;
  reached.insert(code);
  for (unsigned i = 0; i < reached.size(); ++i) {
    const Range<Expr> meaning = tables.operations[reached[i]].scope.exprs;
    for (ExprId id = meaning.first; id < meaning.first + meaning.count; ++id) {
      const Opcode used = tables.exprs[id].op;
      if (makes_nan(used)) return true;
      if (used >= primitive_count) reached.insert(used);
    }
  }
  return false;
}

} // namespace egc
