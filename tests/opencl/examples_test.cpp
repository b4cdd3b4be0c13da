#include "tests/opencl/toolchain.h"
#include "tests/opencl/workload.h"

#include <doctest/doctest.h>

namespace egc::test {

TEST_CASE("the example kernels compute what the host does") {
  for (const auto& [name, make_workload] : examples()) {
    const Workload workload = make_workload();
    for (const TargetRequest& request :
         {target(plain_triple, "tahiti"), target(plain_triple, "tonga"), target(plain_triple, "gfx900"),
          target(hsa_triple, "fiji"), target(hsa_triple, "gfx900"), target(evergreen_triple, "cypress"),
          target(evergreen_triple, "redwood")}) {
      if (name == "spmv" && request.options.triple == evergreen_triple) continue; // It needs double.
      INFO(name, " on ", request.options.triple, " ", request.options.cpu);
      const std::string ir = compile_with_clang(example_source(name), request);
      CHECK_NOTHROW(workload.check(ir, request, compile_with_egc(ir, request)));
    }
  }
}

} // namespace egc::test
