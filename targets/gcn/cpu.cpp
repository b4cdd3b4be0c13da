#include "targets/gcn/cpu.h"

#include "core/error.h"

#include <llvm/TargetParser/Triple.h>

namespace egc::gcn {

namespace {

const Cpu cpus[] = {
    {.name = "tahiti", .generation = 6},
    {.name = "tonga", .generation = 8, .fixed_sgpr_count = true},
    {.name = "fiji", .generation = 8},
    {.name = "gfx900", .generation = 9, .xnack = true},
};

Cpu named_cpu(std::string_view name) {
  if (name.empty() || name == "generic") return cpus[0];
  for (const Cpu& cpu : cpus)
    if (cpu.name == name) return cpu;
  throw Error("unknown CPU '{}' for amdgcn; egc has tahiti, tonga, fiji and gfx900", name);
}

/// What clang lists for these CPUs. They follow from the CPU, so naming them changes nothing.
bool is_implied(std::string_view feature) {
  constexpr std::string_view implied[] = {"+16-bit-insts",   "+ci-insts",       "+dpp",
                                          "+gfx8-insts",     "+gfx9-insts",     "+s-memrealtime",
                                          "+s-memtime-inst", "+wavefrontsize64"};
  return std::ranges::find(implied, feature) != std::end(implied);
}

void apply_feature(Cpu& cpu, std::string_view feature) {
  const bool on = !feature.starts_with('-');
  const std::string_view name = feature.substr(feature.starts_with('+') || !on);
  if (name == "flat-for-global") {
    cpu.flat_for_global = on;
  } else if (name == "xnack") {
    if (on && cpu.generation < 9) throw Error("{} does not support xnack", cpu.name);
    cpu.xnack = on;
  } else if (!is_implied(feature)) {
    throw Error("unknown feature '{}' for amdgcn; egc has flat-for-global and xnack", feature);
  }
}

} // namespace

Cpu find_cpu(const TargetOptions& options) {
  const llvm::Triple triple(options.triple);
  if (triple.getOS() != llvm::Triple::UnknownOS)
    throw Error("the ABI of '{}' is not supported; use the triple amdgcn--", options.triple);
  Cpu cpu = named_cpu(options.cpu);
  for (const std::string& feature : options.features) apply_feature(cpu, feature);
  cpu.scalarize_global_loads = options.scalarize_global_loads;
  return cpu;
}

} // namespace egc::gcn
