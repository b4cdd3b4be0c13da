#pragma once

#include <string>

namespace egc {

/// The ELF object for an assembly text, from LLVM's MC layer. The target must have registered its assembler, unless the
/// text has only directives.
std::string assemble(std::string_view assembly, const std::string& triple, std::string_view cpu,
                     std::string_view features, bool has_mnemonics = true);

} // namespace egc
