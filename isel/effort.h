#pragma once

#include "isel/pipeline.h"

#include <algorithm>
#include <array>

namespace egc {

constexpr unsigned usual_level = 2;

/// How hard each stage tries. The defaults are -O2's.
struct Effort {
  bool improves_ir = true;        // The passes of `prepare` that only make code better run.
  unsigned fuel = 64;             // For optional rules: what each IR instruction brings.
  bool saturates_further = false; // What an instruction has matched is lowered too.
  ExtractorChoice extractor = ExtractorChoice::Dag;
  unsigned improvements = 2; // How many estimates the Dag extractor improves.
};

inline Effort effort_for(const CompileOptions& options) {
  constexpr std::array<Effort, 4> levels{
      {{.improves_ir = false, .fuel = 0, .improvements = 0},
       {.fuel = 8, .improvements = 1},
       {},
       {.fuel = 512, .saturates_further = true, .extractor = ExtractorChoice::Exact}}};
  Effort effort = levels[std::min<std::size_t>(options.level, levels.size() - 1)];
  if (options.extractor != ExtractorChoice::Default) effort.extractor = options.extractor;
  return effort;
}

} // namespace egc
