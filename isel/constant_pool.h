#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/DenseMap.h>

#include <deque>

namespace egc {

using ConstantId = std::uint32_t;
constexpr ConstantId no_constant = ~0U;

/// Interns constants. It outlives functions, so that what is learnt about a constant is learnt once.
class ConstantPool {
public:
  ConstantId intern(const llvm::APInt& value) {
    const auto next = ConstantId(values_.size());
    const ConstantId id = value.getBitWidth() <= 64
                              ? narrow_.try_emplace({value.getZExtValue(), value.getBitWidth()}, next).first->second
                              : wide_.try_emplace(value, next).first->second;
    if (id == next) values_.push_back(value);
    return id;
  }
  const llvm::APInt& operator[](ConstantId id) const { return values_[id]; }

private:
  std::deque<llvm::APInt> values_; // References to its elements stay valid.
  llvm::DenseMap<std::pair<std::uint64_t, unsigned>, ConstantId> narrow_;
  llvm::DenseMap<llvm::APInt, ConstantId> wide_;
};

} // namespace egc
