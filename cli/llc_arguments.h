#pragma once

// What it takes to stand in an llc command line.

#include <CLI/App.hpp>

#include <span>

namespace egc::cli {

/// Options of llc that only steer its own choices or allow what egc need not do, so that ignoring them is right. One
/// with a value is harmless only with that.
constexpr std::string_view ignored_options[] = {"amdgpu-atomic-optimizer-strategy",
                                                "amdgpu-dpp-combine",
                                                "amdgpu-enable-delay-alu",
                                                "amdgpu-enable-vopd",
                                                "amdgpu-sdwa-peephole",
                                                "asm-verbose",
                                                "disable-block-placement",
                                                "disable-peephole",
                                                "disable-promote-alloca-to-lds",
                                                "disable-promote-alloca-to-vector",
                                                "disable-verify",
                                                "enable-misched",
                                                "enable-no-infs-fp-math",
                                                "enable-no-nans-fp-math",
                                                "enable-no-signed-zeros-fp-math",
                                                "enable-no-trapping-fp-math",
                                                "enable-post-misched",
                                                "enable-unsafe-fp-math",
                                                "fast-isel=0",
                                                "fast-isel=false",
                                                "fp-contract=fast",
                                                "fp-contract=on",
                                                "global-isel=0",
                                                "global-isel=false",
                                                "opaque-pointers",
                                                "verify-each",
                                                "x86-asm-syntax=att"};

/// LLVM's way to write arguments, as CLI11 takes them: last first.
std::vector<std::string> normalized(const CLI::App& program, std::span<char*> arguments);

} // namespace egc::cli
