#include "tests/validate/support.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;
using validate::Status;

namespace {

const TargetRequest gfx900 = target("amdgcn--", "gfx900");

const std::string by_lane = "%i = call i32 @llvm.amdgcn.workitem.id.x()\n %to = getelementptr i32, PTR %p, i32 %i\n"
                            "%from = getelementptr i32, PTR %q, i32 %i\n %v = load i32, PTR %from\n";

/// Stores on one arm, and joins a value from each.
std::string diamond(std::string_view condition, std::string_view in_else = "%b = xor i32 %v, %y") {
  return by_lane + fmt::format(R"(%c = {}
    br i1 %c, label %then, label %else
  then:
    store volatile i32 %x, PTR %from
    %a = mul i32 %v, %x
    br label %join
  else:
    %w = load volatile i32, PTR %to
    {}
    br label %join
  join:
    %r = phi i32 [%a, %then], [%b, %else]
    store i32 %r, PTR %to)",
                               condition, in_else);
}

std::string counted_loop(std::string_view limit) {
  return by_lane + fmt::format(R"(br label %loop
  loop:
    %n = phi i32 [0, %0], [%next, %loop]
    %sum = phi i32 [%v, %0], [%more, %loop]
    %more = xor i32 %sum, %n
    store volatile i32 %more, PTR %to
    %next = add i32 %n, 1
    %again = icmp ult i32 %next, {}
    br i1 %again, label %loop, label %exit
  exit:)",
                               limit);
}

} // namespace

TEST_CASE("uniform and divergent branches are proved") {
  check_both_compilers(diamond("icmp ult i32 %x, %y"), Status::Proved);
  check_both_compilers(diamond("icmp ult i32 %v, %y"), Status::Proved);
  check_both_compilers(by_lane +
                           R"(switch i32 %v, label %end [i32 1, label %one i32 7, label %seven i32 8, label %seven]
  one:
    %u = icmp eq i32 %x, 5
    br i1 %u, label %seven, label %end
  seven:
    %r = phi i32 [%x, %one], [%y, %0], [%y, %0]
    store i32 %r, PTR %to
    br label %end
  end:)",
                       Status::Proved);
}

TEST_CASE("a fault on a path that few inputs take is refuted") {
  const std::string rare = "icmp ne i32 %v, 1234567891";
  check_gcn_pair(diamond(rare), diamond(rare, "%b = or i32 %v, %y"), Status::Refuted, "instead of");
  check_gcn_pair(diamond(rare), diamond("icmp ne i32 %v, 1234567892"), Status::Refuted);
  check_gcn_pair(diamond(rare), replaced(diamond(rare), "load volatile", "load"), Status::Refuted, "volatile");
}

TEST_CASE("undefined behaviour excuses only the inputs that reach it") {
  const std::string guarded = by_lane + R"(%c = icmp eq i32 %v, 1234567891
    br i1 %c, label %rare, label %end
  rare:
    RARE
  end:
    store i32 %v, PTR %to)";
  const std::string unreachable = replaced(guarded, "RARE", "unreachable"),
                    returning = replaced(guarded, "RARE", "ret void");
  check_gcn_pair(unreachable, returning, Status::Proved);
  check_gcn_pair(returning, unreachable, Status::Refuted);
  check_gcn_pair(unreachable, replaced(returning, "1234567891", "1234567892"), Status::Refuted);
}

TEST_CASE("code that is right only for a lane alone is not proved") {
  const std::string ir = module_of(gfx900, diamond("icmp ult i32 %v, %y")), code = compile_with_egc(ir, gfx900);
  check_verdict(gfx900, ir, code, Status::Proved);
  // The branch then lets all lanes through if any one passes.
  const std::string unmasked = replaced(code, "s_and_saveexec_b64", "s_cbranch_vccz .Lend\n s_or_saveexec_b64");
  const std::string assembly = replaced(unmasked, "s_endpgm", "s_nop 0\n.Lend:\n s_endpgm");
  CHECK(validate::validate_module(read_text_for(ir, gfx900), assembly, {.trials = 0})[0].status != Status::Proved);
}

