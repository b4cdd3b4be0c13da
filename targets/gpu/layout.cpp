#include "targets/gpu/layout.h"

#include "core/error.h"
#include "targets/gpu/abi.h"

#include <llvm/Support/MathExtras.h>

namespace egc::gpu {

namespace {

constexpr std::uint64_t word_bytes = 4, widest_access = 16;

struct Object {
  std::size_t index;
  std::uint64_t bytes, alignment;
};

/// The most aligned objects come first, which leaves the least padding.
Layout pack(std::vector<Object> objects, std::size_t entries) {
  std::ranges::sort(objects, {}, [](const Object& object) { return std::pair(~object.alignment, object.index); });
  Layout layout{std::vector<std::uint64_t>(entries)};
  std::uint64_t end_alignment = word_bytes;
  for (const Object& object : objects) {
    if (object.bytes == 0) {
      end_alignment = std::max(end_alignment, object.alignment);
    } else {
      layout.offsets[object.index] = llvm::alignTo(layout.bytes, object.alignment);
      layout.bytes = layout.offsets[object.index] + object.bytes;
    }
  }
  layout.bytes = llvm::alignTo(layout.bytes, end_alignment);
  for (const Object& object : objects)
    if (object.bytes == 0) layout.offsets[object.index] = layout.bytes;
  return layout;
}

} // namespace

Layout lay_out_local(const ir::Function& kernel) {
  std::vector<Object> objects;
  for (std::size_t i = 0; i < kernel.symbols.size(); ++i) {
    const ir::Symbol& symbol = kernel.symbols[i];
    // More alignment than was asked for allows wider accesses, and costs nothing where it divides the size.
    const std::uint64_t free_alignment = std::min(symbol.bytes & -symbol.bytes, widest_access);
    if (symbol.is_function || symbol.address_space != local_space) continue;
    if (symbol.is_defined && !kernel.definitions->data(symbol).is_undefined)
      throw Error("the local variable '{}' cannot have an initial value", symbol.name);
    objects.push_back({i, symbol.bytes, std::max(symbol.alignment, free_alignment)});
  }
  return pack(std::move(objects), kernel.symbols.size());
}

Layout lay_out_stack(const ir::Function& kernel) {
  std::vector<Object> objects;
  for (const ir::StackSlot& slot : kernel.stack_slots)
    objects.push_back({objects.size(), slot.bytes, std::max(slot.alignment, word_bytes)});
  return pack(std::move(objects), kernel.stack_slots.size());
}

} // namespace egc::gpu
