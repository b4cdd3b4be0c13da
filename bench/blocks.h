#pragma once

#include <string>

namespace egc::bench {

/// Replaces what stands between each line `<!-- bench NAME -->` and the next `<!-- end -->`. Says whether there was
/// one.
bool replace_block(std::string& page, std::string_view name, std::string_view text);

} // namespace egc::bench
