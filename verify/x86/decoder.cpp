#include "verify/x86/decoder.h"

#include "targets/x86/backend.h"
#include "verify/run/simulator.h"
#include "verify/x86/listing.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::x86::simulator {

using llvm::StringRef;

namespace {

constexpr StringRef size_letters = "bwlq";

struct Line {
  explicit Line(StringRef text)
      : mnemonic(text.take_until(llvm::isSpace)), operands(text.drop_front(mnemonic.size()).trim()) {}

  /// The size that the mnemonic adds to one of the stems, or 0.
  unsigned size_after(std::initializer_list<StringRef> stems) const {
    const std::size_t letter = size_letters.find(mnemonic.back());
    return letter != StringRef::npos && llvm::is_contained(stems, mnemonic.drop_back()) ? 8 << letter : 0;
  }

  /// Nothing if one cannot be read.
  std::optional<std::vector<Operand>> read_operands() const {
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

  StringRef mnemonic, operands;
};

/// The declared instruction that has the same effect on all bits, the carry of inc and dec apart.
std::string respell(const Line& line) {
  static const llvm::StringMap<StringRef> synonyms = {{"movapd", "movaps"},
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
                                                      {"cwtl", "movswl %ax, %eax"},
                                                      {"cltq", "movslq %eax, %rax"}};
  const auto synonym = synonyms.find(line.mnemonic);
  std::string mnemonic = (synonym == synonyms.end() ? line.mnemonic : synonym->second).str();
  const bool has_memory = line.operands.contains('(');
  if (mnemonic == "movss" && has_memory) mnemonic = "movd";
  if ((mnemonic == "movsd" && has_memory) || (mnemonic == "movlps" && line.operands.ends_with(")"))) mnemonic = "movq";
  if (mnemonic == "movlhps" && !has_memory) mnemonic = "punpcklqdq";

  const bool steps = line.size_after({"inc", "dec"}) != 0;
  if (steps) mnemonic.replace(0, 3, mnemonic[0] == 'i' ? "add" : "sub");
  const bool shifts_once = line.size_after({"shl", "shr", "sar", "rol", "ror"}) && !line.operands.contains(',');
  return mnemonic + (steps || shifts_once ? " $1, " : " ") + line.operands.str();
}

/// Whether any one operand may be in memory, even in a form that egc has no use for.
bool takes_memory_anywhere(const Line& line) {
  const bool is_sized =
      line.size_after({"adc", "sbb", "cmp", "test", "not", "neg", "mul", "shl", "shr", "sar", "rol", "ror"}) != 0;
  return (is_sized || line.mnemonic.starts_with("set")) && line.operands.count('(') == 1;
}

/// Gives an operand its size, if it is an integer one that can have it.
bool take_size(Operand& operand, unsigned bits) {
  if (operand.kind == Operand::Immediate) {
    if (bits == 64 ? !operand.value.isSignedIntN(32) : !narrow_immediate(operand, bits)) return false;
  } else if (operand.kind != Operand::Contents && operand.bits != bits) {
    return false;
  }
  operand.bits = bits;
  return true;
}

std::optional<Instruction> decode_move(const Line& line, Operand from, Operand to) {
  if (from.kind == Operand::Xmm && to.kind == Operand::Xmm) {
    if (line.mnemonic != "movaps" && line.mnemonic != "movups" && line.mnemonic != "movq") return std::nullopt;
    from.bits = to.bits = line.mnemonic == "movq" ? 64 : 128;
  } else {
    const unsigned bits = line.size_after({"mov"});
    const bool to_register = to.kind == Operand::Gpr || to.kind == Operand::HighByte;
    if (bits == 0 || !to_register || !take_size(from, bits) || !take_size(to, bits)) return std::nullopt;
  }
  return Instruction{.kind = Instruction::Move, .inputs = {from}, .results = {to}};
}

std::optional<Instruction> decode_undeclared(const Line& line) {
  auto operands = line.read_operands();
  if (!operands || operands->size() > 2) return std::nullopt;
  if (operands->size() == 2) return decode_move(line, operands->front(), operands->back());
  if (operands->empty()) {
    const Operand flags{Operand::Flags, 64};
    if (line.mnemonic == "retq" || line.mnemonic == "ret") return Instruction{Instruction::Return};
    if (line.mnemonic == "ud2") return Instruction{Instruction::Trap};
    if (line.mnemonic == "pushfq") return Instruction{.kind = Instruction::Push, .inputs = {flags}};
    if (line.mnemonic == "popfq") return Instruction{.kind = Instruction::Pop, .results = {flags}};
    return std::nullopt;
  }
  Operand& only = operands->front();
  if ((line.mnemonic == "flds" || line.mnemonic == "fldl") && only.kind == Operand::Contents) {
    only.bits = line.mnemonic == "flds" ? 32 : 64;
    return Instruction{.kind = Instruction::LoadX87, .inputs = {only}};
  }
  if (!take_size(only, 64)) return std::nullopt;
  if (line.mnemonic == "pushq") return Instruction{.kind = Instruction::Push, .inputs = {only}};
  if (line.mnemonic == "popq" && only.kind != Operand::Immediate)
    return Instruction{.kind = Instruction::Pop, .results = {only}};
  return std::nullopt;
}

} // namespace

Decoder::Decoder(const Library& library, const TargetOptions& options)
    : target_(backend().make_target(library, options)),
      with_all_features_(backend().make_target(library, {options.triple, "x86-64-v2"})), matcher_(*with_all_features_) {
}

std::optional<Instruction> Decoder::decode_declared(StringRef line) const {
  const Library& library = target_->library;
  const OperandReader read{matcher_, Locations(library), takes_memory_anywhere(Line(line))};
  auto found = matcher_.match<Operand>(line, read, [&](const run::AsmInstruction<Operand>& reading) {
    return target_->has(library.forms[reading.form], reading.op.parameters);
  });
  if (!found) {
    if (matcher_.match<Operand>(line, read)) throw Error("the CPU does not have this instruction");
    return std::nullopt;
  }
  Instruction instruction{Instruction::Declared, found->op, std::move(found->inputs), std::move(found->results)};
  instruction.may_keep_high = (library.forms[found->form].tags & library.tag("may_keep_high")) != 0;
  for (const auto [operand, result] :
       llvm::zip(instruction.results, library[library.operations[found->op.code].results])) {
    const Expr& meaning = library.exprs[result.meaning];
    if (operand.kind == Operand::Flags)
      instruction.flags_unmodelled = meaning.kind == ExprKind::Apply && meaning.op == Undef;
  }
  return instruction;
}

Instruction Decoder::decode(StringRef statement) const {
  const Line written(statement);
  if (StringRef rest = written.operands;
      written.mnemonic.starts_with('j') && !take_symbol(rest).empty() && rest.empty()) {
    auto jump = written.mnemonic == "jmp" ? Instruction()
                                          : decode_declared(("set" + written.mnemonic.drop_front() + " %al").str());
    if (!jump) throw run::Unsupported("the instruction '{}' is not known", written.mnemonic.str());
    jump->kind = Instruction::Jump;
    jump->label = written.operands;
    return *jump;
  }
  const std::string text = respell(written);
  const Line line(text);
  auto instruction = decode_undeclared(line);
  if (!instruction) instruction = decode_declared(text);
  if (!instruction)
    throw run::Unsupported("the instruction '{}' is not known with these operands", written.mnemonic.str());
  instruction->keeps_carry = written.size_after({"inc", "dec"}) != 0;
  instruction->clears_vector = line.mnemonic == "movd" || line.mnemonic == "movq";
  return *instruction;
}

} // namespace egc::x86::simulator
