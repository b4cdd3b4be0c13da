#include "targets/x86/shuffle/bytes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

unsigned run_length(llvm::ArrayRef<Byte> bytes) {
  unsigned length = 1;
  while (length < bytes.size() && bytes[length].value == bytes[0].value &&
         (!bytes[0].is_copy() || bytes[length].index == bytes[0].index + length))
    ++length;
  return length;
}

std::optional<Byte> start_of_run(llvm::ArrayRef<Byte> bytes) {
  std::optional<Byte> start;
  for (const auto [i, byte] : llvm::enumerate(bytes)) {
    if (byte.is_open()) continue;
    const Byte own{byte.value, std::uint16_t(byte.index - i)};
    if (byte.is_constant() || byte.index < i || start.value_or(own) != own) return std::nullopt;
    start = own;
  }
  return start;
}

bool has_copy(llvm::ArrayRef<Byte> bytes) {
  return llvm::any_of(bytes, [](Byte byte) { return byte.is_copy(); });
}

ValueId constant_of_bytes(Editor& editor, llvm::ArrayRef<Byte> bytes) {
  for (unsigned period = 1;; period *= 2) {
    Bytes pattern(period);
    const bool repeats = llvm::all_of(llvm::enumerate(bytes), [&](const auto& entry) {
      Byte& known = pattern[entry.index() % period];
      if (known.is_open() && entry.value().is_constant()) known = entry.value();
      return !entry.value().is_constant() || known == entry.value();
    });
    if (!repeats) continue;
    llvm::APInt value(8 * bytes.size(), 0);
    for (unsigned i = 0; i < bytes.size(); ++i) value.insertBits(pattern[i % period].index, 8 * i, 8);
    return editor.constant(std::move(value));
  }
}

bool improve_values(Editor& editor, Builder& builder, llvm::function_ref<std::optional<ValueId>(ValueId)> improve) {
  std::vector<std::pair<ValueId, ValueId>> improved;
  builder.visit([&](ValueId id) {
    if (const auto better = improve(id)) improved.emplace_back(id, *better);
    return false;
  });
  for (const auto& [id, better] : improved) editor.replace(id, better);
  if (!improved.empty()) editor.settle();
  return !improved.empty();
}

ValueId widen(Builder& builder, ValueId value, unsigned bits, Primitive extension) {
  const unsigned from = builder.bits(value);
  return from == bits ? value : builder.add(Operator(extension, 1, from, bits), {value});
}

ValueId join_bytes(Editor& editor, Builder& builder, llvm::ArrayRef<Byte> bytes) {
  const unsigned bits = 8 * bytes.size();
  if (llvm::all_of(bytes, [](Byte byte) { return byte.is_open(); })) return editor.undefined(bits);
  if (!has_copy(bytes)) return constant_of_bytes(editor, bytes);
  if (const auto start = start_of_run(bytes)) {
    const ValueId whole = editor.resolve(start->value);
    const unsigned offset = 8 * start->index;
    return widen(builder, builder.slice(whole, offset, std::min(bits, builder.bits(whole) - offset)), bits);
  }
  while (bytes.back().is_open()) bytes = bytes.drop_back();
  llvm::SmallVector<ValueId, 16> parts;
  for (unsigned length = 0; !bytes.empty(); bytes = bytes.drop_front(length))
    parts.push_back(join_bytes(editor, builder, bytes.take_front(length = run_length(bytes))));
  return widen(builder, builder.concat(parts), bits);
}

} // namespace egc::x86
