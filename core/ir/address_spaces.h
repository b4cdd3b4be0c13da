#pragma once

// The address spaces of AMD's GPUs, as the IR numbers them.

namespace egc::amdgpu {

constexpr unsigned flat_space = 0, global_space = 1, region_space = 2, local_space = 3, constant_space = 4,
                   private_space = 5;
/// GCN's constant memory, by pointers of 32 bits.
constexpr unsigned short_constant_space = 6;
/// Evergreen's kernel arguments.
constexpr unsigned parameter_space = 7;

} // namespace egc::amdgpu
