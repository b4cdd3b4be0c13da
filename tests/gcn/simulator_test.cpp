// Code that computes the right values, but would fail on the hardware, must fault.

#include "core/error.h"
#include "targets/gcn/backend.h"
#include "tests/gcn/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::test {

namespace {

constexpr std::uint64_t buffer_address = 0x10000;

struct Simulated {
  run::Outcome outcome;
  std::vector<std::uint8_t> bytes; // Of the global buffer.
};

/// Runs instructions, separated by '|', with 8 VGPRs and `sgprs` SGPRs. They start with a global buffer's
/// address in s[4:5] and v[2:3], its descriptor in s[4:7], and 0 in v1.
Simulated simulate(const char* cpu, std::string_view code, unsigned sgprs, unsigned items) {
  std::string assembly =
      fmt::format(".section .AMDGPU.config\n.long 47176\n.long {}\n.long 47180\n.long 4\n"
                  ".long 47200\n.long 0\n.text\nkernel:\ns_mov_b64 s[4:5], {}\ns_bfm_b64 s[6:7], 48, 0\n"
                  "v_mov_b32_e32 v1, 0\nv_mov_b32_e32 v2, s4\nv_mov_b32_e32 v3, s5\n",
                  0xf0 << 12 | (sgprs / 8 - 1) << 6 | 1, buffer_address);
  for (const llvm::StringRef line : llvm::split(code, '|')) assembly += line.str() + "\n";
  const ir::Function kernel =
      read_text_for("define amdgpu_kernel void @kernel() { ret void }", amdgcn(cpu)).module.signature(0);
  run::Memory memory;
  memory.add({"global", run::global_space, buffer_address, std::vector<std::uint8_t>(128)});
  memory.add({"local", run::local_space, 0, std::vector<std::uint8_t>(128)});
  const run::Outcome outcome =
      run::make_gcn_simulator(gcn::library(), amdgcn(cpu).options, assembly + "s_endpgm\n")
          ->run({.function = &kernel, .group_size = {items, 1, 1}}, memory, {.max_instructions = 1000});
  return {outcome, memory.buffers[0].bytes};
}

std::string fault(const char* cpu, std::string_view code, unsigned sgprs = 96) {
  try {
    simulate(cpu, code, sgprs, 1);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// What each of four work-items has in v4 after the code.
std::vector<std::uint8_t> results(const char* cpu, std::string_view code) {
  auto bytes = simulate(cpu, fmt::format("{}|s_nop 4|buffer_store_byte v4, v0, s[4:7], 0 offen", code), 96, 4).bytes;
  bytes.resize(4);
  return bytes;
}
using Bytes = std::vector<std::uint8_t>;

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
                                 96, 128)
                            .bytes;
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

TEST_CASE("the simulator finds the hazards of lane selection, modes and vccz") {
  check_needs("tonga", "v_readfirstlane_b32 s8, v1|{}|v_readlane_b32 s9, v0, s8", "s_nop 2", "s_nop 3",
              "4 wait states");
  const char* modes =
      "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0|{}|s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3";
  check_needs("tonga", modes, "s_nop 0", "s_nop 1", "2 wait states");
  check_needs("tahiti", modes, "", "s_nop 0", "1 wait states");
  check_needs("gfx900", "s_mov_b32 m0, 1|{}|s_movrels_b32 s8, s4", "", "s_nop 0", "1 wait states");
  check_needs("tonga", "s_mov_b64 vcc, 0|s_mov_b32 vcc_lo, 1|{}|s_cbranch_vccz .Lend|.Lend:", "", "s_mov_b64 vcc, vcc",
              "stale");
  check_needs("tahiti", "s_load_dword s8, s[4:5], 0|{}|s_mov_b64 vcc, 0|s_cbranch_vccz .Lend|.Lend:", "",
              "s_waitcnt lgkmcnt(0)", "stale");
}

TEST_CASE("waits and hazards are checked along the path taken") {
  check_needs("fiji", "v_readfirstlane_b32 s4, v2|s_branch .Lon|s_nop 7|.Lon:|{}|buffer_load_dword v4, off, s[4:7], 0",
              "s_nop 2", "s_nop 3", "5 wait states");
  check_needs("tonga",
              "s_mov_b32 s8, 2|.Lloop:|{}|v_mov_b32_e32 v5, v4|flat_load_dword v4, v[2:3]|s_add_i32 s8, s8, -1|"
              "s_cmp_lg_u32 s8, 0|s_cbranch_scc1 .Lloop",
              "", "s_waitcnt vmcnt(0)", "vmcnt is missing");
  check_needs("tonga", ".Lloop:|s_cbranch_{} .Lloop", "execnz", "execz", "has not ended");
}

TEST_CASE("exec masks the lanes") {
  CHECK(results("gfx900",
                "v_mov_b32_e32 v4, 0|v_cmp_gt_u32_e32 vcc, 2, v0|s_and_saveexec_b64 s[8:9], vcc|v_mov_b32_e32 v4, 5|"
                "s_xor_b64 exec, exec, s[8:9]|v_add_u32_e32 v4, 7, v0|s_mov_b64 exec, s[8:9]") == Bytes{5, 5, 9, 10});
  CHECK(
      results("gfx900",
              "s_mov_b64 s[8:9], exec|v_mov_b32_e32 v4, 0|.Lloop:|v_add_u32_e32 v4, 2, v4|v_cmp_gt_u32_e32 vcc, v4, v0|"
              "s_andn2_b64 exec, exec, vcc|s_cbranch_execnz .Lloop|s_mov_b64 exec, s[8:9]") == Bytes{2, 2, 4, 4});
}

TEST_CASE("registers are indexed by m0, and lanes by a number") {
  const std::string start = "v_mov_b32_e32 v4, 4|v_mov_b32_e32 v5, 5|v_mov_b32_e32 v6, 6|";
  CHECK(results("tonga", start + "s_mov_b32 m0, 2|v_movrels_b32_e32 v4, v4") == Bytes{6, 6, 6, 6});
  CHECK(results("tahiti", start + "s_mov_b32 m0, 2|v_movreld_b32_e32 v2, v0") == Bytes{0, 1, 2, 3});
  CHECK(results("gfx900",
                start + "s_mov_b32 s8, 1|s_set_gpr_idx_on s8, gpr_idx(SRC0)|v_mov_b32_e32 v4, v4|s_set_gpr_idx_off") ==
        Bytes{5, 5, 5, 5});
  CHECK(results("tonga", start + "v_readlane_b32 s8, v0, 3|v_writelane_b32 v4, s8, 1") == Bytes{4, 3, 4, 4});
}

TEST_CASE("the float mode can change within a kernel") {
  const char* doubled = "v_add_f32_e32 v4, v0, v0";
  CHECK(results("tonga", doubled) == Bytes{0, 2, 4, 6});
  CHECK(results("tonga", fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0|{}", doubled)) ==
        Bytes{0, 0, 0, 0});
}

TEST_CASE("a double's inline constant is not its literal") {
  auto exceeds = [](std::string_view constant) {
    return results(
        "gfx900",
        fmt::format("v_mov_b32_e32 v3, 0x3fe00000|v_cmp_gt_f64_e32 vcc, {}, v[2:3]|v_cndmask_b32_e64 v4, 0, 1, vcc",
                    constant))[0];
  };
  CHECK(exceeds("1.0") == 1);
  CHECK(exceeds("0x3ff00000") == 1);
  CHECK(exceeds("0x3f800000") == 0);
}

TEST_CASE("symbols are found from the program counter") {
  const char* table = "s_getpc_b64 s[8:9]|s_add_u32 s8, s8, table@rel32@lo+{}|s_addc_u32 s9, s9, table@rel32@hi+12|"
                      "global_load_ubyte v4, v0, s[8:9]|s_waitcnt vmcnt(0)|"
                      ".section .rodata|table:|.byte 9|.ascii \"\\001;\"|.short 258|.text";
  CHECK(results("gfx900", fmt::format(fmt::runtime(table), 4)) == Bytes{9, 1, ';', 2});
  CHECK(results("gfx900", fmt::format(fmt::runtime(table), 5)) == Bytes{1, ';', 2, 1});
}

TEST_CASE("cycles count issue slots and waits for memory") {
  auto cycles = [](std::string_view code) { return simulate("tonga", code, 96, 1).outcome.cycles; };
  const std::string load = "flat_load_dword v4, v[2:3]|", wait = "s_waitcnt vmcnt(0)|", work = "v_mov_b32_e32 v5, 0|";
  CHECK(cycles(work) == cycles("") + 4);
  CHECK(cycles(load + wait) > cycles(load) + 100);
  CHECK(cycles(load + work + wait) == cycles(load + wait));
  CHECK(cycles(load + wait + work) == cycles(load + wait) + 4);
  CHECK(simulate("tonga", "", 96, 1).outcome.occupancy == 8);
  CHECK(simulate("tahiti", "", 64, 1).outcome.occupancy == 8);
  CHECK(simulate("fiji", "", 64, 1).outcome.occupancy == 10);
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
  check_needs("tonga", "{} v4, v1", "v_rcp_i32_e32", "v_not_b32_e32", "not an instruction");
  check_needs("tonga", "v_mov_b32_e32 {}, 0", "v8", "v7", "beyond the");
  check_needs("gfx900", "s_mov_b32 {}, 0", "s92", "s91", "beyond the");
  CHECK(fault("tonga", "", 16).find("96 SGPRs") != std::string::npos);
  CHECK(fault("fiji", "", 16) == "");
}

} // namespace egc::test
