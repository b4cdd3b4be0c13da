#pragma once

#include "verify/run/variables.h"
#include "verify/x86/listing.h"

namespace egc::x86::simulator {

/// The IR's symbols, by the names that assembly gives them. They lie where the interpreter has them.
class Symbols {
public:
  struct Found {
    std::uint64_t address;
    llvm::ArrayRef<std::uint8_t> constant; // Its contents, if nothing can change them.
  };

  Symbols(const ir::Function& function, const Listing& listing);

  /// Nothing for another label. Throws if the assembly gives a constant other contents than the IR does.
  std::optional<Found> find(llvm::StringRef name) const;
  void add_to(run::Memory& memory) const { variables_.add_global(memory); }

private:
  const ir::Function& function_;
  const Listing& listing_;
  run::Variables variables_;
  llvm::StringMap<const ir::Symbol*> by_name_;
};

} // namespace egc::x86::simulator
