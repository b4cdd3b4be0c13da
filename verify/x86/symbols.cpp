#include "verify/x86/symbols.h"

#include "isel/assembly.h"
#include "verify/run/simulator.h"

namespace egc::x86::simulator {

Symbols::Symbols(const ir::Function& function, const Listing& listing)
    : function_(function), listing_(listing), variables_(function) {
  for (const ir::Symbol& symbol : function.symbols) {
    by_name_[symbol_name(symbol.name)] = by_name_[reference_to(symbol)] = &symbol;
    // As llc spells the labels.
    if (symbol.has_label) by_name_[".L" + symbol.name] = by_name_[".L" + symbol.name + "$local"] = &symbol;
  }
}

std::optional<Symbols::Found> Symbols::find(llvm::StringRef name) const {
  const ir::Symbol* symbol = by_name_.lookup(name);
  if (symbol == nullptr) return {};
  Found found{variables_.address(*symbol)};
  // A variable that the module does not settle may hold anything on entry, whatever its assembly says.
  if (!symbol->is_constant || !symbol->is_defined) return found;
  const ir::Data& data = function_.definitions->data(*symbol);
  if (!data.relocations.empty() || data.is_undefined)
    throw run::Unsupported("the constant '{}' holds addresses, or is undefined", symbol->name);
  const llvm::ArrayRef<std::uint8_t> listed = listing_.constant(name).bytes;
  found.constant = listed.take_front(symbol->bytes);
  if (found.constant.size() != symbol->bytes || !llvm::equal(listed.take_front(data.bytes.size()), data.bytes) ||
      llvm::any_of(found.constant.drop_front(data.bytes.size()), std::identity()))
    throw run::Unsupported("the assembly gives the constant '{}' other bytes than the IR's", symbol->name);
  return found;
}

} // namespace egc::x86::simulator
