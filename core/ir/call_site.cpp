#include "core/ir/call_site.h"

#include "core/error.h"

namespace egc::ir {

const Symbol& plain_callee(const Function& function, const Instruction& call) {
  const CallSite& site = function.calls[call.index];
  switch (site.kind) {
  case CallSite::Direct: break;
  case CallSite::Indirect: throw Error("an indirect call is not supported");
  case CallSite::Library: throw Error("a call of the library function '{}' is not supported", site.name);
  case CallSite::Assembly: throw Error("inline assembly is not supported");
  case CallSite::Builtin:
    if (site.name == "alloca") throw Error("an alloca of variable size, or outside the entry block, is not supported");
    throw Error("the {} '{}' is not supported", site.name.starts_with("llvm.") ? "intrinsic" : "instruction",
                site.name);
  }
  const Symbol& callee = function.symbols[site.symbol];
  if (site.is_variadic) throw Error("a call with a variable argument list is not supported");
  if (site.has_other_type) throw Error("the call does not have the type of '{}'", callee.name);
  return callee;
}

CallSite library_site(std::string name, llvm::ArrayRef<Type> arguments, llvm::ArrayRef<Type> results) {
  CallSite site{.kind = CallSite::Library, .name = std::move(name)};
  for (const Type& type : arguments) site.arguments.push_back({.type = type});
  for (const Type& type : results) site.results.push_back({.type = type});
  return site;
}

} // namespace egc::ir
