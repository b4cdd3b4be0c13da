#include "isel/data.h"

#include "core/error.h"
#include "isel/assembly.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

namespace egc {

namespace {

std::string_view section_for(const ir::Symbol& variable, const ir::Data& data) {
  if (variable.is_constant)
    return data.relocations.empty() ? ".rodata,\"a\",@progbits" : ".data.rel.ro,\"aw\",@progbits";
  return data.bytes.empty() && data.relocations.empty() ? ".bss,\"aw\",@nobits" : ".data,\"aw\",@progbits";
}

std::string_view directive(unsigned bytes) {
  return bytes == 8 ? "quad" : bytes == 4 ? "long" : "byte";
}

std::uint64_t number_at(const ir::Data& data, std::uint64_t offset, unsigned bytes) {
  std::uint64_t number = 0;
  for (unsigned i = 0; i < bytes && offset + i < data.bytes.size(); ++i)
    number |= std::uint64_t(data.bytes[offset + i]) << 8 * i;
  return number;
}

void print_numbers(const ir::Data& data, std::uint64_t at, std::uint64_t end, std::string& out) {
  while (at < std::min<std::uint64_t>(end, data.bytes.size())) {
    const unsigned bytes = end - at >= 4 ? 4 : 1;
    out += fmt::format("\t.{}\t{}\n", directive(bytes), number_at(data, at, bytes));
    at += bytes;
  }
  if (at < end) out += fmt::format("\t.zero\t{}\n", end - at);
}

void print_variable(const ir::Symbol& variable, const ir::Data& data, std::string_view section, std::string& out) {
  const std::string name = symbol_name(variable.name);
  out += fmt::format("\t.section\t{}\n", section.empty() ? section_for(variable, data) : section);
  declare_symbol(name, variable.linkage, variable.visibility, out);
  out += fmt::format("\t.p2align\t{0}\n\t.type\t{1},@object\n{1}:\n", llvm::Log2_64(variable.alignment), name);
  std::uint64_t at = 0;
  for (const auto& [offset, bytes, symbol, base] : data.relocations) {
    print_numbers(data, at, offset, out);
    const std::int64_t addend = llvm::SignExtend64(number_at(data, offset, bytes), 8 * bytes);
    out += fmt::format("\t.{}\t{}{:+}\n", directive(bytes), symbol_name(symbol.name), addend);
    at = offset + bytes;
  }
  // A load may widen within its alignment, and even an empty variable has an address of its own.
  print_numbers(data, at, llvm::alignTo(std::max<std::uint64_t>(variable.bytes, 1), variable.alignment), out);
  out += fmt::format("\t.size\t{}, {}\n", name, variable.bytes);
}

} // namespace

void print_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                     std::string_view section) {
  for (ir::Symbol& variable : module.variables()) {
    try {
      if (keep(variable)) print_variable(variable, module.data(variable), section, out);
    } catch (const Error& error) {
      throw Error("{}: in the global '{}': {}", module.path(), variable.name, error.what());
    }
  }
}

} // namespace egc
