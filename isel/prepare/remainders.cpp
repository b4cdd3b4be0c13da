#include "isel/prepare/builder.h"
#include "isel/prepare/passes.h"

namespace egc {

namespace {

class Remainders {
public:
  Remainders(Builder& builder, const Library& library) : builder_(builder), library_(library) {}

  /// A remainder is exact, so that of halves is the same as a `float`.
  ValueId expand(ValueId a, ValueId b) {
    const unsigned width = builder_.bits(a);
    if (width == 16) {
      const Operator widen(FPExt, 1, 16, 32);
      const ValueId wide_a = builder_.add(widen, {a}), wide_b = builder_.add(widen, {b});
      return builder_.add(Operator(FPTrunc, 1, 32, 16), {expand(wide_a, wide_b)});
    }
    const ValueId size = builder_.add(Operator(named("fabs"), 1, width), {b}, width);
    ValueId rest = a;
    builder_.repeat(a, [&](ValueId dividend) {
      rest = builder_.add(Operator(named("frem.step"), width), {dividend, b}, width);
      return Builder::Step{rest, builder_.add(Operator(FLe, 1, width), {size, rest})};
    });
    return builder_.add(Operator(named("copysign"), 1, width), {rest, a}, width);
  }

private:
  Opcode named(std::string_view name) const { return library_.find_operation(name).value(); }

  Builder& builder_;
  const Library& library_;
};

} // namespace

void expand_remainders(Editor& editor, const Target& target) {
  if (llvm::none_of(editor.function.body, [](const ir::Instruction& one) { return one.op.code == FRem; })) return;
  Builder builder(editor);
  builder.visit([&](ValueId id) {
    const ir::Instruction instruction = editor[id];
    // The rules compute those of constants, and of choices between them.
    auto is_constant = [&](ValueId value) { return editor[value].op.code == Constant; };
    auto is_known = [&](ValueId value) {
      return is_constant(value) || (instruction.op[0] == 1 && editor[value].op.code == Select &&
                                    llvm::all_of(llvm::drop_begin(editor[value].operands), is_constant));
    };
    if (instruction.op.code != FRem) return false;
    if (llvm::any_of(instruction.operands, is_constant) && llvm::all_of(instruction.operands, is_known)) return false;
    llvm::SmallVector<ValueId, 4> lanes;
    for (unsigned at = 0, width = instruction.op[1]; at < instruction.bits; at += width) {
      const ValueId a = builder.slice(instruction.operands[0], at, width);
      lanes.push_back(Remainders(builder, target.library).expand(a, builder.slice(instruction.operands[1], at, width)));
    }
    editor.replace(id, builder.concat(lanes));
    return true;
  });
  editor.tidy();
}

} // namespace egc
