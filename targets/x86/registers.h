#pragma once

#include "isel/instructions.h"

namespace egc::x86 {

/// General registers, by their number in the encoding.
enum Gpr : std::int16_t { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 };
constexpr unsigned register_count = 16;
inline constexpr std::array callee_saved{Rbx, Rbp, R12, R13, R14, R15};

/// The locations of machine.egr.
struct Locations {
  explicit Locations(const Library& library);
  LocationId gpr, xmm, eflags, stack, spill, implied, address, lane;

  bool is_memory_operand(LocationId location) const { return location == address || location == lane; }
};

RegisterFiles register_files(const Locations& locations);

/// The AT&T name of the smallest part of a register that holds `bits`.
std::string_view gpr_name(unsigned reg, unsigned bits);
std::string_view xmm_name(unsigned reg);

} // namespace egc::x86
