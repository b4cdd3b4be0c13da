#pragma once

#include "rules/compile.h"

namespace egc::prove {

/// The library of `base`'s files and then `files`, once all that those declare is proved or found in the cache.
/// Throws a RuleError that shows every fault or failed proof.
Library proved_extension(const Library& base, std::span<const RuleSource> files);

} // namespace egc::prove
