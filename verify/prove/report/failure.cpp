#include "verify/prove/report/failure.h"

#include <fmt/core.h>

namespace egc::prove {

std::string Failure::text() const {
  std::string out = variant.empty() ? fault : fmt::format("for {}, {}", variant, fault);
  auto list = [&](std::string_view title, const std::vector<Value>& values) {
    if (!values.empty()) out += fmt::format("\n  {}", title);
    for (const auto& [name, operation, type, value, reading] : values) {
      out += fmt::format("\n    {} = {}{}{} {}", name, operation, operation.empty() ? "" : " = ", type, value);
      if (!reading.empty()) out += fmt::format(" ({})", reading);
    }
  };
  if (!types.empty()) out += "\n  at " + types;
  list("given", inputs);
  list("pattern", pattern);
  list("replacement", replacement);
  if (is_replayed)
    out += *is_replayed ? "\n  a concrete run gives the same values"
                        : "\n  a concrete run gives other values: the rule may rest on more than the prover knows";
  for (const std::string& note : notes) out += "\n  " + note;
  return out;
}

} // namespace egc::prove
