#pragma once

#include "rules/model.h"

namespace egc {

/// Whether an operation of a Library, or of its draft, is float arithmetic or is defined by some.
template <class Tables>
bool may_give_nan(const Tables& tables, Opcode code) {
  if (code < primitive_count) return makes_nan(code);
  const Range<Expr> meaning = tables.operations[code].scope.exprs;
  for (ExprId id = meaning.first; id < meaning.first + meaning.count; ++id)
    if (may_give_nan(tables, tables.exprs[id].op)) return true;
  return false;
}

} // namespace egc
