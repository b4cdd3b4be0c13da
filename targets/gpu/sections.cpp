#include "targets/gpu/sections.h"

#include "core/error.h"
#include "core/ir/linking.h"
#include "isel/assembly.h"
#include "isel/data.h"
#include "isel/print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gpu {

namespace {

std::string_view section_for(const ir::Symbol& variable, const ir::Data& data) {
  if (variable.is_constant)
    return data.relocations.empty() ? ".rodata,\"a\",@progbits" : ".data.rel.ro,\"aw\",@progbits";
  return data.bytes.empty() && data.relocations.empty() ? ".bss,\"aw\",@nobits" : ".data,\"aw\",@progbits";
}

void print_variable(const ir::Symbol& variable, const ir::Data& data, std::string_view section, std::string& out) {
  const std::string name = symbol_name(variable.name);
  out += fmt::format("\t.section\t{}\n", section.empty() ? section_for(variable, data) : section);
  declare_symbol(name, variable.linkage, variable.visibility, out);
  out += fmt::format("\t.p2align\t{0}\n\t.type\t{1},@object\n{1}:\n", llvm::Log2_64(variable.alignment), name);
  // A load may widen within its alignment, and even an empty variable has an address of its own. Among code, LLVM's
  // assembler would look for ever for the no-ops that pad part of a dword.
  const std::uint64_t unit = std::max<std::uint64_t>(variable.alignment, section == ".text" ? 4 : 1);
  print_contents(data, llvm::alignTo(std::max<std::uint64_t>(variable.bytes, 1), unit), out);
  out += fmt::format("\t.size\t{}, {}\n", name, variable.bytes);
}

void refuse_linking(const ir::Module& module) {
  const ir::Linking linking = module.linking();
  const auto refuse = [&](std::string_view kind, const ir::Symbol& symbol) {
    throw Error("{}: the {} '{}' is not supported on this target", module.path(), kind, symbol.name);
  };
  if (!linking.assembly.empty())
    throw Error("{}: module-level assembly is not supported on this target", module.path());
  for (const ir::Linking::Hook& hook : linking.hooks)
    refuse(hook.is_destructor ? "destructor" : "constructor", hook.function);
  // The others have been replaced by what they name.
  for (const auto& [symbol, target, offset, is_indirect] : linking.aliases)
    if (symbol.linkage != ir::Linkage::Internal || target.linkage == ir::Linkage::Weak || offset != 0 || is_indirect)
      refuse("alias", symbol);
  const std::vector<ir::Symbol> variables = module.variables();
  for (const ir::Symbol& symbol : llvm::concat<const ir::Symbol>(variables, linking.imports))
    if (symbol.thread_model != ir::ThreadModel::None) refuse("thread-local variable", symbol);
}

} // namespace

void print_config(std::initializer_list<std::pair<unsigned, unsigned>> entries, std::string& out) {
  out += "\t.section\t.AMDGPU.config,\"\",@progbits\n";
  for (const auto& [key, value] : entries) print_to(out, "\t.long\t", key, "\n\t.long\t", value, '\n');
}

void begin_kernel(const ir::Function& kernel, std::string& out) {
  constexpr unsigned log2_alignment = 8;
  if (!kernel.placement.section.empty()) throw Error("a section of its own is not supported on this target");
  if (kernel.placement.alignment > 1U << log2_alignment)
    throw Error("so large a function alignment is not supported on this target");
  out += "\t.text\n";
  define_function(kernel, log2_alignment, out);
}

void print_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                     std::string_view section) {
  refuse_linking(module);
  for_each_variable(module, [&](ir::Symbol& variable) {
    if (keep(variable)) print_variable(variable, module.data(variable), section, out);
  });
  out += "\t.section\t\".note.GNU-stack\",\"\",@progbits\n";
}

} // namespace egc::gpu
