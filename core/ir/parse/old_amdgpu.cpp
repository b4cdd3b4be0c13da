#include "core/ir/address_spaces.h"
#include "core/ir/parse/tokens.h"
#include "core/ir/parse/upgrade.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace egc::ir {

namespace {

using Index = Tokens::Index;

using namespace amdgpu;

constexpr unsigned llvm6_spaces[] = {private_space, global_space, constant_space,
                                     local_space,   flat_space,   region_space};
constexpr unsigned amdgiz_spaces[] = {flat_space,  global_space, constant_space,
                                      local_space, region_space, private_space};

/// Where the address space of an `alloca` stands, or would.
Index after_alloca_operands(const Tokens& tokens, Index alloca) {
  Index i = tokens.after_type(alloca + 1);
  while (tokens[i] == token::comma && (tokens[i + 1] == token::kw_align || tokens[i + 1] == token::Type)) i += 3;
  return i;
}

/// Space 0 is never written, so each place that implies it gets the number that it has now.
void name_private_space(Tokens& tokens, Index i) {
  constexpr llvm::StringLiteral space = " addrspace(5) ";
  const Index first = tokens[i - 1] == token::kw_externally_initialized ? i - 1 : i;
  switch (tokens[i]) {
  case token::star:
  case token::kw_global:
  case token::kw_constant:
    if (!tokens.follows_address_space(first)) tokens.insert(first, space);
    break;
  case token::Type:
    if (tokens.source(i).starts_with("ptr") && tokens[i + 1] != token::kw_addrspace) tokens.insert(i + 1, space);
    break;
  case token::kw_alloca:
    if (const Index end = after_alloca_operands(tokens, i);
        tokens[end] != token::comma || tokens[end + 1] != token::kw_addrspace)
      tokens.insert(end, ("," + space).str());
    break;
  default: break;
  }
}

/// Nothing had the private address 0 then. Something may now, and the null pointer is all ones.
void move_private_null(llvm::Module& module) {
  llvm::PointerType* pointer = llvm::PointerType::get(module.getContext(), private_space);
  llvm::Constant* all_ones = llvm::ConstantExpr::getIntToPtr(
      llvm::Constant::getAllOnesValue(llvm::Type::getInt32Ty(module.getContext())), pointer);
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      instruction.replaceUsesOfWith(llvm::ConstantPointerNull::get(pointer), all_ones);
}

/// Those for denormals are attributes now, and LLVM takes the others for granted.
void upgrade_features(llvm::Function& function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  llvm::SmallVector<llvm::StringRef, 16> kept;
  bool has_old = false;
  for (const llvm::StringRef feature : llvm::split(features, ',')) {
    const bool is_old = feature.ends_with("-denormals") ||
                        llvm::is_contained({"+fp64", "+flat-address-space", "+vi-insts", "+code-object-v3"}, feature);
    if (!is_old) kept.push_back(feature);
    has_old |= is_old;
    const char* mode = feature.starts_with('-') ? "preserve-sign" : "ieee";
    if (feature.substr(1) == "fp32-denormals")
      function.addFnAttr("denormal-fp-math-f32", mode);
    else if (is_old && feature.substr(1).starts_with("fp64-"))
      function.addFnAttr("denormal-fp-math", mode);
  }
  if (has_old) function.addFnAttr("target-features", llvm::join(kept, ","));
}

/// GCN once shared Evergreen's intrinsics for the ids of a work-item and its group.
void upgrade_id_intrinsic(llvm::Function& function) {
  for (const auto& [old, now] : {std::pair("llvm.r600.read.tidig", "llvm.amdgcn.workitem.id"),
                                 std::pair("llvm.r600.read.tgid", "llvm.amdgcn.workgroup.id")})
    if (llvm::StringRef axis = function.getName(); axis.consume_front(old))
      function.replaceAllUsesWith(
          function.getParent()->getOrInsertFunction(now + axis.str(), function.getFunctionType()).getCallee());
}

} // namespace

AddressSpaces address_spaces_in(llvm::StringRef layout) {
  const bool has_private_stack = layout.contains("-A5");
  if (layout.contains("-p2:64")) return has_private_stack ? AddressSpaces::Amdgiz : AddressSpaces::Llvm6;
  // Evergreen's pointers all have one size, so only its stack tells.
  const bool is_evergreen = layout.contains("-p:32:32-i64:64") && layout.contains("-v2048:");
  return is_evergreen && !has_private_stack ? AddressSpaces::Llvm6 : AddressSpaces::Current;
}

std::string renumber_address_spaces(llvm::StringRef text, AddressSpaces old, llvm::LLVMContext& context) {
  const auto& spaces = old == AddressSpaces::Llvm6 ? llvm6_spaces : amdgiz_spaces;
  Tokens tokens(text, context);
  for (Index i = 0; i < tokens.size(); ++i) {
    if (old == AddressSpaces::Llvm6) name_private_space(tokens, i);
    unsigned space = 0;
    if (llvm::StringRef number = tokens.source(i + 2);
        tokens[i] == token::kw_addrspace && !number.consumeInteger(10, space) && space < std::size(spaces))
      tokens.replace(i + 2, i + 3, std::to_string(spaces[space]));
  }
  return tokens.text();
}

/// Pointers to functions were in space 0 too, and the text does not tell them from the others.
std::string layout_while_renumbered(const std::string& layout, AddressSpaces old) {
  return old == AddressSpaces::Llvm6 ? layout + "-P5" : layout;
}

void finish_renumbering(llvm::Module& module, AddressSpaces old, const std::string& layout) {
  if (old != AddressSpaces::Llvm6) return;
  module.setDataLayout(layout);
  // These lists ask nothing of a GPU's code, and would keep functions from going back to space 0.
  for (const char* name : {"llvm.used", "llvm.compiler.used"})
    if (llvm::GlobalVariable* list = module.getNamedGlobal(name); list != nullptr && list->use_empty())
      list->eraseFromParent();
  for (llvm::Function& function : module) {
    function.removeDeadConstantUsers();
    if (!function.hasAddressTaken()) function.mutateType(llvm::PointerType::get(module.getContext(), flat_space));
  }
  move_private_null(module);
}

void upgrade_for_gpu(llvm::Module& module) {
  const bool is_for_gcn = module.getDataLayout().getPointerSizeInBits() == 64;
  for (llvm::Function& function : module) {
    if (function.hasFnAttribute("target-features")) upgrade_features(function);
    if (is_for_gcn && function.isTargetIntrinsic()) upgrade_id_intrinsic(function);
  }
}

} // namespace egc::ir
