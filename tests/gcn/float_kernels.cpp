#include "tests/gcn/float_kernels.h"

#include <llvm/ADT/StringRef.h>

namespace egc::test {

namespace {

std::string number(const std::string& type, std::string_view value) {
  const llvm::StringRef element = llvm::StringRef(type).split("x ").second.rtrim('>');
  return element.empty() ? std::string(value) : fmt::format("splat ({} {})", element.str(), value);
}

/// In `body`, {0} is the type, and {1} to {4} are 0, 1, 4 and a literal.
void add_typed(Kernels& kernels, const std::string& type, const std::string& body) {
  kernels.add("float", {type, type, type}, type,
              fmt::format(fmt::runtime(body), type, number(type, "0.0"), number(type, "1.0"), number(type, "4.0"),
                          number(type, "-2.5")));
}

std::string call(std::string_view result, std::string_view name, std::initializer_list<std::string_view> operands) {
  std::string text = fmt::format("%{} = call {{0}} @llvm.{}(", result, name);
  for (const std::string_view operand : operands)
    text += fmt::format("{}{{0}} {}", text.back() == '(' ? "" : ", ", operand);
  return text + ")\n";
}

} // namespace

void add_float_operations(Kernels& kernels, const std::string& type, const std::string& condition) {
  const auto add = [&](const std::string& body) { add_typed(kernels, type, body); };
  for (const std::string name : {"fadd", "fsub", "fmul"})
    for (const char* operands : {"%a, %b", "%b, %a", "%a, {3}", "{4}, %a"}) add("%r = " + name + " {0} " + operands);
  for (const char* name : {"floor", "ceil", "trunc", "rint", "fabs", "canonicalize"}) add(call("r", name, {"%a"}));
  for (const char* name : {"minnum", "maxnum", "minimum", "maximumnum", "copysign"}) add(call("r", name, {"%a", "%b"}));
  for (const char* name : {"minnum", "maxnum"}) add(call("x", name, {"%a", "%b"}) + call("r", name, {"%x", "%c"}));
  add("%x = fadd {0} %a, %b\n" + call("y", "maxnum", {"%x", "{2}"}) + call("r", "minnum", {"%y", "{3}"}));
  add(call("r", "fma", {"%a", "%b", "%c"}));
  for (const std::string order :
       {"oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"})
    add("%x = fcmp " + order + " {0} %a, %b\n%r = select " + condition + " %x, {0} %c, {0} {4}");
  if (condition != "i1") return;

  for (const std::string order : {"olt", "oge"})
    for (const std::string other : {"%b", "{4}"})
      add("%x = fcmp " + order + " {0} %a, " + other + "\n%r = select i1 %x, {0} %a, {0} " + other);
  add("%x = call i1 @llvm.is.fpclass({0} %a, i32 301)\n%r = select i1 %x, {0} %b, {0} %c");
  kernels.add("ldexp", {type, "i8"}, type,
              fmt::format("%n = sext i8 %b to {1}\n%r = call {0} @llvm.ldexp({0} %a, {1} %n)", type,
                          type == "half" ? "i16" : "i32"));
  for (const unsigned field : {0, 1})
    kernels.add(
        "frexp", {type}, field == 0 ? type : "i32",
        fmt::format("%x = call {{{0}, i32}} @llvm.frexp({0} %a)\n%r = extractvalue {{{0}, i32}} %x, {1}", type, field));
}

void add_float_modifiers(Kernels& kernels, const std::string& type) {
  const auto add = [&](const std::string& body) { add_typed(kernels, type, body); };
  const std::string signs = "%n = fneg {0} %a\n" + call("m", "fabs", {"%b"}) + "%nm = fneg {0} %m\n";
  add(signs + "%r = fmul {0} %n, %m");
  add(signs + "%r = fadd {0} %nm, {4}");
  add(signs + call("r", "fma", {"%n", "%nm", "%c"}));
  add(signs + call("r", "floor", {"%nm"}));
  add(signs + "%r = fneg {0} %nm");
  for (const char* source : {"%x = fadd {0} %a, %b\n", "%x = fneg {0} %a\n"})
    add(source + call("y", "maxnum", {"%x", "{1}"}) + call("r", "minnum", {"%y", "{2}"}));
  add(call("x", "minnum", {"%a", "%b"}) + "%r = fneg {0} %x");
  if (!type.starts_with("<2 x")) return;
  for (const char* lanes : {"0, i32 0", "1, i32 1", "1, i32 0", "0, i32 3", "2, i32 1"})
    add(signs + "%x = shufflevector {0} %a, {0} %n, <2 x i32> <i32 " + lanes + ">\n%r = fmul {0} %x, %b");
}

void add_float_conversions(Kernels& kernels) {
  const auto add = [&](std::string_view name, const std::string& from, const std::string& to) {
    kernels.add(name, {from}, to, fmt::format("%r = {} {} %a to {}", name, from, to));
  };
  for (const auto& [integer, real] :
       {std::pair("i16", "half"), {"<2 x i16>", "<2 x half>"}, {"i32", "float"}, {"i32", "double"}}) {
    for (const char* name : {"uitofp", "sitofp"}) add(name, integer, real);
    for (const char* name : {"fptoui", "fptosi"}) add(name, real, integer);
  }
  for (const auto& [narrow, wide] : {std::pair("half", "float"), {"<2 x half>", "<2 x float>"}, {"float", "double"}}) {
    add("fpext", narrow, wide);
    add("fptrunc", wide, narrow);
  }
  add("uitofp", "<4 x i8>", "<4 x float>");
  for (const char* added : {"0.5", "1.5"})
    kernels.add(
        "round", {"float"}, "i32",
        fmt::format(
            "%x = fadd nnan float %a, {}\n%y = call nnan float @llvm.floor(float %x)\n%r = fptosi float %y to i32",
            added));
}

Kernels flushing_kernels() {
  Kernels kernels(R"("denormal-fp-math"="preserve-sign,preserve-sign")");
  for (const std::string type : {"half", "float"}) {
    for (const char* operands : {"%b\n%r = fadd {0} %x, %c", "%b\n%r = fadd {0} %x, {4}", "{4}\n%r = fadd {0} %x, %c",
                                 "%b\n%r = fsub {0} %c, %x"})
      add_typed(kernels, type, std::string("%x = fmul {0} %a, ") + operands);
    add_typed(kernels, type, call("r", "minnum", {"%a", "%b"}));
  }
  for (const auto& [narrow, wide] : {std::pair("half", "float"), {"<2 x half>", "<2 x float>"}}) {
    const std::string sum =
        fmt::format("%x = fpext {0} %a to {1}\n%y = fpext {0} %b to {1}\n%p = fmul {1} %x, %y\n", narrow, wide);
    kernels.add("mix", {narrow, narrow, wide}, wide, sum + fmt::format("%r = fadd {} %p, %c", wide));
    kernels.add("mix", {narrow, narrow, wide}, narrow,
                sum + fmt::format("%s = fadd {1} %p, %c\n%r = fptrunc {1} %s to {0}", narrow, wide));
  }
  return kernels;
}

} // namespace egc::test
