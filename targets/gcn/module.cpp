// A whole module, as assembly or as an object.

#include "core/ir/kernel.h"
#include "isel/object.h"
#include "targets/gcn/print.h"
#include "targets/gpu/sections.h"
#include "targets/gpu/target.h"

#include <fmt/core.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Triple.h>

namespace egc::gcn {

namespace {

/// With its xnack setting, as in "gfx900:xnack-".
std::string processor_id(const TargetOptions& options) {
  const Cpu cpu = find_cpu(options);
  return fmt::format("{}{}", cpu.processor, !cpu.states_xnack ? "" : cpu.xnack ? ":xnack+" : ":xnack-");
}

bool is_in_object(ir::Symbol& variable) {
  if (variable.address_space == local_space) return false;
  // Kernels address variables relative to their code, which the linker allows only if none can be replaced.
  if (variable.visibility == ir::Visibility::Default && variable.linkage != ir::Linkage::Internal)
    variable.visibility = ir::Visibility::Protected;
  return true;
}

void print_code_object(std::span<const FinishedFunction> kernels, const TargetOptions& options, std::string& out) {
  const llvm::Triple triple(options.triple);
  const std::string target =
      fmt::format("amdgcn-{}-amdhsa-{}-{}", triple.getVendorName().str(), triple.getEnvironmentName().str(),
                  processor_id(common_options(kernels, options, processor_id)));
  const unsigned version = (kernels.empty() ? ir::Kernel() : *kernels[0].function.kernel).code_object_version;
  out.insert(0, fmt::format("\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {}\n", target, version));
  out += fmt::format("\t.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.target: '{}'\namdhsa.kernels:{}\n",
                     target, kernels.empty() ? " []" : "");
  for (const FinishedFunction& kernel : kernels) out += kernel.summary;
  out += "...\n\t.end_amdgpu_metadata\n";
}

} // namespace

void print_module(const ir::Module& module, std::span<const FinishedFunction> kernels, const TargetOptions& options,
                  std::string& out) {
  print_variables(module, is_in_object, out);
  if (is_hsa(options)) print_code_object(kernels, options, out);
}

std::string assemble_module(std::string_view assembly, std::span<const FinishedFunction> kernels,
                            const TargetOptions& options) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  const Cpu cpu = find_cpu(common_options(kernels, options, processor_id));
  return assemble(assembly, options.triple, cpu.processor, !cpu.states_xnack ? "" : cpu.xnack ? "+xnack" : "-xnack");
}

} // namespace egc::gcn
