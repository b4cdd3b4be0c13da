#pragma once

#include <span>
#include <string>
#include <vector>

namespace egc::bench {

/// The files named, and the .ll and .bc files at any depth in the folders. Throws if one is missing or has none.
std::vector<std::string> find_files(std::span<const std::string> inputs);

std::string sha256_of(std::string_view bytes);

} // namespace egc::bench
