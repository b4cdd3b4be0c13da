#pragma once

#include "isel/target.h"

namespace egc::test {

/// A small machine with every kind of constraint. Its scalar registers spill to a stack; its vector ones can be given
/// `scratch`.
class ToyMachine : public Target {
public:
  ToyMachine(unsigned scalar_count = 16, unsigned vector_count = 16);

  const RegisterFiles& register_files() const override { return files; }

  const LocationId scalar, vector, flags, stack, scratch;
  RegisterFiles files;

private:
  std::int64_t setting(std::string_view) const override { return 1; }
  MemoryKind memory_kind(unsigned space) const override { return {space}; }
  std::vector<AbiBuilder::Value> receive_arguments(const ir::Function&, const std::vector<bool>&,
                                                   AbiBuilder&) const override {
    return {};
  }
  void finish(const ir::Function&, MachineFunction&, std::string&) const override {}
  void end_module(const ir::Module&, std::span<const FinishedFunction>, std::string&) const override {}
};

using Words = llvm::SmallVector<Word, 4>;

/// Builds a function for a ToyMachine, one instruction at a time.
class ToyProgram {
public:
  explicit ToyProgram(const ToyMachine& machine);

  Words argument(LocationId file, int reg, unsigned size = 1);
  Word constant(LocationId file, unsigned value);
  /// Appends an instruction with these register inputs, and gives its register results. An operand of no fixed size
  /// has as many words as it is given, or `result_size`.
  std::vector<Words> add(std::string_view name, const std::vector<Words>& inputs, unsigned result_size = 1);
  Word value(std::string_view name, const std::vector<Words>& inputs) { return add(name, inputs)[0][0]; }
  MachineInstruction& last() { return function.instructions.back(); }
  /// Ends the function, with the words in scalar registers from 0 up.
  void exit(const Words& results = {});

  /// Ends the present block.
  void leave(BlockExit exit, std::initializer_list<MachineEdge> edges, Word condition = no_word);
  /// Starts the next, and gives its parameters.
  Words enter(std::span<const LocationId> parameters = {}, unsigned loop_depth = 0);
  BlockId block() const { return function.blocks.size() - 1; }

  /// Schedules, allocates and checks.
  void compile();
  /// The names of the instructions that have text.
  std::string listing() const;
  unsigned count(std::string_view name) const;
  std::string_view name(const MachineInstruction& instruction) const;

  const ToyMachine& machine;
  MachineFunction function;

private:
  MachineOperand registers(LocationId file, const Words& words) const;
  Words new_words(LocationId file, unsigned size);
};

} // namespace egc::test
