#pragma once

#include "core/system.h"

#include <optional>

namespace egc::test {

using egc::ProcessResult, egc::read_file, egc::run_process, egc::TempDirectory;

/// The path of a tool, such as "llc", of the LLVM that egc is built with.
std::string llvm_tool(std::string_view name);

/// The path of a file or folder under ../shared. If it is absent, says that the test is skipped.
std::optional<std::string> shared_path(std::string_view relative);

} // namespace egc::test
