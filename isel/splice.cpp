#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

void Splice::apply() {
  if (!llvm::is_sorted(places_)) std::ranges::sort(places_);
  if (!llvm::is_sorted(erased_)) std::ranges::sort(erased_);
  if (!erased_.empty()) remove_erased();
  if (!added_.empty()) move_in_added();
}

void Splice::remove_erased() {
  auto kept = code_.begin() + erased_[0];
  erased_.push_back(code_.size());
  for (std::size_t i = 1; i < erased_.size(); ++i)
    kept = std::move(code_.begin() + erased_[i - 1] + 1, code_.begin() + erased_[i], kept);
  code_.erase(kept, code_.end());
  std::size_t before = 0;
  for (auto& [index, added] : places_) {
    while (erased_[before] < index) ++before;
    index -= before;
  }
}

void Splice::move_in_added() {
  std::size_t unmoved = code_.size();
  code_.resize(unmoved + added_.size());
  auto filled = code_.end();
  for (const auto& [index, added] : llvm::reverse(places_)) {
    filled = std::move_backward(code_.begin() + index, code_.begin() + std::exchange(unmoved, index), filled);
    *--filled = std::move(added_[added]);
  }
}

} // namespace egc
