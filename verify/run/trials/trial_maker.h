#pragma once

#include "verify/run/placement.h"
#include "verify/run/random.h"
#include "verify/run/trials/input_roles.h"
#include "verify/run/trials/trial.h"

namespace egc::run {

/// Makes seeded trials. Each pointer argument gets a buffer, whose size and alignment are learnt by running the IR.
/// Pointers that are loaded, or made from integers, point into a *pool*: one more such buffer for each address space.
class TrialMaker {
public:
  TrialMaker(const ir::Function& function, const Library& library, std::uint64_t seed);

  /// Nothing, if ever tamer inputs all gave undefined behaviour.
  std::optional<Trial> next();

private:
  /// What the accesses to one buffer need, relative to where its pointer points.
  struct Needs {
    std::int64_t low = 0, high = 0;
    std::uint64_t alignment = 1, residue = 0;
    bool is_used = false;
  };
  struct Misaligned {};

  Trial attempt();
  void choose_grid(Launch& launch);
  void add_buffer(unsigned index, Memory& memory);
  std::pair<std::uint64_t, std::uint64_t> extent_of(unsigned index) const;
  void learn(Trial& trial, const IrAccess& access);
  void prepare_load(Trial& trial, const IrAccess& load);
  llvm::APInt input(const Role& role, unsigned bits);
  llvm::APInt pool_pointer(const Role& role);
  llvm::APInt integer(const Role& role, unsigned width, bool is_small);
  llvm::APInt real(unsigned width);

  const ir::Function& function_;
  const Library& library_;
  Random random_;
  InputRoles roles_;
  std::vector<ir::Parameter> parameters_; // The arguments, then the pools. The next four are indexed alike.
  std::vector<Region> regions_;
  std::vector<Needs> needs_;
  std::vector<std::uint64_t> pointers_;
  std::vector<std::size_t> buffer_indices_;

  // Of the trial in hand
  unsigned failures_ = 0, pool_pointers_ = 0;
  bool has_whole_floats_ = false; // On small whole numbers, arithmetic is exact however it is rounded or fused.
  llvm::APInt last_lane_;
};

} // namespace egc::run
