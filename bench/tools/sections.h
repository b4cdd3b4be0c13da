#pragma once

// The measurements behind the docs' figures.

#include <map>
#include <string>

namespace egc::bench {

struct Places {
  std::string programs; // The folder of egc and the other built programs.
  std::string shared;   // That of the corpus and the reference files.
};

/// Markdown by the name of its block or, for a name with a slash, a whole file by its path.
using Blocks = std::map<std::string, std::string>;

// In standings.cpp.
Blocks measure_corpus(const Places& places);
Blocks measure_reference(const Places& places);
Blocks measure_ablation(const Places& places);

// In commands.cpp.
Blocks measure_resources(const Places& places);
Blocks measure_commands(const Places& places);

// In sweeps.cpp.
Blocks measure_verdicts(const Places& places);
Blocks measure_llc_verdicts(const Places& places);
Blocks measure_opencl(const Places& places);
Blocks measure_programs(const Places& places);
Blocks measure_growth_shapes(const Places& places);
Blocks measure_saturate(const Places& places);
Blocks measure_csmith(const Places& places);
Blocks measure_proofs(const Places& places);
Blocks measure_fuzz(const Places& places);
Blocks measure_stress(const Places& places);
Blocks measure_native(const Places& places);
Blocks measure_mutants(const Places& places);

} // namespace egc::bench
