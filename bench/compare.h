#pragma once

#include "bench/report.h"

namespace egc::bench {

struct Options {
  std::vector<std::string> inputs; // Files and folders.
  std::vector<std::string> cpus;   // If there is none, and no other flag, each file's RUN lines give its targets.
  Flags target_flags;
  std::vector<Compiler> compilers; // As in a report.
  bool simulates = true, verifies = false, times_runs = false;
  bool keeps_evidence = true; // Each function's IR, listings, rules and compile times.
  unsigned jobs = 0;          // 0 for one a core.
  unsigned seconds = 60;      // For one compile, run or proof.
  std::string mca_cpu = "skylake";
  std::string cache; // A folder for llc's output, if any.
};

/// Compiles and measures everything, with a progress bar if standard error is a terminal. What goes wrong with one file
/// or function is recorded there.
Report compare(const Options& options);

/// A compiler as the user names it: a program, flags, or both. It runs the program, to ask for its version.
Compiler describe_egc(std::string_view words, const std::string& default_program);
Compiler describe_llc(std::string_view words);
/// The first line with a digit that it prints for --version.
std::string version_of(const std::string& program);

} // namespace egc::bench
