// Each old module must give the code of the same module as it is written today.

#include "tests/cli/compile.h"

#include <fmt/core.h>

using namespace egc::test;

namespace {

using Flags = std::vector<std::string>;
const Flags gcn{"-mtriple=amdgcn--", "-mcpu=fiji"}, evergreen{"-mtriple=r600--", "-mcpu=cypress"};

Flags with(Flags flags, const std::string& more) {
  flags.push_back(more);
  return flags;
}

std::string layout(std::string_view pointers, std::string_view stack = "") {
  return fmt::format("target datalayout = \"e-{}-i64:64-v16:16-v1024:1024-v2048:2048-n32:64{}\"\n", pointers, stack);
}
const std::string gcn_layout = layout("p:32:32-p1:64:64-p2:64:64-p3:32:32-p4:64:64-p5:32:32");

std::string bitcode_of(std::string_view text) {
  const ProcessResult result = run_process({llvm_tool("llvm-as"), "-disable-verify"}, text);
  REQUIRE_MESSAGE(result.status == 0, result.errors);
  return result.output;
}

const std::string old_kernel = R"(
@llvm.used = appending global [1 x i8*] [i8* bitcast (void (i32*)* @clear to i8*)], section "llvm.metadata"
@shared = internal addrspace(3) global i32 undef
define internal void @clear(i32* %p) {
  store i32 0, i32* %p
  ret void
}
define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(2)* %in, i32 %i) {
  %a = alloca [4 x i32], align 4
  %p = getelementptr [4 x i32], [4 x i32]* %a, i32 0, i32 %i
  call void @clear(i32* %p)
  %x = load i32, i32 addrspace(2)* %in
  %first = bitcast [4 x i32]* %a to i32*
  %y = load i32, i32* %first
  store volatile i32 %y, i32 addrspace(3)* @shared
  store i32 %x, i32 addrspace(1)* %out
  ret void
})";

const std::string new_kernel = R"(
@shared = internal addrspace(3) global i32 undef
define internal void @clear(ptr addrspace(5) %p) {
  store i32 0, ptr addrspace(5) %p
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %in, i32 %i) {
  %a = alloca [4 x i32], align 4, addrspace(5)
  %p = getelementptr [4 x i32], ptr addrspace(5) %a, i32 0, i32 %i
  call void @clear(ptr addrspace(5) %p)
  %x = load i32, ptr addrspace(4) %in
  %y = load i32, ptr addrspace(5) %a
  store volatile i32 %y, ptr addrspace(3) @shared
  store i32 %x, ptr addrspace(1) %out
  ret void
})";

std::string copy_kernel(unsigned from, std::string_view attributes = "") {
  return fmt::format(R"(define amdgpu_kernel void @k(float addrspace(1)* %out, float addrspace({0})* %in) {1} {{
    %x = load float, float addrspace({0})* %in
    store float %x, float addrspace(1)* %out
    ret void }})",
                     from, attributes);
}

} // namespace

TEST_CASE("the old address spaces are named by an option, or shown by the data layout") {
  for (const auto& [target, old_layout] : {std::pair(gcn, gcn_layout), std::pair(evergreen, layout("p:32:32"))}) {
    const std::string expected = code_of(target, new_kernel);
    CHECK(code_of(with(target, "--address-spaces=llvm6"), old_kernel) == expected);
    CHECK(code_of(target, old_layout + old_kernel) == expected);
    CHECK(code_of(target, bitcode_of(old_layout + old_kernel)) == expected);
    CHECK(code_of(with(target, "--address-spaces=current"), old_layout + new_kernel) == expected);
    check_refused(target, copy_kernel(2), {"address space 2", "constant memory", "--address-spaces=llvm6"});
    check_refused(with(target, "--address-spaces=llvm6"), copy_kernel(5), {"GDS"});
  }
  CHECK(code_of(gcn, gcn_layout + copy_kernel(4)) == code_of(gcn, copy_kernel(0)));
  const std::string amdgiz = layout("p:64:64-p1:64:64-p2:64:64-p3:32:32-p4:32:32-p5:32:32", "-A5");
  CHECK(code_of(gcn, amdgiz + copy_kernel(2)) == code_of(gcn, copy_kernel(4)));
  CHECK(code_of(gcn, amdgiz + copy_kernel(0)) == code_of(gcn, copy_kernel(0)));
}

