// The intrinsics for x86 that are not just the pure operation of the same name.

#include "core/ir/translator.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

namespace egc::ir {

namespace intrinsic = llvm::Intrinsic;

namespace {

bool may_change_rounding(const llvm::Module& module) {
  return llvm::any_of(std::array{"llvm.x86.sse.ldmxcsr", "fesetround"},
                      [&](const char* name) { return module.getFunction(name) != nullptr; });
}

} // namespace

/// An operation that reads more than memory, and so runs as often and in the order that the source says.
ValueId Translator::emit_reading(std::string_view name, unsigned size, llvm::ArrayRef<ValueId> operands) {
  const ValueId id = emit_effect(name, Operator(0, operands.empty() ? 0 : size).parameters, operands, size);
  function_.body[id].is_volatile = true;
  return id;
}

/// A step of a long sum or difference, which gives its carry and then its digits.
Translator::Fields Translator::with_carry(bool subtracts, ValueId a, ValueId b, ValueId carry) {
  const Type word = integer_type(bits(a)), bit = integer_type(1);
  return {emit_operation(subtracts ? "subb.borrow" : "addc.carry", {a, b, carry}, {word, word, bit}, bit),
          emit_operation(subtracts ? "subb" : "addc", {a, b, carry}, {word, word, bit}, word)};
}

std::optional<Translator::Fields> Translator::x86_intrinsic(const llvm::CallInst& source) {
  if (!is_for_x86(layout_)) return std::nullopt;
  const llvm::StringRef name = intrinsic_name(source);
  const auto argument = [&](unsigned index) { return value(source.getArgOperand(index)); };
  const auto all_arguments = [&] {
    return llvm::map_to_vector(source.args(), [&](const llvm::Value* operand) { return value(operand); });
  };
  switch (source.getIntrinsicID()) {
  case intrinsic::clear_cache: return Fields(); // The processor sees its own stores to code.
  case intrinsic::readcyclecounter:
  case intrinsic::x86_rdtsc: return Fields{emit_reading("x86.rdtsc", 64)};
  case intrinsic::x86_rdtscp: {
    const ValueId both = emit_reading("x86.rdtscp", 96);
    return Fields{slice(both, 0, 64), slice(both, 64, 32)};
  }
  case intrinsic::get_rounding:
    return Fields{
        emit_operation("x87.rounding_mode", emit_reading("x87.control", 16), integer_type(16), type_of(&source))};
  case intrinsic::x86_sse_stmxcsr:
    emit(Operator(Store, 32, 64, 1, 0), {argument(0), emit_reading("x86.mxcsr", 32)});
    return Fields();
  case intrinsic::x86_sse3_ldu_dq: return Fields{emit(Operator(Load, 128, 64, 1, 0), argument(0))};
  case intrinsic::x86_addcarry_32:
  case intrinsic::x86_addcarry_64:
  case intrinsic::x86_subborrow_32:
  case intrinsic::x86_subborrow_64: {
    const ValueId carry = emit(Operator(Ne, 1, 8), {argument(0), constant({8, 0})});
    const Fields step = with_carry(name.contains("sub"), argument(1), argument(2), carry);
    return Fields{resize(step[0], 1, 8, ZExt), step[1]};
  }
  default: break;
  }
  if (!name.starts_with("x86.")) return std::nullopt;
  if (source.getType()->isVoidTy()) {
    emit_effect(name, {}, all_arguments());
    return Fields();
  }
  // The IR takes the rounding mode to be fixed, but programs set it around these.
  if ((name.contains(".cvt") || name.contains(".round.")) && may_change_rounding(*source.getModule())) {
    auto operands = all_arguments();
    for (ValueId& operand : operands)
      if (bits(operand) == 128) operand = emit_reading("pinned", 128, operand);
    const auto types = llvm::map_to_vector(source.args(), [&](const llvm::Value* operand) { return type_of(operand); });
    const Type result = type_of(&source);
    return Fields{emit_reading("pinned", result.bits(), emit_operation(name, operands, types, result))};
  }
  return std::nullopt;
}

/// False unless it is a store that should pass the caches by, and an instruction can.
bool Translator::store_nontemporal(const llvm::Instruction& source) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&source);
  if (store == nullptr || !store->hasMetadata(llvm::LLVMContext::MD_nontemporal) || !store->isSimple() ||
      store->getPointerAddressSpace() != 0 || store->getValueOperand()->getType()->isAggregateType())
    return false;
  const std::uint64_t size = layout_.getTypeSizeInBits(store->getValueOperand()->getType());
  const std::string name = fmt::format("store.nontemporal.{}", size);
  if ((size == 128 && store->getAlign() < 16) || !resolve_(name, {}, {})) return false;
  emit_effect(name, {}, {value(store->getPointerOperand()), value(store->getValueOperand())});
  return true;
}

} // namespace egc::ir
