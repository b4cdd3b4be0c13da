#pragma once

#include "isel/insert/clobbers.h"
#include "isel/saturate/saturator.h"

namespace egc {

/// Threads a function's effects through memory states, one chain for each block.
class MemoryChain {
public:
  MemoryChain(const ir::Function& function, const Target& target, ValueGraph& graph, Saturator& saturator);

  /// Blocks come in order. The first is begun already.
  void begin_block(BlockId block);
  /// Inserts an instruction that has an effect, and gives its value or the next state.
  ClassId insert(ir::ValueId id, std::span<const ClassId> operands);
  void store(const Operator& op, ClassId address, ClassId value);
  ClassId load(const Operator& op, ClassId address);
  /// Gives the results their values.
  void call(CallPlaces& places);
  /// Notes that a Call has been inserted, and gives the state after it.
  ClassId pass(ir::ValueId call);

  ClassId state() const { return state_; }
  /// For memory that nothing writes and that may be read from the function's start, such as kernel arguments.
  ClassId argument_memory() const { return argument_memory_; }

private:
  using Operands = llvm::SmallVector<ClassId, 6>; // The first is left for the state.

  ClassId new_state(Primitive kind, std::initializer_list<ClassId> operands, Facts facts);
  ClassId new_constant_memory();
  ClassId constant_memory();
  Operator in_rule_terms(const ir::Instruction& access, ClassId& address);
  ClassId write(const Operator& op, Operands operands);
  ClassId read(const ir::Instruction& load, const Operator& op, Operands operands);
  ClassId state_for(const ir::Instruction& load, ClassId address);
  ClassId keep(ClassId loaded);

  const ir::Function& function_;
  const Target& target_;
  ValueGraph& graph_;
  Saturator& saturator_;
  Clobbers clobbers_;
  std::uint64_t states_made_ = 0;
  ClassId state_, argument_memory_;
  ClassId constant_memory_;   // The block's own, so that no load rises above its guard.
  bool follows_call_ = false; // In the block. The call may guard a load, by not returning.
  ClassId old_value_ = no_id; // What the next operation is to fetch.
};

} // namespace egc