TEST_CASE("an old constant pointer is refused even unused, since its size moves the other arguments") {
  check_refused(gcn, "define amdgpu_kernel void @k(i8 addrspace(2)* %p) { ret void }", {"--address-spaces=llvm6"});
  check_refused({}, "target triple = \"amdgcn--\"\n" + old_kernel, {"--address-spaces=llvm6"});
}

TEST_CASE("no old private variable is at the null pointer") {
  const TempDirectory folder;
  folder.write("k.ll", gcn_layout + R"(define amdgpu_kernel void @k(i32 addrspace(1)* %out) {
    %a = alloca i32
    store volatile i32 0, i32* %a
    %is_null = icmp eq i32* %a, null
    %x = select i1 %is_null, i32 111, i32 222
    store i32 %x, i32 addrspace(1)* %out
    ret void })");
  CHECK(has(shell(folder, "egc run -march=amdgcn --simulate k.ll 1xi32").output, "222"));
}

TEST_CASE("the shared file with the old numbering gives the reference file's code") {
  const auto old = shared_path("inputs/constant-is-addrspace-2.ll"),
             current = shared_path("reference/load-constant-i8.ll");
  if (!old || !current) return;
  for (const Flags& target : {gcn, evergreen}) {
    const std::string code = code_of(with(target, "--address-spaces=llvm6"), read_file(*old));
    CHECK(code_of(target, read_file(*current)).starts_with(code.substr(0, code.rfind(".Lfunc_end2:"))));
  }
}

TEST_CASE("old features for denormals are attributes now") {
  const std::string flushing = code_of(gcn, copy_kernel(1, R"("denormal-fp-math-f32"="preserve-sign")"));
  CHECK(flushing != code_of(gcn, copy_kernel(1)));
  CHECK(code_of(gcn, copy_kernel(
                         1, R"("target-features"="+dpp,+flat-address-space,+fp64-fp16-denormals,-fp32-denormals")")) ==
        flushing);
}

TEST_CASE("x86 features that LLVM has dropped mean nothing, and SSE4.2 once included crc32") {
  const auto function = [](std::string_view features) {
    return fmt::format(R"(define i32 @f(i32 %x) "target-features"="{}" {{
      %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 %x)
      ret i32 %y }})",
                       features);
  };
  CHECK(code_of({}, function("+3dnow,+mpx,+sse4.2,-avx512er,-pcommit")) == code_of({}, function("+sse4.2,+crc32")));
  check_refused({}, function("+sse4.2,-crc32"), {"crc32"});
}

TEST_CASE("old intrinsics are read on GCN, and one that LLVM has forgotten is no call") {
  const auto kernel = [](std::string_view item, std::string_view group) {
    return fmt::format(R"(define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
      %x = call i32 @llvm.{}.x()
      %y = call i32 @llvm.{}.y()
      %sum = add i32 %x, %y
      store i32 %sum, ptr addrspace(1) %out
      ret void }})",
                       item, group);
  };
  CHECK(code_of(gcn, kernel("r600.read.tidig", "r600.read.tgid")) ==
        code_of(gcn, kernel("amdgcn.workitem.id", "amdgcn.workgroup.id")));
  check_refused({}, "declare void @llvm.gone() define void @f() { call void @llvm.gone() ret void }", {"'llvm.gone'"});
}

