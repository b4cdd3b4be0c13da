#pragma once

#include "verify/run/variables.h"
#include "verify/validate/inputs.h"
#include "verify/validate/stores.h"

namespace egc::validate {

/// What the IR does to memory. Each access assumes that it has no undefined behaviour, and that its address is real.
class SourceMemory {
public:
  using Operand = run::Tracked<Word>;
  /// What a pointer is an offset from.
  struct Object {
    enum Kind : std::uint8_t { Unknown, Argument, Slot, Table };
    Kind kind = Unknown;
    std::uint64_t start = 0, bytes = 0; // An argument has its index for a start.
    bool operator==(const Object&) const = default;
  };
  struct Pointer {
    Operand value;
    Object object;
  };
  struct Access : Touch {
    unsigned alignment;
    bool is_constant, is_volatile;
    Object object;
  };

  SourceMemory(const ir::Function& function, const Inputs& inputs, WordDomain& words, Addresses& addresses,
               Decider& decider);

  std::uint64_t address(const ir::Symbol& symbol) const;
  /// The table that a constant address is in, if any.
  Object object_at(const Word& address) const;
  Object add_slot(const ir::StackSlot& slot);
  /// From now on a flat pointer may lead to a slot. It assumes that no argument does.
  void open_private_aperture();
  bool may_reach_slot(egc::Access access, const Pointer& pointer);

  /// The instruction says what is promised of the access, and `access` what its size and space are.
  Operand load(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, Guard guard);
  void store(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, Operand value,
             Guard guard);

  Operand select(Guard guard, const Operand& a, const Operand& b) {
    return {words_.select_by(guard, a.bits, b.bits), words_.select_by(guard, a.open, b.open)};
  }

  void assume(Bit fact, Guard guard) { decider_.assume(words_.circuit.either(words_.conditions.bit(!guard), fact)); }
  void assume_in_space(const Word& pointer, unsigned space, Guard guard);
  void barrier(Guard guard);
  void fence();
  /// Call this last. It assumes that a store meets neither constant memory nor, if either has `noalias`, an access
  /// through another argument.
  void finish();

  Stores stores;
  std::vector<Access> accesses;   // Apart from those to slots and tables.
  std::set<Place> constant_bytes; // Always loaded from constant memory, so never written.

private:
  /// An access on the inputs where its space is known.
  struct Case {
    egc::Access access;
    Pointer pointer;
    Guard guard;
  };

  std::vector<Case> cases(egc::Access access, const Pointer& pointer, Guard guard);
  Operand load_case(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, Guard guard);
  Word look_up(const Pointer& pointer, unsigned bytes, unsigned alignment);
  void assume_valid(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, Guard guard);
  Place locate(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, bool is_store,
               Guard guard);

  const ir::Function& function_;
  const Inputs& inputs_;
  WordDomain& words_;
  Addresses& addresses_;
  Decider& decider_;
  run::Variables variables_;
  std::map<std::uint64_t, Word> tables_; // By address: constant variables, and what a driver gives a kernel.
  std::vector<Object> slots_;
  /// How many accesses came before the last barrier, and before a fence that is not next to one.
  std::optional<std::size_t> barrier_at_, lone_fence_at_;
};

} // namespace egc::validate
