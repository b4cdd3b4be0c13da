#include "targets/gcn/memory.h"

#include "core/error.h"
#include "targets/gcn/isa.h"
#include "targets/gpu/target.h"

namespace egc::gcn {

namespace {

/// Not of the IR: the table from which the rule files load a symbol's address.
constexpr unsigned symbol_space = 7;
constexpr unsigned widest_load = 512;

bool can_pair(unsigned bytes, std::uint64_t distance) {
  constexpr std::uint64_t max_index = 255, long_stride = 64;
  const auto fits = [&](std::uint64_t unit) { return distance % unit == 0 && distance <= max_index * unit; };
  return (bytes == 4 || bytes == 8) && (fits(bytes) || fits(bytes * long_stride));
}

} // namespace

MemoryKind memory_kind(unsigned space, const Cpu& cpu) {
  switch (space) {
  case global_space: return {.space = space, .pointer_bits = 64, .merged_bits = widest_load};
  case constant_space:
  case short_constant_space:
    return {.space = constant_space, .is_constant = true, .pointer_bits = 64, .merged_bits = widest_load};
  case local_space: return {.space = space, .pointer_bits = 32, .merged_bits = widest_load, .can_pair = can_pair};
  case private_space: return {.space = space, .is_per_lane = true, .pointer_bits = 32, .merged_bits = 32};
  case flat_space:
    if (cpu.generation < 8) throw Error("{} has no flat address space (0)", cpu.name);
    return {.space = space, .is_per_lane = true, .is_generic = true, .pointer_bits = 64, .merged_bits = widest_load};
  default: throw Error("address space {} is not supported on amdgcn", space);
  }
}

bool has_atomic(std::string_view operation, const Access& access, const Cpu& cpu) {
  if (operation == "atomic.fadd") return access.space == local_space && access.bits == 32 && cpu.generation >= 8;
  return access.bits >= 32 && is_simple_atomic(operation);
}

AbiBuilder::Value variable_address(const ir::Function& kernel, const ir::Instruction& instruction,
                                   AbiBuilder& builder) {
  const ir::Symbol& symbol = kernel.symbols[instruction.index];
  if (instruction.bits != 64)
    throw Error("the variable '{}' in address space {} is not supported", symbol.name, symbol.address_space);

  const AbiBuilder::Value index = builder.constant(llvm::APInt(32, instruction.index));
  const AbiBuilder::Value address =
      builder.make(Operator(Load, 64, 32, 1, symbol_space), {builder.constant_memory(), index});
  if (symbol.is_defined) return address;
  // That of an undefined variable is where the loader puts its own.
  return builder.make(Operator(Load, 64, 64, 8, constant_space), {builder.constant_memory(), address});
}

} // namespace egc::gcn
