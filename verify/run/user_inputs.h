#pragma once

#include "verify/run/simulator.h"

namespace egc::run {

/// A launch and its buffers, from the text that docs/running.md describes.
class UserInputs {
public:
  UserInputs(const ir::Function& function, std::span<const std::string> arguments, std::span<const unsigned> groups,
             std::span<const unsigned> group_size);

  /// Makes room for compiled code, which may widen a load as far as its alignment.
  void pad_buffers();
  /// A line for each buffer that can be written, given the masks of its open bits, if any.
  std::string describe_buffers(const Memory* open) const;

  Launch launch;
  Memory memory;

private:
  struct Elements {
    ir::Type type;
    unsigned count;
  };

  void add_buffer(Buffer buffer, std::uint64_t room, llvm::StringRef text);

  std::vector<Elements> elements_; // By buffer.
};

} // namespace egc::run
