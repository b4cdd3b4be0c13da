// Flat pointers to private memory.

#include "tests/validate/support.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;
using validate::Status;

namespace {

/// %slot is the flat address of four words, and %other that of %q.
const std::string pointers = R"(%s = alloca [4 x i32], align 16, addrspace(5)
    store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %s
    %slot = addrspacecast ptr addrspace(5) %s to ptr
    %other = addrspacecast PTR %q to ptr
    %rare = icmp eq i32 %x, 1234567891
)";

void check_pair(const std::string& source, const std::string& compiled, Status status, const char* detail = "") {
  for (const char* cpu : {"tonga", "gfx900"}) {
    const TargetRequest gpu = target("amdgcn--", cpu);
    check_verdict(gpu, module_of(gpu, pointers + source), compile_with_egc(module_of(gpu, pointers + compiled), gpu),
                  status, detail, {.trials = 1});
  }
}

const std::string chosen = R"(%either = select i1 %rare, ptr %slot, ptr %other
    %second = getelementptr i32, ptr %either, i32 1
    store volatile i32 %y, ptr %second
    %v = load volatile <2 x i32>, ptr %either
    store <2 x i32> %v, PTR %p)";

} // namespace

TEST_CASE("a choice between a private and a global pointer is followed both ways") {
  check_pair(chosen, chosen, Status::Proved);
  check_pair(chosen, "store volatile i32 7, ptr %slot\n" + chosen, Status::Refuted, "%x = 1234567891");
  check_pair(chosen, replaced(chosen, "ptr %slot, ptr %other", "ptr %other, ptr %other"), Status::Refuted,
             "%x = 1234567891");
}

TEST_CASE("a flat pointer to a slot is indexed") {
  const std::string indexed = "%at = getelementptr i32, ptr %slot, i32 %y\n %v = load volatile i32, ptr %at\n"
                              "store i32 %v, PTR %p";
  check_pair(indexed, indexed, Status::Proved);
  check_pair(indexed, "store volatile i32 7, ptr %slot\n" + indexed, Status::Refuted, "%y = 0");
}

TEST_CASE("a flat pointer that has been through memory may still be private") {
  const std::string kept = R"(%home = alloca ptr, addrspace(5)
    store volatile ptr %slot, ptr addrspace(5) %home
    %again = load volatile ptr, ptr addrspace(5) %home
    %v = load i32, ptr %again
    %r = select i1 %rare, i32 %v, i32 %y
    store i32 %r, PTR %p)";
  check_pair(kept, kept, Status::Proved);
  check_pair(kept, replaced(kept, "i32 %v, i32 %y", "i32 0, i32 %y"), Status::Refuted, "%x = 1234567891");
}

TEST_CASE("flat_scratch must be set, though few inputs need it") {
  const TargetRequest gpu = target("amdgcn--", "gfx900");
  const std::string ir = module_of(gpu, pointers + chosen);
  check_verdict(gpu, ir, replaced(compile_with_egc(ir, gpu), "s_mov_b32 flat_scratch_lo", "s_mov_b32 m0"),
                Status::Refuted, "flat_scratch", {.trials = 1});
}
