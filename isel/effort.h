#pragma once

#include "isel/pipeline.h"

namespace egc {

constexpr unsigned usual_level = 2;

/// How hard each stage tries. The defaults are -O2's.
struct Effort {
  bool improves_ir = true;        // The passes of `prepare` that only make code better run.
  unsigned fuel = 8;              // For optional rules: what each lowering earns.
  bool saturates_further = false; // What an instruction has matched is lowered too.
  ExtractorChoice extractor = ExtractorChoice::Dag;
  unsigned improvements = 2; // How many estimates the Dag extractor improves.
};

inline Effort effort_for(const CompileOptions& options) {
  constexpr Effort levels[] = {{.improves_ir = false, .fuel = 0, .improvements = 0},
                               {.fuel = 1, .improvements = 1},
                               {},
                               {.fuel = 64, .saturates_further = true, .extractor = ExtractorChoice::Exact}};
  Effort effort = levels[options.level];
  if (options.extractor != ExtractorChoice::Default) effort.extractor = options.extractor;
  return effort;
}

} // namespace egc
