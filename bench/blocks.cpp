#include "bench/blocks.h"

#include "core/error.h"

namespace egc::bench {

bool replace_block(std::string& page, std::string_view name, std::string_view text) {
  const std::string opening = fmt::format("\n<!-- bench {} -->\n", name);
  std::size_t start = page.find(opening);
  const bool has_one = start != std::string::npos;
  for (; start != std::string::npos; start = page.find(opening, start)) {
    start += opening.size();
    const std::size_t end = page.find("<!-- end -->", start);
    if (end == std::string::npos || page.find("<!-- bench ", start) < end)
      throw Error("the block '{}' has no end", name);
    // Without the blank line, a table would take the comment for one more row.
    page.replace(start, end - start, fmt::format("{}\n", text));
  }
  return has_one;
}

} // namespace egc::bench
