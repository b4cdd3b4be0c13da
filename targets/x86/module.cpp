#include "targets/x86/module.h"

#include "core/ir/linking.h"
#include "isel/assembly.h"
#include "isel/data.h"
#include "isel/object.h"
#include "targets/x86/sections.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/TargetSelect.h>

#include <bit>

namespace egc::x86 {

namespace {

class ModulePrinter {
public:
  ModulePrinter(const ir::Module& module, std::string& out) : module_(module), out_(out) {}

  void print_variables() {
    llvm::StringSet<> written_sections;
    std::vector<std::pair<ir::Symbol, ir::Data>> placed;
    for_each_variable(module_, [&](const ir::Symbol& variable) {
      ir::Data data = module_.data(variable);
      const Section section = section_of(variable, data, is_written(variable, data));
      if (data.placement.section.empty()) return print(variable, data, section);
      if (is_written(variable, data)) written_sections.insert(data.placement.section);
      placed.emplace_back(variable, std::move(data));
    });
    for (const auto& [variable, data] : placed)
      print(variable, data, section_of(variable, data, written_sections.contains(data.placement.section)));
  }

  void print(const ir::Linking::Alias& alias) {
    const ir::Symbol& symbol = alias.symbol;
    const std::string name = symbol_name(symbol.name), value = reference_to(alias.target) + addend(alias.offset);
    declare_symbol(name, symbol.linkage, symbol.visibility, out_);
    out_ += fmt::format("\t.type\t{0},@{1}\n\t.set\t{0}, {2}\n", name,
                        alias.is_indirect ? "gnu_indirect_function" : type_of(symbol), value);
    if (symbol.has_label) out_ += fmt::format("\t.set\t{}, {}\n", reference_to(symbol), value);
    if (!symbol.is_function) out_ += fmt::format("\t.size\t{}, {}\n", name, symbol.bytes);
  }

  void print(const ir::Linking::Hook& hook) {
    const std::string_view type = hook.is_destructor ? "fini_array" : "init_array";
    const std::string order =
        hook.priority == ir::Linking::Hook::last_priority ? "" : fmt::format(".{}", hook.priority);
    enter(Section{fmt::format(".{}{}", type, order), "aw", type}.operands({.group = hook.group}));
    out_ += fmt::format("\t.p2align\t3\n\t.quad\t{}\n", reference_to(hook.function));
  }

private:
  static std::string_view type_of(const ir::Symbol& symbol) {
    return symbol.is_function ? "function" : symbol.thread_model == ir::ThreadModel::None ? "object" : "tls_object";
  }

  void enter(std::string section) {
    if (section != section_) out_ += fmt::format("\t.section\t{}\n", section);
    section_ = std::move(section);
  }

  void print(const ir::Symbol& variable, const ir::Data& data, const Section& section) {
    // An empty variable has an address of its own, except where programs walk a section as an array.
    const std::uint64_t size = std::max<std::uint64_t>(variable.bytes, data.placement.section.empty());
    const std::string name = symbol_name(variable.name);
    if (data.is_common && section.name == ".bss" && data.placement.section.empty()) {
      declare_symbol(name, ir::Linkage::Internal, variable.visibility, out_);
      out_ += fmt::format("\t.comm\t{},{},{}\n", name, size, variable.alignment);
      return;
    }
    enter(section.operands(data.placement));
    if (variable.alignment > 1) out_ += fmt::format("\t.p2align\t{}\n", std::countr_zero(variable.alignment));
    const bool is_named = !variable.has_label || variable.linkage != ir::Linkage::Internal;
    if (is_named) {
      declare_symbol(name, variable.linkage, variable.visibility, out_);
      out_ += fmt::format("\t.type\t{0},@{1}\n\t.size\t{0}, {2}\n{0}:\n", name, type_of(variable), variable.bytes);
    }
    if (variable.has_label) out_ += reference_to(variable) + ":\n";
    print_contents(data, size, out_);
  }

  const ir::Module& module_;
  std::string& out_;
  std::string section_;
};

} // namespace

void print_module(const ir::Module& module, std::string& out) {
  const ir::Linking linking = module.linking();
  if (!linking.assembly.empty()) out.insert(0, "\t.text\n" + linking.assembly);
  ModulePrinter printer(module, out);
  printer.print_variables();
  for (const ir::Linking::Alias& alias : linking.aliases) printer.print(alias);
  for (const ir::Linking::Hook& hook : linking.hooks) printer.print(hook);
  for (const ir::Symbol& symbol : linking.imports) {
    if (symbol.linkage == ir::Linkage::Weak || symbol.visibility != ir::Visibility::Default)
      declare_symbol(symbol_name(symbol.name), symbol.linkage, symbol.visibility, out);
  }
  // The loader turns a protection on only if every object has a note that allows it.
  if (const unsigned features = linking.protects_branches | linking.protects_returns << 1; features != 0)
    out +=
        fmt::format("\t.section\t.note.gnu.property,\"a\",@note\n\t.p2align\t3\n\t.long\t4, 16, 5\n\t.asciz\t\"GNU\"\n"
                    "\t.long\t0xc0000002, 4, {}, 0\n",
                    features);
  out += "\t.section\t\".note.GNU-stack\",\"\",@progbits\n";
}

std::string assemble_module(std::string_view assembly) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmParser();
  return assemble(assembly, "x86_64-unknown-linux", "x86-64", "");
}

} // namespace egc::x86
