// The intrinsics that touch memory or stop a thread.

#include "core/ir/translator.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

namespace {

unsigned alignment_of(llvm::MaybeAlign alignment) {
  return std::min<std::uint64_t>(alignment.valueOrOne().value(), max_alignment);
}

} // namespace

/// False for any other intrinsic.
bool Translator::memory_intrinsic(const llvm::CallInst& source) {
  if (const auto* range = llvm::dyn_cast<llvm::MemIntrinsic>(&source)) {
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(range);
    const bool is_inline = range->isForceInlined();
    const Operator op = copy ? Operator(CopyMemory, is_inline, alignment_of(copy->getSourceAlign()),
                                        copy->getSourceAddressSpace(), range->getDestAddressSpace())
                             : Operator(FillMemory, is_inline, 0, 0, range->getDestAddressSpace());
    const ValueId target = value(range->getRawDest());
    const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(range->getLength());
    const ValueId length = fixed ? constant(fixed->getValue().zextOrTrunc(bits(target)))
                                 : resize(value(range->getLength()), 1, bits(target), ZExt);
    const ValueId id = emit(op, {target, value(source.getOperand(1)), length});
    Instruction& instruction = function_.body[id];
    instruction.effect = Effect::Writes;
    instruction.alignment = alignment_of(range->getDestAlign());
    instruction.is_volatile = range->isVolatile();
    instruction.index = llvm::isa<llvm::MemMoveInst>(range);
    return true;
  }
  const llvm::StringRef name = intrinsic_name(source);
  // A wave runs in step, so its barrier only keeps accesses in order.
  if (name == "amdgcn.wave.barrier") {
    emit_effect("fence", {}, {});
  } else if (name == "amdgcn.s.barrier" || name == "r600.group.barrier") {
    emit_effect(name, {}, {});
  } else if (name == "trap" || name == "ubsantrap") {
    emit_effect("trap", {}, {});
  } else {
    return false;
  }
  return true;
}

} // namespace egc::ir
