#pragma once

// Real C, compiled by clang to IR and by egc from there, then linked and run on this machine.

#include <string>
#include <vector>

namespace egc::test::x86 {

struct CProgram {
  std::string source;               // The part that egc compiles.
  std::string others{};             // C that clang always compiles, linked with it.
  std::vector<std::string> flags{}; // For clang, in every step. They follow -O2.
  bool is_ir = false;               // `source` is IR already.
};

/// What clang makes of C. Throws an Error if it fails.
std::string ir_of(const std::string& source, const std::vector<std::string>& flags = {});

/// Links assembly with the program's other part, runs it, and gives what it printed and then its status.
std::string output_of(const CProgram& program, const std::string& assembly);

/// Fails the running test unless the program prints something, exits with 0, and prints the same from egc's code as
/// from clang's. Gives egc's assembly.
std::string check_program(const CProgram& program);

} // namespace egc::test::x86
