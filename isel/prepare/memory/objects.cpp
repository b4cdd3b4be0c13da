#include "isel/prepare/memory/objects.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

constexpr std::size_t max_search = 128;

/// A cast to a flat pointer joins a short one to its window's base.
llvm::ArrayRef<ir::ValueId> sources(const ir::Function& function, const ir::Instruction& pointer) {
  const llvm::ArrayRef<ir::ValueId> operands = pointer.operands;
  return pointer.op.code == Concat ? operands.take_front(function.body[operands[1]].op.code == Environment)
                                   : passed_pointers(pointer);
}

/// Whether nothing that is based on another object reaches this one.
bool is_exclusive(const ir::Function& function, Object object) {
  return object.kind == StackAddress || (object.kind == Argument && function.arguments[object.index].no_alias);
}

} // namespace

llvm::ArrayRef<ir::ValueId> passed_pointers(const ir::Instruction& step) {
  const llvm::ArrayRef<ir::ValueId> operands = step.operands;
  switch (step.op.code) {
  case Add: return operands.take_front((step.promises & ir::KeepsObject) != 0);
  case Select: return operands.drop_front();
  case Freeze:
  case Phi: return operands;
  default: return {};
  }
}

Object object_of(const ir::Function& function, ir::ValueId pointer) {
  std::optional<Object> found;
  llvm::SmallVector<ir::ValueId, 16> reached{pointer};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const ir::Instruction& step = function.body[reached[i]];
    const Opcode code = step.op.code;
    if (code == SymbolAddress && function.symbols[step.index].is_alias) return {};
    if (code == SymbolAddress || code == StackAddress ||
        (code == Argument && function.arguments[step.index].type.kind == ir::Type::Pointer)) {
      const Object object{Primitive(code), step.index};
      if (found.value_or(object) != object) return {};
      found = object;
    } else if (const auto next = sources(function, step); !next.empty() && reached.size() + next.size() <= max_search) {
      // Every cycle has a phi, so a sum need not look for its operand.
      for (const ir::ValueId source : next)
        if (code == Add || !llvm::is_contained(reached, source)) reached.push_back(source);
    } else if (const bool is_null = code == Constant && step.bits == 64 && function.constants[step.index].isZero();
               code != Undef && !is_null) {
      return {};
    }
  }
  return found.value_or(Object{});
}

Region region_of(const ir::Function& function, const Target& target, const ir::Instruction& access) {
  const MemoryKind memory = target.memory_kind(Access(access.op).space);
  const Object object = object_of(function, access.operands[0]);
  const bool is_constant = object.kind == SymbolAddress && function.symbols[object.index].is_constant;
  return {object, memory.space, memory.is_generic, memory.is_constant || is_constant || access.is_invariant};
}

bool may_overlap(const ir::Function& function, const Region& a, const Region& b) {
  if (a.is_constant || b.is_constant || (a.space != b.space && !a.is_generic && !b.is_generic)) return false;
  if (a.object.kind == Undef || b.object.kind == Undef || a.object == b.object) return true;
  if (a.object.kind == SymbolAddress && b.object.kind == SymbolAddress) {
    // A local alias is listed apart from what it stands for.
    const ir::Symbol &first = function.symbols[a.object.index], &second = function.symbols[b.object.index];
    return first.id == second.id || (!first.is_defined && !second.is_defined);
  }
  return !is_exclusive(function, a.object) && !is_exclusive(function, b.object);
}

} // namespace egc
