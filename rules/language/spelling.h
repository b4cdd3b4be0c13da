#pragma once

#include <span>
#include <string>

namespace egc::language {

/// "; did you mean 'NAME'?" for the name that is nearest to a word, or nothing if none is near.
std::string suggestion(std::string_view word, std::span<const std::string_view> names);

} // namespace egc::language
