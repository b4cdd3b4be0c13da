#include "targets/evergreen/private_memory.h"
#include "core/error.h"
#include "isel/prepare/builder.h"
#include "targets/evergreen/isa.h"
#include "targets/gpu/layout.h"

#include <llvm/Support/MathExtras.h>

namespace egc::evergreen {

namespace {

/// The other rows must serve the fetches and stores that use all four channels.
constexpr unsigned max_private_rows = 96;

/// One access, as pieces that each lie within a dword.
ValueId widen(Builder& builder, const ir::Instruction& access) {
  const Access whole(access.op);
  llvm::SmallVector<ValueId> loaded;
  for (unsigned done = 0, bytes = 0; 8 * done < whole.bits; done += bytes) {
    const unsigned alignment = llvm::MinAlign(std::min(whole.alignment, dword_bytes), done);
    bytes = std::min(alignment, std::bit_floor(whole.bits / 8 - done));
    const ValueId pointer = builder.advance_by(access.operands[0], done);
    const ValueId within = alignment == dword_bytes ? builder.constant(32, 0) : builder.binary_with(And, pointer, 3);
    const ValueId address = alignment == dword_bytes ? pointer : builder.binary_with(And, pointer, ~3ULL);
    const ValueId shift = builder.binary_with(Shl, within, 3);
    if (access.op.code == Load) {
      const ValueId dword = builder.load(access, address, 32, dword_bytes);
      loaded.push_back(builder.resize(builder.binary(LShr, dword, shift), 8 * bytes));
      continue;
    }
    ValueId value = builder.resize(builder.slice(access.operands[1], 8 * done, 8 * bytes), 32);
    if (bytes < dword_bytes) {
      const ValueId old = builder.load(access, address, 32, dword_bytes);
      const ValueId mask = builder.binary(Shl, builder.constant(32, llvm::maxUIntN(8ULL * bytes)), shift);
      const ValueId change = builder.binary(Xor, old, builder.binary(Shl, value, shift));
      value = builder.binary(Xor, old, builder.binary(And, change, mask));
    }
    builder.store(access, address, value, dword_bytes);
  }
  return loaded.empty() ? 0 : builder.concat(loaded);
}

} // namespace

void widen_private_accesses(Editor& editor) {
  if (private_rows(editor.function) == 0) return;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    const ir::Instruction instruction = editor[id];
    if (instruction.op.code != Load && instruction.op.code != Store) return false;
    const Access access(instruction.op);
    if (access.space != private_space || (access.bits == 32 && access.alignment >= dword_bytes)) return false;
    const ValueId loaded = widen(builder, instruction);
    if (instruction.op.code == Load) editor.replace(id, loaded);
    return true;
  });
}

unsigned private_rows(const ir::Function& kernel) {
  const std::uint64_t bytes = lay_out_stack(kernel).bytes;
  if (bytes > max_private_rows * dword_bytes)
    throw Error("its private arrays take {} bytes, and Evergreen's registers have room for {}", bytes,
                max_private_rows * dword_bytes);
  return bytes / dword_bytes;
}

} // namespace egc::evergreen
