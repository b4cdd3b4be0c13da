#include "verify/run/random.h"
#include "verify/run/simulator.h"

#include <llvm/Support/MathExtras.h>

namespace egc::run {

std::vector<std::uint8_t> kernel_argument_bytes(const Launch& launch, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::uint8_t> bytes;
  auto append = [&](const llvm::APInt& value) {
    const llvm::APInt whole = value.zext(llvm::alignTo(value.getBitWidth(), 8));
    for (unsigned at = 0; at < whole.getBitWidth(); at += 8) bytes.push_back(whole.extractBitsAsZExtValue(8, at));
  };
  auto pad_to = [&](std::size_t size) {
    while (bytes.size() < size) bytes.push_back(random.next());
  };

  for (const unsigned count : launch.groups) append({32, count});
  for (unsigned axis = 0; axis < 3; ++axis) append({32, launch.groups[axis] * launch.group_size[axis]});
  for (const unsigned size : launch.group_size) append({32, size});
  const std::size_t header = bytes.size();
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const ir::Parameter& parameter = launch.function->arguments[i];
    const std::size_t start = header + llvm::alignTo(bytes.size() - header, parameter.alignment);
    pad_to(start);
    append(launch.arguments[i]);
    pad_to(start + parameter.allocated_bytes);
  }
  pad_to(llvm::alignTo(bytes.size(), 4));
  return bytes;
}

} // namespace egc::run
