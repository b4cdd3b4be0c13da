#include "verify/run/random.h"
#include "verify/run/simulator.h"

#include <llvm/Support/MathExtras.h>

namespace egc::run {

std::vector<unsigned> kernel_argument_offsets(const ir::Function& function) {
  constexpr unsigned header_bytes = 36;
  std::vector<unsigned> offsets;
  for (unsigned at = 0; at < header_bytes; at += 4) offsets.push_back(at);
  unsigned used = 0;
  for (const ir::Parameter& argument : function.arguments) {
    used = llvm::alignTo(used, argument.alignment);
    offsets.push_back(header_bytes + used);
    used += argument.allocated_bytes;
  }
  offsets.push_back(header_bytes + llvm::alignTo(used, 4));
  return offsets;
}

std::vector<std::uint8_t> kernel_argument_bytes(const Launch& launch, std::uint64_t seed) {
  const std::vector<unsigned> offsets = kernel_argument_offsets(*launch.function);
  std::vector<std::uint8_t> bytes(offsets.back());
  Random random(seed);
  for (std::uint8_t& byte : bytes) byte = random.next();
  auto add = [&, next = offsets.begin()](const llvm::APInt& value) mutable {
    const llvm::APInt whole = value.zext(llvm::alignTo(value.getBitWidth(), 8));
    for (unsigned i = 0; i < whole.getBitWidth() / 8; ++i) bytes[*next + i] = whole.extractBitsAsZExtValue(8, 8 * i);
    ++next;
  };

  for (const unsigned count : launch.groups) add({32, count});
  for (unsigned axis = 0; axis < 3; ++axis) add({32, launch.groups[axis] * launch.group_size[axis]});
  for (const unsigned size : launch.group_size) add({32, size});
  for (const llvm::APInt& argument : launch.arguments) add(argument);
  return bytes;
}

} // namespace egc::run
