#include "isel/prepare/builder.h"
#include "targets/x86/calls/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

constexpr unsigned widest_bytes = 16, first_segment_space = 256;

struct Chunk {
  unsigned offset, bytes;
};

/// The last one overlaps its neighbour where that saves an access.
llvm::SmallVector<Chunk, 8> cut(unsigned bytes) {
  llvm::SmallVector<Chunk, 8> chunks;
  const unsigned step = std::min(std::bit_floor(bytes), widest_bytes);
  for (unsigned offset = 0; offset < bytes; offset += step) {
    const unsigned size = std::min(std::bit_ceil(bytes - offset), step);
    chunks.push_back({std::min(offset, bytes - size), size});
  }
  return chunks;
}

ValueId filling(Editor& editor, Builder& builder, ValueId byte, unsigned bytes) {
  if (const llvm::APInt* fixed = editor.constant_of(byte))
    return editor.constant(llvm::APInt::getSplat(8 * bytes, *fixed));
  if (bytes == 1) return byte;
  const ValueId word = builder.binary_with(Mul, builder.resize(byte, bytes > 4 ? 64 : 32), 0x0101010101010101);
  return bytes == widest_bytes ? builder.concat({word, word}) : builder.slice(word, 0, 8 * bytes);
}

/// All is read before anything is written, so the ranges may overlap.
void expand(Editor& editor, Builder& builder, const ir::Instruction& range, unsigned bytes) {
  llvm::SmallVector<std::pair<unsigned, ValueId>, 8> values;
  for (const auto [offset, size] : cut(bytes))
    values.emplace_back(offset, range.op.code == FillMemory
                                    ? filling(editor, builder, range.operands[1], size)
                                    : builder.load(Builder::in_space(range.op[2]),
                                                   builder.advance_by(range.operands[1], offset), 8 * size,
                                                   llvm::MinAlign(range.op[1], offset)));
  for (const auto& [offset, value] : values)
    builder.store(Builder::in_space(range.op[3]), builder.advance_by(range.operands[0], offset), value,
                  llvm::MinAlign(range.alignment, offset));
}

void call_library(Builder& builder, const ir::Instruction& range) {
  constexpr ir::Type word{.kind = ir::Type::Integer, .width = 64}, integer{.kind = ir::Type::Integer, .width = 32};
  const bool fills = range.op.code == FillMemory;
  builder.call_library(fills              ? "memset"
                       : range.index == 1 ? "memmove"
                                          : "memcpy",
                       {range.operands[0], builder.resize(range.operands[1], fills ? 32 : 64), range.operands[2]},
                       {word, fills ? integer : word, word}, {});
}

} // namespace

void lower_ranges(Editor& editor) {
  // The rest is left to `expand_ranges`, which refuses the segments.
  const auto is_range = [](const ir::Instruction& instruction) {
    return (instruction.op.code == CopyMemory || instruction.op.code == FillMemory) &&
           std::max(instruction.op[2], instruction.op[3]) < first_segment_space;
  };
  if (llvm::none_of(editor.function.body, is_range)) return;
  const unsigned most_copied = editor.function.is_for_size() ? 4 : 8;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    if (!is_range(editor[id])) return false;
    const ir::Instruction range = editor[id];
    const llvm::APInt* bytes = editor.constant_of(range.operands[2]);
    const unsigned most_accesses = range.op.code == FillMemory ? 2 * most_copied : most_copied;
    const bool is_short = bytes != nullptr && bytes->ule(most_accesses * widest_bytes);
    if (is_short && !range.is_volatile)
      expand(editor, builder, range, bytes->getZExtValue());
    else if (const bool stays_inline = is_short || range.op[0] == 1; stays_inline)
      return false;
    else
      call_library(builder, range);
    return true;
  });
}

} // namespace egc::x86
