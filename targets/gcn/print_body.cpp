#include "isel/assembly.h"
#include "isel/print.h"
#include "targets/gcn/finish.h"
#include "targets/gcn/inline_floats.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::gcn {

namespace {

void print_registers(char file, unsigned first, unsigned count, std::string& out) {
  if (file == 's' && first >= vcc) {
    out += first == m0 ? "m0" : first < exec ? "vcc" : "exec";
    if (first != m0 && count == 1) out += first % 2 == 0 ? "_lo" : "_hi";
    return;
  }
  if (count == 1)
    print_to(out, file, first);
  else
    print_to(out, file, '[', first, ':', first + count - 1, ']');
}

void print_immediate(const llvm::APInt& value, std::string_view style, std::string& out) {
  const std::int64_t number = value.getSExtValue();
  if (style.empty()) {
    out += number >= -16 && number <= 64 ? std::to_string(number) : "0x" + llvm::utohexstr(value.getZExtValue(), true);
  } else if (style == "hex") { // Of 16 bits, which may be signed or not.
    out.append("0x").append(llvm::utohexstr(std::uint16_t(number), true));
  } else if (style == "reversed" || style == "inverted") {
    print_immediate(style == "reversed" ? value.reverseBits() : ~value, "", out);
  } else if (style == "run") { // Of ones: its length and its start.
    print_to(out, value.popcount(), ", ", value.countr_zero());
  } else if (style == "dwords") {
    out.append("0x").append(llvm::utohexstr(number / 4, true));
  } else if (number != 0) { // A named modifier, such as "offset".
    print_to(out, ' ', style, ':', number);
  }
}

void print_inline_float(const llvm::APInt& value, std::string& out) {
  out += std::ranges::find(inline_floats, value.getZExtValue(), [&](const InlineFloat& known) {
           return known.at(value.getBitWidth());
         })->text;
}

void print_control(const Statement& statement, unsigned number, std::string& out) {
  constexpr std::string_view branches[] = {"branch",        "cbranch_scc0",  "cbranch_scc1",  "cbranch_vccz",
                                           "cbranch_vccnz", "cbranch_execz", "cbranch_execnz"};
  if (statement.control == Control::End)
    out += "\ts_endpgm\n";
  else if (statement.control == Control::Label)
    print_to(out, ".LBB", number, '_', statement.label, ":\n");
  else
    print_to(out, "\ts_", branches[unsigned(statement.control) - unsigned(Control::Jump)], " .LBB", number, '_',
             statement.label, '\n');
}

/// The lines that follow an s_getpc_b64. Each literal is relative to its own place, 4 and 12 bytes on.
void print_symbol_sum(const ir::Symbol& symbol, unsigned low, std::string& out) {
  for (const bool is_high : {false, true}) {
    std::string reg;
    print_registers('s', low + is_high, 1, reg);
    print_to(out, is_high ? "\n\ts_addc_u32 " : "\n\ts_add_u32 ", reg, ", ", reg, ", ", symbol_name(symbol.name),
             symbol.is_defined ? "@rel32" : "@gotpcrel32", is_high ? "@hi+12" : "@lo+4");
  }
}

/// The vector cache writes through, so only a load can need to bypass it.
std::string_view cache_modifiers(const MachineInstruction& access) {
  if (access.cache == CachePolicy::Stream) return " glc slc";
  return access.cache == CachePolicy::Bypass && !Isa::is_store(access) ? " glc" : "";
}

void print_statement(const ir::Function& kernel, const Statement& statement, const Isa& isa, std::string& out) {
  if (statement.waits()) {
    constexpr std::string_view names[] = {" vmcnt(", " expcnt(", " lgkmcnt("};
    out += "\ts_waitcnt";
    for (unsigned counter = 0; counter < counter_count; ++counter)
      if (const auto left = statement.wait[counter]) print_to(out, names[counter], *left, ')');
    out += '\n';
  }
  if (statement.idle != 0) print_to(out, "\ts_nop ", statement.idle - 1, '\n');
  if (statement.control != Control::None) return print_control(statement, kernel.number, out);
  const MachineInstruction& instruction = statement.instruction;
  if (isa.is_silent(instruction)) return;

  auto print_operand = [&](const MachineOperand& operand, std::string_view style, std::string& text) {
    if (operand.kind == MachineOperand::Immediate && (isa.float_immediates >> operand.immediate & 1) != 0)
      return print_inline_float(operand.value, text);
    if (operand.kind == MachineOperand::Immediate) return print_immediate(operand.value, style, text);
    print_registers(operand.location == isa.vgpr ? 'v' : 's', operand.reg, style == "first" ? 1 : operand.words.size(),
                    text);
  };
  out += '\t';
  print_instruction(isa.library, instruction, print_operand, out);
  if (isa.is(instruction, isa.symbol_address))
    print_symbol_sum(kernel.symbols[instruction.inputs[1].value.getZExtValue()], instruction.results[0].reg, out);
  if (isa.is(instruction, isa.vmem)) out += cache_modifiers(instruction);
  out += '\n';
}

} // namespace

void print_body(const ir::Function& kernel, const Listing& listing, const Isa& isa, std::string& out) {
  for (const Statement& statement : listing) print_statement(kernel, statement, isa, out);
}

} // namespace egc::gcn
