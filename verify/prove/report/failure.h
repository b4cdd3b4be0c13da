#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace egc::prove {

/// Why a proof failed, in the words of its rule.
struct Failure {
  /// `name = operation = type value (reading)`. An input has no operation.
  struct Value {
    std::string name, operation, type, value, reading;
  };

  std::string fault;
  std::string variant; // Which of the patterns that the rule stands for, if there are several.
  std::string types;   // "N = 4, W = 32"
  std::vector<Value> inputs, pattern, replacement;
  std::optional<bool> is_replayed; // Whether a run without the solver gave the same values.
  std::vector<std::string> notes;

  /// Several lines, all but the first indented.
  std::string text() const;
};

} // namespace egc::prove
