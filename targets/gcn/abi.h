#pragma once

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

/// Also supplies every instruction that reads the argument segment at a fixed place.
std::vector<AbiBuilder::Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Cpu& cpu,
                                              const Isa& isa, AbiBuilder& builder);
/// The value of an intrinsic, if `name` is one that `load_arguments` leaves.
std::optional<AbiBuilder::Value> read_environment(const ir::Function& kernel, std::string_view name, const Cpu& cpu,
                                                  const Isa& isa, AbiBuilder& builder);

KnownBits environment_bits(const ir::Function& kernel, std::string_view name);

} // namespace egc::gcn
