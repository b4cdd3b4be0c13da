#pragma once

// The memory through which a driver tells a kernel its arguments and its grid.

#include "verify/run/simulator.h"

namespace egc::run {

constexpr std::uint64_t segment_address = system_address, packet_address = system_address + 0x20000;
/// Nothing is mapped there, since the queue's fields are the runtime's own.
constexpr std::uint64_t queue_address = system_address + 0x30000;

/// A number that the driver writes, zero-extended or cut to `bytes`.
struct DispatchField {
  enum Source : std::uint8_t { Groups, GlobalSize, GroupSize, GlobalOffset, Dimensions, Argument, Number };
  Source source;
  unsigned index; // The axis, the argument or the number itself. A `byref` argument stands for its object.
  unsigned offset, bytes;
};

struct DispatchLayout {
  std::vector<DispatchField> fields;
  unsigned bytes; // Those in no field are junk.
};

/// The arguments. Without HSA, a 36-byte header of grid sizes precedes them. The implicit ones follow, unless an
/// attribute declines them: 16 bytes, or 256 if the kernel or a function that it calls might ask for their address.
DispatchLayout segment_layout(const ir::Function& kernel);
/// HSA's dispatch packet.
DispatchLayout packet_layout();

std::vector<std::uint8_t> segment_bytes(const Launch& launch, Memory& memory, std::uint64_t seed);
/// Adds the segment and the packet as system buffers.
void add_dispatch_buffers(const Launch& launch, Memory& memory, std::uint64_t seed);
/// The value of an intrinsic that is the same in every dispatch of a kernel, such as the address of its segment.
std::optional<std::uint64_t> dispatch_value(const ir::Function& kernel, std::string_view intrinsic);

/// Throws for any other function, since on a GPU only a kernel can be started.
void require_kernel(const ir::Function& function);
/// Throws unless the kernel allows groups of the launch's size.
void check_launch(const Launch& launch);

} // namespace egc::run
