#include "isel/data.h"

#include "core/error.h"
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

} // namespace egc
