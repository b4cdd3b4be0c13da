#pragma once

#include "core/ir/function.h"

#include <span>

namespace egc::run {

/// The addresses set aside for the buffer of one pointer argument.
struct Region {
  std::uint64_t start = 0, size = 0;
  std::uint64_t anchor = 0; // Where in it to point: aligned to 256, with room on both sides.
};

/// A region for each argument, empty except for scalar pointers. Local ones share 32 KiB. Those of 64-bit pointers can
/// be mapped in a process, and have their anchors just below a multiple of 4 GiB, so that offsets carry.
std::vector<Region> place_arguments(std::span<const ir::Parameter> arguments);

} // namespace egc::run
