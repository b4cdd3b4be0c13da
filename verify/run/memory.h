#pragma once

#include "core/operator.h"

#include <llvm/ADT/APInt.h>

#include <string>
#include <vector>

namespace egc::run {

/// Address spaces, as AMDGPU numbers them.
constexpr unsigned flat_space = 0, global_space = 1, local_space = 3, constant_space = 4, private_space = 5,
                   parameter_space = 7;

/// The flat addresses at which the 4 GiB of local and of private memory start.
constexpr std::uint64_t local_aperture = 1ULL << 48, private_aperture = 2ULL << 48;

/// If a flat address is in an aperture, turns it into one of that space.
constexpr void resolve_aperture(unsigned& space, std::uint64_t& address) {
  const std::uint64_t aperture = address >> 32 << 32;
  if (space != flat_space || (aperture != local_aperture && aperture != private_aperture)) return;
  space = aperture == local_aperture ? local_space : private_space;
  address -= aperture;
}

/// 2 is the constant space of older IR, and 6 one with 32-bit pointers.
constexpr bool is_constant_space(unsigned space) {
  return space == constant_space || space == 2 || space == 6;
}

/// The generic (0), global and constant spaces are views of one memory. Each other space is apart.
constexpr unsigned backing_space(unsigned space) {
  return space == flat_space || is_constant_space(space) ? global_space : space;
}

struct Buffer {
  enum Use : std::uint8_t { Read = 1, Written = 2 };

  std::string name;
  unsigned space = global_space;
  std::uint64_t address = 0;
  std::vector<std::uint8_t> bytes;
  bool read_only = false;
  bool is_system = false;         // A simulator's own, such as kernel arguments or a stack. Comparisons pass it over.
  std::vector<std::uint8_t> uses; // For each byte, the set of its Uses so far.
  bool is_variable = false;       // A global variable of the module, called `name`.
  bool is_initialised = false;    // The module says what it holds, so it is no input.

  /// Adds zeros at its ends, until it covers these addresses.
  void extend(std::uint64_t start, std::uint64_t end);
  bool holds(unsigned in_space, std::uint64_t at) const {
    return backing_space(space) == backing_space(in_space) && at - address < bytes.size();
  }
};

struct AccessRecord {
  unsigned space = 0; // The backing one.
  std::uint64_t address = 0;
  unsigned bytes = 0;
  bool is_write = false;

  bool overlaps(const AccessRecord& other) const {
    return space == other.space && address < other.address + other.bytes && other.address < address + bytes;
  }
  bool operator==(const AccessRecord&) const = default;
};

/// Little-endian buffers. An access throws an Error if it lacks its stated alignment, leaves its buffer, or writes a
/// read-only one. Work-groups run one after another, and all see the same local buffers.
class Memory {
public:
  /// Throws if it overlaps another.
  void add(Buffer buffer);
  /// Null if no buffer has that byte.
  Buffer* find(unsigned space, std::uint64_t address);
  Buffer* find_variable(std::string_view name);

  /// Checks and records an access, and gives its buffer.
  Buffer& touch(const AccessRecord& access, unsigned alignment);

  llvm::APInt load(const Access& access, std::uint64_t address);
  /// A byte whose mask is 0 is not touched.
  void store(const Access& access, std::uint64_t address, const llvm::APInt& value, const llvm::APInt& mask);

  /// Between instructions: empties the log, unless it is kept.
  void trim_log() {
    if (!keeps_log) log.clear();
  }

  std::vector<Buffer> buffers;
  std::vector<AccessRecord> log;
  bool keeps_log = true; // Only a comparison reads it afterwards, and a long run's would fill the machine.

private:
  Buffer& reach(const AccessRecord& access, unsigned alignment, std::uint64_t address);
};

} // namespace egc::run
