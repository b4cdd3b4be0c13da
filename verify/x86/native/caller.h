#pragma once

// Callers written in IR. As llc compiles them, they check egc's calling convention against LLVM's own.

#include "core/ir/function.h"

namespace egc::run {

/// How a caller's buffers hold a value: in more and wider lanes. For an argument the extra bits are junk, which llc
/// leaves in the registers wherever the convention allows it. A result is extended as its attribute says.
struct Carrier {
  explicit Carrier(const ir::Type& type);
  unsigned bytes() const { return lanes * width / 8; }
  unsigned lanes, width;
};

/// The body of a function `void (ptr %in, ptr %out)` that calls `callee` with a function's signature. Each buffer holds
/// its carriers one after another.
std::string caller_body(const ir::Function& function, std::string_view callee);

/// Throws Unsupported if the function has a `byval` argument.
void refuse_objects(const ir::Function& function);

} // namespace egc::run
