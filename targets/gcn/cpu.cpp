#include "targets/gcn/cpu.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/TargetParser/Triple.h>

namespace egc::gcn {

namespace {

const Cpu cpus[] = {
    {.name = "tahiti", .processor = "gfx600", .generation = 6},
    {.name = "tonga", .processor = "gfx802", .generation = 8, .fixed_sgpr_count = true},
    {.name = "fiji", .processor = "gfx803", .generation = 8},
    {.name = "gfx900", .processor = "gfx900", .generation = 9, .xnack = true},
};

Cpu named_cpu(std::string_view name, bool is_hsa) {
  if (name.empty() || name == "generic") return cpus[is_hsa ? 2 : 0];
  const llvm::StringRef processor = llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(name));
  for (const Cpu& cpu : cpus)
    if (processor == llvm::StringRef(cpu.processor)) return cpu;
  throw Error("unknown CPU '{}' for amdgcn; egc has tahiti, tonga, fiji and gfx900", name);
}

/// What clang lists for the CPU, since it follows from that.
llvm::StringMap<bool> implied_features(const Cpu& cpu) {
  llvm::StringMap<bool> features;
  llvm::AMDGPU::fillAMDGPUFeatureMap(cpu.processor, llvm::Triple("amdgcn--"), features);
  return features;
}

/// These steer llc's choices, and code that ignores them is still right.
bool is_advice(std::string_view name) {
  return llvm::is_contained(
             {"enable-ds128", "load-store-opt", "promote-alloca", "si-scheduler", "unaligned-access-mode"}, name) ||
         name.starts_with("max-private-element-size-");
}

void apply_features(Cpu& cpu, std::span<const std::string> features) {
  const llvm::StringMap<bool> implied = implied_features(cpu);
  for (const std::string_view feature : features) {
    const bool on = !feature.starts_with('-');
    const std::string_view name = feature.substr(feature.starts_with('+') || !on);
    if (name == "flat-for-global") {
      cpu.flat_for_global = on;
    } else if (name == "xnack") {
      if (on && cpu.generation < 9) throw Error("{} does not support xnack", cpu.name);
      cpu.xnack = on;
      cpu.states_xnack = cpu.generation >= 9;
    } else if (!is_advice(name) && !(on && implied.lookup(name))) {
      throw Error("unknown feature '{}' for amdgcn; egc has flat-for-global and xnack", feature);
    }
  }
}

} // namespace

bool is_hsa(const TargetOptions& options) {
  const llvm::Triple::OSType system = llvm::Triple(options.triple).getOS();
  if (system != llvm::Triple::UnknownOS && system != llvm::Triple::AMDHSA)
    throw Error("the ABI of '{}' is not supported; use the triple amdgcn-- or amdgcn-amd-amdhsa", options.triple);
  return system == llvm::Triple::AMDHSA;
}

Cpu find_cpu(const TargetOptions& options) {
  const bool for_hsa = is_hsa(options);
  Cpu cpu = named_cpu(options.cpu, for_hsa);
  if (!options.features.empty()) apply_features(cpu, options.features);
  cpu.scalarize_global_loads = options.scalarize_global_loads;
  cpu.is_hsa = for_hsa;
  if (for_hsa && cpu.generation < 8) throw Error("amdhsa needs flat addresses, which {} does not have", cpu.name);
  // A descriptor for HSA's virtual memory needs cache and translation bits that only the runtime knows.
  if (for_hsa) cpu.flat_for_global = true;
  return cpu;
}

} // namespace egc::gcn
