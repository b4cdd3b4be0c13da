#pragma once

// What surrounds the code: how kernels are declared to a driver, and the module's variables.

#include "targets/gcn/frame.h"

namespace egc::gcn {

/// Appends the code, with its config section or, for HSA, its descriptor.
void print_kernel(const ir::Function& kernel, const Listing& listing, const Frame& frame, const Cpu& cpu,
                  const Isa& isa, std::string& out);

/// Appends the instructions that turn the inputs received into those expected.
void print_prologue(const Frame& frame, const Cpu& cpu, std::string& out);

/// A kernel's entry in the metadata of an HSA code object, as YAML.
std::string describe_kernel(const ir::Function& kernel, const Frame& frame, const Cpu& cpu);

/// The kernels' summaries are their descriptions.
void print_module(const ir::Module& module, std::span<const FinishedFunction> kernels, const TargetOptions& options,
                  std::string& out);
std::string assemble_module(std::string_view assembly, std::span<const FinishedFunction> kernels,
                            const TargetOptions& options);

} // namespace egc::gcn
