#include "core/ir/translator.h"

#include <llvm/IR/InlineAsm.h>

namespace egc::ir {

namespace {

/// The text of inline assembly, which may change only memory and the flags. Only an empty one may have operands.
std::string text_of_assembly(const llvm::InlineAsm& assembly) {
  static constexpr std::string_view harmless[] = {"{memory}", "{cc}", "{flags}", "{dirflag}", "{fpsr}"};
  for (const llvm::InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    const bool is_clobber = constraint.Type == llvm::InlineAsm::isClobber;
    const bool is_open =
        constraint.Type == llvm::InlineAsm::isOutput && !constraint.isIndirect && !constraint.hasMatchingInput();
    if (!is_clobber && (is_open || !assembly.getAsmString().trim().empty()))
      throw Error("inline assembly with operands is not supported");
    if (is_clobber && !llvm::is_contained(harmless, constraint.Codes[0]))
      throw Error("inline assembly that overwrites {} is not supported", constraint.Codes[0]);
  }
  if (assembly.getDialect() != llvm::InlineAsm::AD_ATT)
    throw Error("inline assembly in Intel's syntax is not supported");
  std::string text;
  for (llvm::StringRef rest = assembly.getAsmString(); !rest.empty(); rest = rest.drop_front()) {
    if (rest.consume_front("$") && !rest.starts_with("$"))
      throw Error("inline assembly with operands or dialects is not supported");
    text += rest.front();
  }
  return text;
}

} // namespace

/// Each result is the input that is tied to it. The inputs are operands, so that they are computed.
Translator::Fields Translator::call_assembly(const llvm::CallInst& source) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(source.getCalledOperand());
  CallSite site{.kind = CallSite::Assembly, .name = text_of_assembly(assembly)};
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  const auto wanted = fields_of(source.getType(), layout_);
  Fields results, operands;
  for (const llvm::InlineAsm::ConstraintInfo& output : constraints) {
    if (output.Type != llvm::InlineAsm::isOutput || output.isIndirect) continue;
    const auto index = llvm::count_if(llvm::ArrayRef(constraints).take_front(output.MatchingInput),
                                      std::mem_fn(&llvm::InlineAsm::ConstraintInfo::hasArg));
    const llvm::Value* input = source.getArgOperand(index);
    if (input->getType() != wanted[results.size()].type)
      throw Error("inline assembly that ties operands of different types is not supported");
    results.push_back(value(input));
  }
  const bool is_identity = !results.empty() && !assembly.hasSideEffects() && source.doesNotAccessMemory();
  if (is_identity) return results;
  for (const llvm::Value* input : source.args()) {
    if (llvm::isa<llvm::Constant>(input)) continue;
    add_parameters(input->getType(), {}, nullptr, layout_, site.arguments);
    operands.append(fields(input));
  }
  emit_call(std::move(site), operands);
  return results;
}

} // namespace egc::ir
