#pragma once

#include "core/ir/function.h"

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace egc::run {

/// One pointer, not a vector of them.
inline bool is_pointer(const ir::Type& type) {
  return type.kind == ir::Type::Pointer && !type.is_vector;
}

/// Without its sigil; the position, if it has no name.
inline std::string argument_name(const ir::Function& function, unsigned index) {
  return function.arguments[index].name.empty() ? std::to_string(index) : function.arguments[index].name;
}

/// Lanes between commas. An integer is signed decimal, except that an i1 is 0 or 1; a pointer is hexadecimal; a float
/// is decimal. A lane with an open bit is "poison", or "nan" if it is a NaN with an open payload.
std::string format_value(const ir::Type& type, const llvm::APInt& bits, const llvm::APInt& open);
std::string format_value(const ir::Type& type, const llvm::APInt& bits);

/// One lane, as format_value writes it. An integer may also be unsigned, and "0x" begins the bits of any type.
llvm::APInt parse_lane(const ir::Type& type, llvm::StringRef text);

/// As the IR spells it, but for the address space of a pointer.
std::string type_name(const ir::Type& type);

/// Such as "i32" or "half".
std::optional<ir::Type> parse_lane_type(llvm::StringRef text);

} // namespace egc::run
