#pragma once

// Part of the inside of the reader.

#include "core/ir/function.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

namespace egc::ir {

/// A module's functions and variables, as symbols.
class Globals {
public:
  explicit Globals(const llvm::Module& module);

  const llvm::GlobalValue& operator[](const Symbol& symbol) const { return *values_[symbol.id]; }
  /// An alias stands for what it names. Throws for what egc cannot refer to.
  Symbol describe(const llvm::GlobalValue& global) const;
  Data data(const Symbol& variable) const;

private:
  void write(const llvm::Constant& value, std::uint64_t offset, Data& data) const;

  const llvm::DataLayout& layout_;
  std::vector<const llvm::GlobalValue*> values_;
  llvm::DenseMap<const llvm::GlobalValue*, std::uint32_t> ids_;
};

Linkage linkage_of(const llvm::GlobalValue& global);
Visibility visibility_of(const llvm::GlobalValue& global);

} // namespace egc::ir
