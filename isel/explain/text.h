#pragma once

// Users' names and paths may hold any bytes.

#include <string>

namespace egc {

/// Each control character becomes '?'.
std::string one_line(std::string text);
/// Each byte that is not UTF-8 becomes the replacement character.
std::string valid_text(std::string_view text);

} // namespace egc
