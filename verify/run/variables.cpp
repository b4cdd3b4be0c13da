#include "verify/run/variables.h"

#include "verify/run/bytes.h"
#include "verify/run/simulator.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

namespace {

/// Both are clear of the arguments' regions.
constexpr std::uint64_t first_global = 0x60000000, first_local = 0x100000;
/// A compiler may align a variable more than it asks for.
constexpr std::uint64_t spacing = 256;

/// A load may widen as far as its alignment.
std::uint64_t room_for(const ir::Symbol& symbol) {
  return symbol.bytes == 0 ? unsized_variable_bytes
                           : llvm::alignTo(symbol.bytes, std::max<std::uint64_t>(symbol.alignment, 4));
}

} // namespace

Variables::Variables(const ir::Function& function)
    : definitions_(function.definitions.get()), next_global_(first_global), next_local_(first_local) {
  for (const ir::Symbol& symbol : function.symbols) reach(symbol);
}

void Variables::reach(const ir::Symbol& symbol) {
  if (llvm::any_of(placed_, [&](const Placed& known) { return known.symbol.id == symbol.id; })) return;
  if (symbol.is_alias) throw Unsupported("cannot run with the alias '{}'", symbol.name);
  std::uint64_t& next = symbol.address_space == local_space ? next_local_ : next_global_;
  placed_.push_back({symbol, llvm::alignTo(next, std::max(symbol.alignment, spacing))});
  next = placed_.back().address + room_for(symbol) + spacing;
  if (next > system_address) throw Unsupported("the variable '{}' is too large to run with", symbol.name);
  if (!symbol.is_defined) return;
  if (symbol.is_function)
    for (const ir::Symbol& used : definitions_->function(symbol).symbols) reach(used);
  else
    for (const ir::Data::Relocation& relocation : definitions_->data(symbol).relocations) {
      reach(relocation.symbol);
      if (relocation.subtracted) reach(*relocation.subtracted);
    }
}

std::uint64_t Variables::address(const ir::Symbol& symbol) const {
  return llvm::find_if(placed_, [&](const Placed& known) { return known.symbol.id == symbol.id; })->address;
}

std::optional<std::uint64_t> Variables::address(std::string_view name) const {
  const auto found = llvm::find_if(placed_, [&](const Placed& known) { return known.symbol.name == name; });
  return found == placed_.end() ? std::nullopt : std::optional(found->address);
}

Buffer Variables::buffer(const Placed& variable) const {
  const ir::Symbol& symbol = variable.symbol;
  Buffer buffer{.name = symbol.name,
                .space = symbol.address_space,
                .address = variable.address,
                .read_only = symbol.is_constant,
                .is_variable = true,
                .is_initialised = symbol.is_defined};
  if (symbol.is_defined) buffer.bytes = definitions_->data(symbol).bytes;
  buffer.bytes.resize(room_for(symbol));
  if (!symbol.is_defined) return buffer;
  for (const auto& [offset, bytes, target, subtracted] : definitions_->data(symbol).relocations)
    add_to_bytes(llvm::MutableArrayRef(buffer.bytes).slice(offset, bytes),
                 address(target) - (subtracted ? address(*subtracted) : 0));
  return buffer;
}

void Variables::add_global(Memory& memory) const {
  for (const Placed& variable : placed_)
    if (const ir::Symbol& symbol = variable.symbol;
        !symbol.is_function && symbol.address_space != local_space && !memory.find_variable(symbol.name))
      memory.add(buffer(variable));
}

void Variables::add_local(Memory& memory) const {
  for (const Placed& variable : placed_)
    if (variable.symbol.address_space == local_space) memory.add(buffer(variable));
}

bool Variables::starts_undefined(const Buffer& buffer) const {
  if (!buffer.is_variable) return false;
  const ir::Symbol& symbol =
      llvm::find_if(placed_, [&](const Placed& known) { return known.symbol.name == buffer.name; })->symbol;
  return symbol.address_space == local_space || (symbol.is_defined && definitions_->data(symbol).is_undefined);
}

} // namespace egc::run
