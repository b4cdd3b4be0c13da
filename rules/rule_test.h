#pragma once

#include "rules/compile.h"

namespace egc {

/// A `test` declaration. The library holds none, so they cost a compile nothing.
struct RuleTest {
  /// A rule or an instruction that must be selected.
  struct Subject {
    std::string name;
    std::string place; // "FILE:LINE", if only the one declared there will do.
  };

  std::uint32_t file = 0;
  std::string place; // "FILE:LINE:COLUMN"

  /// A whole module of LLVM IR or, if that is empty, the parts of a function that gives its last instruction's value.
  std::string module;
  std::vector<std::string> parameters, instructions;

  std::vector<std::string> target; // The words after `on`.
  std::vector<Subject> subjects;
  std::vector<std::string> emitted, omitted;
};

/// The tests in the files of a library.
std::vector<RuleTest> read_tests(const Library& library);

} // namespace egc
