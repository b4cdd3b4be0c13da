// Branches, loops and calls. Each kernel runs with its conditions uniform, and again with them divergent.

#include "tests/gcn/support.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

namespace egc::test {

namespace {

/// A kernel in which `%x` and `%y` are small inputs, `%s` is a uniform one, and `%out` is the work-item's own word.
std::string kernel(std::string_view body, bool divergent) {
  return fmt::format(R"(
    define amdgpu_kernel void @f(ptr addrspace(1) noalias %results, ptr addrspace(1) noalias %inputs, i32 %any) {{
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %out = getelementptr i32, ptr addrspace(1) %results, i32 %id
      %in = getelementptr i32, ptr addrspace(1) %inputs, i32 {}
      %word = load i32, ptr addrspace(1) %in
      %x = and i32 %word, 7
      %high = lshr i32 %word, 3
      %y = and i32 %high, 7
      %s = and i32 %any, 3
      {}
    }})",
                     divergent ? "%id" : "0", body);
}

/// Gives gfx900's code for the divergent kernel.
std::string check_flow(std::string_view body, const std::string& callees = "") {
  check_kernels(kernel(body, false) + callees, amdgcn("tonga"));
  check_kernels(kernel(body, true) + callees, amdgcn("tahiti"));
  return check_kernels(kernel(body, true) + callees, amdgcn("gfx900"));
}

void check_refused(std::string_view ir, const char* cause) {
  CHECK_THROWS_WITH(compile_with_egc(ir, amdgcn("gfx900")), doctest::Contains(cause));
}

constexpr std::string_view if_else = R"(
    %c = icmp ult i32 %x, %y
    br i1 %c, label %a, label %b
  a:
    store volatile i32 1, ptr addrspace(1) %out
    %p = icmp eq i32 %x, 2
    br label %join
  b:
    store volatile i32 2, ptr addrspace(1) %out
    %q = icmp eq i32 %y, 3
    br label %join
  join:
    %v = phi i32 [%s, %a], [%y, %b]
    %bit = phi i1 [%p, %a], [%q, %b]
    %r = select i1 %bit, i32 77, i32 %v
    store volatile i32 %r, ptr addrspace(1) %out
    ret void)";

} // namespace

TEST_CASE("both arms of a branch give their values and conditions to the join") {
  CHECK(count_instructions(check_flow(if_else), "s_and_saveexec") == 1);
}

TEST_CASE("a uniform branch leaves exec alone") {
  CHECK(check_kernels(kernel(if_else, false), amdgcn("gfx900")).find("saveexec") == std::string::npos);
}

TEST_CASE("short arms become selects") {
  const std::string code = check_flow(R"(
    %c = icmp ult i32 %x, %y
    br i1 %c, label %a, label %join
  a:
    %sum = add i32 %x, %s
    %d = icmp eq i32 %sum, 4
    br i1 %d, label %b, label %join
  b:
    br label %join
  join:
    %v = phi i32 [%y, %entry], [%sum, %a], [9, %b]
    store i32 %v, ptr addrspace(1) %out
    ret void)");
  CHECK(code.find("exec") == std::string::npos);
}

TEST_CASE("a lane keeps the values of its own last round of a loop") {
  check_flow(R"(
    br label %loop
  loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %next = add i32 %i, 1
    %odd = trunc i32 %next to i1
    %scaled = mul i32 %next, %any
    %again = icmp ult i32 %next, %x
    br i1 %again, label %loop, label %after
  after:
    %r = select i1 %odd, i32 %scaled, i32 %i
    store i32 %r, ptr addrspace(1) %out
    ret void)");
}

TEST_CASE("nested loops may be left and repeated from anywhere") {
  check_flow(R"(
    br label %outer
  outer:
    %i = phi i32 [0, %entry], [%i1, %inner.done], [%i1, %skip]
    %sum = phi i32 [%s, %entry], [%t, %inner.done], [%j, %skip]
    %i1 = add i32 %i, 1
    %more = icmp ult i32 %i, %x
    br i1 %more, label %inner, label %finish
  inner:
    %j = phi i32 [%i, %outer], [%j1, %latch]
    %acc = phi i32 [%sum, %outer], [%t, %latch]
    %t = xor i32 %acc, %j
    %found = icmp eq i32 %t, 6
    br i1 %found, label %escape, label %skip
  skip:
    store volatile i32 %t, ptr addrspace(1) %out
    %same = icmp eq i32 %j, %s
    br i1 %same, label %outer, label %latch
  latch:
    store volatile i32 %j, ptr addrspace(1) %out
    %j1 = add i32 %j, 1
    %again = icmp ult i32 %j1, %y
    br i1 %again, label %inner, label %inner.done
  inner.done:
    br label %outer
  escape:
    %both = mul i32 %j, %i1
    store volatile i32 %both, ptr addrspace(1) %out
    ret void
  finish:
    store volatile i32 %sum, ptr addrspace(1) %out
    ret void)");
}

