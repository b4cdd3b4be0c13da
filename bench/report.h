#pragma once

// What a comparison found. Every output is made from this alone.

#include "bench/figures.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace egc::bench {

using Flags = std::vector<std::string>;

struct Compiler {
  std::string name;
  bool is_egc = false; // Otherwise it is an llc.
  std::string program;
  Flags flags;
  std::string version, program_blake3;
  std::map<std::string, std::string> rule_files; // Each one's SHA-256.

  /// The command that compiles standard input to standard output.
  Flags command(const Flags& target) const;
};

enum class Status : std::uint8_t { Compiled, Refused, Crashed, TimedOut };
inline constexpr std::string_view status_names[] = {"compiled", "refused", "crashed", "timed out"};

/// The validator's, from the best to the worst.
inline constexpr std::string_view verdict_names[] = {"proved", "tested", "unsupported", "refuted"};

/// What egc's extractor says of the cover that it chose.
struct Cover {
  double cost = 0, lower_bound = 0;
  bool is_cheapest = false;
  std::optional<double> code_cost; // Of the final instructions, in the same terms.
};

/// What one compiler made of one function.
struct Result {
  Status status = Status::Compiled;
  std::vector<std::string> notes; // Why it failed, or why a figure is missing.
  std::map<Figure, double> figures;
  bool has_loop = false;
  std::string listing;
  std::string verdict, verdict_detail; // The validator's, if it was asked.
  std::vector<std::string> assumed;    // The rules that a proof assumes.
  std::vector<std::string> rules;      // Each as "NAME FILE:LINE".
  std::optional<Cover> cover;

  bool is_compiled() const { return status == Status::Compiled; }
  std::optional<double> operator[](Figure figure) const {
    const auto found = figures.find(figure);
    return found == figures.end() ? std::nullopt : std::optional(found->second);
  }
};

struct Function {
  std::string name, ir;        // The IR is a whole module.
  std::vector<Result> results; // One for each compiler.
};

/// One file on one target.
struct Unit {
  std::string file, sha256;
  std::string target;                         // A short name for the flags.
  Flags flags;                                // Every compiler gets these before its own.
  std::string error;                          // Why it has no functions.
  std::vector<std::optional<double>> seconds; // Each compiler's processor time, if it ran and compiled everything.
  std::vector<Function> functions;
};

struct Report {
  std::string date, host;
  Flags command;
  std::vector<Compiler> compilers; // The first is the egc that is set beside each of the others, the baselines.
  std::vector<Unit> units;
  std::string llvm_mca; // Its version and CPU, if it ran.
};

} // namespace egc::bench