TEST_CASE("a short loop is unrolled, and a long one only tested") {
  check_both_compilers(counted_loop("40"), Status::Proved);
  check_gcn_pair(counted_loop("40"), counted_loop("41"), Status::Refuted);
  check_both_compilers(counted_loop("%x"), Status::Tested, "loop");
}

TEST_CASE("a kernel that never ends is compared on its first iterations") {
  const std::string endless = replaced(counted_loop("5"), "br i1 %again", "br i1 true");
  check_gcn_pair(endless, endless, Status::Tested, "iterations");
  check_gcn_pair(endless, replaced(endless, "xor", "add"), Status::Unsupported, "no well-defined input");
}

TEST_CASE("calls are followed") {
  const std::string ir =
      module_of(gfx900, by_lane + "%r = call i32 @g(i32 %v, PTR %to)\n store i32 %r, PTR %from") + R"(
  define internal i32 @g(i32 %a, ptr addrspace(1) %to) {
    %c = icmp eq i32 %a, 1234567891
    br i1 %c, label %early, label %late
  early:
    ret i32 1
  late:
    store i32 %a, ptr addrspace(1) %to
    ret i32 2
  })";
  check_verdict(gfx900, ir, compile_with_egc(ir, gfx900), Status::Proved);
  check_verdict(gfx900, ir, compile_with_egc(replaced(ir, "ret i32 1", "ret i32 3"), gfx900), Status::Refuted);
}

TEST_CASE("no access passes a barrier") {
  const std::string barrier = "call void @llvm.amdgcn.s.barrier()\n", store = "store i32 %x, PTR %p\n";
  const std::string load = "%v = load i32, PTR %q\n", use = "store i32 %v, PTR %p\n";
  check_both_compilers(store + barrier + load + use, Status::Proved);
  check_gcn_pair(store + barrier, barrier + store, Status::Tested);
  check_gcn_pair(barrier + load + use, load + barrier + use, Status::Tested);
  check_gcn_pair(store + barrier, store, Status::Tested, "barrier");
}

TEST_CASE("an atomic update stays one") {
  const std::string atomic = "%v = atomicrmw add PTR %q, i32 %x monotonic\n", use = "store i32 %v, PTR %p\n";
  check_gcn_pair(atomic + use, atomic + use, Status::Proved);
  check_gcn_pair(atomic + use,
                 "%v = load volatile i32, PTR %q\n %s = add i32 %v, %x\n store volatile i32 %s, PTR %q\n" + use,
                 Status::Tested, "atomic");
}

TEST_CASE("a stored address of an alloca may be any, and excuses no other fault") {
  const std::string body = R"(%s = alloca i32, addrspace(5)
    store ptr addrspace(5) %s, PTR %q
    %rare = icmp eq i32 %x, 1234567891
    %r = select i1 %rare, i32 1, i32 %x
    store i32 %r, PTR %p)";
  check_gcn_pair(body, body, Status::Tested);
  check_gcn_pair(body, replaced(body, "i32 1, i32 %x", "i32 1, i32 %y"), Status::Refuted);
}

TEST_CASE("stack slots and constant tables are indexed") {
  const std::string slot = by_lane + R"(%s = alloca [4 x i32], addrspace(5)
    store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %s, align 4
    %a = getelementptr i32, ptr addrspace(5) %s, i32 %x
    store i32 %y, ptr addrspace(5) %a
    %b = getelementptr i32, ptr addrspace(5) %s, i32 %v
    %r = load i32, ptr addrspace(5) %b
    store i32 %r, PTR %to)";
  check_gcn_pair(slot, slot, Status::Proved);
  check_gcn_pair(slot, replaced(slot, "i32 3,", "i32 5,"), Status::Refuted);

  const std::string table = module_of(gfx900, by_lane + R"(%a = getelementptr i16, ptr addrspace(4) @t, i32 %v
    %r = load i16, ptr addrspace(4) %a
    store i16 %r, PTR %to)") +
                            "\n@t = internal addrspace(4) constant [5 x i16] [i16 2, i16 3, i16 5, i16 7, i16 11]";
  check_verdict(gfx900, table, compile_with_egc(table, gfx900), Status::Proved);
  check_verdict(gfx900, table, compile_with_egc(replaced(table, "i16 7", "i16 8"), gfx900), Status::Refuted, "",
                {.trials = 0});
}
