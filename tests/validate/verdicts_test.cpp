// Each case validates one body against the code of another, so that it holds for every target.

#include "tests/validate/support.h"

#include <doctest/doctest.h>
#include <llvm/Support/raw_ostream.h>

using namespace egc;
using test::check_verdict, test::module_of, test::replaced;
using validate::Status;

namespace {

const TargetRequest gfx900 = test::target("amdgcn--", "gfx900"), cypress = test::target("r600--", "cypress"),
                    x86 = test::target("x86_64-unknown-linux", "x86-64");

void check_pair(std::string_view source, std::string_view compiled, Status status, const char* detail = "",
                const validate::Options& options = {}, std::string_view pointer_attribute = "") {
  for (const TargetRequest& target : {gfx900, cypress, x86})
    check_verdict(target, module_of(target, source, pointer_attribute),
                  test::compile_with_egc(module_of(target, compiled), target), status, detail, options);
}

/// Code for the second refines the first, but not the other way round.
void check_refines(std::string_view loose, std::string_view strict, const char* detail = "") {
  check_pair(loose, strict, Status::Proved);
  check_pair(strict, loose, Status::Refuted, detail);
}

const std::string rarely = "%rare = icmp eq i32 %x, 1234567891\n", store_x = "store i32 %x, PTR %p\n";

} // namespace

TEST_CASE("a difference on one input in 2^32 is refuted with that input") {
  check_pair(store_x, rarely + "%r = select i1 %rare, i32 7, i32 %x\n store i32 %r, PTR %p", Status::Refuted,
             "are 07000000");
  check_pair(store_x, rarely + "%to = getelementptr i32, PTR %p, i1 %rare\n store i32 %x, PTR %to", Status::Refuted,
             "%x = 1234567891");
}

TEST_CASE("reads and writes beyond the IR's are refuted, though no value changes") {
  const std::string load = "%v = load i32, PTR %q\n", next = "%n = getelementptr i32, PTR %q, i1 %rare\n";
  check_pair(load, load + "store volatile i32 %v, PTR %q", Status::Refuted, "which the IR does not");
  check_pair(load, rarely + next + "%w = load volatile i32, PTR %n", Status::Refuted, "%x = 1234567891");
}

TEST_CASE("a volatile access must stay, on every input") {
  const std::string load = "%v = load volatile i32, PTR %q\n", other = "%w = load volatile i32, PTR %p\n";
  check_pair(load + other, load + other, Status::Proved);
  check_pair(load + other, other + load, Status::Refuted, "volatile", {.trials = 0});
  check_pair(load + store_x, store_x, Status::Refuted, "volatile", {.trials = 0});
}

TEST_CASE("pointers may alias unless the IR says otherwise") {
  const std::string load = "%v = load i32, PTR %q\n", last = "store i32 %v, PTR %p\n",
                    first = "%n = getelementptr i32, PTR %p, i32 1\n store i32 %x, PTR %n\n";
  check_pair(first + load + last, load + first + last, Status::Refuted, "instead of");
  check_pair(first + load + last, load + first + last, Status::Proved, "", {}, "noalias");
  const std::string other = "store i32 %y, PTR %q\n";
  check_pair(store_x + other, other + store_x, Status::Refuted, "instead of");
  check_pair(store_x + other, other + store_x, Status::Proved, "", {}, "noalias");
}

TEST_CASE("an alignment above 64 keeps accesses apart") {
  const std::string first = "%n = getelementptr i8, PTR %p, i32 64\n store i32 %x, PTR %n\n";
  for (const auto& [alignment, status] : {std::pair(64, Status::Refuted), std::pair(128, Status::Proved)}) {
    const std::string load = fmt::format("%v = load i32, PTR %q, align {}\n", alignment),
                      last = fmt::format("store i32 %v, PTR %p, align {}\n", alignment);
    check_pair(first + load + last, load + first + last, status);
  }
}

TEST_CASE("poison, padding and undefined behaviour leave the code free") {
  auto after_increment = [](const char* flags, const char* result) {
    return fmt::format("%a = add {} i32 %x, 1\n %c = icmp sgt i32 %a, %x\n %r = zext i1 {} to i32\n"
                       "store i32 %r, PTR %p",
                       flags, result);
  };
  check_pair(after_increment("nsw", "%c"), after_increment("", "true"), Status::Proved);
  check_pair(after_increment("", "%c"), after_increment("", "true"), Status::Refuted, "%x = 2147483647");
  check_pair("%b = trunc i32 %x to i3\n store i3 %b, PTR %p", "%b = trunc i32 %x to i8\n store i8 %b, PTR %p",
             Status::Proved);
  check_refines("%b = load i1, PTR %q\n %r = zext i1 %b to i8\n store i8 %r, PTR %p",
                "%b = load i8, PTR %q\n %r = and i8 %b, 1\n store i8 %r, PTR %p");
}

TEST_CASE("code may not rely on more alignment than the IR states") {
  for (const TargetRequest& target : {gfx900, cypress})
    check_verdict(target, module_of(target, "store i32 %x, PTR %p, align 1"),
                  test::compile_with_egc(module_of(target, store_x), target), Status::Refuted, "");
  const std::string unaligned = "%v = load i64, PTR %q, align 1\n store i64 %v, PTR %p, align 1";
  check_pair(unaligned, unaligned, Status::Proved);
}

