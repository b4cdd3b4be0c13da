#include "verify/x86/decoder.h"

#include "targets/x86/backend.h"
#include "verify/run/simulator.h"
#include "verify/x86/libraries.h"
#include "verify/x86/listing.h"

#include <llvm/ADT/Twine.h>

namespace egc::x86::simulator {

using llvm::StringRef;

namespace {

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
    if (const unsigned bits = line.size_after({"xchg"}); bits != 0 && take_size(from, bits) && take_size(to, bits))
      return Instruction{.kind = Instruction::Move, .inputs = {from, to}, .results = {to, from}};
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
    if (line.mnemonic == "cbtw")
      return Instruction{
          Instruction::Declared, Operator(SExt, 1, 8, 16), {{Operand::Gpr, 8, Rax}}, {{Operand::Gpr, 16, Rax}}};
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

std::optional<Instruction> Decoder::decode_declared(StringRef text, const Conventions& conventions) const {
  const Library& library = target_->library;
  const OperandReader read{matcher_, Locations(library), conventions};
  auto found = matcher_.match<Operand>(text, read, [&](const AsmInstruction<Operand>& reading) {
    return target_->has(library.forms[reading.form], reading.op.parameters);
  });
  if (!found) {
    if (matcher_.match<Operand>(text, read)) throw Error("the CPU does not have this instruction");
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

/// A jump or a call.
std::optional<Instruction> Decoder::decode_transfer(const Line& line) const {
  const bool calls = line.mnemonic.starts_with("call"), is_conditional = !calls && !line.mnemonic.starts_with("jmp");
  StringRef rest = line.operands;
  if (rest.consume_front("*")) {
    auto address = take_operand(rest);
    if (calls || is_conditional || !address || !take_size(*address, 64)) return std::nullopt;
    return Instruction{.kind = Instruction::IndirectJump, .inputs = {*address}};
  }
  const StringRef label = take_symbol(rest);
  const bool is_external = rest.consume_front("@PLT");
  if (label.empty() || !rest.empty()) return std::nullopt;
  if (calls || is_external) {
    auto call = is_conditional ? std::nullopt : library_call(target_->library, label);
    if (!call) throw run::Unsupported("the function '{}' is not known", label.str());
    call->is_tail_call = !calls;
    return call;
  }
  auto jump = is_conditional ? decode_declared(("set" + line.mnemonic.drop_front() + " %al").str()) : Instruction();
  if (!jump) return std::nullopt;
  jump->kind = Instruction::Jump;
  jump->destinations = {{label.str()}};
  return jump;
}

std::optional<Instruction> Decoder::decode_operation(const Line& line) const {
  if (line.mnemonic == "rep") {
    auto scan = line.operands.starts_with("bsf") ? decode_operation(Line(line.operands)) : std::nullopt;
    if (scan) scan->may_count_zeros = scan->flags_unmodelled = true;
    return scan;
  }
  if (StringRef rest = line.operands; line.mnemonic == "movl" && rest.consume_front("$") && !take_number(rest)) {
    const auto [address, to] = rest.rsplit(',');
    return decode_declared(("leal " + address + "(%rip)," + to).str());
  }
  const std::string text = line.respelled();
  const Conventions conventions = line.conventions();
  auto instruction = decode_undeclared(Line(text));
  if (!instruction) instruction = decode_declared(text, conventions);
  if (!instruction) return std::nullopt;
  instruction->keeps_carry = line.size_after({"inc", "dec"}) != 0;
  instruction->clears_vector = conventions.rest_of_vector == Conventions::Cleared;
  return instruction;
}

Instruction Decoder::decode(StringRef statement) const {
  const Line line(statement);
  const bool transfers = line.mnemonic.starts_with('j') || line.mnemonic.starts_with("call");
  const auto instruction = transfers ? decode_transfer(line) : decode_operation(line);
  if (!instruction)
    throw run::Unsupported("the instruction '{}' is not known with these operands", line.mnemonic.str());
  return *instruction;
}

} // namespace egc::x86::simulator
