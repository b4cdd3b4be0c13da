#pragma once

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

/// The argument segment starts with the group counts, global sizes and local sizes, three dwords each.
constexpr unsigned segment_header_bytes = 36;
/// The pointer to the segment, in s[0:1].
constexpr unsigned user_sgprs = 2;

struct ArgumentLayout {
  std::vector<unsigned> offsets; // In the segment, of each argument.
  unsigned bytes;                // Of the segment, padded to whole dwords.
};
ArgumentLayout lay_out_arguments(const ir::Function& kernel);

/// The ids that the hardware must put in registers for a kernel.
struct EnabledIds {
  unsigned groups = 0;    // A bit for each of x, y and z. They follow the user SGPRs.
  unsigned last_item = 0; // The work-item ids are in v0 up to this register.
};
EnabledIds enabled_ids(const ir::Function& kernel);

std::vector<AbiBuilder::Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Cpu& cpu,
                                              const Isa& isa, AbiBuilder& builder);
/// The value of an id or size intrinsic, if `name` is one.
std::optional<AbiBuilder::Value> read_environment(const ir::Function& kernel, std::string_view name, const Isa& isa,
                                                  AbiBuilder& builder);

} // namespace egc::gcn
