#pragma once

#include "isel/target.h"
#include "targets/x86/registers.h"

namespace egc::x86 {

/// The one address space of the rule files.
constexpr unsigned flat_space = 0;
/// A result bound for x87 register n is left in the XMM register this much higher, for the epilogue to load.
constexpr unsigned x87_staging = 14;

/// Puts a function's arguments into the e-graph from where the convention has them.
std::vector<AbiBuilder::Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                                 const Locations& locations, AbiBuilder& builder);

void return_results(const ir::Function& function, std::span<const AbiBuilder::Value> results,
                    const Locations& locations, AbiBuilder& builder);

} // namespace egc::x86
