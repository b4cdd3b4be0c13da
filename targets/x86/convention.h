#pragma once

// Where the System V convention, as LLVM extends it to every IR type, puts arguments and results.

#include "core/ir/function.h"

#include <optional>

namespace egc::x86 {

/// The bits of an argument or result that travel in one register or stack slot.
struct Part {
  enum Kind : std::uint8_t { Integer, Float, Vector };
  enum Home : std::uint8_t { InGpr, InXmm, InX87, OnStack };
  Kind kind = Integer;
  std::uint16_t offset = 0, bits = 0; // Within the value.
  std::uint16_t spread_width = 0;     // If not 0, each lane is at the bottom of one this wide.
  Home home = InGpr;
  unsigned position = 0; // A register, or the bytes from the first stack argument.

  bool operator==(const Part&) const = default;
};
using Parts = llvm::SmallVector<Part, 2>;

/// The parts of a type, not yet placed, where vector registers have up to `vector_bits`.
Parts split_into_parts(const ir::Type& type, unsigned vector_bits = 128);

/// The parts of each result, or nothing if they do not fit in registers. Then the caller passes the address of memory
/// for them as a first argument, which is also returned.
std::optional<std::vector<Parts>> place_results(const ir::Function& function);

std::vector<Parts> place_arguments(const ir::Function& function);

} // namespace egc::x86
