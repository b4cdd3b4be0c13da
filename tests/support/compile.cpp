#include "tests/support/compile.h"

#include "core/error.h"
#include "isel/pipeline.h"

namespace egc::test {

std::string compile_with_egc(std::string_view ir, const TargetRequest& request) {
  const TargetedModule source = read_text_for(ir, request);
  CompiledModule compiled = compile_module(source.module, source.backend, source.backend.library(),
                                           {.target = source.options, .check = true});
  if (!compiled.errors.empty()) throw Error("{}", compiled.errors[0]);
  return std::move(compiled.assembly);
}

} // namespace egc::test
