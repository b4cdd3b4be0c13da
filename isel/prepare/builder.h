#pragma once

#include "isel/prepare/editor.h"

namespace egc {

/// Writes code in place of instructions. Adding one moves the function's body, so keep no reference into it.
class Builder {
public:
  explicit Builder(Editor& editor) : editor_(editor) {}

  /// Visits each instruction in order, with its operands resolved. What `visitor` adds stands before the instruction,
  /// which is dropped if it returns true.
  void visit(llvm::function_ref<bool(ValueId)> visitor);
  /// Also settles the function.
  void rewrite(llvm::function_ref<bool(ValueId)> visitor);
  using Replacement = std::optional<ValueId>;
  /// Rewrites the function, with each instruction replaced by the value that `improve` gives for it, if any.
  void replace_each(llvm::function_ref<Replacement(ValueId)> improve);
  /// Where code goes now.
  BlockId block() const { return block_; }
  unsigned bits(ValueId value) const { return editor_[value].bits; }

  ValueId add(ir::Instruction instruction);
  /// The size is needed only for an operation of the rule files.
  ValueId add(const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned size = 0) {
    return editor_.append(block_, op, operands, size);
  }
  ValueId constant(unsigned size, std::uint64_t value) {
    return editor_.constant(llvm::APInt(64, value).sextOrTrunc(size));
  }
  ValueId binary(Primitive code, ValueId a, ValueId b);
  ValueId binary_with(Primitive code, ValueId a, std::uint64_t b) { return binary(code, a, constant(bits(a), b)); }
  ValueId select(ValueId condition, ValueId a, ValueId b) { return editor_.select(block_, condition, a, b); }
  ValueId slice(ValueId whole, unsigned offset, unsigned size);
  /// Truncates, or extends with zeros.
  ValueId resize(ValueId value, unsigned size);
  /// Lowest first.
  ValueId concat(llvm::ArrayRef<ValueId> parts);
  ValueId advance(ValueId pointer, ValueId bytes);
  ValueId advance_by(ValueId pointer, std::int64_t bytes);
  /// What `load` and `store` need of an access that is like no other.
  static ir::Instruction in_space(unsigned space, bool is_volatile = false) {
    return {.op = Operator(Load, 0, 0, 0, space), .is_volatile = is_volatile};
  }
  /// These two take the space and flags of another access.
  ValueId load(ir::Instruction like, ValueId address, unsigned size, unsigned alignment);
  ValueId store(ir::Instruction like, ValueId address, ValueId value, unsigned alignment);

  /// These two give the results.
  llvm::SmallVector<ValueId, 2> call(ir::CallSite site, llvm::ArrayRef<ValueId> operands);
  llvm::SmallVector<ValueId, 2> call_library(std::string name, llvm::ArrayRef<ValueId> operands,
                                             llvm::ArrayRef<ir::Type> types, llvm::ArrayRef<ir::Type> results);

  struct Step {
    ValueId next, again;
  };
  /// Runs `body` on a value, first `initial` and then the `next` that it gave, while its `again` is 1.
  void repeat(ValueId initial, llvm::function_ref<Step(ValueId)> body);
  void run_if(ValueId condition, llvm::function_ref<void()> body);

private:
  BlockId split_here() { return editor_.split(block_, editor_.block(block_).instructions.size()); }

  Editor& editor_;
  BlockId block_ = 0;
};

} // namespace egc
