#include "tests/evergreen/kernels.h"

#include <fmt/core.h>

namespace egc::test {

std::string kernel(std::string_view name, std::string_view operand_type, std::string_view result_type,
                   std::string_view body) {
  return fmt::format(R"(
define amdgpu_kernel void @"{0}"(ptr addrspace(1) %out, ptr addrspace(1) %first, ptr addrspace(4) %second) {{
  %a = load {1}, ptr addrspace(1) %first
  %b = load {1}, ptr addrspace(4) %second
  {3}
  store {2} %r, ptr addrspace(1) %out
  ret void
}}
)",
                     name, operand_type, result_type, body);
}

std::string instruction_sampler(bool has_fma) {
  std::string ir;
  unsigned count = 0;
  const auto add = [&](std::string_view from, std::string_view to, const std::string& body) {
    ir += kernel(fmt::format("k{}", count++), from, to, body);
  };
  for (const std::string op : {"add", "sub", "mul"}) add("i64", "i64", "%r = " + op + " i64 %a, %b");
  for (const std::string op : {"and", "or", "xor", "shl", "lshr", "ashr"})
    add("i32", "i32", "%n = and i32 %b, 31\n%r = " + op + " i32 %a, %n");
  for (const std::string op : {"smin", "smax", "umin", "umax"})
    add("i32", "i32", "%r = call i32 @llvm." + op + "(i32 %a, i32 %b)");
  for (const std::string op : {"ctlz", "cttz"}) add("i32", "i32", "%r = call i32 @llvm." + op + "(i32 %a, i1 false)");
  for (const std::string order : {"eq", "ne", "sgt", "sge", "ugt", "uge"})
    add("i32", "i32", "%c = icmp " + order + " i32 %a, %b\n%r = sext i1 %c to i32");
  for (const std::string test : {"eq i32 %a, 0", "sgt i32 %a, 0"})
    add("i32", "i32", "%c = icmp " + test + "\n%r = select i1 %c, i32 %b, i32 77");
  for (const std::string op : {"uitofp", "sitofp"}) add("i32", "float", "%r = " + op + " i32 %a to float");
  for (const std::string op : {"fptoui", "fptosi"}) add("float", "i32", "%r = " + op + " float %a to i32");
  add("half", "float", "%r = fpext half %a to float");
  add("i16", "half", "%r = uitofp i16 %a to half");
  add("<4 x i8>", "<4 x i32>", "%r = zext <4 x i8> %a to <4 x i32>");
  add("i8", "i32", "%r = sext i8 %a to i32");
  add("<4 x i32>", "<4 x i32>", "%r = xor <4 x i32> %a, splat (i32 -1)");
  add("i32", "i32", "%r = call i32 @llvm.ctpop(i32 %a)");
  add("i32", "i32", "%r = call i32 @llvm.fshr(i32 %a, i32 %b, i32 %a)");
  add("i32", "i64", "%x = sext i32 %a to i64\n%y = sext i32 %b to i64\n%r = mul i64 %x, %y");
  add("i32", "i32", "%c = add i32 %a, %b\n%x = xor i32 %a, %b\n%y = and i32 %x, %c\n%r = xor i32 %y, %b");
  add("i32", "i64",
      "%x = and i32 %a, 16777215\n%y = and i32 %b, 16777215\n%v = zext i32 %x to i64\n%w = zext i32 %y to i64\n%r = "
      "mul i64 %v, %w");
  for (const std::string op : {"fadd", "fmul"}) add("float", "float", "%r = " + op + " float %a, %b");
  for (const std::string op : {"floor", "ceil", "rint"})
    add("float", "float", "%r = call float @llvm." + op + "(float %a)");
  for (const std::string op : {"minnum", "maxnum"})
    add("float", "float", "%r = call float @llvm." + op + "(float %a, float %b)");
  for (const std::string op : {"fmuladd", has_fma ? "fma" : "fmuladd"})
    add("float", "float", "%r = call float @llvm." + op + "(float %a, float %b, float %a)");
  add("i32", "i32", R"(%c = icmp sgt i32 %a, 0
    br i1 %c, label %stores, label %next
  stores:
    store volatile i32 %b, ptr addrspace(1) %first
    br label %next
  next:
    %d = icmp sgt i32 %b, 0
    br i1 %d, label %shifts, label %join
  shifts:
    %shifted = shl i32 %b, 1
    br label %join
  join:
    %r = phi i32 [ %shifted, %shifts ], [ %a, %next ])");
  add("i32", "i32", R"(%array = alloca [2 x i32], addrspace(5)
    %index = and i32 %a, 1
    %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
    store volatile i32 %b, ptr addrspace(5) %element
    %r = load volatile i32, ptr addrspace(5) %element)");
  add("float", "float", "%c = fcmp olt float %a, %b\n%r = select i1 %c, float %a, float %b");
  for (const std::string order : {"oeq", "une", "ogt", "oge"}) {
    const std::string test = "%c = fcmp " + order + " float %a, ";
    add("float", "i32", test + "%b\n%r = sext i1 %c to i32");
    add("float", "float", test + "%b\n%r = select i1 %c, float 1.0, float 0.0");
    add("float", "float", test + "0.0\n%r = select i1 %c, float %b, float 5.0");
  }
  for (const std::string kind : {"add", "sub", "and", "or", "xor", "min", "max", "umin", "umax", "xchg"})
    ir += fmt::format(R"(
define amdgpu_kernel void @k{0}(ptr addrspace(1) %out, ptr addrspace(3) %p, i32 %x) {{
  %old = atomicrmw {1} ptr addrspace(3) %p, i32 %x monotonic
  %unused = atomicrmw {1} ptr addrspace(3) %p, i32 5 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}})",
                      count++, kind);
  for (const char* type : {"i8", "i16"})
    for (const char* extend : {"zext", "sext"})
      ir += fmt::format(R"(
define amdgpu_kernel void @k{0}(ptr addrspace(1) %out, ptr addrspace(3) %words, ptr addrspace(3) %parts, {1} %x) {{
  %part = load {1}, ptr addrspace(3) %parts
  %word = load i32, ptr addrspace(3) %words
  %wide = {2} {1} %part to i32
  store {1} %x, ptr addrspace(3) %parts
  store i32 %wide, ptr addrspace(3) %words
  store i32 %word, ptr addrspace(1) %out
  ret void
}})",
                        count++, type, extend);
  return ir;
}

} // namespace egc::test
