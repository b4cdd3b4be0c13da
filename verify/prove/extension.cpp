#include "verify/prove/extension.h"

#include "verify/prove/prover.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::prove {

Library proved_extension(const Library& base, std::span<const RuleSource> files) {
  const Library library = extend_library(base, files);
  Prover prover({});
  prover.add_library(library, base.files.size());
  std::vector<std::string> failures;
  for (const Outcome& outcome : prover.run())
    if (outcome.verdict.status == Status::Failed)
      failures.push_back(fmt::format("{}: error: {}: {}", outcome.place, outcome.name, outcome.verdict.reason));
  if (!failures.empty()) throw RuleError("{}", llvm::join(failures, "\n"));
  return library;
}

} // namespace egc::prove
