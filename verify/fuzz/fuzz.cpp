#include "verify/fuzz/fuzz.h"

#include "core/error.h"
#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "verify/run/harness.h"
#include "verify/validate/validator.h"
#include "verify/x86/native/runner.h"

#include <llvm/Support/Regex.h>

namespace egc::fuzz {

namespace {

Outcome outcome_of(const run::Verdict& runs) {
  if (!runs.failure.empty()) return {Outcome::Failed, runs.failure};
  if (runs.compared == 0) return {Outcome::Unchecked, std::string(no_trial)};
  return {Outcome::Tested};
}

Outcome outcome_of(const validate::Verdict& verdict) {
  const std::string& detail = verdict.detail;
  switch (verdict.status) {
  // Only an empty proof has a detail.
  case validate::Status::Proved: return {detail.empty() ? Outcome::Proved : Outcome::Unchecked, detail};
  case validate::Status::Tested: return {Outcome::Tested, detail};
  default: return {detail.starts_with(validate::no_defined_input) ? Outcome::Unchecked : Outcome::Failed, detail};
  }
}

} // namespace

std::span<const TargetOptions> all_cpus() {
  static const TargetOptions cpus[] = {{"amdgcn--", "tahiti"},
                                       {"amdgcn--", "tonga"},
                                       {"amdgcn--", "fiji", {"-flat-for-global"}, false},
                                       {"amdgcn--", "gfx900"},
                                       {"r600--", "cypress"},
                                       {"r600--", "redwood"},
                                       {"x86_64-unknown-linux", "x86-64"},
                                       {"x86_64-unknown-linux", "core2"},
                                       {"x86_64-unknown-linux", "penryn"},
                                       {"x86_64-unknown-linux", "nehalem"}};
  return cpus;
}

const TargetOptions& cpu_named(std::string_view name) {
  const auto found = std::ranges::find(all_cpus(), name, &TargetOptions::cpu);
  if (found == all_cpus().end()) throw Error("'{}' is not among the CPUs that are tried", name);
  return *found;
}

Vocabulary vocabulary_for(const TargetOptions& cpu) {
  if (cpu.triple.starts_with("amdgcn"))
    return {Vocabulary::AmdgcnKernel, all_features & ~(cpu.cpu == "tahiti" ? features({Feature::Flat}) : 0)};
  if (cpu.triple.starts_with("r600")) return {Vocabulary::R600Kernel, all_features & ~features({Feature::Flat})};
  return {Vocabulary::Function, features({Feature::Division, Feature::Conversions, Feature::Intrinsics, Feature::Floats,
                                          Feature::Flow, Feature::Pressure, Feature::Idioms})};
}

bool is_refusal(std::string_view error) {
  static const llvm::Regex refusal("not supported|than the limit of|have room for|too deeply for the stack");
  return refusal.match(error) && error.find("internal error") == std::string_view::npos;
}

Outcome try_module(const std::string& ir, const TargetOptions& cpu, const Checks& checks) try {
  const TargetedModule source = read_text_for(ir, {"", cpu});
  const Library& library = source.library;
  CompiledModule compiled =
      compile_module(source.module, source.backend, library,
                     {.target = source.options, .object = true, .check = true, .level = checks.level});
  if (!compiled.errors.empty())
    return {is_refusal(compiled.errors[0]) ? Outcome::Refused : Outcome::Failed, compiled.errors[0]};
  if (checks.trials == 0) return {Outcome::Unchecked, "it was not run"};

  const ir::Function function = source.module.translate(0, operation_resolver(library));
  const auto run_on = [&](run::Simulator& simulator) {
    return outcome_of(run::check_function(function, library, simulator, {.trials = checks.trials}));
  };
  if (checks.natively && cpu.triple.starts_with("x86")) {
    run::NativeRunner runner(compiled.assembly, {.cpu = cpu.cpu, .caches = false});
    if (const Outcome native = run_on(runner); native.kind == Outcome::Failed)
      return {Outcome::Failed, "natively, " + native.detail};
  }
  const auto simulator = run::make_simulator(library, source.options, std::move(compiled.assembly));
  if (checks.budget == 0) return run_on(*simulator);
  return outcome_of(validate::validate_function(function, *source.backend.make_target(library, source.options),
                                                *simulator, {.budget = checks.budget, .trials = checks.trials}));
} catch (const Error& error) {
  return {Outcome::Failed, error.what()};
}

std::string try_program(const std::string& ir, const TargetOptions& cpu, unsigned trials, unsigned level,
                        unsigned budget) {
  const auto [kind, detail] = try_module(ir, cpu, {trials, budget, level, /*natively=*/true});
  return kind > Outcome::Unchecked ? detail : kind == Outcome::Unchecked ? std::string(no_trial) : "";
}

std::string kind_of(std::string_view failure) {
  static const llvm::Regex place("<text>: in function '[^']*'(, at '[^']*')?: "),
      detail("'[^']*'|<[0-9].*|0x[0-9a-f]+|[-+]?[0-9][-0-9,]*|(are|is) [^ ]+ instead.*");
  std::string kind = place.sub("", llvm::StringRef(failure).split('\n').first);
  while (detail.match(kind)) kind = detail.sub("_", kind);
  return kind;
}

} // namespace egc::fuzz
