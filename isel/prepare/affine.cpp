#include "isel/prepare/affine.h"

#include "isel/prepare/memory/addresses.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {
constexpr unsigned max_depth = 16, multiply_cost = 4;
} // namespace

Sum operator+(Sum a, const Sum& b) {
  for (const auto& [term, factor] : b)
    if ((a[term] += factor) == 0) a.erase(term);
  return a;
}

Sum operator-(const Sum& a, const Sum& b) {
  return a + b * -1;
}

Sum operator*(Sum sum, std::uint64_t factor) {
  for (auto& entry : sum) entry.second *= factor;
  return Sum() + sum;
}

bool is_number(const Sum& sum) {
  return sum.size() == sum.count(one);
}

std::int64_t constant_part(const Sum& sum) {
  return sum.contains(one) ? sum.at(one) : 0;
}

Sum as_sum(std::int64_t value) {
  return Sum{{one, 1}} * value;
}

std::optional<std::int64_t> ratio(const Sum& multiple, const Sum& base) {
  const auto [term, factor] = *base.begin();
  if (!multiple.contains(term) || !llvm::isInt<48>(multiple.at(term))) return std::nullopt;
  const std::int64_t quotient = std::int64_t(multiple.at(term)) / std::int64_t(factor);
  return base * quotient == multiple ? std::optional(quotient) : std::nullopt;
}

AffineValues::AffineValues(Editor& editor, const Loops& loops, std::vector<BlockId>& block_of, BlockId header,
                           const Target& target)
    : editor_(editor), loops_(loops), library_(target.library), block_of_(block_of), header_(header),
      word_bits_(target.setting("word_bits")) {
  std::tie(preheader, latch) = std::minmax(editor.block(header).predecessors[0], editor.block(header).predecessors[1]);
}

std::optional<Affine> AffineValues::find(ValueId id, View view, unsigned bits, unsigned depth) {
  id = editor_.resolve(id);
  if (editor_[id].bits > 64 || depth == max_depth) return {};
  if (is_invariant(id)) return Affine{invariant(id, view, bits)};
  const std::tuple key(id, view, bits);
  if (const auto known = found_.find(key); known != found_.end()) return known->second;
  const std::optional<Affine> affine = find_variant(id, view, bits, depth + 1);
  return found_[key] = affine;
}

bool AffineValues::passes(ValueId id, View view) const {
  const ir::Instruction& instruction = editor_[id];
  if (instruction.op.code == Or) return (instruction.promises & ir::Disjoint) != 0;
  return instruction.op[0] == 1 &&
         (view == Plain || (instruction.promises & (view == Signed ? ir::NoSignedWrap : ir::NoUnsignedWrap)) != 0);
}

std::optional<Affine> AffineValues::find_variant(ValueId id, View view, unsigned bits, unsigned depth) {
  const ir::Instruction instruction = editor_[id];
  const Opcode code = scalar_code(editor_, library_, instruction);
  if (code == Phi)
    return block_of_[id] == header_ && instruction.type.lanes == 1 ? find_counter(id, view, bits) : std::nullopt;
  const unsigned size = words(instruction.bits);
  const auto operand = [&](unsigned index, View as) { return find(instruction.operands[index], as, bits, depth); };

  if ((code == SExt || code == ZExt) && instruction.op[0] == 1) {
    if (code == SExt && view == Unsigned) return {};
    auto inner = operand(0, code == SExt ? Signed : Unsigned);
    if (!inner && (instruction.promises & ir::NonNegative) != 0) inner = operand(0, Signed);
    if (inner) ++inner->cost;
    return inner;
  }
  if (code == Slice) return instruction.op[3] == 0 && passes(id, view) ? operand(0, view) : std::nullopt;
  if ((code != Add && code != Sub && code != Or && code != Mul && code != Shl) || !passes(id, view)) return {};

  auto a = operand(0, view), b = a ? operand(1, view) : std::nullopt;
  if (!b) return {};
  const unsigned cost = a->cost + b->cost;
  if (code == Shl) {
    const llvm::APInt* amount = editor_.constant_of(instruction.operands[1]);
    if (amount == nullptr || amount->uge(instruction.bits)) return {};
    const std::uint64_t factor = std::uint64_t(1) << amount->getZExtValue();
    return Affine{a->start * factor, a->step * factor, cost + size};
  }
  if (code == Mul) {
    if (!b->step.empty()) std::swap(a, b);
    if (!b->step.empty()) return {};
    return Affine{product(a->start, b->start, bits), product(a->step, b->start, bits), cost + multiply_cost * size};
  }
  const std::uint64_t sign = code == Sub ? -1 : 1;
  // An access adds a constant for nothing.
  const bool is_free = editor_.constant_of(instruction.operands[1]) != nullptr;
  return Affine{a->start + b->start * sign, a->step + b->step * sign, cost + (is_free ? 0 : size)};
}

