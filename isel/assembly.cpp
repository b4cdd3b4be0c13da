#include "isel/assembly.h"

#include "core/error.h"
#include "isel/explain/notes.h"
#include "isel/print.h"
#include "isel/spelling.h"

#include <llvm/ADT/StringExtras.h>

namespace egc {

void print_instruction(const Library& library, const MachineInstruction& instruction, OperandPrinter print_operand,
                       std::string& out) {
  spell(library, instruction.form, instruction.parameters, instruction.modifiers, [&](const SpelledPiece& piece) {
    if (piece.kind == AsmPiece::Verbatim)
      out += piece.text;
    else
      print_operand((piece.kind == AsmPiece::Input ? instruction.inputs : instruction.results)[piece.index], piece.text,
                    out);
  });
  mark_line(instruction.note, out);
}

std::string symbol_name(std::string_view name) {
  // LLVM marks a name that must not be mangled with a leading byte 1.
  if (name.starts_with('\1')) name.remove_prefix(1);
  auto is_plain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; };
  if (!name.empty() && !llvm::isDigit(name[0]) && name != "." && std::ranges::all_of(name, is_plain))
    return std::string(name);
  std::string quoted = "\"";
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < ' ') throw Error("assembly cannot hold a name with a control character");
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string reference_to(const ir::Symbol& symbol) {
  // No label that egc makes up has the second dot.
  return symbol.has_label ? symbol_name(".L." + symbol.name.substr(symbol.name.starts_with('\1') ? 1 : 0))
                          : symbol_name(symbol.name);
}

std::string addend(std::int64_t number) {
  return number == 0 ? "" : fmt::format("{:+}", number);
}

void declare_symbol(const std::string& name, ir::Linkage linkage, ir::Visibility visibility, std::string& out) {
  if (visibility != ir::Visibility::Default)
    print_to(out, visibility == ir::Visibility::Hidden ? "\t.hidden\t" : "\t.protected\t", name, '\n');
  if (linkage != ir::Linkage::Internal)
    print_to(out, linkage == ir::Linkage::Weak ? "\t.weak\t" : "\t.globl\t", name, '\n');
}

void define_function(const ir::Function& function, unsigned log2_alignment, std::string& out) {
  const std::string name = symbol_name(function.name);
  declare_symbol(name, function.linkage, function.visibility, out);
  print_to(out, "\t.p2align\t", log2_alignment, "\n\t.type\t", name, ",@function\n", name, ":\n");
}

void end_function(const ir::Function& function, std::string& out) {
  const std::string name = symbol_name(function.name);
  print_to(out, ".Lfunc_end", function.number, ":\n\t.size\t", name, ", .Lfunc_end", function.number, '-', name, '\n');
}

} // namespace egc
