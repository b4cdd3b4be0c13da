#pragma once

#include "rules/library.h"

namespace egc {

/// Whether an operation's meaning says nothing of its result, as for an inexact function of the C library. It has a
/// result all the same, so it must not be folded.
inline bool is_opaque(const Library& library, Opcode code) {
  if (code < primitive_count || library.operations[code].kind != Operation::Defined) return false;
  const Expr& meaning = library.exprs[library[library.operations[code].results][0].meaning];
  return meaning.kind == ExprKind::Apply && meaning.op == Undef;
}

} // namespace egc
