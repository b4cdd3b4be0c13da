#pragma once

#include "core/ir/function.h"

namespace egc::ir {

/// What a module asks of the linker and the loader, beyond its functions and variables.
struct Linking {
  struct Alias {
    Symbol symbol, target;
    std::int64_t offset = 0;
    bool is_indirect = false; // The loader calls the target to learn the symbol's address.
  };
  /// A function that runs before or after `main`.
  struct Hook {
    static constexpr unsigned last_priority = 65535;
    Symbol function;
    bool is_destructor = false;
    unsigned priority = last_priority;
    std::string group; // It is dropped with this one.
  };

  std::string assembly;
  bool protects_branches = false, protects_returns = false; // By Intel's control-flow enforcement.
  std::vector<Alias> aliases;
  std::vector<Hook> hooks;
  std::vector<Symbol> imports; // What it uses and leaves to others to define.
};

} // namespace egc::ir
