#pragma once

#include "rules/library.h"

namespace egc {

/// Whether an operation stands for an inexact function of the C library. Its meaning says nothing of its result.
inline bool is_in_libm(const Library& library, Opcode code) {
  return library[library.operations[code].name].starts_with("libm.");
}

} // namespace egc
