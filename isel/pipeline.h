#pragma once

#include "core/ir/reader.h"
#include "isel/saturate/rewrite.h"
#include "isel/target.h"

namespace egc {

struct CompileOptions {
  TargetOptions target;
  bool keep_going = false; // Go on after a function that fails.
  bool object = false;     // Assemble the code too.
  bool check = false;      // Run the checkers on the machine code.
  bool dump = false;       // Print each e-graph and cover to standard error.
  bool statistics = false; // Print there how large each e-graph grew, and by which rules.
  /// If set, is given all the rewrites that led to a function's cover, and may throw to fail the function.
  std::function<void(std::span<const Rewrite>)> check_rewrites;
};

struct CompiledModule {
  std::string assembly, object;
  std::vector<std::string> errors; // One for each function left out.

  /// Null if that function is not among them.
  const std::string* error_of(const ir::Module& module, unsigned function) const {
    for (const std::string& error : errors)
      if (error.starts_with(module.place(function))) return &error;
    return nullptr;
  }
};

/// The options for one function, whose attributes may name a CPU and features.
TargetOptions options_for(const ir::Function& function, TargetOptions options);

/// Compiles every function with `library`, which is the backend's or an extension of it.
CompiledModule compile_module(const ir::Module& module, const Backend& backend, const Library& library,
                              const CompileOptions& options);

} // namespace egc
