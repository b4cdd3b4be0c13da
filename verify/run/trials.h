#pragma once

#include "verify/run/interpreter.h"
#include "verify/run/placement.h"
#include "verify/run/random.h"

namespace egc::run {

struct VolatileAccess : AccessRecord {
  unsigned alignment = 1;
};

/// Inputs on which a function is well defined, and what the IR does with them.
struct Trial {
  Launch launch;
  Memory before, after;
  Interpretation expected;
  Memory readable; // Its `uses` mark the IR's loads, rounded out to their alignment.
  std::vector<VolatileAccess> volatile_accesses;

  /// Records an access of the IR in `readable` and `volatile_accesses`.
  void note(const ir::Instruction& instruction, std::uint64_t address);
};

/// Makes seeded trials. Each pointer argument gets a buffer, whose size and alignment are learnt by running the IR.
class TrialMaker {
public:
  TrialMaker(const ir::Function& function, const Library& library, std::uint64_t seed);

  /// Nothing, if ever tamer inputs all gave undefined behaviour.
  std::optional<Trial> next();

private:
  /// What the accesses through one argument need, relative to where it points.
  struct Needs {
    std::int64_t low = 0, high = 0;
    std::uint64_t alignment = 1, residue = 0;
  };
  struct NeedsGrew {};

  Trial attempt();
  void choose_grid(Launch& launch);
  llvm::APInt add_buffer(unsigned argument, Memory& memory);
  llvm::APInt input(ir::ValueId id, unsigned bits);
  llvm::APInt lane(unsigned width, bool is_float);
  void learn(const Trial& trial, const Access& access, std::uint64_t address);
  void prepare_load(Trial& trial, ir::ValueId id, std::uint64_t address);

  const ir::Function& function_;
  const Library& library_;
  Random random_;
  std::vector<Region> regions_;
  std::vector<Needs> needs_;
  std::vector<bool> feeds_address_;   // By value.
  std::vector<unsigned> lane_widths_; // By value, as some user reads it; 0 if none says.
  llvm::APInt last_lane_;
  unsigned failures_ = 0; // Of the trial in hand.
};

} // namespace egc::run
