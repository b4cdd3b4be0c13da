#include "rules/resolve.h"
#include "tests/support/compile.h"

#include <doctest/doctest.h>

namespace egc::test {

void check_assembly(std::string_view ir, const TargetRequest& request, std::string assembly, SimulatorMaker make,
                    const run::CheckOptions& options) {
  const TargetedModule source = read_text_for(ir, request);
  const Library& library = source.library;
  const auto simulator = make(library, source.options, std::move(assembly));
  const ir::OperationResolver resolve = operation_resolver(library);
  REQUIRE(source.module.size() > 0);
  for (unsigned i = 0; i < source.module.size(); ++i) {
    if (source.backend.has_only_kernels && !source.module.is_kernel(i)) continue;
    const ir::Function function = source.module.translate(i, resolve);
    const run::Verdict verdict = run::check_function(function, library, *simulator, options);
    CHECK_MESSAGE(verdict.passed(), function.name, " on ", source.options.triple, " ", source.options.cpu, ": ",
                  (verdict.failure.empty() ? std::string("no input was well defined") : verdict.failure));
  }
}

} // namespace egc::test