TEST_CASE("a uniform and a divergent branch may share a block") {
  check_flow(R"(
    %u = icmp ult i32 %s, 2
    br i1 %u, label %test, label %b
  test:
    store volatile i32 5, ptr addrspace(1) %out
    %c = icmp ult i32 %x, %y
    br i1 %c, label %a, label %b
  a:
    store volatile i32 %y, ptr addrspace(1) %out
    br label %join
  b:
    %from = phi i32 [10, %entry], [20, %test]
    store volatile i32 %from, ptr addrspace(1) %out
    br label %join
  join:
    %v = phi i32 [%x, %a], [%from, %b]
    store volatile i32 %v, ptr addrspace(1) %out
    ret void)");
}

TEST_CASE("the cases of a switch may share targets and fall through") {
  check_flow(R"(
    switch i32 %x, label %join [i32 0, label %a  i32 1, label %a  i32 5, label %a  i32 2, label %b  i32 3, label %c
                                i32 4, label %join  i32 9, label %never]
  a:
    store volatile i32 1, ptr addrspace(1) %out
    br label %b
  b:
    %w = phi i32 [%y, %entry], [%s, %a]
    store volatile i32 %w, ptr addrspace(1) %out
    br label %join
  c:
    store volatile i32 3, ptr addrspace(1) %out
    ret void
  never:
    unreachable
  join:
    %v = phi i32 [40, %entry], [40, %entry], [%w, %b]
    store volatile i32 %v, ptr addrspace(1) %out
    ret void)");
}

TEST_CASE("an address that a loop multiplies out gets a counter") {
  const std::string code = check_flow(R"(
    br label %loop
  loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %sum = phi i32 [0, %entry], [%total, %loop]
    %row = mul nsw i32 %i, %y
    %index = add nsw i32 %row, %x
    %address = getelementptr i32, ptr addrspace(1) %inputs, i32 %index
    %value = load i32, ptr addrspace(1) %address
    %total = add i32 %sum, %value
    %next = add nsw i32 %i, 1
    %again = icmp ule i32 %next, %s
    br i1 %again, label %loop, label %after
  after:
    store i32 %total, ptr addrspace(1) %out
    ret void)");
  CHECK(code.find("v_mul") == std::string::npos);
  CHECK(code.find("v_mad") == std::string::npos);
}

TEST_CASE("other functions are inlined and dropped") {
  const std::string code = check_flow(R"(
    %pair = call {i32, i1} @order(i32 %x, i32 %y)
    %least = extractvalue {i32, i1} %pair, 0
    %again = call {i32, i1} @order(i32 %least, i32 %s)
    %value = extractvalue {i32, i1} %again, 0
    %swapped = extractvalue {i32, i1} %pair, 1
    %r = select i1 %swapped, i32 %value, i32 99
    store i32 %r, ptr addrspace(1) %out
    ret void)",
                                      R"(
    define {i32, i1} @order(i32 %a, i32 %b) {
      %c = icmp ult i32 %a, %b
      br i1 %c, label %first, label %second
    first:
      %kept = insertvalue {i32, i1} {i32 0, i1 false}, i32 %a, 0
      ret {i32, i1} %kept
    second:
      %swapped = insertvalue {i32, i1} {i32 0, i1 true}, i32 %b, 0
      ret {i32, i1} %swapped
    })");
  CHECK(code.find("order") == std::string::npos);
}

TEST_CASE("an endless loop compiles") {
  CHECK(count_instructions(compile_with_egc(kernel(R"(
    %c = icmp ult i32 %x, %y
    br i1 %c, label %loop, label %end
  loop:
    store volatile i32 %x, ptr addrspace(1) %out
    br label %loop
  end:
    ret void)",
                                                   true),
                                            amdgcn("gfx900")),
                           "global_store") == 1);
}

