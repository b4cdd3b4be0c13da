#include "isel/prepare/builder.h"
#include "isel/prepare/memory/passes.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc {

namespace {

constexpr unsigned word_bits = 32;

struct Used {
  unsigned start = ~0U, end = 0;
};

/// The words of each load that are used, for those that could do with fewer.
llvm::DenseMap<ValueId, Used> find_used_words(Editor& editor, const Target& target) {
  llvm::DenseMap<ValueId, Used> used;
  for (const ir::Block& block : editor.function.blocks)
    for (const ValueId id : block.instructions) {
      const ir::Instruction& load = editor[id];
      if (load.op.code != Load || load.bits <= word_bits || load.bits % word_bits != 0 || load.is_volatile ||
          load.padding != 0)
        continue;
      if (const MemoryKind kind = target.memory_kind(Access(load.op).space); kind.merged_bits != 0 && !kind.is_cheap)
        used[id] = {};
    }
  if (used.empty()) return used;
  const auto use = [&](ValueId value, unsigned start, unsigned end) {
    const auto found = editor[value].op.code == Load ? used.find(value) : used.end();
    if (found == used.end()) return;
    Used& words = found->second;
    words = {std::min(words.start, start / word_bits), std::max(words.end, llvm::divideCeil(end, word_bits))};
  };
  for (const ir::Block& block : editor.function.blocks) {
    for (const ValueId id : block.instructions) {
      const Operator op = editor[id].op;
      const bool is_part = op.code == Slice && op[0] == 1;
      for (const ValueId operand : editor[id].operands)
        use(operand, is_part ? op[3] : 0, is_part ? op[3] + op[2] : editor[operand].bits);
    }
  }
  for (const ValueId result : editor.function.returned) use(result, 0, editor[result].bits);
  for (const auto& [id, words] : llvm::make_early_inc_range(used))
    if (words.end == 0 || std::bit_ceil(words.end - words.start) * word_bits >= editor[id].bits) used.erase(id);
  return used;
}

} // namespace

void trim_loads(Editor& editor, const Target& target) {
  const llvm::DenseMap<ValueId, Used> used = find_used_words(editor, target);
  if (used.empty()) return;
  Builder builder(editor);
  builder.replace_each([&](ValueId id) -> Builder::Replacement {
    const auto found = used.find(id);
    if (found == used.end()) return std::nullopt;
    const ir::Instruction load = editor[id];
    const unsigned size = std::bit_ceil(found->second.end - found->second.start) * word_bits;
    const unsigned start = std::min(found->second.start * word_bits, load.bits - size), rest = load.bits - size - start;
    llvm::SmallVector<ValueId, 3> parts{builder.load(load, builder.advance_by(load.operands[0], start / 8), size,
                                                     llvm::MinAlign(Access(load.op).alignment, start / 8))};
    if (start != 0) parts.insert(parts.begin(), editor.undefined(start));
    if (rest != 0) parts.push_back(editor.undefined(rest));
    return builder.concat(parts);
  });
}

} // namespace egc
