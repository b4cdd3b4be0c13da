#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace egc::prove {

/// From best to worst.
enum class Status : std::uint8_t {
  Vacuous,    // True, but it can never apply.
  Proved,     // By Z3.
  Exhaustive, // By running every input.
  Assumed,    // Only tested.
  Failed,
};

struct Evidence;

struct Verdict {
  Status status = Status::Proved;
  std::string reason; // Of a failure; it may have several lines.
  std::shared_ptr<const Evidence> evidence;
};

/// How much work Z3 may do on one query, in its resource units.
constexpr unsigned default_budget = 100'000'000;

} // namespace egc::prove
