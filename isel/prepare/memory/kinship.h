#pragma once

#include "isel/prepare/memory/runs.h"

namespace egc {

/// Where accesses are cheap, joining two pays only if nothing must then pack or unpack their values.
class Kinship {
public:
  Kinship(const Editor& editor, const Library& library, const std::vector<Run>& runs);

  /// Loads that are packed into one value or copied side by side, or stores of constants or of parts of one value.
  bool operator()(const PlainAccess& a, const PlainAccess& b) const;

private:
  using Family = std::pair<std::uint32_t, std::int64_t>;
  llvm::DenseMap<ValueId, Family> families_;
};

} // namespace egc