TEST_CASE("a check says so when no input is defined, and finds the one that is") {
  check_pair("store i32 %x, PTR poison", store_x, Status::Proved, "the check is empty");
  const std::string source = rarely + "%to = select i1 %rare, PTR %p, PTR poison\n store i32 %x, PTR %to";
  check_pair(source, "store i32 1234567891, PTR %p", Status::Proved);
  check_pair(source, "store i32 1234567892, PTR %p", Status::Refuted, "%x = 1234567891");
}

TEST_CASE("a choice between two stack slots is followed") {
  const std::string body = "%a = alloca i32\n %b = alloca i32\n store i32 1, ptr %a\n store i32 2, ptr %b\n" + rarely +
                           "%to = select i1 %rare, ptr %a, ptr %b\n store volatile i32 %y, ptr %to\n"
                           "%v = load i32, ptr %b\n store i32 %v, PTR %p";
  const std::string ir = module_of(x86, body);
  check_verdict(x86, ir, test::compile_with_egc(ir, x86), Status::Proved);
  check_verdict(x86, ir, test::compile_with_egc(replaced(ir, "i32 2,", "i32 3,"), x86), Status::Refuted, "1234567891");
}

TEST_CASE("wide products are proved") {
  const std::string body = "%a = load i64, PTR %p\n %b = load i64, PTR %q\n %m = mul i64 %a, %b\n"
                           "%s = add i64 %m, %a\n %r = mul i64 %s, %b\n store i64 %r, PTR %p";
  check_pair(body, body, Status::Proved);
}

TEST_CASE("a uniform condition stays uniform through a lane mask") {
  const std::string body = "%v = load i64, PTR %q\n %a = call i64 @llvm.smin(i64 %v, i64 65536)\n"
                           "%b = call i64 @llvm.smax(i64 %a, i64 -65536)\n store i64 %b, PTR %p";
  check_pair(body, body, Status::Proved);
}

TEST_CASE("what the solver cannot finish is only tested") {
  check_pair("%s = add i32 %x, %y\n %d = sub i32 %x, %y\n %r = mul i32 %s, %d\n store i32 %r, PTR %p",
             "%a = mul i32 %x, %x\n %b = mul i32 %y, %y\n %r = sub i32 %a, %b\n store i32 %r, PTR %p", Status::Tested,
             "budget", {.budget = 200'000});
}

TEST_CASE("an example that cannot be replayed is neither a refutation nor a proof") {
  const std::string wrong = "%g = call i32 @llvm.amdgcn.workgroup.id.x()\n %far = icmp eq i32 %g, 1000000\n"
                            "%r = select i1 %far, i32 0, i32 %x\n store i32 %r, PTR %p";
  check_verdict(gfx900, module_of(gfx900, store_x), test::compile_with_egc(module_of(gfx900, wrong), gfx900),
                Status::Tested, "could not rule out");
}

TEST_CASE("a check that runs out of memory proves nothing") {
  struct Exhausted final : llvm::raw_ostream {
    Exhausted() : raw_ostream(/*unbuffered=*/true) {}
    void write_impl(const char*, std::size_t) override { throw std::bad_alloc(); }
    std::uint64_t current_pos() const override { return 0; }
  } trace;
  check_pair(store_x, store_x, Status::Unsupported, "bad_alloc", {.run = {.trace = &trace}});
}

TEST_CASE("edits of the assembly") {
  const std::string ir = module_of(gfx900, store_x), assembly = test::compile_with_egc(ir, gfx900);
  check_verdict(gfx900, ir, replaced(assembly, "s_waitcnt lgkmcnt(0)", "s_nop 0"), Status::Refuted, "wait");
  check_verdict(gfx900, ir, replaced(assembly, "s_endpgm", "s_sleep 1\n s_endpgm"), Status::Unsupported, "s_sleep 1");
  check_verdict(gfx900, ir, "", Status::Unsupported, "no kernel");
  // Only the first lane would store its value.
  const std::string by_lane = module_of(gfx900, "%i = call i32 @llvm.amdgcn.workitem.id.x()\n"
                                                "%to = getelementptr i32, PTR %p, i32 %i\n store i32 %i, PTR %to");
  std::string first_lane = test::compile_with_egc(by_lane, gfx900);
  first_lane.insert(first_lane.find("s_load"), "v_readfirstlane_b32 s7, v0\n s_nop 4\n v_mov_b32_e32 v0, s7\n");
  check_verdict(gfx900, by_lane, first_lane, Status::Refuted, "", {.trials = 0});
}

TEST_CASE("another compiler's code is not refuted for relying on a promise that egc does not read") {
  const std::string_view ir = "define i32 @f(ptr %p) {\n  %x = load i32, ptr %p, !range !0\n  %y = and i32 %x, 255\n"
                              "  ret i32 %y\n}\n!0 = !{i32 0, i32 200}\n";
  const std::string unmasked = "f:\n\tmovl (%rdi), %eax\n\tretq\n";
  check_verdict(x86, std::string(ir), unmasked, Status::Unsupported, "!range", {.is_own_code = false});
  check_verdict(x86, std::string(ir), unmasked, Status::Refuted, "result 0");
}
