#include "tests/support/compile.h"
#include "tests/support/process.h"
#include "verify/validate/validator.h"

#include <doctest/doctest.h>

using namespace egc;
using validate::Status;

namespace {

constexpr const char* gpu_files[] = {"load-constant-i8", "load-local-i1", "saddo", "uitofp.f16"};

TargetRequest gpu(const std::string& cpu) {
  return test::target(cpu == "cypress" || cpu == "redwood" ? "r600--" : "amdgcn--", cpu);
}

void check_all(const std::string& ir, const TargetRequest& target, const std::string& assembly, Status status,
               const validate::Options& options = {}) {
  const TargetedModule source = read_text_for(ir, target);
  const std::vector<validate::Verdict> verdicts = validate::validate_module(source, assembly, options);
  REQUIRE(!verdicts.empty());
  for (unsigned i = 0; i < verdicts.size(); ++i) {
    INFO(source.module.name(i), " on ", target.options.cpu, ": ", verdicts[i].detail);
    CHECK(verdicts[i].status == status);
    CHECK(verdicts[i].detail.empty() == (status == Status::Proved));
  }
}

} // namespace

TEST_CASE("egc's code for every reference function is proved") {
  const auto folder = test::shared_path("reference");
  if (!folder) return;
  auto check = [&](const char* name, const TargetRequest& target) {
    const std::string ir = test::read_file(*folder + "/" + name + ".ll");
    check_all(ir, target, test::compile_with_egc(ir, target), Status::Proved);
  };
  for (const char* name : gpu_files)
    for (const char* cpu : {"tahiti", "tonga", "fiji", "gfx900", "cypress", "redwood"}) check(name, gpu(cpu));
  for (const char* cpu : {"x86-64", "penryn"}) check("extract-last-active", test::target("x86_64-unknown-linux", cpu));
}

TEST_CASE("llc's code for the reference kernels is proved, but for a missing program end") {
  const auto folder = test::shared_path("reference");
  if (!folder) return;
  for (const std::string name : gpu_files)
    for (const std::string cpu : {"tahiti", "tonga", "gfx900", "cypress"}) {
      const std::string ir = test::read_file(*folder + "/" + name + ".ll");
      const std::string assembly = test::compile_with_llc(ir, gpu(cpu));
      const bool lacks_end = cpu == "cypress" && name == "load-local-i1";
      if (lacks_end) check_all(ir, gpu(cpu), assembly, Status::Refuted);
      check_all(ir, gpu(cpu), assembly, Status::Proved, {.run = {.assume_end = lacks_end}});
    }
}

TEST_CASE("the faults of llc that docs/validation.md lists are refuted") {
  const std::string ir = test::read_file(EGC_SOURCE_DIR "/examples/llc-faults.ll");
  check_all(ir, gpu("tahiti"), test::compile_with_llc(ir, gpu("tahiti")), Status::Refuted);
  check_all(ir, gpu("tahiti"), test::compile_with_egc(ir, gpu("tahiti")), Status::Proved);
}

TEST_CASE("llc may split a volatile vector, and egc may not") {
  const std::string ir = R"(define amdgpu_kernel void @f(ptr addrspace(1) %p, <4 x i8> %v) {
    %r = add <4 x i8> %v, %v
    store volatile <4 x i8> %r, ptr addrspace(1) %p
    ret void })";
  const std::string assembly = test::compile_with_llc(ir, gpu("tahiti"));
  check_all(ir, gpu("tahiti"), assembly, Status::Refuted);
  check_all(ir, gpu("tahiti"), assembly, Status::Proved, {.is_own_code = false});
}
