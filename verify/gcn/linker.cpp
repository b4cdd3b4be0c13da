#include "verify/gcn/linker.h"

#include "verify/run/bytes.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::gcn::simulator {

using llvm::StringRef;

namespace {

/// Clear of the arguments' regions and of the interpreter's variables.
constexpr std::uint64_t first_address = 0x900000000, spacing = 4096;

} // namespace

Linker::Linker(const Sections& sections, const ir::Function& kernel, unsigned lds_bytes)
    : lds_bytes(lds_bytes), sections_(sections), variables_(kernel), next_address_(first_address) {}

std::uint64_t Linker::reserve(std::size_t bytes) {
  return std::exchange(next_address_, llvm::alignTo(next_address_ + bytes + 1, spacing));
}

std::uint64_t Linker::address(StringRef symbol) {
  if (const auto known = addresses_.find(symbol); known != addresses_.end()) return known->second;
  const auto found = sections_.objects.find(symbol);
  const Sections::Object* object = found == sections_.objects.end() ? nullptr : &found->second;
  if (object && !object->unread.empty()) throw run::Unsupported("cannot read '{}'", object->unread);
  if (object && object->is_local) {
    constexpr unsigned alignment = 16;
    const unsigned start = llvm::alignTo(lds_bytes, alignment);
    lds_bytes = start + (object->bytes.empty() ? run::unsized_variable_bytes : object->bytes.size());
    return addresses_[symbol] = start;
  }

  StringRef name = symbol.trim('"');
  name.consume_front(".L");
  const std::optional<std::uint64_t> shared = variables_.address(name);
  if (!object && !shared) throw run::Unsupported("the symbol '{}' is not defined", symbol.str());
  const std::uint64_t start = addresses_[symbol] = shared ? *shared : reserve(object->bytes.size());
  if (!object) return start;
  run::Buffer buffer{name.str(), run::global_space, start, object->bytes, object->is_read_only, true};
  for (const auto& [offset, bytes, target] : object->relocations)
    run::add_to_bytes(llvm::MutableArrayRef(buffer.bytes).slice(offset, bytes), address(target));
  buffer.bytes.resize(llvm::alignTo(buffer.bytes.size(), 4));
  data.push_back(std::move(buffer));
  return start;
}

/// Where the global offset table has a symbol's address.
std::uint64_t Linker::table_entry(StringRef symbol) {
  if (const auto known = table_entries_.find(symbol); known != table_entries_.end()) return known->second;
  run::Buffer entry{"the global offset table", run::global_space, reserve(8), std::vector<std::uint8_t>(8), true, true};
  run::add_to_bytes(entry.bytes, address(symbol));
  data.push_back(std::move(entry));
  return table_entries_[symbol] = data.back().address;
}

std::string Linker::resolve(StringRef line) {
  constexpr unsigned word_bytes = 4;
  const std::size_t at = line.contains("32@") ? line.rfind('@', line.rfind("32@")) : StringRef::npos;
  const std::uint64_t place = program_counter + distance_ + word_bytes;
  distance_ = line.starts_with("s_getpc_b64") ? 0 : distance_ + (at == StringRef::npos ? 1 : 2) * word_bytes;
  if (at == StringRef::npos) return line.str();

  const std::size_t start = at > 0 && line[at - 1] == '"' ? line.find('"') : line.rfind(' ', at) + 1;
  const StringRef symbol = line.slice(start, at);
  auto [kind, rest] = line.substr(at + 1).split('@');
  const bool is_high = rest.consume_front("hi");
  std::int64_t addend = 0;
  if ((!is_high && !rest.consume_front("lo")) || (kind != "abs32" && kind != "rel32" && kind != "gotpcrel32") ||
      ((rest.consume_front("+") || rest.starts_with('-')) && rest.consumeInteger(0, addend)))
    throw run::Unsupported("cannot read the relocation in '{}'", line.str());
  const std::uint64_t value =
      (kind == "gotpcrel32" ? table_entry(symbol) : address(symbol)) + addend - (kind == "abs32" ? 0 : place);
  return fmt::format("{}{:#x}{}", line.take_front(start).str(), std::uint32_t(value >> (is_high ? 32 : 0)), rest.str());
}

} // namespace egc::gcn::simulator
