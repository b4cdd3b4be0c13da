#pragma once

#include "core/error.h"
#include "verify/run/simulator.h"

#include <functional>

namespace egc::run {

/// The IR gives a run no meaning. `origin` is the position of the LLVM instruction at fault.
struct UndefinedBehaviour : Error {
  UndefinedBehaviour(std::string_view reason, std::uint32_t origin)
      : Error("undefined behaviour: {}", reason), origin(origin) {}
  std::uint32_t origin;
};

/// What a run of the IR gave, and which bits of that compiled code is free to change.
struct Interpretation {
  Outcome outcome;
  std::vector<llvm::APInt> open_results;
  Memory open_memory; // The same buffers, holding masks.
};

/// What an intrinsic asks about the grid.
struct GridQuery {
  enum Quantity : std::uint8_t { Item, Group, Groups, GroupSize, GlobalSize };
  Quantity quantity;
  unsigned axis;
};
GridQuery grid_query(std::string_view intrinsic);

struct InterpreterHooks {
  /// Called before each load and store, which it may prepare the buffers' bytes for.
  std::function<void(ir::ValueId access, std::uint64_t address)> before_access;
  /// Called with the value of each instruction; a store's is what it stored.
  std::function<void(ir::ValueId, const llvm::APInt& bits, const llvm::APInt& open)> after;
};

/// Runs the work-items of a launch one after another. If they race, that is undefined behaviour, except where all
/// write the same value and none reads it.
Interpretation interpret(const Library& library, const Launch& launch, Memory& memory,
                         const InterpreterHooks& hooks = {});

} // namespace egc::run
