#pragma once

#include "isel/saturate/rewrite.h"
#include "rules/library.h"

#include <set>

namespace egc::validate {

/// Has Z3 prove rewrites at the types and constants with which they fired, whatever `egc prove` has cached.
class RewriteValidator {
public:
  explicit RewriteValidator(const Library& library) : library_(library) {}

  /// Throws an Error, naming the rule, for the first that is not proved. Each distinct one is proved once.
  void operator()(std::span<const Rewrite> rewrites);

private:
  const Library& library_;
  std::set<std::string> proved_;
};

} // namespace egc::validate
