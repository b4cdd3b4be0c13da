#include "tests/evergreen/kernels.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

using namespace egc::test;

TEST_CASE("copies between all spaces, at every alignment") {
  std::string ir;
  for (const char* type : {"i1", "i8", "i16", "i24", "i32", "i64", "<3 x i32>", "<7 x i16>", "<5 x i64>"})
    for (const unsigned alignment : {1, 2, 4, 16})
      for (const auto& [from, to] : {std::pair{1, 3}, {3, 1}, {4, 1}})
        ir += fmt::format(R"(
define amdgpu_kernel void @"{0} {1} {2}"(ptr addrspace({3}) %out, ptr addrspace({2}) %in) {{
  %p = getelementptr i8, ptr addrspace({2}) %in, i32 48
  %q = getelementptr i8, ptr addrspace({3}) %out, i32 -32
  %v = load {0}, ptr addrspace({2}) %p, align {1}
  store {0} %v, ptr addrspace({3}) %q, align {1}
  ret void
}})",
                          type, alignment, from, to);
  check_egc(ir, "redwood", 6);
}

TEST_CASE("volatile accesses stay, even where their value is unused") {
  const std::string assembly = check_egc(R"(
define amdgpu_kernel void @f(ptr addrspace(1) %g, ptr addrspace(3) %l) {
  %a = load volatile i32, ptr addrspace(3) %l
  %b = load volatile i16, ptr addrspace(1) %g
  %c = load volatile i8, ptr addrspace(3) %l
  store volatile i8 %c, ptr addrspace(1) %g
  store volatile i8 %c, ptr addrspace(1) %g
  store volatile i32 7, ptr addrspace(3) %l
  ret void
})");
  CHECK(occurrences(assembly, "MSKOR") == 2);
  CHECK(occurrences(assembly, "READ_RET") == 2);
}

TEST_CASE("a fetch waits for earlier stores only if it may read them") {
  const auto store_then_load = [](unsigned space) {
    return check_egc(fmt::format(R"(
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace({0}) %in) {{
  store volatile i32 5, ptr addrspace(1) %out
  %v = load i32, ptr addrspace({0}) %in
  store volatile i32 %v, ptr addrspace(1) %out
  ret void
}})",
                                 space));
  };
  CHECK(occurrences(store_then_load(1), "WAIT_ACK") == 1);
  CHECK(occurrences(store_then_load(4), "WAIT_ACK") == 0);
}

TEST_CASE("arguments of every width lie where llc reads them") {
  const std::string_view types[] = {"i8", "<3 x i16>", "i1", "<4 x i32>", "i64", "i16", "<5 x i32>", "i8", "i32"};
  std::string parameters, body;
  for (unsigned i = 0; i < std::size(types); ++i) {
    parameters += fmt::format(", {} %a{}", types[i], i);
    body += fmt::format("%p{0} = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 {0}\n"
                        "store {1} %a{0}, ptr addrspace(1) %p{0}\n",
                        i, types[i]);
  }
  const std::string ir =
      fmt::format("define amdgpu_kernel void @f(ptr addrspace(1) %out{}) {{\n{}ret void\n}}", parameters, body);
  check_llc(ir);
  check_egc(ir);
}

TEST_CASE("arguments that need more constant windows than a clause has") {
  const std::string assembly = check_egc(R"(
define amdgpu_kernel void @f(ptr addrspace(1) %out, <64 x i64> %a, <64 x i64> %b, <64 x i64> %c, i24 %d, <3 x i1> %e) {
  %x = xor <64 x i64> %a, %b
  %y = add <64 x i64> %x, %c
  store <64 x i64> %y, ptr addrspace(1) %out
  store i24 %d, ptr addrspace(1) %out
  store <3 x i1> %e, ptr addrspace(1) %out
  ret void
})");
  CHECK(occurrences(assembly, "CB0:96-128") > 0);
}

TEST_CASE("work-item ids, group ids and sizes") {
  std::string body = "%sum0 = add i32 0, 0\n";
  unsigned count = 0;
  for (const char* name : {"tidig", "tgid", "ngroups", "global.size", "local.size"}) {
    for (const char axis : {'x', 'y', 'z'}) {
      body += fmt::format("%v{0} = call i32 @llvm.r600.read.{2}.{3}()\n%m{0} = mul i32 %sum{0}, 7\n"
                          "%sum{1} = add i32 %m{0}, %v{0}\n",
                          count, count + 1, name, axis);
      ++count;
    }
  }
  const std::string ir = fmt::format(R"(
define amdgpu_kernel void @f(ptr addrspace(1) %out) {{
  {}
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %v0
  store i32 %sum{}, ptr addrspace(1) %p
  ret void
}})",
                                     body, count);
  check_llc(ir);
  check_egc(ir);
}

TEST_CASE("every kernel ends properly") {
  for (const char* body : {"", "store i32 1, ptr addrspace(3) %p"}) {
    const std::string assembly =
        check_egc(fmt::format("define amdgpu_kernel void @f(ptr addrspace(3) %p) {{\n{}\nret void\n}}", body));
    CHECK(occurrences(assembly, "CF_END") == 1);
    CHECK(occurrences(assembly, "RETURN") == 0);
  }
}

