// Building a WordProgram.

#include "verify/run/word_program.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

using llvm::APInt;
using Value = WordProgram::Value;

namespace {

constexpr unsigned word_bits = 64;

} // namespace

WordProgram::Slot WordProgram::add(Step step) {
  step.result = slot_count_++;
  steps_.push_back(step);
  return step.result;
}

/// Past a value's end, it is zero.
WordProgram::Slot WordProgram::word(const Value& value, unsigned index) {
  if (index < value.words.size()) return value.words[index];
  return add({.kind = Step::Number, .number = index * word_bits < value.bits ? value.known->getRawData()[index] : 0});
}

/// `make(index, bits)` gives each word.
template <class Make>
Value WordProgram::from_words(unsigned bits, const Make& make) {
  Value value{bits};
  for (unsigned at = 0; at < bits; at += word_bits)
    value.words.push_back(make(at / word_bits, std::uint8_t(std::min(word_bits, bits - at))));
  return value;
}

Value WordProgram::general(unsigned bits, llvm::ArrayRef<Value> operands, bool has_effect, General::Work work) {
  add({.kind = Step::Other, .number = generals_.size()});
  generals_.push_back({std::move(work), llvm::to_vector<3>(operands), input(bits), has_effect});
  return generals_.back().result;
}

Value WordProgram::input(unsigned bits) {
  return bits == 0 ? state() : from_words(bits, [&](unsigned, std::uint8_t) { return slot_count_++; });
}

Value WordProgram::junk(unsigned bits) {
  return from_words(bits, [&](unsigned, std::uint8_t size) { return add({.kind = Step::Junk, .bits = size}); });
}

Value WordProgram::binary(Primitive code, const Value& a, const Value& b) {
  if (a.known && b.known) return constant(ConcreteDomain::binary(code, *a.known, *b.known));
  const bool is_bitwise = describe(code).shape == Shape::Bitwise;
  if ((is_bitwise || code == Add) && (a.known || b.known) && (a.known ? a : b).known->isZero())
    return (code == And) == a.known.has_value() ? a : b;
  const unsigned bits = describe(code).shape == Shape::Compare ? 1 : a.bits;
  if (a.bits > word_bits && !is_bitwise)
    return general(bits, {a, b}, false,
                   [code](Host&, std::span<const APInt> in, unsigned) { return Host::binary(code, in[0], in[1]); });
  Value result = from_words(a.bits, [&](unsigned index, std::uint8_t size) {
    return add({Step::Binary, code, size, word(a, index), word(b, index)});
  });
  result.bits = bits;
  return result;
}

Value WordProgram::select(const Value& condition, const Value& a, const Value& b) {
  if (condition.known) return condition.known->isZero() ? b : a;
  if (a.known && a.known == b.known) return a;
  return from_words(a.bits, [&](unsigned index, std::uint8_t) {
    return add({.kind = Step::Choose, .a = word(a, index), .b = word(b, index), .c = condition.words[0]});
  });
}

Value WordProgram::slice(const Value& value, unsigned offset, unsigned bits) {
  if (value.known) return constant(value.known->extractBits(bits, offset));
  const unsigned shift = offset % word_bits;
  return from_words(bits, [&](unsigned index, std::uint8_t size) {
    const unsigned low = offset / word_bits + index;
    if (shift == 0 && (size == word_bits || offset + bits == value.bits)) return value.words[low];
    const Slot high = shift + size > word_bits ? value.words[low + 1] : 0;
    return add({.kind = Step::Funnel, .bits = size, .a = value.words[low], .b = high, .number = shift});
  });
}

Value WordProgram::concat(const Value& low, const Value& high) {
  if (low.known && high.known) return constant(high.known->concat(*low.known));
  return from_words(low.bits + high.bits, [&](unsigned index, std::uint8_t size) {
    const unsigned at = index * word_bits;
    if (at + word_bits <= low.bits) return word(low, index);
    if (at >= low.bits) return word(slice(high, at - low.bits, size), 0);
    if (high.known && high.known->isZero()) return word(low, index);
    return add({.kind = Step::Join, .a = word(low, index), .b = word(high, 0), .number = low.bits - at});
  });
}

Value WordProgram::convert(Primitive code, const Value& value, unsigned bits) {
  if (value.known) return constant(ConcreteDomain::convert(code, *value.known, bits));
  if (code == ZExt) return from_words(bits, [&](unsigned index, std::uint8_t) { return word(value, index); });
  if (code == SExt && bits <= word_bits)
    return {bits, {add({.kind = Step::Widen, .bits = std::uint8_t(bits), .a = value.words[0], .number = value.bits})}};
  return general(bits, value, false,
                 [code, bits](Host&, std::span<const APInt> in, unsigned) { return Host::convert(code, in[0], bits); });
}

Value WordProgram::floating(Primitive code, std::span<const Value> operands) {
  return general(describe(code).shape == Shape::Compare ? 1 : operands[0].bits, {operands.data(), operands.size()},
                 false, [code](Host& host, std::span<const APInt> in, unsigned) { return host.floating(code, in); });
}

Value WordProgram::load(Access access, const Value&, const Value& address) {
  loads_ = true;
  log_.push_back({address, access.bits / 8});
  return general(access.bits, address, true, [access](Host& host, std::span<const APInt> in, unsigned lane) {
    return host.read(access, in[0].getZExtValue(), lane);
  });
}

Value WordProgram::store(Access access, const Value&, const Value& address, const Value& value, const Value& mask) {
  stores_ = true;
  log_.push_back({address, access.bits / 8});
  return general(0, {address, value, mask}, true, [access](Host& host, std::span<const APInt> in, unsigned lane) {
    host.write(access, in[0].getZExtValue(), in[1], in[2], lane);
    return APInt::getZeroWidth();
  });
}

void WordProgram::require(const Value& condition, std::string_view fault) {
  if (condition.known && condition.known->isAllOnes()) return;
  const Value holds =
      condition.bits == 1 ? condition : binary(Eq, condition, constant(APInt::getAllOnes(condition.bits)));
  add({.kind = Step::Require, .a = word(holds, 0), .number = faults_.size()});
  faults_.emplace_back(fault);
}

void WordProgram::finish(std::span<Value> outputs) {
  for (Value& output : outputs)
    output = from_words(output.bits, [&](unsigned index, std::uint8_t) { return word(output, index); });
  std::vector<bool> is_needed(slot_count_);
  auto need = [&](const Value& value) {
    for (const Slot slot : value.words) is_needed[slot] = true;
  };
  llvm::for_each(outputs, need);
  for (const Step& step : llvm::reverse(steps_)) {
    const General* other = step.kind == Step::Other ? &generals_[step.number] : nullptr;
    if (step.kind == Step::Require ||
        (other && (other->has_effect || llvm::any_of(other->result.words, [&](Slot slot) { return is_needed[slot]; }))))
      is_needed[step.result] = true;
    if (!is_needed[step.result]) continue;
    is_needed[step.a] = is_needed[step.b] = is_needed[step.c] = true;
    if (other) llvm::for_each(other->operands, need);
  }
  std::erase_if(steps_, [&](const Step& step) { return !is_needed[step.result]; });
}

} // namespace egc::run
