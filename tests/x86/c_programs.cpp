#include "tests/x86/c_programs.h"

#include "core/error.h"
#include "tests/support/process.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

std::string run_clang(std::vector<std::string> arguments, const std::vector<std::string>& flags,
                      std::string_view input = "") {
  arguments.insert(arguments.begin(), flags.begin(), flags.end());
  arguments.insert(arguments.begin(), {llvm_tool("clang"), "-O2", "-w"});
  const ProcessResult result = run_process(arguments, input);
  if (result.status != 0) throw Error("clang failed: {}", result.errors);
  return result.output;
}

} // namespace

std::string ir_of(const std::string& source, const std::vector<std::string>& flags) {
  return run_clang({"-S", "-emit-llvm", "-o", "-", "-x", "c", "-"}, flags, source);
}

std::string output_of(const CProgram& program, const std::string& assembly) {
  const TempDirectory directory;
  std::vector<std::string> arguments{"-o", directory.path("program"), directory.write("code.s", assembly), "-lm"};
  if (!program.others.empty()) arguments.insert(arguments.begin(), directory.write("others.c", program.others));
  run_clang(arguments, program.flags);
  const ProcessResult result = run_process({directory.path("program")});
  return fmt::format("{}status {}", result.output, result.status);
}

std::string check_program(const CProgram& program) {
  const std::string ir = program.is_ir ? program.source : ir_of(program.source, program.flags);
  const std::string reference =
      run_clang({"-S", "-Xclang", "-disable-llvm-passes", "-o", "-", "-x", "ir", "-"}, program.flags, ir);
  const std::string expected = output_of(program, reference), assembly = compile_with_egc(ir, cpu("x86-64"));
  CHECK(expected.ends_with("\nstatus 0"));
  CHECK(output_of(program, assembly) == expected);
  return assembly;
}

} // namespace egc::test::x86
