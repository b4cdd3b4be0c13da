#include "bench/growth/growth.h"
#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "tests/support/compile.h"
#include "tests/support/text.h"
#include "verify/x86/native/runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

using namespace egc;

namespace {

/// The simulator does not follow calls.
void check_natively(std::string_view ir, const TargetRequest& request, std::string assembly) {
  const TargetedModule source = read_text_for(ir, request);
  run::NativeRunner processor(std::move(assembly));
  const ir::Function last = source.module.translate(source.module.size() - 1, operation_resolver(source.library));
  CHECK(run::check_function(last, source.library, processor, {.trials = 3}).passed());
}

std::string program_of(std::string_view shape, bench::Dialect dialect, unsigned size) {
  return std::ranges::find(bench::all_shapes(), shape, &bench::Shape::name)->program(dialect, size);
}

auto records_of(std::string_view ir, const TargetRequest& request) {
  const TargetedModule source = read_text_for(ir, request);
  return compile_module(source.module, source.backend, source.library, {.target = source.options, .record = true})
      .records;
}

} // namespace

TEST_CASE("each shape of the growth benchmark compiles and runs") {
  for (const bench::Shape& shape : bench::all_shapes())
    for (const bench::GrowthTarget& target : bench::growth_targets) {
      if (!target.takes(shape)) continue;
      INFO(std::string(shape.name));
      // Enough for the joins that are looked up rather than searched. Each level of a nest doubles its run.
      const unsigned size = shape.name == "block" ? 200 : shape.unit == "levels" ? 5 : 40;
      const std::string ir = shape.program(target.dialect, size);
      const TargetRequest request = test::target(std::string(target.triple), std::string(target.cpu));
      const std::string assembly = test::compile_with_egc(ir, request);
      if (shape.name == "calls" && target.name == "x86")
        check_natively(ir, request, assembly);
      else
        test::check_assembly(ir, request, assembly, run::make_simulator, {.trials = 3});
    }
}

TEST_CASE("GPU kernels of hundreds of blocks run") {
  for (const bench::GrowthTarget& target : bench::growth_targets)
    for (const std::string shape : {"diamonds", "loops", "switch", "falls"}) {
      if (target.dialect == bench::Dialect::X86) continue;
      INFO(shape);
      const std::string ir = program_of(shape, target.dialect, shape == "falls" ? 500 : 300);
      const TargetRequest request = test::target(std::string(target.triple), std::string(target.cpu));
      test::check_assembly(ir, request, test::compile_with_egc(ir, request), run::make_simulator, {.trials = 1});
    }
}

TEST_CASE("a function so large that selection's memory is freed runs, and leaves the next as it was") {
  for (const bench::GrowthTarget& target : bench::growth_targets) {
    const TargetRequest request = test::target(std::string(target.triple), std::string(target.cpu));
    const std::string large = program_of("block", target.dialect, 40'000);
    const std::string small = llvm::join(llvm::split(program_of("diamonds", target.dialect, 9), "@f0"), "@g");
    const std::string assembly = test::compile_with_egc(large + small, request);
    test::check_assembly(large + small, request, assembly, run::make_simulator, {.trials = 1});
    CHECK(records_of(large + small, request).at(0).nodes > 1 << 16);
    CHECK(records_of(large + small, request).at(1).nodes == records_of(small, request).at(0).nodes);
  }
}

TEST_CASE("rules that never settle get less fuel as a function goes on") {
  const auto nodes = [](unsigned sums) {
    return records_of(program_of("recurrence", bench::Dialect::X86, sums), {}).at(0).nodes;
  };
  CHECK(nodes(20'400) - nodes(20'000) < nodes(400) / 2);
}

TEST_CASE("constants that recur far apart do not fill a GPU's registers") {
  const std::string ir = program_of("diamonds", bench::Dialect::Gcn, 1000);
  const std::string assembly = test::compile_with_egc(ir, test::target("amdgcn--", "gfx900"));
  CHECK(test::has(assembly, " s10,"));
  CHECK_FALSE(test::has(assembly, " s32,"));
}

TEST_CASE("thousands of divergent early exits are refused before selection") {
  CHECK(test::has(test::refusal(program_of("exits", bench::Dialect::Gcn, 4300), test::target("amdgcn--", "gfx900")),
                  "nest too deeply"));
}

TEST_CASE("the growth benchmark gives a row for each shape and target") {
  const bench::Table table = bench::measure_growth(
      {.compiler = EGC_BINARY_DIR "/egc", .shapes = {"live"}, .targets = {"evergreen"}, .sizes = 1});
  REQUIRE(table.rows.size() == 1);
  CHECK(table.rows[0][2] == "40 values");
  CHECK(std::stod(table.rows[0][4]) > 1);
}
