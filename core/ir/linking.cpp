// Aliases, constructors and the other things that a module asks of the linker.

#include "core/ir/translator.h"

#include <llvm/IR/Constants.h>

namespace egc::ir {

using llvm::dyn_cast;

Linking::Alias Globals::describe_alias(const llvm::GlobalValue& alias) const {
  const std::optional<Sum> sum = evaluate(*llvm::cast<llvm::Constant>(alias.getOperand(0)));
  if (!sum || sum->added == nullptr || sum->subtracted != nullptr)
    throw Error("the alias '{}' is not supported, since it names no place in a function or variable",
                alias.getName().str());
  return {describe_itself(alias), describe(*sum->added), sum->number.getSExtValue(),
          llvm::isa<llvm::GlobalIFunc>(alias)};
}

void Globals::add_hooks(const llvm::GlobalVariable& list, Linking& linking) const {
  const bool is_destructor = list.getName() == "llvm.global_dtors";
  if (!is_destructor && list.getName() != "llvm.global_ctors")
    throw Error("the global '{}' is not supported", list.getName().str());
  if (!list.hasInitializer()) return;
  for (unsigned i = 0; const llvm::Constant* entry = list.getInitializer()->getAggregateElement(i); ++i) {
    const auto* priority = dyn_cast<llvm::ConstantInt>(entry->getAggregateElement(0U));
    const llvm::Constant& function = *entry->getAggregateElement(1);
    const auto* key = dyn_cast<llvm::GlobalValue>(entry->getAggregateElement(2));
    // A null function ends the list. A key that is defined elsewhere has its hook there.
    if (function.isNullValue()) break;
    if (priority == nullptr || (key != nullptr && key->isDeclarationForLinker())) continue;
    const llvm::GlobalObject* owner = key != nullptr ? key->getAliaseeObject() : nullptr;
    linking.hooks.push_back({describe(function), is_destructor,
                             unsigned(priority->getLimitedValue(Linking::Hook::last_priority)),
                             owner != nullptr ? placement(*owner).group : ""});
  }
}

Linking Globals::linking() const {
  if (module_.getCodeModel().value_or(llvm::CodeModel::Small) != llvm::CodeModel::Small)
    throw Error("the module's code model is not supported; egc has the small one");
  Linking linking{.assembly = module_.getModuleInlineAsm(),
                  .protects_branches = module_.getModuleFlag("cf-protection-branch") != nullptr,
                  .protects_returns = module_.getModuleFlag("cf-protection-return") != nullptr};
  for (const llvm::GlobalValue* global : values_) {
    if (global->hasAppendingLinkage()) {
      if (!global->getName().ends_with(".used") && global->getSection() != "llvm.metadata")
        add_hooks(llvm::cast<llvm::GlobalVariable>(*global), linking);
    } else if (global->isDeclarationForLinker()) {
      if (!global->use_empty() && !global->getName().starts_with("llvm."))
        linking.imports.push_back(describe_itself(*global));
    } else if (llvm::isa<llvm::GlobalAlias, llvm::GlobalIFunc>(global)) {
      linking.aliases.push_back(describe_alias(*global));
    }
  }
  return linking;
}

} // namespace egc::ir
