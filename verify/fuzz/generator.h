#pragma once

#include "verify/fuzz/choices.h"

#include <string>

namespace egc::fuzz {

struct Vocabulary {
  enum Kind : std::uint8_t { Function, AmdgcnKernel, R600Kernel };
  Kind kind = Function;
  bool division = false;
  bool all_conversions = false; // Also those with `double`, and between `float` and integers of any width.
};

/// The text of one straight-line function, with no undefined behaviour on most inputs.
std::string generate_function(const std::string& name, const Vocabulary& vocabulary, Choices& choices);

} // namespace egc::fuzz
