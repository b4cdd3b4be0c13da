#pragma once

#include <string>

namespace egc {

/// The ELF object for an assembly text, from LLVM's MC layer. The target must have registered its assembler.
std::string assemble(std::string_view assembly, const std::string& triple, std::string_view cpu,
                     std::string_view features);

} // namespace egc
