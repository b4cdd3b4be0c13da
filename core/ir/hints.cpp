// The intrinsics that only advise the optimiser or a debugger, or ask what it knows.

#include "core/ir/translator.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

namespace intrinsic = llvm::Intrinsic;

std::optional<Translator::Fields> Translator::hint(const llvm::CallInst& source) {
  const auto number = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(source.getArgOperand(index))->getZExtValue();
  };
  const auto answer = [&](bool all_ones) {
    return Fields{constant({type_of(&source).bits(), -std::uint64_t(all_ones), true})};
  };
  switch (source.getIntrinsicID()) {
  case intrinsic::assume:
  case intrinsic::lifetime_start:
  case intrinsic::lifetime_end:
  case intrinsic::invariant_end:
  case intrinsic::donothing:
  case intrinsic::sideeffect:
  case intrinsic::fake_use:
  case intrinsic::pseudoprobe:
  case intrinsic::var_annotation:
  case intrinsic::codeview_annotation:
  case intrinsic::experimental_noalias_scope_decl: return Fields();
  case intrinsic::expect:
  case intrinsic::expect_with_probability:
  case intrinsic::annotation:
  case intrinsic::ptr_annotation:
  case intrinsic::launder_invariant_group:
  case intrinsic::strip_invariant_group: return fields(source.getArgOperand(0));
  case intrinsic::invariant_start: return answer(false);
  case intrinsic::allow_runtime_check:
  case intrinsic::allow_ubsan_check: return answer(true);
  case intrinsic::is_constant: return answer(llvm::isa<llvm::ConstantData>(source.getArgOperand(0)));
  case intrinsic::objectsize: return answer(number(1) == 0); // The size is unknown.
  case intrinsic::prefetch:
    if (const std::string name = fmt::format("prefetch.{}", number(2));
        number(3) == 1 && type_of(source.getArgOperand(0)).address_space == 0 && resolve_(name, {}, {}))
      emit_effect(name, {}, value(source.getArgOperand(0)));
    return Fields();
  case intrinsic::debugtrap:
    if (resolve_("debugtrap", {}, {})) emit_effect("debugtrap", {}, {});
    return Fields();
  default: return llvm::isDbgInfoIntrinsic(source.getIntrinsicID()) ? std::optional(Fields()) : std::nullopt;
  }
}

} // namespace egc::ir
