#pragma once

#include "isel/target.h"
#include "targets/gpu/layout.h"

namespace egc::gpu {

/// A target of kernels, whose stack slots and local variables have constant addresses.
class GpuTarget : public Target {
public:
  using Value = AbiBuilder::Value;
  using Target::Target;

  std::vector<Value> receive_arguments(const ir::Function& kernel, const std::vector<bool>& used,
                                       AbiBuilder& builder) const final;
  Value address(const ir::Function& kernel, const ir::Instruction& instruction, AbiBuilder& builder) const final;

private:
  virtual std::vector<Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used,
                                            AbiBuilder& builder) const = 0;
  /// The value of a SymbolAddress that names no local variable.
  virtual Value symbol_address(const ir::Function& kernel, const ir::Instruction& instruction,
                               AbiBuilder& builder) const = 0;

  mutable std::optional<Layout> local_, stack_; // Of the kernel whose arguments were received last, once needed.
};

/// Whether it is an atomic operation that both GPUs have on integers.
bool is_simple_atomic(std::string_view operation);

/// Those of the kernels, whose attributes may name a CPU. Throws unless all have the same `processor`.
TargetOptions common_options(std::span<const FinishedFunction> kernels, const TargetOptions& options,
                             std::string (*processor)(const TargetOptions&));

} // namespace egc::gpu
