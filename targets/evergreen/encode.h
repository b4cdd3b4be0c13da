#pragma once

#include "isel/target.h"

namespace egc::evergreen {

/// The ELF object for a listing, egc's or llc's.
std::string encode_listing(std::string assembly, const Target& target, std::string_view cpu);

} // namespace egc::evergreen
