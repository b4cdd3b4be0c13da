#include "core/fatal.h"
#include "isel/pipeline.h"
#include "tests/support/process.h"
#include "verify/fuzz/fuzz.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sys/wait.h>
#include <unistd.h>

using namespace egc;

namespace {

constexpr unsigned function_count = 24;

/// Random functions, with two that fail among them: one as it is read, and one as it is compiled.
std::string random_module(const TargetOptions& cpu) {
  const fuzz::Vocabulary vocabulary = fuzz::vocabulary_for(cpu);
  const char* convention = vocabulary.kind == fuzz::Vocabulary::Function ? "" : "amdgpu_kernel";
  std::string text;
  for (unsigned i = 0; i < function_count; ++i) {
    fuzz::Choices choices(i);
    text += fuzz::generate_function(fmt::format("f{:02}", i), vocabulary, choices);
    if (i == 9) text += fmt::format("define {} void @no_cpu() \"target-cpu\"=\"none\" {{ ret void }}\n", convention);
    if (i == 11) text += fmt::format("define {} void @unread(<vscale x 1 x i8> %x) {{ ret void }}\n", convention);
  }
  return text;
}

std::vector<std::string> names_in(const CompiledModule& compiled) {
  std::vector<std::string> names;
  for (const FunctionRecord& record : compiled.records) names.push_back(record.name);
  return names;
}

unsigned recurse(unsigned depth) {
  return depth == 0 ? 0 : 1 + recurse(depth - 1);
}

/// For a function with a CPU of its own, the main thread waits and any other exhausts its stack.
std::unique_ptr<Target> make_target_or_overflow(const Library& library, const TargetOptions& options) {
  if (options.cpu == "core2") gettid() == getpid() ? sleep(30) : recurse(-1);
  return backend_for(options.triple).make_target(library, options);
}

} // namespace

TEST_CASE("the code, errors and records are the same on any number of threads") {
  for (const char* name : {"gfx900", "cypress", "penryn"}) {
    const TargetOptions& cpu = fuzz::cpu_named(name);
    const TargetedModule source = read_text_for(random_module(cpu), {"", cpu});
    for (const bool keep_going : {true, false}) {
      const auto compile = [&](unsigned jobs) {
        return compile_module(
            source.module, source.backend, source.library,
            {.target = source.options, .keep_going = keep_going, .jobs = jobs, .explain = !keep_going, .record = true});
      };
      const CompiledModule alone = compile(1);
      CAPTURE(cpu.cpu);
      REQUIRE(alone.errors.size() == (keep_going ? 2 : 1));
      CHECK(alone.errors[0].find("'no_cpu'") != std::string::npos);
      CHECK(alone.records.size() >= (keep_going ? function_count : 10));
      for (const unsigned jobs : {2, 7}) {
        const CompiledModule together = compile(jobs);
        CHECK(together.errors == alone.errors);
        CHECK(names_in(together) == names_in(alone));
        CHECK((together.assembly == alone.assembly));
      }
    }
  }
}

TEST_CASE("-j changes neither the output nor what is printed about the functions") {
  const auto compile = [ir = random_module(fuzz::cpu_named("penryn"))](const char* jobs, const char* option) {
    return test::run_process({std::string(EGC_BINARY_DIR) + "/egc", "compile", "--keep-going", jobs, option}, ir);
  };
  for (const char* option : {"-filetype=obj", "--dump"}) {
    const ProcessResult alone = compile("-j1", option), together = compile("-j3", option);
    CHECK(together.status == 1);
    CHECK_FALSE(together.output.empty());
    CHECK((together.output == alone.output));
    CHECK((together.errors == alone.errors));
  }
  CHECK(compile("-j0", "-O2").status == 2);
}

TEST_CASE("a thread that exhausts its stack ends the program with a message") {
  std::string text;
  for (unsigned i = 0; i < 1000; ++i)
    text += fmt::format("define void @f{}() \"target-cpu\"=\"core2\" {{ ret void }}\n", i);
  const TargetedModule source = read_text_for(text, {});
  Backend backend = source.backend;
  backend.make_target = make_target_or_overflow;
  const TempDirectory folder;
  const pid_t child = fork();
  if (child == 0) {
    std::ignore = std::freopen(folder.path("errors").c_str(), "w", stderr);
    report_fatal_errors();
    compile_module(source.module, backend, source.library, {.target = source.options, .jobs = 2});
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(status == W_EXITCODE(1, 0));
  CHECK(read_file(folder.path("errors")).starts_with("egc: the input nests deeper"));
}
