// Prints the cycles and occupancy of each example kernel on the simulator, beside llc's.

#include "tests/opencl/toolchain.h"
#include "tests/opencl/workload.h"

#include <CLI/CLI.hpp>

#include <cmath>

namespace egc::test {

namespace {

/// llc refuses libclc's get_global_size on amdgcn--, so both compilers get this one.
constexpr std::string_view global_size =
    "#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))\n";

struct Comparison {
  run::Outcome egc, llc;
  double ratio() const { return double(egc.cycles) / double(llc.cycles); }
};

Comparison compare(const Example& example, const TargetRequest& request) {
  const std::string ir = compile_with_clang(std::string(global_size) + example_source(example.name), request);
  const Workload workload = example.workload();
  // For the later CPUs, clang leaves the built-ins as calls. egc inlines them, and llc must be told to.
  return {workload.check(ir, request, compile_with_egc(ir, request)),
          workload.check(ir, request, compile_with_llc(ir, request, {"-amdgpu-function-calls=false"}))};
}

/// Says whether every kernel ran.
bool print_table(const TargetRequest& request, const std::vector<std::string>& names) {
  fmt::print("{:14}{:>10}{:>10}{:>7}{:>11}{:>5}\n", request.options.cpu, "cycles", "llc", "ratio", "occupancy", "llc");
  double logarithms = 0;
  unsigned compared = 0, failed = 0;
  for (const Example& example : examples()) {
    if (!names.empty() && !llvm::is_contained(names, example.name)) continue;
    try {
      const Comparison both = compare(example, request);
      fmt::print("  {:12}{:10}{:10}{:7.3f}{:11}{:5}\n", example.name, both.egc.cycles, both.llc.cycles, both.ratio(),
                 both.egc.occupancy, both.llc.occupancy);
      logarithms += std::log(both.ratio());
      ++compared;
    } catch (const Error& error) {
      fmt::print("  {:12}{}\n", example.name, error.what());
      ++failed;
    }
  }
  if (compared != 0) fmt::print("  {:32}{:7.3f}\n", "geometric mean", std::exp(logarithms / compared));
  return failed == 0;
}

} // namespace

} // namespace egc::test

int main(int count, char** arguments) {
  using namespace egc::test;
  std::vector<std::string> names, known, cpus{"tahiti", "tonga", "gfx900"};
  std::string triple = plain_triple;
  for (const Example& example : examples()) known.emplace_back(example.name);
  CLI::App app("Runs the OpenCL examples on the simulator, as egc and llc compile them.", "egc-opencl");
  app.add_option("kernels", names, "All by default")->check(CLI::IsMember(known));
  app.add_option("--cpu", cpus, "CPUs, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
  app.add_option("--triple", triple)->check(CLI::IsMember({plain_triple, hsa_triple}))->capture_default_str();
  CLI11_PARSE(app, count, arguments);
  bool all_ran = true;
  for (const std::string& cpu : cpus) all_ran &= print_table(target(triple, cpu), names);
  return all_ran ? 0 : 1;
}