TEST_CASE("flow that a GPU cannot take is named") {
  check_refused("define void @f() { ret void }", "no function is a kernel");
  check_refused(
      "define void @g() { call void @g() ret void } define amdgpu_kernel void @f() { call void @g() ret void }",
      "'g' calls itself");
  check_refused("declare void @g() define amdgpu_kernel void @f() { call void @g() ret void }",
                "'g' is called but not defined");
  check_refused(kernel(R"(
    %c = icmp ult i32 %x, %y
    br i1 %c, label %a, label %b
  a:
    store volatile i32 1, ptr addrspace(1) %out
    br label %b
  b:
    store volatile i32 2, ptr addrspace(1) %out
    br label %a)",
                       true),
                "irreducible");
}

TEST_CASE("cases that fall through take a few branches each") {
  constexpr unsigned count = 8;
  std::string cases, blocks;
  for (unsigned i = 0; i < count; ++i) {
    cases += fmt::format(" i32 {0}, label %case{0}", i);
    blocks += fmt::format("case{}: store volatile i32 {}, ptr addrspace(1) %out br label %case{}\n", i, i, i + 1);
  }
  const std::string code = check_flow(fmt::format(
      "%n = add i32 %x, %s switch i32 %n, label %case{0} [{1}]\n{2}case{0}: ret void", count, cases, blocks));
  CHECK(count_instructions(code, "s_and_saveexec") <= 2 * count);
}

TEST_CASE("early exits to two places take one branch each, and one to tell the places apart") {
  constexpr unsigned count = 24;
  std::string body = "%n = and i32 %word, 31 br label %test0\n";
  for (unsigned i = 0; i < count; ++i)
    body += fmt::format("test{0}: store volatile i32 {0}, ptr addrspace(1) %out\n"
                        "%c{0} = icmp eq i32 %n, {0} br i1 %c{0}, label %exit{1}, label %test{2}\n",
                        i, i % 2, i + 1);
  const std::string code = check_flow(body + fmt::format(R"(
    test{}: br label %exit0
    exit0: store volatile i32 100, ptr addrspace(1) %out ret void
    exit1: store volatile i32 200, ptr addrspace(1) %out ret void)",
                                                         count));
  CHECK(count_instructions(code, "s_and_saveexec") <= count + 1);
}

TEST_CASE("a long switch is searched, with or without a default of its own") {
  for (const auto [count, fallback] : {std::pair(40, "end"), std::pair(260, "other")}) {
    std::string cases, blocks;
    for (int i = 0; i < count; ++i) {
      cases += fmt::format(" i32 {}, label %case{}", 3 * i - 20, i);
      blocks += fmt::format("case{0}: store i32 {0}, ptr addrspace(1) %out br label %end\n", i);
    }
    const std::string body = fmt::format(R"(
        %low = and i32 %word, 127
        %n = sub i32 %low, 24
        switch i32 %n, label %{} [{} i32 3, label %end i32 -1, label %case1 i32 0, label %case1]
      {}
      other:
        store i32 -1, ptr addrspace(1) %out
        br label %end
      end:
        ret void)",
                                         fallback, cases, blocks);
    const std::string code = check_kernels(kernel(body, true), amdgcn("gfx900"), 3);
    CHECK(count_instructions(code, "v_writelane") == 0);
  }
}

TEST_CASE("what two separate arms compute stays behind their branches") {
  const std::string code = check_kernels(R"(
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
    entry:
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
      %is_rare = icmp eq i32 %id, 1
      br i1 %is_rare, label %first, label %between
    first:
      %a = mul i32 %id, %n
      store volatile i32 %a, ptr addrspace(1) %at
      br label %between
    between:
      store volatile i32 %id, ptr addrspace(1) %at
      %is_odd = icmp eq i32 %id, 2
      br i1 %is_odd, label %second, label %end
    second:
      %b = mul i32 %id, %n
      store volatile i32 %b, ptr addrspace(1) %at
      br label %end
    end:
      ret void
    })",
                                         amdgcn("gfx900"));
  CHECK(count_instructions(code, "v_mul") == 2);
  CHECK(code.find("v_mul") > code.find("saveexec"));
}

} // namespace egc::test
