#include "verify/x86/line.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::x86::simulator {

using llvm::StringRef;

namespace {

constexpr StringRef size_letters = "bwlq", lane_letters = "bwdq";

using Synonyms = llvm::StringMap<StringRef>;

const Synonyms synonyms = {{"movapd", "movaps"},
                           {"movdqa", "movaps"},
                           {"movupd", "movups"},
                           {"movdqu", "movups"},
                           {"andps", "pand"},
                           {"andpd", "pand"},
                           {"andnps", "pandn"},
                           {"andnpd", "pandn"},
                           {"orps", "por"},
                           {"orpd", "por"},
                           {"xorps", "pxor"},
                           {"xorpd", "pxor"},
                           {"unpcklps", "punpckldq"},
                           {"unpckhps", "punpckhdq"},
                           {"unpcklpd", "punpcklqdq"},
                           {"unpckhpd", "punpckhqdq"},
                           {"movlhps", "punpcklqdq"},
                           {"extractps", "pextrd"},
                           {"cwtl", "movswl %ax, %eax"},
                           {"cltq", "movslq %eax, %rax"}};
const Synonyms load_synonyms = {{"movss", "movd"},   {"movsd", "movq"},        {"movlps", "movsd"},
                                {"movlpd", "movsd"}, {"movhps", "punpcklqdq"}, {"movhpd", "punpcklqdq"}};
const Synonyms store_synonyms = {{"movss", "movd"},  {"movsd", "movq"},         {"movlps", "movq"},
                                 {"movlpd", "movq"}, {"movhps", "pshufd $14,"}, {"movhpd", "pshufd $14,"}};

unsigned lane_bits(char letter) {
  const std::size_t index = lane_letters.find(letter);
  return index == StringRef::npos ? 0 : 8 << index;
}

/// Of a float format such as `ss`, or 0 if it is not a scalar one.
unsigned scalar_bits(StringRef format) {
  return format == "ss" ? 32 : format == "sd" ? 64 : 0;
}

} // namespace

Line::Line(StringRef text)
    : mnemonic(text.take_until(llvm::isSpace)), operands(text.drop_front(mnemonic.size()).trim()) {}

unsigned Line::size_after(std::initializer_list<StringRef> stems) const {
  const std::size_t letter = size_letters.find(mnemonic.back());
  return letter != StringRef::npos && llvm::is_contained(stems, mnemonic.drop_back()) ? 8 << letter : 0;
}

std::optional<std::vector<Operand>> Line::read_operands() const {
  std::vector<Operand> found;
  for (StringRef rest = operands; !rest.empty(); rest = rest.ltrim()) {
    if (!found.empty() && !rest.consume_front(",")) return std::nullopt;
    rest = rest.ltrim();
    const auto operand = take_operand(rest);
    if (!operand) return std::nullopt;
    found.push_back(*operand);
  }
  return found;
}

std::string Line::respelled() const {
  const std::vector<Operand> all = read_operands().value_or(std::vector<Operand>());
  const bool stores = operands.ends_with(")"), loads = !stores && operands.contains('(');
  StringRef synonym = stores ? store_synonyms.lookup(mnemonic) : loads ? load_synonyms.lookup(mnemonic) : "";
  if (synonym.empty()) synonym = synonyms.lookup(mnemonic);
  if (!synonym.empty()) return (synonym + " " + operands).str();

  if (size_after({"inc", "dec"}))
    return ((mnemonic[0] == 'i' ? "add" : "sub") + mnemonic.take_back() + " $1, " + operands).str();
  if (size_after({"shl", "shr", "sar", "rol", "ror"}) && all.size() == 1) return (mnemonic + " $1, " + operands).str();
  if (size_after({"shld", "shrd"}) && all.size() == 2) return (mnemonic + " %cl, " + operands).str();
  if ((mnemonic == "cvtsi2ss" || mnemonic == "cvtsi2sd") && !all.empty())
    return (mnemonic + (all[0].bits == 64 ? "q " : "l ") + operands).str();
  // From memory there is only one lane to choose.
  if (mnemonic == "insertps" && loads && !all.empty())
    return fmt::format("insertps ${},{}", all[0].value.getLimitedValue() & 0x3f, operands.split(',').second.str());
  return (mnemonic + " " + operands).str();
}

Conventions Line::conventions() const {
  Conventions found;
  StringRef rest = mnemonic;
  const bool is_conversion = rest.consume_front("cvtt") || rest.consume_front("cvt");
  const unsigned scalar_result = mnemonic.starts_with('p') ? 0 : scalar_bits(rest.rtrim("lq").take_back(2));
  if (scalar_result) found.rest_of_vector = Conventions::Kept;
  if (mnemonic == "movd" || mnemonic == "movq" || (is_conversion && rest.starts_with("pd2")) ||
      ((mnemonic == "movss" || mnemonic == "movsd") && operands.contains('(')))
    found.rest_of_vector = Conventions::Cleared;

  // A bit that a register names may lie beyond the operand.
  found.takes_memory = operands.count('(') == 1 && !(mnemonic.starts_with("bt") && operands.starts_with('%'));
  if (is_conversion)
    found.memory_bits = rest == "ps2pd" || rest == "dq2pd" ? 64 : scalar_bits(rest.take_front(2));
  else if (mnemonic.starts_with("pinsr") || mnemonic.starts_with("pextr"))
    found.memory_bits = lane_bits(mnemonic.back());
  else if ((rest.consume_front("pmovzx") || rest.consume_front("pmovsx")) && rest.size() == 2 && lane_bits(rest[1]))
    found.memory_bits = 128 / lane_bits(rest[1]) * lane_bits(rest[0]);
  else if (llvm::is_contained({"movd", "insertps", "extractps"}, mnemonic))
    found.memory_bits = 32;
  else if (llvm::is_contained({"movq", "movlps", "movlpd", "movhps", "movhpd", "movddup"}, mnemonic))
    found.memory_bits = 64;
  else
    found.memory_bits = scalar_result;
  found.may_be_unaligned = llvm::is_contained({"movups", "movupd", "movdqu"}, mnemonic);
  return found;
}

} // namespace egc::x86::simulator
