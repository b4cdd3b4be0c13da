#include "isel/pipeline.h"
#include "verify/fuzz/fuzz.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

std::string program(const TargetOptions& cpu, unsigned seed) {
  fuzz::Choices choices(seed);
  return fuzz::generate_function("f", fuzz::vocabulary_for(cpu), choices);
}

CompiledModule compile(const std::string& ir, const TargetOptions& cpu, unsigned level,
                       ExtractorChoice extractor = ExtractorChoice::Default) {
  const TargetedModule source = read_text_for(ir, {"", cpu});
  CompiledModule compiled =
      compile_module(source.module, source.backend, source.library,
                     {.target = source.options, .check = true, .level = level, .extractor = extractor, .record = true});
  REQUIRE(compiled.errors.empty());
  return compiled;
}

} // namespace

TEST_CASE("random programs run correctly at every level") {
  unsigned seed = 0;
  for (const TargetOptions& cpu : fuzz::all_cpus())
    for (const unsigned level : {0, 1, 3})
      for (unsigned i = 0; i < 3; ++i) {
        const std::string failure = fuzz::try_program(program(cpu, ++seed), cpu, 4, level);
        CHECK_MESSAGE((failure.empty() || failure == fuzz::no_trial), "./dev fuzz --cpu=", cpu.cpu, " -O", level,
                      " --seed=", seed, " --count=1");
      }
}

TEST_CASE("lowering past what instructions have matched is given up where it runs on") {
  const TargetOptions cpu{"x86_64-unknown-linux", "x86-64"};
  const std::string ir = program(cpu, 1175);
  CHECK(compile(ir, cpu, 3).records[0].nodes < 8 * compile(ir, cpu, 2).records[0].nodes);
}

TEST_CASE("each extractor and level is at least as good as the one before") {
  unsigned seed = 0, proved = 0;
  double tree_total = 0, dag_total = 0, exact_total = 0;
  for (const TargetOptions& cpu : fuzz::all_cpus())
    for (unsigned i = 0; i < 2; ++i) {
      const std::string ir = program(cpu, ++seed);
      CAPTURE(ir);
      const FunctionRecord tree = compile(ir, cpu, 2, ExtractorChoice::Tree).records[0];
      const FunctionRecord dag = compile(ir, cpu, 2).records[0];
      const FunctionRecord exact = compile(ir, cpu, 2, ExtractorChoice::Exact).records[0];
      CHECK_FALSE(dag.is_cheapest);
      CHECK(exact.lower_bound <= doctest::Approx(std::min({tree.cost, dag.cost, exact.cost})));
      CHECK(exact.code_cost <= doctest::Approx(dag.code_cost));
      tree_total += tree.cost;
      dag_total += dag.cost;
      exact_total += exact.cost;

      const CompiledModule best = compile(ir, cpu, 3);
      CHECK(best.records[0].code_cost <= doctest::Approx(dag.code_cost));
      CHECK(best.assembly.find(best.records[0].is_cheapest ? "proved cheapest" : "none in its e-graph below") !=
            std::string::npos);
      proved += best.records[0].is_cheapest;
    }
  CHECK(exact_total < dag_total);
  CHECK(dag_total < tree_total);
  CHECK(proved > seed / 2);
}
