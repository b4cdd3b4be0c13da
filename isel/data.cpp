#include "isel/data.h"

#include "core/error.h"
#include "core/ir/linking.h"
#include "isel/assembly.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc {

namespace {

using Bytes = llvm::ArrayRef<std::uint8_t>;

constexpr std::size_t bytes_per_line = 64;

std::string_view directive(unsigned bytes) {
  return bytes == 8 ? "\t.quad\t" : bytes == 4 ? "\t.long\t" : bytes == 2 ? "\t.short\t" : "\t.byte\t";
}

/// Those past the end are zero.
Bytes part_of(Bytes bytes, std::uint64_t offset, std::uint64_t count) {
  return offset < bytes.size() ? bytes.drop_front(offset).take_front(count) : Bytes();
}

std::uint64_t number_in(Bytes bytes) {
  std::uint64_t number = 0;
  for (const std::uint8_t byte : llvm::reverse(bytes)) number = number << 8 | byte;
  return number;
}

void print_text(Bytes text, bool is_terminated, std::string& out) {
  out += is_terminated ? "\t.asciz\t\"" : "\t.ascii\t\"";
  for (const std::uint8_t byte : text) {
    if (byte == '"' || byte == '\\' || byte == '\n')
      out += {'\\', byte == '\n' ? 'n' : char(byte)};
    else if (llvm::isPrint(char(byte)))
      out += char(byte);
    else
      out += {'\\', char('0' + (byte >> 6)), char('0' + (byte >> 3 & 7)), char('0' + (byte & 7))};
  }
  out += "\"\n";
}

/// Gives how many bytes it wrote, of at most `room`.
std::uint64_t print_numbers(Bytes bytes, unsigned unit, std::uint64_t room, std::string& out) {
  if (room < unit) unit = 1;
  const std::uint64_t count = std::min(llvm::divideCeil(bytes.size(), unit), room / unit);
  for (std::uint64_t i = 0; i < count; ++i) {
    out += i == 0 ? directive(unit) : ",";
    out += fmt::format_int(number_in(part_of(bytes, i * unit, unit))).c_str();
  }
  out += '\n';
  return count * unit;
}

/// Appends the bytes from `at` to `end`, which have no relocation.
void print_plain(const ir::Data& data, std::uint64_t at, std::uint64_t end, std::string& out) {
  const unsigned unit = data.element_bytes == 2 || data.element_bytes == 8 ? data.element_bytes : 4;
  while (at < end) {
    const Bytes rest = part_of(data.bytes, at, end - at);
    const std::uint64_t zeros = llvm::find_if(rest, std::identity()) - rest.begin();
    if (zeros == rest.size() || zeros >= bytes_per_line) {
      const std::uint64_t count = zeros == rest.size() ? end - at : zeros / unit * unit;
      out += fmt::format("\t.zero\t{}\n", count);
      at += count;
    } else if (const Bytes line = rest.take_front(bytes_per_line); data.element_bytes == 1) {
      const bool is_terminated = line.size() == rest.size() && at + line.size() < end;
      print_text(line, is_terminated, out);
      at += line.size() + is_terminated;
    } else {
      at += print_numbers(line, unit, end - at, out);
    }
  }
}

std::string_view section_for(const ir::Symbol& variable, const ir::Data& data) {
  if (variable.is_constant)
    return data.relocations.empty() ? ".rodata,\"a\",@progbits" : ".data.rel.ro,\"aw\",@progbits";
  return data.bytes.empty() && data.relocations.empty() ? ".bss,\"aw\",@nobits" : ".data,\"aw\",@progbits";
}

void print_device_variable(const ir::Symbol& variable, const ir::Data& data, std::string_view section,
                           std::string& out) {
  const std::string name = symbol_name(variable.name);
  out += fmt::format("\t.section\t{}\n", section.empty() ? section_for(variable, data) : section);
  declare_symbol(name, variable.linkage, variable.visibility, out);
  out += fmt::format("\t.p2align\t{0}\n\t.type\t{1},@object\n{1}:\n", llvm::Log2_64(variable.alignment), name);
  // A load may widen within its alignment, and even an empty variable has an address of its own.
  print_contents(data, llvm::alignTo(std::max<std::uint64_t>(variable.bytes, 1), variable.alignment), out);
  out += fmt::format("\t.size\t{}, {}\n", name, variable.bytes);
}

void refuse_on_device(const ir::Module& module) {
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

void print_contents(const ir::Data& data, std::uint64_t size, std::string& out) {
  std::uint64_t at = 0;
  for (const auto& [offset, bytes, symbol, subtracted] : data.relocations) {
    print_plain(data, at, offset, out);
    out += directive(bytes);
    out += reference_to(symbol);
    if (subtracted) out += '-' + reference_to(*subtracted);
    out += addend(llvm::SignExtend64(number_in(part_of(data.bytes, offset, bytes)), 8 * bytes)) + '\n';
    at = offset + bytes;
  }
  print_plain(data, at, size, out);
}

void for_each_variable(const ir::Module& module, llvm::function_ref<void(ir::Symbol&)> visit) {
  for (ir::Symbol& variable : module.variables()) {
    try {
      visit(variable);
    } catch (const Error& error) {
      throw Error("{}: in the global '{}': {}", module.path(), variable.name, error.what());
    }
  }
}

void print_device_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                            std::string_view section) {
  refuse_on_device(module);
  for_each_variable(module, [&](ir::Symbol& variable) {
    if (keep(variable)) print_device_variable(variable, module.data(variable), section, out);
  });
}

} // namespace egc
