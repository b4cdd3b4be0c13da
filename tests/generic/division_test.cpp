// Division by constants on every CPU, at the dividends where a multiplier that is slightly off would show.

#include "tests/support/compile.h"
#include "verify/fuzz/fuzz.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

using namespace egc;

namespace {

/// Stores the result for a random dividend, and for the multiple of the divisor next to it and the number before that.
std::string function(std::string_view operation, unsigned width, auto divisor, unsigned shift, bool is_kernel) {
  return fmt::format(R"(
    define {kind} void @"{op} i{w} {d} {shift}"({ptr} %out, {ptr} %in) {{
      %loaded = load i{w}, {ptr} %in, align 16
      %any = {narrow} i{w} %loaded, {shift}
      %over = {sign}rem i{w} %any, {d}
      %multiple = sub i{w} %any, %over
      %before = add i{w} %multiple, -1
      %a = {op} i{w} %any, {d}
      %b = {op} i{w} %multiple, {d}
      %c = {op} i{w} %before, {d}
      %first = insertelement <3 x i{w}> poison, i{w} %a, i32 0
      %second = insertelement <3 x i{w}> %first, i{w} %b, i32 1
      %all = insertelement <3 x i{w}> %second, i{w} %c, i32 2
      store <3 x i{w}> %all, {ptr} %out, align 16
      ret void
    }})",
                     fmt::arg("kind", is_kernel ? "amdgpu_kernel" : ""),
                     fmt::arg("ptr", is_kernel ? "ptr addrspace(1)" : "ptr"), fmt::arg("op", operation),
                     fmt::arg("sign", operation[0]), fmt::arg("narrow", operation[0] == 'u' ? "lshr" : "ashr"),
                     fmt::arg("w", width), fmt::arg("d", divisor), fmt::arg("shift", shift));
}

} // namespace

TEST_CASE("division by constants") {
  for (const TargetOptions& cpu : fuzz::all_cpus()) {
    INFO(cpu.cpu);
    const bool is_kernel = fuzz::vocabulary_for(cpu).kind != fuzz::Vocabulary::Function;
    std::string ir;
    for (const char* operation : {"udiv", "sdiv"})
      for (const unsigned width : {16, 32, 64})
        for (const std::int64_t divisor : {1, 2, 3, 7, 14, 64, 641, 32767, -2, -7, -32768})
          for (const unsigned shift : {0U, width / 3}) ir += function(operation, width, divisor, shift, is_kernel);
    for (const char* operation : {"udiv", "sdiv"})
      for (const char* power : {"9223372036854775808", "-73786976294838206464"})
        ir += function(operation, 128, power, 0, is_kernel);
    const TargetRequest request = test::target(cpu.triple, cpu.cpu);
    CHECK_NOTHROW(
        test::check_assembly(ir, request, test::compile_with_egc(ir, request), run::make_simulator, {.trials = 6}));
  }
}