TEST_CASE("private arrays are indexed in registers, at every size and alignment") {
  std::string ir;
  for (const auto& [type, alignment] : {std::pair{"i32", 4}, {"i8", 1}, {"i16", 2}, {"i32", 1}, {"i24", 4}, {"i64", 4}})
    ir += fmt::format(R"(
define amdgpu_kernel void @"{0} {1}"(ptr addrspace(1) %out, i32 %i, i32 %j, {0} %x) {{
  %array = alloca [160 x i8], align 4, addrspace(5)
  call void @llvm.memset(ptr addrspace(5) align 4 %array, i8 90, i32 160, i1 false)
  %near = and i32 %i, 7
  %far = and i32 %j, 31
  %to = getelementptr [{1} x i8], ptr addrspace(5) %array, i32 %near
  %from = getelementptr [{1} x i8], ptr addrspace(5) %array, i32 %far
  store {0} %x, ptr addrspace(5) %to, align {1}
  %v = load {0}, ptr addrspace(5) %from, align {1}
  store {0} %v, ptr addrspace(1) %out
  ret void
}})",
                      type, alignment);
  CHECK(occurrences(check_egc(ir), "MOVA_INT") >= 12);
}

TEST_CASE("constant variables, arguments by reference and implicit arguments each have their buffer") {
  const std::string assembly = check_egc(R"(
@"a, table" = internal addrspace(4) constant [4 x i32] [i32 1, i32 20, i32 300, i32 4000]
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(4) %in,
                             ptr addrspace(4) byref([4 x i32]) align 4 %by, i32 %i) {
  %index = and i32 %i, 3
  %implicit = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
  %p = getelementptr i32, ptr addrspace(4) @"a, table", i32 %index
  %q = getelementptr i32, ptr addrspace(4) %by, i32 %index
  %r = getelementptr i32, ptr addrspace(7) %implicit, i32 1
  %a = load i32, ptr addrspace(4) %p
  %b = load i32, ptr addrspace(4) %q
  %c = load i32, ptr addrspace(7) %r
  %d = load i32, ptr addrspace(4) %in
  %ab = add i32 %a, %b
  %cd = xor i32 %c, %d
  %sum = sub i32 %ab, %cd
  store i32 %sum, ptr addrspace(1) %out
  ret void
})");
  for (const char* buffer : {", #1", ", #2", ", #3"}) CHECK(occurrences(assembly, buffer) == 1);
}

TEST_CASE("a global atomic's result is unused if only a dead variable or a caller that drops it gets it") {
  const std::string assembly = check_egc(R"(
define i32 @add(ptr addrspace(1) %p, i32 %x) {
  %result = alloca i32, addrspace(5)
  %old = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  store i32 %old, ptr addrspace(5) %result
  ret i32 %old
}
define amdgpu_kernel void @f(ptr addrspace(1) %total, i32 %x) {
  %old = call i32 @add(ptr addrspace(1) %total, i32 %x)
  ret void
})");
  CHECK(occurrences(assembly, "ATOMIC_ADD") == 1);
}

TEST_CASE("local variables lie below the local buffers, and a barrier waits for stores") {
  const std::string assembly = check_egc(R"(
@shared = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %total, ptr addrspace(3) %count) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %old = atomicrmw nand ptr addrspace(3) %own, i32 6 monotonic
  %unused = atomicrmw add ptr addrspace(3) %count, i32 %old monotonic
  %also_unused = atomicrmw umax ptr addrspace(1) %total, i32 %id monotonic
  call void @llvm.r600.group.barrier()
  %half = lshr i32 %id, 1
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %half
  %v = load i32, ptr addrspace(3) %other
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %to
  ret void
})");
  CHECK(occurrences(assembly, "\t.long\t128\n") == 1);
  CHECK(occurrences(assembly, "WAIT_ACK") == 1);
}

TEST_CASE("what Evergreen cannot do is refused by name") {
  const auto refuses = [](const std::string& body, const char* complaint, const char* cpu = "cypress") {
    const std::string ir = "@table = addrspace(4) constant i32 7\n"
                           "define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr "
                           "addrspace(4) %in, i32 %i, float %x) {\n" +
                           body + "\nstore i32 %r, ptr addrspace(1) %out\nret void }";
    CHECK_THROWS_WITH(compile_with_egc(ir, evergreen(cpu)), doctest::Contains(complaint));
  };
  refuses("%r = add i32 %i, 1", "cayman", "cayman");
  refuses("%r = load i32, ptr addrspace(2) null", "address space 2");
  refuses("%d = fpext float %x to double\n%r = fptosi double %d to i32", "on double");
  refuses("%y = call half @llvm.fma(half 1.0, half 3.0, half 1.0)\n%r = fptosi half %y to i32", "'fma' on half");
  refuses("%r = atomicrmw add ptr addrspace(1) %out, i32 %i monotonic", "atomic 'add'");
  refuses("%c = icmp eq i32 %i, 0\n%p = select i1 %c, ptr addrspace(4) @table, ptr addrspace(4) %in\n"
          "%r = load i32, ptr addrspace(4) %p",
          "mixed with others");
  refuses("%a = alloca [97 x i32], addrspace(5)\n%p = getelementptr i32, ptr addrspace(5) %a, i32 %i\n"
          "%r = load i32, ptr addrspace(5) %p",
          "private arrays take 388 bytes");
  CHECK_THROWS_WITH(compile_with_egc("define i32 @f(i32 %x) { ret i32 %x }", evergreen()),
                    doctest::Contains("no function is a kernel"));
}
