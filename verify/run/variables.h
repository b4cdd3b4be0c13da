#pragma once

#include "core/ir/function.h"
#include "verify/run/memory.h"

#include <optional>

namespace egc::run {

/// The room for a variable of no stated size, such as local memory that is sized at dispatch.
constexpr unsigned unsized_variable_bytes = 4096;

/// The global variables that a function reaches, also through calls and initialisers, each with an address.
class Variables {
public:
  explicit Variables(const ir::Function& function);

  std::uint64_t address(const ir::Symbol& symbol) const;
  std::optional<std::uint64_t> address(std::string_view name) const;
  /// Adds those outside local memory that `memory` lacks, with their initial contents.
  void add_global(Memory& memory) const;
  void add_local(Memory& memory) const;
  /// Whether a variable's initialiser is `undef`, or it is in local memory.
  bool starts_undefined(const Buffer& buffer) const;

private:
  struct Placed {
    ir::Symbol symbol;
    std::uint64_t address;
  };

  void reach(const ir::Symbol& symbol);
  Buffer buffer(const Placed& variable) const;

  const ir::Definitions* definitions_;
  std::vector<Placed> placed_; // Functions too.
  std::uint64_t next_global_, next_local_;
};

} // namespace egc::run
