#include "isel/prepare/memory/addresses.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc {

namespace {

constexpr unsigned max_depth = 8;

/// What a list starts with.
enum ListKind : std::uint32_t { Computed, Opaque, Terms, list_kinds };

} // namespace

Primitive scalar_code(const Editor& editor, const Library& library, const ir::Instruction& instruction) {
  const Operator& op = instruction.op;
  if (op.code < primitive_count) {
    const Shape shape = describe(Primitive(op.code)).shape;
    return shape == Shape::Leaf || shape == Shape::Bitwise || shape == Shape::Internal || op[0] == 1
               ? Primitive(op.code)
               : Undef;
  }
  const std::string_view name = library[library.operations[op.code].name];
  if ((name != "shl.any" && name != "lshr.any") || op[0] != 1) return Undef;
  const llvm::APInt* amount = editor.constant_of(instruction.operands[1]);
  return amount == nullptr || amount->uge(op[1]) ? Undef : name == "shl.any" ? Shl : LShr;
}

Address Addresses::operator()(ValueId pointer) {
  Sum sum;
  gather(pointer, 1, 0, sum);
  std::ranges::sort(sum.terms);
  std::uint32_t base = Terms;
  for (const auto& [value, factor] : sum.terms) base = extend(extend(base, value), factor);
  return {base, llvm::SignExtend64(sum.constant, editor_.function.body[pointer].bits)};
}

void Addresses::gather(ValueId value, std::uint64_t factor, unsigned depth, Sum& sum) {
  if (const llvm::APInt* constant = editor_.constant_of(value)) {
    sum.constant += factor * constant->getSExtValue();
    return;
  }
  const ir::Instruction& instruction = editor_.function.body[value];
  const auto& operands = instruction.operands;
  const Primitive code = depth < max_depth ? scalar_code(editor_, library_, instruction) : Undef;
  const llvm::APInt* scale = code == Mul || code == Shl ? editor_.constant_of(operands[1]) : nullptr;
  if (code == Add || code == Sub || (code == Or && (instruction.promises & ir::Disjoint) != 0)) {
    gather(operands[0], factor, depth + 1, sum);
    gather(operands[1], code == Sub ? -factor : factor, depth + 1, sum);
  } else if (scale != nullptr && (code == Mul || scale->ult(instruction.bits))) {
    gather(operands[0], code == Mul ? factor * scale->getSExtValue() : factor << scale->getZExtValue(), depth + 1, sum);
  } else {
    sum.terms.emplace_back(number(value, 0), factor);
  }
}

std::uint32_t Addresses::number(ValueId value, unsigned depth) {
  if (const auto known = numbers_.find(value); known != numbers_.end()) return known->second;
  const ir::Instruction& instruction = editor_.function.body[value];
  const Opcode code = instruction.op.code;
  if (depth == max_depth || instruction.effect != ir::Effect::None || code == Phi || code == Undef || code == Freeze ||
      (code == Constant && instruction.bits > 64))
    return numbers_[value] = extend(Opaque, value);
  std::uint32_t list = extend(extend(Computed, code), std::bit_cast<std::uint64_t>(instruction.op.parameters));
  list = extend(list, code == Constant ? editor_.constant_of(value)->getZExtValue() : instruction.index);
  for (const ValueId operand : instruction.operands) list = extend(list, number(operand, depth + 1));
  return numbers_[value] = list;
}

std::uint32_t Addresses::extend(std::uint32_t list, std::uint64_t entry) {
  return lists_.try_emplace({list, entry}, list_kinds + lists_.size()).first->second;
}

} // namespace egc