TEST_CASE("the old attributes for frame pointers count in text as they do in bitcode") {
  const auto code = [](std::string_view attributes) {
    return code_of({}, fmt::format(R"(define void @leaf() {0} {{ ret void }}
      define void @caller() {0} {{ call void @leaf() ret void }})",
                                   attributes));
  };
  CHECK(code(R"("no-frame-pointer-elim"="true" "no-frame-pointer-elim-non-leaf")") == code(R"("frame-pointer"="all")"));
  CHECK(code(R"("no-frame-pointer-elim"="false" "no-frame-pointer-elim-non-leaf")") ==
        code(R"("frame-pointer"="non-leaf")"));
  CHECK(code(R"("no-frame-pointer-elim"="false")") == code(""));
}

TEST_CASE("byval and sret take their type from a typed pointer") {
  const auto module = [](std::string_view type) {
    return fmt::format(R"(%pair = type {{ i64, [3 x i64] }}
      declare void @g(%pair* noalias sret{0}, void (i32, i8*)*, %pair* byval{0} align 8)
      define void @f(%pair* sret{0} %r, %pair* nocapture byval{0} %p) {{
        call void @g(%pair* sret{0} %r, void (i32, i8*)* null, %pair* byval{0} align 8 %p)
        ret void }})",
                       type);
  };
  CHECK(code_of({}, module("")) == code_of({}, module("(%pair)")));
}

TEST_CASE("old intrinsics, scopes and debug information are read") {
  CHECK(code_of({}, R"(
    @v = global [2 x i8*] zeroinitializer, !dbg !0
    define i8** @f(i8* %p) !dbg !2 {
      tail call void @llvm.dbg.value(metadata i8* %p, i64 0, metadata !3, metadata !4) #0, !dbg !5
      call void @llvm.lifetime.start(i64 8, i8* %p)
      call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 false), !dbg !5
      fence singlethread seq_cst
      ret i8** getelementptr ([2 x i8*], [2 x i8*]* @v, i32 0, inrange i32 1) }
    declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
    declare void @llvm.lifetime.start(i64, i8*)
    declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
    attributes #0 = { nounwind readnone }
    !0 = !DIGlobalVariableExpression(var: !1)
    !1 = distinct !DIGlobalVariable(name: "v")
    !2 = distinct !DISubprogram(name: "f", variables: !{!3})
    !3 = !DILocalVariable(name: "p", scope: !2)
    !4 = !DIExpression()
    !5 = !DILocation(line: 1, scope: !2))") == code_of({}, R"(
    @v = global [2 x ptr] zeroinitializer
    define ptr @f(ptr %p) {
      call void @llvm.memset(ptr align 4 %p, i8 0, i64 8, i1 false)
      fence syncscope("singlethread") seq_cst
      ret ptr getelementptr ([2 x ptr], ptr @v, i32 0, i32 1) })"));
}

TEST_CASE("constant expressions that LLVM has dropped keep their values") {
  const TempDirectory folder;
  folder.write("f.ll", R"(@g = global i32 0, align 16
    define i32 @f() {
    entry:
      br label %next
    next:
      %x = phi i32 [ add nsw (i32 zext (i1 icmp ne (i32* @g, i32* null) to i32), i32 40), %entry ]
      %y = add i32 %x, trunc (i64 or (i64 and (i64 ptrtoint (i32* @g to i64), i64 15), i64 select (i1 true, i64 2, i64 3)) to i32)
      ret i32 %y })");
  CHECK(shell(folder, "egc run f.ll").output == "result = 43\n");
}

TEST_CASE("a fault in an old file is reported at its own line") {
  check_refused({}, "declare void @g(i8* byval)\n!0 = !DISubprogram(\nvariables: !{})\ndefine void @f() {\n  bogus\n}",
                {"in.ll:5:3:", "bogus"});
}

TEST_CASE("llc is given an old file as it would be written today") {
  const TempDirectory folder;
  folder.write("k.ll", old_kernel);
  const ProcessResult result = shell(folder, "egc compare --static --address-spaces=llvm6 -mcpu=fiji --csv - - < k.ll");
  CHECK_MESSAGE(result.status == 0, result.errors);
  CHECK_FALSE(has(result.output, "refused"));
  CHECK_FALSE(has(result.output, "crashed"));
}
