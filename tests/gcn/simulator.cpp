// Code that computes the right values, but would fail on the hardware, must fault.

#include "core/error.h"
#include "targets/gcn/backend.h"
#include "tests/gcn/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::test {

namespace {

constexpr std::uint64_t buffer_address = 0x10000;

/// Runs instructions, separated by '|', with 8 VGPRs and `sgprs` SGPRs, and gives the global buffer's bytes. They start
/// with its address in s[4:5] and v[2:3], its descriptor in s[4:7], and 0 in v1.
std::vector<std::uint8_t> simulate(const char* cpu, std::string_view code, unsigned sgprs, unsigned items) {
  std::string assembly =
      fmt::format(".section .AMDGPU.config\n.long 0xb848\n.long {}\n.long 0xb84c\n.long 4\n"
                  ".long 0xb860\n.long 0\n.text\nkernel:\ns_mov_b64 s[4:5], {}\ns_bfm_b64 s[6:7], 48, 0\n"
                  "v_mov_b32_e32 v1, 0\nv_mov_b32_e32 v2, s4\nv_mov_b32_e32 v3, s5\n",
                  (sgprs / 8 - 1) << 6 | 1, buffer_address);
  for (const llvm::StringRef line : llvm::split(code, '|')) assembly += line.str() + "\n";
  ir::Function kernel;
  kernel.name = "kernel";
  run::Memory memory;
  memory.add({"global", run::global_space, buffer_address, std::vector<std::uint8_t>(128)});
  memory.add({"local", run::local_space, 0, std::vector<std::uint8_t>(128)});
  run::make_gcn_simulator(gcn::library(), amdgcn(cpu).options, assembly + "s_endpgm\n")
      ->run({.function = &kernel, .group_size = {items, 1, 1}}, memory, {});
  return memory.buffers[0].bytes;
}

std::string fault(const char* cpu, std::string_view code, unsigned sgprs = 96) {
  try {
    simulate(cpu, code, sgprs, 1);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// The code must fault for `cause` with `too_little` in the place of its "{}", and must run with `enough`.
void check_needs(const char* cpu, std::string_view code, std::string_view too_little, std::string_view enough,
                 std::string_view cause) {
  INFO(std::string(code));
  const std::string found = fault(cpu, fmt::format(fmt::runtime(code), too_little));
  CHECK_MESSAGE(found.find(cause) != std::string::npos, found);
  CHECK(fault(cpu, fmt::format(fmt::runtime(code), enough)) == "");
}

} // namespace

TEST_CASE("the simulator finds missing waits") {
  check_needs("tonga", "s_load_dword s8, s[4:5], 0|s_load_dword s9, s[4:5], 4|{}|s_mov_b32 s10, s8",
              "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)", "lgkmcnt is missing");
  check_needs("tonga", "flat_load_dword v4, v[2:3]|flat_load_dword v5, v[2:3]|{}|v_mov_b32_e32 v4, 0",
              "s_waitcnt vmcnt(2)", "s_waitcnt vmcnt(1)", "vmcnt is missing");
  check_needs("gfx900", "ds_read_b32 v4, v1|ds_write_b32 v1, v1|{}|v_mov_b32_e32 v5, v4", "s_waitcnt vmcnt(0)",
              "s_waitcnt lgkmcnt(1)", "lgkmcnt is missing");
  check_needs("tahiti", "buffer_store_dword v1, off, s[4:7], 0|{}|v_mov_b32_e32 v1, 1", "", "s_waitcnt expcnt(0)",
              "expcnt is missing");
  check_needs("tonga", "s_load_dword s8, s[4:5], 0|{}|flat_store_dword v[2:3], v1", "", "s_waitcnt lgkmcnt(0)",
              "may overtake");
  check_needs("gfx900", "ds_write_b32 v1, v1|{}|s_barrier", "", "s_waitcnt lgkmcnt(0)", "other waves");
}

TEST_CASE("the waves of a group meet at a barrier") {
  const auto reversed = simulate("gfx900",
                                 "ds_write_b8 v0, v0|s_waitcnt lgkmcnt(0)|s_barrier|v_sub_u32_e32 v4, 127, v0|"
                                 "ds_read_u8 v4, v4|s_waitcnt lgkmcnt(0)|global_store_byte v0, v4, s[4:5]",
                                 96, 128);
  for (unsigned item = 0; item < 128; ++item) CHECK(reversed[item] == 127 - item);
}

TEST_CASE("the simulator finds hazards") {
  check_needs("tahiti", "v_readfirstlane_b32 s4, v2|{}|s_load_dword s8, s[4:5], 0", "s_nop 2", "s_nop 3",
              "4 wait states");
  check_needs("fiji", "v_readfirstlane_b32 s4, v2|{}|buffer_load_dword v4, off, s[4:7], 0", "s_nop 3", "s_nop 4",
              "5 wait states");
  check_needs("fiji", "flat_store_dwordx4 v[2:3], v[4:7]|{}|v_mov_b32_e32 v7, 0", "", "s_nop 0", "1 wait states");
  check_needs("gfx900", "s_load_dword s8, s[4:5], 0|{}|s_load_dword s4, s[4:5], 4", "", "s_nop 0", "replayed");
  check_needs("gfx900", "global_load_dword v4, v[2:3], off|{}|global_store_dword v[2:3], v1, off", "", "s_nop 0",
              "may not directly follow");
}

TEST_CASE("the simulator checks addresses") {
  check_needs("tonga", "{}|ds_write_b32 v1, v1", "", "s_mov_b32 m0, -1", "m0");
  check_needs("tonga", "s_mov_b32 m0, {}|ds_write_b32 v1, v1 offset:4", "4", "8", "beyond the bound");
  check_needs("tahiti", "s_mov_b32 m0, -1|v_mov_b32_e32 v1, {}|ds_write_b32 v1, v1 offset:8", "-4", "4", "negative");
  check_needs("gfx900", "ds_write_b64 v1, v[2:3] offset:{}", "4", "8", "not aligned");
  check_needs("tahiti", "buffer_load_dword v4, off, s[4:7], 0 offset:{}", "2", "4", "not aligned");
  check_needs("tahiti", "s_mov_b32 s7, {}|buffer_load_dword v4, off, s[4:7], 0", "0", "0xf000", "requires");
}

TEST_CASE("the simulator checks operands and registers") {
  check_needs("tonga", "v_and_b32_e64 v4, s4, {}", "s5", "s4", "constant bus");
  check_needs("tonga", "v_bfe_u32 v4, v1, {}, 1", "65", "64", "cannot be encoded");
  check_needs("tonga", "s_load_dwordx4 {}, s[4:5], 0", "s[10:13]", "s[8:11]", "misaligned");
  check_needs("tonga", "{} v4, v1", "v_rcp_f32_e32", "v_not_b32_e32", "not an instruction");
  check_needs("tonga", "v_mov_b32_e32 {}, 0", "v8", "v7", "beyond the");
  check_needs("gfx900", "s_mov_b32 {}, 0", "s92", "s91", "beyond the");
  CHECK(fault("tonga", "", 16).find("96 SGPRs") != std::string::npos);
  CHECK(fault("fiji", "", 16) == "");
}

} // namespace egc::test
