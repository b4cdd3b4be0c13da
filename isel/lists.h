#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace egc {

/// A list of T for each of the keys from 0 up, all in one array.
template <class T>
class Lists {
public:
  struct Entry {
    std::uint32_t key;
    T value;
  };

  Lists() = default;
  /// Each list has its values in the order of `entries`.
  Lists(std::size_t keys, std::span<const Entry> entries) : starts_(keys + 2), values_(entries.size()) {
    for (const Entry& entry : entries) ++starts_[entry.key + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Entry& entry : entries) values_[starts_[entry.key + 1]++] = entry.value;
  }

  std::span<const T> operator[](std::size_t key) const {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }
  std::span<T> operator[](std::size_t key) {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }

private:
  // Most are of one short block.
  llvm::SmallVector<std::uint32_t, 12> starts_;
  llvm::SmallVector<T> values_;
};

} // namespace egc
