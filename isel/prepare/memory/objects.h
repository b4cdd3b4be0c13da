#pragma once

#include "isel/target.h"

namespace egc {

/// What a pointer points into.
struct Object {
  Primitive kind = Undef; // Argument, SymbolAddress or StackAddress; Undef if it is not known.
  std::uint32_t index = 0;
  bool operator==(const Object&) const = default;
};

/// The operands into whose objects an instruction's result may point.
llvm::ArrayRef<ir::ValueId> passed_pointers(const ir::Instruction& step);
Object object_of(const ir::Function& function, ir::ValueId pointer);

/// The memory that an access may touch, whatever its offset.
struct Region {
  Object object;
  unsigned space;
  bool is_generic, is_constant;
  bool operator==(const Region&) const = default;
};

/// Of a load, a store or an atomic operation.
Region region_of(const ir::Function& function, const Target& target, const ir::Instruction& access);
bool may_overlap(const ir::Function& function, const Region& a, const Region& b);

/// Whether an instruction with an effect has an address. Fences and barriers have none.
inline bool has_address(const ir::Instruction& effect) {
  const Opcode code = effect.op.code;
  return code == Load || code == Store || (code >= primitive_count && Access(effect.op).pointer_bits >= 32);
}

} // namespace egc
