#pragma once

#include "rules/resolve.h"
#include "tests/support/compile.h"

namespace egc::test {

/// The functions of an IR text, and the library that defines their operations.
struct Program {
  explicit Program(std::string_view text, const TargetRequest& request = {}) : Program(read_text_for(text, request)) {}
  explicit Program(const TargetedModule& source) : library(source.library) {
    for (unsigned i = 0; i < source.module.size(); ++i)
      functions.push_back(source.module.translate(i, operation_resolver(library)));
  }

  const Library& library;
  std::vector<ir::Function> functions;
};

} // namespace egc::test
