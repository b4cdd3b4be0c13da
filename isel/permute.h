#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace egc {

constexpr std::uint32_t dropped = ~0U;

/// Moves each item to its new position, unless that is `dropped`; `kept` are not. It touches only the items that move,
/// and uses up `positions`.
template <class T>
void keep_in_order(std::vector<T>& items, std::span<std::uint32_t> positions, std::size_t kept) {
  for (std::uint32_t start = 0; start < items.size(); ++start) {
    if (positions[start] == start || positions[start] == dropped) continue;
    // The chain of items that each make way for the one before, until a place is free.
    llvm::SmallVector<std::uint32_t> chain{start};
    while (positions[chain.back()] != dropped) chain.push_back(std::exchange(positions[chain.back()], dropped));
    T last = std::move(items[chain.end()[-2]]);
    for (std::size_t i = chain.size() - 2; i > 0; --i) items[chain[i]] = std::move(items[chain[i - 1]]);
    items[chain.back()] = std::move(last);
  }
  items.erase(items.begin() + kept, items.end());
}

} // namespace egc
