#pragma once

// The calling convention's part in insertion.

#include "isel/target.h"
#include "targets/x86/registers.h"

namespace egc::x86 {

/// The one address space of the rule files.
constexpr unsigned flat_space = 0;
/// A result in x87 register n passes through the XMM register this much higher, on both sides of the return.
constexpr unsigned x87_staging = 14;

/// Puts a function's arguments into the e-graph from where the convention has them.
std::vector<AbiBuilder::Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                                 const Locations& locations, AbiBuilder& builder);

void return_results(const ir::Function& function, std::span<const AbiBuilder::Value> results,
                    const Locations& locations, AbiBuilder& builder);

/// Gives the results. After the arguments, the operands are an indirect callee, and the address of an OutgoingArea
/// that is not empty.
std::vector<AbiBuilder::Value> insert_call(const ir::Function& function, const ir::Instruction& call,
                                           std::span<const AbiBuilder::Value> operands, const Locations& locations,
                                           AbiBuilder& builder);

AbiBuilder::Value slot_address(const ir::Function& function, std::uint32_t slot, const Locations& locations,
                               AbiBuilder& builder);

} // namespace egc::x86
