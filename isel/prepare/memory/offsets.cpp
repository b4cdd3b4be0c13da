#include "isel/prepare/builder.h"
#include "isel/prepare/memory/objects.h"
#include "isel/prepare/memory/passes.h"
#include "isel/prepare/operations.h"

#include <llvm/ADT/DenseSet.h>

namespace egc {

namespace {

constexpr unsigned max_depth = 6;

class OffsetFinder {
public:
  OffsetFinder(Editor& editor, const Target& target)
      : editor_(editor), function_(editor.function), target_(target), builder_(editor) {}

  void run() {
    const auto hides = [&](const ir::Instruction& one) {
      return (one.op.code == SExt || one.op.code == ZExt) && one.op[0] == 1 && hides_offset(one.operands[0], one, 0);
    };
    if (llvm::none_of(function_.body, hides)) return;
    for (const ir::Block& block : function_.blocks)
      for (const ValueId id : block.instructions)
        if (const ir::Instruction& access = function_.body[id];
            access.effect != ir::Effect::None && has_address(access))
          find_extensions(access.operands[0], 0);
        else if (takes_sums_ && access.op.code == Add && access.op[0] == 1)
          for (const ValueId operand : access.operands) find_extensions(operand, 1);
    if (extensions_.empty()) return;
    builder_.replace_each([&](ValueId id) -> Builder::Replacement {
      if (!extensions_.contains(id)) return std::nullopt;
      const ir::Instruction extension = function_.body[id];
      return extend(extension.operands[0], extension, 0);
    });
  }

private:
  Primitive code_of(ValueId value) const { return scalar_code(editor_, target_.library, function_.body[value]); }

  void find_extensions(ValueId value, unsigned depth) {
    const ir::Instruction& instruction = function_.body[value];
    const Primitive code = code_of(value);
    if (code == SExt || code == ZExt) {
      if (hides_offset(instruction.operands[0], instruction, 0)) extensions_.insert(value);
    } else if (((code == Add && !takes_sums_) || code == Shl || code == Mul) && depth < max_depth) {
      for (const ValueId operand : instruction.operands) find_extensions(operand, depth + 1);
    }
  }

  /// Whether a value adds a constant, perhaps before scaling, in steps that the extension distributes over.
  bool hides_offset(ValueId value, const ir::Instruction& extension, unsigned depth) const {
    const ir::Instruction& step = function_.body[value];
    const Primitive code = code_of(value);
    const bool scales = code == Shl || code == Mul;
    if (depth == max_depth || (!scales && code != Add && code != Sub && code != Or)) return false;
    return editor_.constant_of(step.operands[1]) != nullptr && is_exact(step, code, extension) &&
           (!scales || hides_offset(step.operands[0], extension, depth + 1));
  }

  bool is_exact(const ir::Instruction& step, Primitive code, const ir::Instruction& extension) const {
    const bool is_signed = extension.op.code == SExt;
    const llvm::APInt& constant = *editor_.constant_of(step.operands[1]);
    if (step.bits > 64) return false;
    if (code == Or)
      return (step.promises & ir::Disjoint) != 0 || (constant.getZExtValue() & ~known(step.operands[0], 0).zero) == 0;
    if ((step.promises & (is_signed ? ir::NoSignedWrap : ir::NoUnsignedWrap)) != 0) return true;
    if (code == Sub) return false;
    const Bits128 limit = Bits128(1) << step.bits, most = ~known(step.operands[0], 0).zero % limit;
    const std::uint64_t other = constant.getZExtValue();
    return (code == Add ? most + other : code == Mul ? most * other : most << other) < limit >> is_signed;
  }

  KnownBits known(ValueId value, unsigned depth) const {
    const ir::Instruction& instruction = function_.body[value];
    const Primitive code = code_of(value);
    if (code == Environment) return target_.environment_bits(function_, function_.environment[instruction.index]);
    if (code == Undef || code >= Freeze || instruction.bits > 64 || depth == max_depth) return {};
    if (const llvm::APInt* constant = editor_.constant_of(value))
      return {(~*constant).getZExtValue(), constant->getZExtValue()};
    llvm::SmallVector<KnownBits, 3> operands;
    for (const ValueId operand : instruction.operands) operands.push_back(known(operand, depth + 1));
    return known_bits(Operator(code, instruction.op.parameters), operands);
  }

  ValueId extend(ValueId value, const ir::Instruction& extension, unsigned depth) {
    if (!hides_offset(value, extension, depth)) return builder_.add(extension.op, {value});
    const Primitive code = code_of(value);
    const llvm::APInt constant = *editor_.constant_of(function_.body[value].operands[1]);
    const ValueId inner = extend(function_.body[value].operands[0], extension, depth + 1);
    return builder_.binary(
        code == Or ? Add : code, inner,
        editor_.constant(extension.op.code == SExt ? constant.sext(extension.bits) : constant.zext(extension.bits)));
  }

  Editor& editor_;
  ir::Function& function_;
  const Target& target_;
  Builder builder_;
  const bool takes_sums_ = target_.flow_model() == FlowModel::Free; // A CPU computes any sum as an address.
  llvm::DenseSet<ValueId> extensions_;
};

} // namespace

void expose_offsets(Editor& editor, const Target& target) {
  OffsetFinder(editor, target).run();
}

} // namespace egc
