#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace egc::ir {

/// One of a kernel's arguments as a runtime sees it: a struct or array is whole, and a `byref` pointer is its object.
struct KernelArgument {
  unsigned offset, bytes;
  std::optional<unsigned> address_space; // If it is a pointer.
  unsigned pointee_alignment = 1;
  std::string_view actual_access; // "read_only" or "write_only", where the attributes show it.
  std::string name, type_name, base_type_name, access, qualifiers; // From OpenCL's metadata.
};

/// What the source says of how a kernel is launched.
struct Kernel {
  using Sizes = std::array<unsigned, 3>;
  static constexpr unsigned group_size_limit = 1024;

  bool is_hsa = false;
  unsigned argument_bytes = 0, argument_alignment = 1; // Of all arguments together.
  unsigned max_group_size = group_size_limit;          // In work-items, over all axes.
  Sizes required_group_size{};                         // Zeros if any will do.

  // The rest is read only for HSA, whose code objects describe their kernels.
  unsigned code_object_version = 6;
  std::vector<KernelArgument> arguments;
  std::vector<unsigned> opencl_version, group_size_hint;
  std::string vector_type_hint;

  bool has_required_size() const { return required_group_size[0] != 0; }
  unsigned largest_size(unsigned axis) const {
    return has_required_size() ? required_group_size[axis] : max_group_size;
  }
  unsigned largest_group() const {
    return has_required_size() ? largest_size(0) * largest_size(1) * largest_size(2) : max_group_size;
  }
};

} // namespace egc::ir