std::optional<Affine> AffineValues::find_counter(ValueId phi, View view, unsigned bits) {
  Sum step;
  ValueId next = editor_[phi].operands[editor_.edge(latch, header_)];
  for (unsigned depth = 0; (next = editor_.resolve(next)) != phi; ++depth) {
    const auto operands = editor_[next].operands;
    const Opcode code = editor_[next].op.code;
    if (depth == max_depth || (code != Add && code != Or) || !passes(next, view)) return {};
    const unsigned fixed = is_invariant(operands[0]) ? 0 : 1;
    if (!is_invariant(operands[fixed])) return {};
    step = step + invariant(operands[fixed], view, bits);
    next = operands[1 - fixed];
  }
  return Affine{invariant(editor_[phi].operands[editor_.edge(preheader, header_)], view, bits), step};
}

Sum AffineValues::invariant(ValueId id, View view, unsigned bits) {
  id = editor_.resolve(id);
  if (const llvm::APInt* value = editor_.constant_of(id))
    return as_sum(view == Unsigned ? value->getZExtValue() : value->getSExtValue());
  const auto operands = editor_[id].operands;
  if (editor_[id].op.code == Add && passes(id, view) && editor_.constant_of(operands[1]) &&
      editor_[operands[0]].op.code != Add)
    return invariant(operands[0], view, bits) + invariant(operands[1], view, bits);
  const unsigned own = editor_[id].bits;
  if (own > bits) id = make(Operator(Slice, 1, own, bits), id);
  if (own < bits) id = make(Operator(view == Signed ? SExt : ZExt, 1, own, bits), id);
  return {{id, 1}};
}

/// The constant part of `a` stays a multiple of one term, so that unrolled rounds differ only in that.
Sum AffineValues::product(Sum a, const Sum& b, unsigned bits) {
  if (b.empty()) return {};
  if (b.size() == 1 && b.contains(one)) return a * b.at(one);
  const auto fixed = a.extract(one);
  Sum result = fixed ? b * fixed.mapped() : Sum();
  return a.empty() ? result : result + Sum{{make(Operator(Mul, 1, bits), compute(a, bits), compute(b, bits)), 1}};
}

ValueId AffineValues::compute(const Sum& sum, unsigned bits) {
  // Terms with one factor are added first, and multiplied once.
  std::map<std::uint64_t, ValueId> by_factor;
  const auto add = [&](ValueId a, ValueId b) { return a == one ? b : make(Operator(Add, 1, bits), a, b); };
  for (const auto& [term, factor] : sum)
    if (term != one) {
      ValueId& partial = by_factor.try_emplace(factor, one).first->second;
      partial = add(partial, term);
    }
  ValueId total = one;
  for (const auto& [factor, term] : by_factor) {
    const bool subtracts = total != one && std::int64_t(factor) < 0;
    const std::uint64_t size = subtracts ? -factor : factor;
    const ValueId multiple = size == 1 ? term : make(Operator(Mul, 1, bits), term, number(size, bits));
    total = subtracts ? make(Operator(Sub, 1, bits), total, multiple) : add(total, multiple);
  }
  return sum.contains(one) || sum.empty() ? add(total, number(constant_part(sum), bits)) : total;
}

ValueId AffineValues::object_of(ValueId id) const {
  if ((editor_[id].promises & ir::KeepsObject) == 0) return one;
  while (!is_invariant(id) && (editor_[id].promises & ir::KeepsObject) != 0) id = editor_[id].operands[0];
  return is_invariant(id) ? id : one;
}

ValueId AffineValues::add_to_loop(ValueId id, BlockId block) {
  block_of_.resize(editor_.function.body.size());
  block_of_[id] = block;
  return id;
}

ValueId AffineValues::make(const Operator& op, ValueId a, ValueId b) {
  const auto [entry, is_new] = made_.try_emplace({op.code, op.parameters, a, b});
  if (is_new) entry->second = b == one ? editor_.append(preheader, op, {a}) : editor_.append(preheader, op, {a, b});
  return entry->second;
}

ValueId AffineValues::number(std::uint64_t value, unsigned bits) {
  const auto [entry, is_new] = made_.try_emplace({Constant, Operator(Constant, bits).parameters, value, one});
  if (is_new) entry->second = editor_.constant(llvm::APInt(64, value).zextOrTrunc(bits));
  return entry->second;
}

} // namespace egc
