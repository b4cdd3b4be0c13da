// What the commands themselves cost.

#include "bench/compare.h"
#include "bench/flags.h"
#include "bench/measure/usage.h"
#include "bench/output/table.h"
#include "bench/tools/steps.h"
#include "bench/tools/suites.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::bench {

namespace {

Usage usage_of(const Flags& command) {
  Usage usage = measure_usage(command, time_limit);
  check_success(command, usage.process);
  return usage;
}

/// Without the wrapper that measures memory, which takes as long as egc's start.
double mean_milliseconds(const Flags& command) {
  constexpr unsigned runs = 200;
  double seconds = 0;
  for (unsigned run = 0; run < runs; ++run) seconds += must_run(command).seconds;
  return 1000 * seconds / runs;
}

/// Of the least elapsed times, since the machine's other work only adds to them.
double gain_of_two_threads(Flags command) {
  constexpr unsigned runs = 9;
  std::array<double, 2> least{time_limit, time_limit};
  command.emplace_back();
  for (unsigned run = 0; run < 2 * runs; ++run) {
    command.back() = fmt::format("-j{}", run % 2 + 1);
    least[run % 2] = std::min(least[run % 2], usage_of(command).elapsed_seconds);
  }
  return least[0] / least[1];
}

/// Nine instructions a round, with a load and a store.
std::string hashing_loop(bool is_kernel) {
  return fmt::format(R"(define {0} void @hash({1} %words, i32 %rounds) {{
    entry:
      br label %loop
    loop:
      %round = phi i32 [0, %entry], [%next, %loop]
      %hash = phi i32 [1, %entry], [%mixed, %loop]
      %index = and i32 %round, 255
      %at = getelementptr i32, {1} %words, i32 %index
      %word = load i32, {1} %at
      %product = mul i32 %hash, 31
      %mixed = xor i32 %product, %word
      store i32 %mixed, {1} %at
      %next = add i32 %round, 1
      %again = icmp ult i32 %next, %rounds
      br i1 %again, label %loop, label %end
    end:
      ret void
    }})",
                     is_kernel ? "amdgpu_kernel" : "", is_kernel ? "ptr addrspace(1)" : "ptr");
}

} // namespace

Blocks measure_resources(const Places& places) {
  const TempDirectory folder;
  const std::string empty = folder.write("empty.ll", "");
  const Compiler egc = describe_egc("", places.programs + "/egc"), llc = describe_llc("");
  Table table{{"CPU", "Empty module, ms", "llc", "Peak memory, MB", "llc", "Speed-up with `-j 2`"}};
  for (const Suite& suite : corpus(places)) {
    const std::string module = folder.write("corpus.ll", link_into_one(suite.files));
    const auto command = [&](const Compiler& compiler, const std::string& input) {
      Flags flags = compiler.command(target_for_cpu(suite.cpus.back(), {}));
      llvm::append_range(flags, Flags{input, "-o", "/dev/null"});
      return flags;
    };
    const auto start = [&](const Compiler& compiler) {
      return ratio_text(mean_milliseconds(command(compiler, empty)), 1);
    };
    const auto peak = [&](const Compiler& compiler) {
      return ratio_text(usage_of(command(compiler, module)).megabytes, 0);
    };
    table.rows.push_back({suite.cpus.back(), start(egc), start(llc), peak(egc), peak(llc),
                          ratio_text(gain_of_two_threads(command(egc, module)), 2)});
  }
  return {{"resources", table.markdown()}};
}

Blocks measure_commands(const Places& places) {
  const TempDirectory folder;
  const std::string examples = EGC_SOURCE_DIR "/examples/";
  Table table{{"Command", "Input", "Seconds"}};
  const auto run = [&](Flags command) {
    command.insert(command.begin(), places.programs + "/egc");
    return must_run(command).seconds;
  };
  const auto time = [&](std::string_view words, std::string input, const Flags& arguments) {
    Flags command = split_words(words);
    llvm::append_range(command, arguments);
    table.rows.push_back({fmt::format("`{}`", words), std::move(input), fmt::format("{:.3f}", run(command))});
  };

  time("prove --cold", "The rules of `generic/algebra.egr`", {"--only=generic/algebra.egr"});
  run({"prove"});
  time("prove", "All the rules, with their proofs cached", {});
  time("verify", "`overflow.ll`, for gfx900", {examples + "overflow.ll", "-mtriple=amdgcn--", "-mcpu=gfx900"});
  time("compare", "`overflow.ll`, for gfx900", {examples + "overflow.ll", "-mcpu=gfx900"});
  for (const Suite& suite : corpus(places)) {
    const std::string& cpu = suite.cpus.back();
    Flags files = suite.files;
    files.push_back("-mcpu=" + cpu);
    time("compare", "The corpus, for " + cpu, files);
    const std::string loop = folder.write("loop.ll", hashing_loop(suite.name != "x86-64"));
    for (const auto& [rounds, title] : {std::pair("1", "One round"), {"1000000", "A million rounds"}}) {
      Flags arguments = target_for_cpu(cpu, {});
      llvm::append_range(arguments, Flags{loop, "256xi32:3", rounds});
      if (suite.name == "x86-64") time("run", fmt::format("{} of a loop", title), arguments);
      time("run --simulate", fmt::format("{} of a loop, on {}", title, cpu), arguments);
    }
  }
  return {{"commands", table.markdown()}};
}

} // namespace egc::bench
