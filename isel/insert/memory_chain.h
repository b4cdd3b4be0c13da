#pragma once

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

  ClassId state() const { return state_; }
  /// For memory that nothing writes and that may be read from the function's start, such as kernel arguments.
  ClassId argument_memory() const { return argument_memory_; }

private:
  ClassId new_state(Primitive kind, std::initializer_list<ClassId> operands, Facts facts);
  ClassId new_constant_memory();
  ClassId constant_memory();
  void renew_state(bool is_volatile = false);
  ClassId insert_access(const ir::Instruction& instruction, std::span<const ClassId> operands);
  ClassId keep(ClassId loaded);

  const ir::Function& function_;
  const Target& target_;
  ValueGraph& graph_;
  Saturator& saturator_;
  std::vector<bool> follows_write_; // For each block, whether some path to it writes memory.
  std::uint64_t states_made_ = 0;
  ClassId state_, argument_memory_;
  ClassId constant_memory_; // The block's own, so that no load rises above its guard.
};

} // namespace egc
