#include "verify/run/interpreter/environment.h"

#include "verify/run/kernel_arguments.h"

#include <llvm/ADT/StringRef.h>

namespace egc::run {

GridQuery grid_query(std::string_view intrinsic) {
  const auto [name, suffix] = llvm::StringRef(intrinsic).rsplit('.');
  if (const auto axis = unsigned(llvm::StringRef("xyz").find(suffix)); suffix.size() == 1 && axis < 3) {
    if (name == "llvm.amdgcn.workitem.id" || name == "llvm.r600.read.tidig") return {GridQuery::Item, axis};
    if (name == "llvm.amdgcn.workgroup.id" || name == "llvm.r600.read.tgid") return {GridQuery::Group, axis};
    if (name == "llvm.r600.read.ngroups") return {GridQuery::Groups, axis};
    if (name == "llvm.r600.read.local.size") return {GridQuery::GroupSize, axis};
    if (name == "llvm.r600.read.global.size") return {GridQuery::GlobalSize, axis};
  }
  throw Unsupported("the interpreter does not support the intrinsic '{}'", intrinsic);
}

std::uint64_t environment_value(std::string_view name, const Launch& launch, unsigned group, unsigned item) {
  if (const auto value = dispatch_value(*launch.function, name)) return *value;
  const auto [quantity, axis] = grid_query(name);
  switch (quantity) {
  case GridQuery::Item: return position(item, launch.group_size)[axis];
  case GridQuery::Group: return position(group, launch.groups)[axis];
  case GridQuery::Groups: return launch.groups[axis];
  case GridQuery::GroupSize: return launch.group_size[axis];
  default: return launch.groups[axis] * launch.group_size[axis];
  }
}

} // namespace egc::run
