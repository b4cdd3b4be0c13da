#include "targets/x86/cpu.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace egc::x86 {

namespace {

bool is_known_feature(llvm::StringRef name) {
  static constexpr llvm::StringLiteral extensions[] = {
#define X86_FEATURE(ENUM, NAME) NAME,
#include <llvm/TargetParser/X86TargetParser.def>
  };
  // Older releases of clang list these too.
  static constexpr llvm::StringLiteral retired[] = {
      "3dnow",    "3dnowa", "amx-transpose", "avx10.1-256", "avx10.1-512", "avx10.2-256", "avx10.2-512", "avx512er",
      "avx512pf", "hle",    "ibt",           "mpx",         "pcommit",     "prefetchwt1", "smap",        "umip"};
  // These families only advise LLVM's own heuristics.
  static constexpr llvm::StringLiteral tunings[] = {"slow-", "fast-", "prefer-", "false-deps-", "idiv"};
  return llvm::is_contained(extensions, name) || llvm::is_contained(retired, name) ||
         llvm::any_of(tunings, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

/// Intel's large cores since Haswell have much the same ports as Skylake.
Tuning find_tuning(const std::string& name) {
  if (name == "generic") return Tuning::Generic;
  if (name == "znver") return Tuning::Znver;
  if (llvm::X86::parseArchX86(name) == llvm::X86::CK_None)
    throw Error("unknown CPU '{}' to tune for; try generic, skylake or znver3", name);
  if (name.starts_with("znver")) return Tuning::Znver;
  const auto is_in_name = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  static constexpr std::string_view families[] = {"well", "lake", "skx", "rapids"};
  return llvm::any_of(families, is_in_name) ? Tuning::Skylake : Tuning::Generic;
}

} // namespace

Cpu find_cpu(const TargetOptions& options) {
  const std::string name = options.cpu.empty() || options.cpu == "generic" ? "x86-64" : options.cpu;
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    throw Error("unknown CPU '{}' for x86-64; try x86-64, core2, penryn, nehalem or x86-64-v2", name);

  llvm::StringMap<bool> features;
  const auto set = [&](llvm::StringRef feature, bool enabled) {
    features[feature] = enabled;
    llvm::X86::updateImpliedFeatures(feature, enabled, features);
  };
  // Every x86-64 has SSE2, though some builds of LLVM leave it out of their lists.
  llvm::SmallVector<llvm::StringRef, 32> own{"sse2"};
  llvm::X86::getFeaturesForCPU(name, own);
  for (const llvm::StringRef feature : own) set(feature, true);
  for (const std::string& request : options.features) {
    llvm::StringRef feature = request;
    const bool enabled = !feature.consume_front("-");
    feature.consume_front("+");
    if (!is_known_feature(feature)) throw Error("unknown feature '{}' for x86-64", request);
    if (enabled && (feature.starts_with("retpoline") || feature.starts_with("lvi-")))
      throw Error("the feature '{}' is not supported", request);
    set(feature, enabled);
  }
  if (!features.lookup("sse2")) throw Error("x86-64 without SSE2 is not supported");

  return {.sse3 = features.lookup("sse3"),
          .ssse3 = features.lookup("ssse3"),
          .sse41 = features.lookup("sse4.1"),
          .sse42 = features.lookup("sse4.2"),
          .popcnt = features.lookup("popcnt"),
          .crc32 = features.lookup(features.contains("crc32") ? "crc32" : "sse4.2"), // Before LLVM 14 it had no name.
          .tuning = find_tuning(options.tune.empty() ? name : options.tune),
          .abi_vector_bits = features.lookup("avx512f") ? 512U
                             : features.lookup("avx")   ? 256U
                                                        : 128U};
}

std::string_view missing_feature(const Cpu& cpu, std::string_view operation) {
  if (!operation.starts_with("x86.")) return {};
  const std::tuple<std::string_view, std::string_view, bool> families[] = {{"x86.sse3.", "sse3", cpu.sse3},
                                                                           {"x86.ssse3.", "ssse3", cpu.ssse3},
                                                                           {"x86.sse41.", "sse4.1", cpu.sse41},
                                                                           {"x86.sse42.pcmp", "sse4.2", cpu.sse42},
                                                                           {"x86.sse42.crc32", "crc32", cpu.crc32}};
  for (const auto& [prefix, feature, is_present] : families)
    if (!is_present && operation.starts_with(prefix)) return feature;
  return {};
}

} // namespace egc::x86
