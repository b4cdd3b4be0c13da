#pragma once

#include "core/error.h"
#include "verify/run/interpreter/environment.h"
#include "verify/run/simulator.h"

#include <functional>

namespace egc::run {

/// The IR gives a run no meaning. `origin` is the position of the LLVM instruction at fault, or of the call to it.
struct UndefinedBehaviour : Error {
  UndefinedBehaviour(std::string_view message, std::uint32_t origin) : Error("{}", message), origin(origin) {}
  std::uint32_t origin;
};

/// What a run of the IR gave, and which bits of that compiled code is free to change.
struct Interpretation {
  Outcome outcome;
  std::vector<llvm::APInt> open_results;
  Memory open_memory;            // The same buffers, holding masks.
  bool depends_on_order = false; // Atomics in another order might have given something else.
};

/// A load or store that an instruction makes. A flat address has been resolved.
struct IrAccess {
  const ir::Function& function;
  ir::ValueId id;
  unsigned space;
  std::uint64_t address;
  unsigned bytes, alignment;
  bool is_store;

  const ir::Instruction& instruction() const { return function.body[id]; }
};

struct InterpreterOptions {
  /// Called before each access, except to stack slots and local variables. It may extend and fill its buffer.
  std::function<void(const IrAccess&)> before_access;
  /// Called with the value of each instruction; a store's is what it stored.
  std::function<void(const ir::Function&, ir::ValueId, const llvm::APInt& bits, const llvm::APInt& open)> after;
  /// A longer run counts as undefined.
  std::uint64_t max_steps = 1'000'000;
  /// Off, an operation that allows several results gives one of them, and leaves no bits open for the others.
  bool with_latitude = true;
  /// Moves the stack slots and local variables, whose addresses compiled code need not share.
  unsigned displacement = 0;
};

/// Runs the groups of a launch one after another, and their work-items in turn from barrier to barrier. If they race,
/// that is undefined behaviour, except where all write the same value and none reads it. It first adds to `memory` the
/// global variables that it lacks.
Interpretation interpret(const Library& library, const Launch& launch, Memory& memory,
                         const InterpreterOptions& options = {});

} // namespace egc::run
