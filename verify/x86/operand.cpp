#include "verify/x86/operand.h"

#include "verify/x86/listing.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace egc::x86::simulator {

using llvm::APInt;
using llvm::StringRef;

namespace {

constexpr unsigned vector_bits = 128;

std::optional<Operand> take_register(StringRef& text) {
  if (!text.starts_with('%')) return std::nullopt;
  const StringRef name = text.take_front(1 + text.drop_front().take_while(llvm::isAlnum).size());
  text = text.drop_front(name.size());
  static constexpr StringRef high_bytes[] = {"%ah", "%ch", "%dh", "%bh"};
  for (unsigned reg = 0; reg < register_count; ++reg) {
    for (const unsigned bits : {8, 16, 32, 64})
      if (name == StringRef(gpr_name(reg, bits))) return Operand{Operand::Gpr, bits, reg};
    if (reg < std::size(high_bytes) && name == high_bytes[reg]) return Operand{Operand::HighByte, 8, reg};
    if (name == "%xmm" + std::to_string(reg)) return Operand{Operand::Xmm, 0, reg};
  }
  return std::nullopt;
}

bool take_punctuation(StringRef& text, StringRef mark) {
  if (!text.ltrim().starts_with(mark)) return false;
  text = text.ltrim().drop_front().ltrim();
  return true;
}

bool take_address_register(StringRef& text, std::optional<unsigned>& reg) {
  const auto found = take_register(text);
  if (!found || found->bits != 64) return false;
  reg = found->reg;
  return true;
}

bool take_address(StringRef& text, Address& address) {
  if (!text.empty() && !llvm::isDigit(text[0])) address.symbol = take_symbol(text);
  address.is_table_entry = text.consume_front("@GOTPCREL");
  address.displacement = take_number(text).value_or(0);
  if (!llvm::isInt<32>(address.displacement) || !take_punctuation(text, "(")) return false;
  if (text.consume_front("%rip")) return !address.symbol.empty() && take_punctuation(text, ")");
  if (!text.starts_with(',') && !take_address_register(text, address.base)) return false;
  if (take_punctuation(text, ",")) {
    if (!take_address_register(text, address.index) || address.index == unsigned(Rsp)) return false;
    const std::uint64_t scale = take_punctuation(text, ",") ? take_number(text).value_or(0) : 1;
    if (!std::has_single_bit(scale) || scale > 8) return false;
    address.log2_scale = std::countr_zero(scale);
  }
  return take_punctuation(text, ")");
}

/// The longest name that fits is meant, since no size letter makes one name of another.
bool take_condition(StringRef& text, Operand& operand) {
  static constexpr std::pair<StringRef, unsigned> codes[] = {
      {"no", 1}, {"ae", 3}, {"nc", 3}, {"ne", 5}, {"nz", 5}, {"be", 6}, {"ns", 9}, {"np", 11}, {"ge", 13}, {"le", 14},
      {"o", 0},  {"b", 2},  {"c", 2},  {"e", 4},  {"z", 4},  {"a", 7},  {"s", 8},  {"p", 10},  {"l", 12},  {"g", 15}};
  for (const auto& [name, code] : codes)
    if (text.consume_front(name)) {
      operand = {.kind = Operand::Immediate, .bits = 4, .value = APInt(4, code)};
      return true;
    }
  return false;
}

} // namespace

std::optional<Operand> take_operand(StringRef& text) {
  if (text.starts_with('%')) return take_register(text);
  if (text.consume_front("$")) {
    const auto number = take_number(text);
    if (!number) return std::nullopt;
    return Operand{.kind = Operand::Immediate, .value = APInt(64, *number)};
  }
  Operand memory{Operand::Contents};
  return take_address(text, memory.address) ? std::optional(memory) : std::nullopt;
}

bool narrow_immediate(Operand& operand, unsigned bits) {
  if (bits > 64 || (!operand.value.isIntN(bits) && !operand.value.isSignedIntN(bits))) return false;
  operand.value = operand.value.trunc(bits);
  return true;
}

bool OperandReader::operator()(const OperandSlot& slot, StringRef& text, Operand& operand) const {
  static constexpr StringRef size_letters[] = {"b", "w", "l", "q"}, lane_letters[] = {"b", "w", "d", "q", "dq"};
  const int log2_bytes = std::countr_zero(slot.width) - 3;
  if (slot.style == "size") return text.consume_front(size_letters[log2_bytes]);
  if (slot.style == "lane") return text.consume_front(lane_letters[log2_bytes]);
  if (slot.style == "double_lane") return text.consume_front(lane_letters[log2_bytes + 1]);
  if (slot.style == "condition") return take_condition(text, operand);

  const auto allows = [&](LocationId location) { return (slot.form.locations >> location & 1) != 0; };
  const unsigned bits = slot.bits();
  // A meaning that covers less than the register that is written is only part of what the instruction does.
  if (slot.is_result && allows(locations.xmm) && bits < vector_bits &&
      conventions.rest_of_vector == Conventions::Unknown)
    return false;
  if (slot.implicit) {
    const auto kind = allows(locations.eflags) ? Operand::Flags : allows(locations.xmm) ? Operand::Xmm : Operand::Gpr;
    operand = {kind, bits, unsigned(slot.form.fixed)};
    return kind == Operand::Flags || slot.form.fixed >= 0;
  }

  const auto found = take_operand(text);
  if (!found) return false;
  operand = *found;
  operand.bits = bits;
  const unsigned shown_bits = slot.style == "8" ? 8 : slot.style == "32" ? 32 : bits;
  const bool is_whole = !slot.is_result || bits >= shown_bits;
  const bool is_right_register = slot.form.fixed < 0 || unsigned(slot.form.fixed) == operand.reg;

  switch (operand.kind) {
  case Operand::Gpr: return allows(locations.gpr) && is_right_register && found->bits == shown_bits && is_whole;
  case Operand::HighByte: return allows(locations.gpr) && slot.form.fixed < 0 && bits == 8 && shown_bits == 8;
  case Operand::Xmm: return allows(locations.xmm) && is_right_register;
  case Operand::Immediate: return narrow_immediate(operand, bits) && matcher.immediate_kind(slot.form, operand.value);
  default: break;
  }
  if (allows(locations.address)) {
    operand.kind = Operand::Pointer;
    return true;
  }
  const bool is_vector = allows(locations.xmm) || allows(locations.stack) || bits == vector_bits;
  const bool is_integer = (allows(locations.gpr) || allows(locations.lane)) && is_whole;
  operand.memory_bits = conventions.memory_bits ? conventions.memory_bits : is_vector ? vector_bits : shown_bits;
  if (operand.memory_bits == vector_bits && !conventions.may_be_unaligned) operand.alignment = vector_bits / 8;
  return conventions.takes_memory && slot.form.fixed < 0 && (is_vector || is_integer);
}

} // namespace egc::x86::simulator
