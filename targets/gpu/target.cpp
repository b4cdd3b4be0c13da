#include "targets/gpu/target.h"

#include "core/error.h"
#include "isel/pipeline.h"
#include "targets/gpu/abi.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gpu {

std::vector<AbiBuilder::Value> GpuTarget::receive_arguments(const ir::Function& kernel, const std::vector<bool>& used,
                                                            AbiBuilder& builder) const {
  local_ = stack_ = std::nullopt;
  return load_arguments(kernel, used, builder);
}

AbiBuilder::Value GpuTarget::address(const ir::Function& kernel, const ir::Instruction& instruction,
                                     AbiBuilder& builder) const {
  const auto offset_in = [&](std::optional<Layout>& layout, auto lay_out) {
    if (!layout) layout = lay_out(kernel);
    return builder.constant(llvm::APInt(64, layout->offsets[instruction.index]).trunc(instruction.bits));
  };
  if (instruction.op.code == StackAddress) {
    if (kernel.stack_slots[instruction.index].address_space != private_space)
      throw Error("an alloca must be in the private address space (5); {}", ir::old_numbering_advice);
    return offset_in(stack_, lay_out_stack);
  }
  const ir::Symbol& symbol = kernel.symbols[instruction.index];
  if (symbol.is_function) throw Error("the address of the function '{}' is not supported on a GPU", symbol.name);
  if (symbol.address_space == local_space) return offset_in(local_, lay_out_local);
  const Value address = symbol_address(kernel, instruction, builder);
  builder.assume(address, {.zero = symbol.alignment - 1});
  return address;
}

bool is_simple_atomic(std::string_view operation) {
  constexpr std::string_view kinds[] = {"xchg", "add",  "sub",  "and",       "or",        "xor",    "max",
                                        "min",  "umax", "umin", "uinc_wrap", "udec_wrap", "cmpxchg"};
  return llvm::is_contained(kinds, operation.substr(operation.find('.') + 1));
}

TargetOptions common_options(std::span<const FinishedFunction> kernels, const TargetOptions& options,
                             std::string (*processor)(const TargetOptions&)) {
  if (kernels.empty()) return options;
  TargetOptions common = options_for(kernels[0].function, options);
  const std::string first = processor(common);
  for (const auto& [kernel, summary] : kernels)
    if (const std::string own = processor(options_for(kernel, options)); own != first)
      throw Error("one object cannot hold both '{}', for {}, and '{}', for {}", kernels[0].function.name, first,
                  kernel.name, own);
  return common;
}

} // namespace egc::gpu
