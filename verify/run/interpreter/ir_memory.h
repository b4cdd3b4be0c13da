#pragma once

#include "verify/run/interpreter/interpreter.h"
#include "verify/run/interpreter/races.h"
#include "verify/run/variables.h"

#include <llvm/ADT/ArrayRef.h>

namespace egc::run {

/// Memory as the IR sees it: the caller's buffers, a group's local variables and each work-item's stack slots, all with
/// masks of their open bits. It throws an Error for an access that is undefined.
class IrMemory {
public:
  struct Bytes {
    llvm::ArrayRef<std::uint8_t> bits, open;
  };
  /// How an access takes part in races.
  struct Sharing {
    bool is_atomic = false;
    bool is_seen = true;   // Not so for the load within an atomic update.
    unsigned commutes = 0; // As in Races::Visit.
  };

  IrMemory(const Launch& launch, Memory& buffers, const InterpreterOptions& options);

  void start_group();
  void pass_barrier() { races_.pass_barrier(); }
  void switch_to(unsigned item) { item_ = item; }

  std::uint64_t address(const ir::Symbol& symbol) const;
  /// Gives the slot's address.
  std::uint64_t push_slot(const ir::StackSlot& slot);
  void pop_slots(std::size_t count);

  /// The bytes are valid until the next call.
  Bytes load(const IrAccess& access, Sharing sharing);
  void store(const IrAccess& access, Sharing sharing, Bytes value);

  /// Moves out what the run leaves open.
  void finish(Interpretation& result);

private:
  struct Storage {
    Memory bits, open;
  };
  struct Place {
    Buffer &bits, &open;
    std::size_t offset;
    bool is_shared;
  };

  Place reach(IrAccess access);
  void check_races(const Place& place, const IrAccess& access, Sharing sharing, const Bytes* stored);

  const Launch& launch_;
  const InterpreterOptions& options_;
  Variables variables_;
  Memory& buffers_;
  Memory open_;
  Storage local_, dispatch_;
  std::vector<Storage> stacks_; // By work-item of the group.
  unsigned item_ = 0;
  Races races_;
  bool is_contended_ = false;
};

} // namespace egc::run
