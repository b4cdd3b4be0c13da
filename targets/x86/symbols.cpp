#include "targets/x86/symbols.h"

#include "isel/assembly.h"

namespace egc::x86 {

std::string callee_operand(const ir::Symbol& callee) {
  const std::string name = symbol_name(callee.name);
  if (!callee.is_preemptible) return name;
  return callee.is_bound_early ? '*' + name + "@GOTPCREL(%rip)" : name + "@PLT";
}

std::string library_operand(const ir::Function& caller, std::string_view name) {
  return callee_operand(
      {.name = std::string(name), .is_preemptible = true, .is_bound_early = caller.binds_libraries_early});
}

void begin_function(const ir::Function& function, std::string& out) {
  out += "\t.text\n";
  begin_symbol(function, function.is_for_size() ? 0 : 4, out);
}

} // namespace egc::x86
