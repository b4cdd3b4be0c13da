#pragma once

// The segment that holds a kernel's arguments, and the scalar loads that read it.

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

/// Among the implicit arguments, before GFX9.
constexpr unsigned private_aperture_offset = 192, local_aperture_offset = 196;

struct SegmentLayout {
  SegmentLayout(const ir::Function& kernel, const Cpu& cpu);

  unsigned arguments, implicit; // Where they start.
  bool has_implicit;
  unsigned bytes; // That are sure to be there, in whole dwords.
};

/// Gathers what a kernel reads from its segment, so that few loads can fetch it all.
class SegmentReader {
public:
  SegmentReader(unsigned bytes, const Cpu& cpu) : cpu_(cpu), uses_(bytes / 4) {}

  void want(unsigned offset, const ir::Type& type);
  void load(AbiBuilder::Value segment, AbiBuilder& builder);
  /// After `load`, what was wanted.
  AbiBuilder::Value read(unsigned offset, unsigned bits, AbiBuilder& builder) const;

private:
  /// Of a dword. The last two begin a pair.
  enum Use : std::uint8_t { Unused, Word, Pair, BufferBase };
  struct Chunk {
    unsigned first, count; // In dwords.
    AbiBuilder::Value value;
  };

  unsigned cost(const Chunk& chunk, unsigned from) const;
  std::vector<Chunk> cheapest_chunks() const;

  const Cpu& cpu_;
  std::vector<Use> uses_;
  std::vector<Chunk> chunks_;
};

} // namespace egc::gcn
