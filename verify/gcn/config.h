#pragma once

#include "targets/gcn/cpu.h"
#include "verify/run/simulator.h"

#include <llvm/ADT/StringMap.h>

#include <bit>

namespace egc::gcn::simulator {

/// Where the loader puts scratch memory.
constexpr std::uint64_t scratch_address = run::system_address + 0x100000;

/// What a kernel's config section or descriptor tells the hardware.
struct Config {
  unsigned sgprs, vgprs;
  std::vector<std::uint32_t> user_words; // What the first SGPRs hold.
  unsigned group_ids, last_item_id;      // A bit for each group id; the last VGPR that gets a work-item id.
  bool has_group_info, has_scratch;
  unsigned scratch_bytes; // For each lane.
  unsigned lds_bytes;     // Without those that the launch adds.
  unsigned float_mode;    // Bits 19:12 of RSRC1.
  unsigned segment_bytes; // How far the kernel may read its arguments.
  unsigned spills = 0;    // SGPRs and VGPRs that the compiler says it spilled.

  /// The SGPRs that follow the user's.
  std::optional<unsigned> group_id(unsigned axis) const {
    if ((group_ids >> axis & 1) == 0) return {};
    return user_words.size() + std::popcount(group_ids & ((1U << axis) - 1));
  }
  unsigned scratch_offset() const { return user_words.size() + std::popcount(group_ids) + has_group_info; }
};

/// The config sections or descriptors of one assembly text.
class Configs {
public:
  explicit Configs(std::string_view assembly);
  Config find(const ir::Function& kernel, const Cpu& cpu) const;

private:
  /// Each value as written, by directive or by the number of its register.
  using Entries = llvm::StringMap<std::string>;
  llvm::StringMap<Entries> sections_, descriptors_; // By symbol, as the assembly spells it.
};

} // namespace egc::gcn::simulator
