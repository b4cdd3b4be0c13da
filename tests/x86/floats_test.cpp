#include "tests/x86/support.h"
#include "verify/x86/native/shared_object.h"

#include <doctest/doctest.h>

#include <cmath>

namespace egc::test::x86 {

namespace {

struct Floats : Shape {
  std::string lane() const { return width == 16 ? "half" : width == 32 ? "float" : "double"; }
  std::string type() const { return of(lane()); }
  std::string number(std::string_view value) const {
    return lanes != 0 ? fmt::format("splat ({} {})", lane(), value) : std::string(value);
  }
};

constexpr Floats shapes[] = {{{0, 16}}, {{0, 32}}, {{0, 64}}, {{4, 32}}, {{2, 64}}, {{3, 32}}, {{5, 16}}};

/// Adds a function of %a, %b and %c for each shape. In the texts, {0} is their type, {1} its mask type, {2} the number
/// 2.5 and {3} zero.
void add_each(Functions& functions, std::string_view title, std::string_view result, std::string_view body) {
  for (const Floats shape : shapes) {
    const auto fill = [&](std::string_view text) {
      return fmt::format(fmt::runtime(text), shape.type(), shape.at_width(1), shape.number("2.5"), shape.number("0.0"));
    };
    functions.add(fmt::format("{} {}", title, shape.type()), fill(result), fill("{0} %a, {0} %b, {0} %c"), fill(body));
  }
}

void add_cast(Functions& functions, const std::string& name, const std::string& from, const std::string& to) {
  functions.add(fmt::format("{} {} {}", name, from, to), to, from + " %a",
                name.ends_with(".sat") || name.starts_with('l')
                    ? fmt::format("%r = call {} @llvm.{}({} %a)", to, name, from)
                    : fmt::format("%r = {} {} %a to {}", name, from, to));
}

} // namespace

TEST_CASE("float arithmetic, signs and rounding") {
  Functions functions;
  for (const std::string name : {"fadd", "fsub", "fmul", "fdiv", "frem"})
    add_each(functions, name, "{0}", "%r = " + name + " {0} %a, %b");
  for (const std::string name : {"sqrt", "fabs", "floor", "ceil", "trunc", "rint", "round"})
    add_each(functions, name, "{0}", "%r = call {0} @llvm." + name + "({0} %a)");
  add_each(functions, "copysign", "{0}", "%n = fneg {0} %b\n%r = call {0} @llvm.copysign({0} %a, {0} %n)");
  add_each(functions, "fma", "{0}", "%r = call {0} @llvm.fma({0} %a, {0} %b, {0} %c)");
  check_on_both_cpus(functions);
}

TEST_CASE("float minima and maxima") {
  Functions functions;
  for (const std::string name : {"minnum", "maxnum", "minimum", "maximum"})
    for (const char* other : {"%b", "{3}"})
      add_each(functions, name, "{0}", "%r = call {0} @llvm." + name + "({0} %a, {0} " + other + ")");
  for (const std::string order : {"olt", "uge", "ole", "ult"})
    for (const std::string other : {"%b", "{2}"})
      add_each(functions, order, "{0}",
               "%t = fcmp " + order + " {0} %a, " + other + "\n%r = select {1} %t, {0} %a, {0} " + other);
  check_on_both_cpus(functions);
}

TEST_CASE("float comparisons give values, choose and branch") {
  Functions functions;
  for (const std::string order : {"oeq", "une", "one", "ueq", "olt", "ule", "ord"}) {
    const std::string test = "%t = fcmp " + order + " {0} %a, %b\n";
    add_each(functions, order, "{1}", "%r = fcmp " + order + " {0} %a, %b");
    add_each(functions, "select " + order, "{0}", test + "%r = select {1} %t, {0} %c, {0} %b");
    const std::string scalar = fmt::format(fmt::runtime(test), "double");
    for (const std::string type : {"i32", "float", "<4 x i32>"})
      functions.add("choose " + order, type, fmt::format("double %a, double %b, {0} %x, {0} %y", type),
                    scalar + fmt::format("%r = select i1 %t, {0} %x, {0} %y", type));
    functions.add("branch " + order, "void", "double %a, double %b, ptr %p",
                  scalar + "br i1 %t, label %then, label %end\nthen:\nstore i8 1, ptr %p\nbr label %end\nend:");
  }
  check_on_both_cpus(functions);
}

TEST_CASE("float conversions") {
  Functions functions;
  for (const Floats shape : {Floats{{0, 16}}, {{0, 32}}, {{0, 64}}, {{4, 32}}, {{2, 64}}, {{4, 16}}}) {
    for (const unsigned width : {8, 16, 32, 64, 128}) {
      if (shape.lanes != 0 && width == 128) continue;
      for (const char* name : {"sitofp", "uitofp"}) add_cast(functions, name, shape.at_width(width), shape.type());
      for (const char* name : {"fptosi", "fptoui", "fptosi.sat", "fptoui.sat"})
        add_cast(functions, name, shape.type(), shape.at_width(width));
    }
    for (const unsigned width : {16, 32, 64})
      if (width != shape.width)
        add_cast(functions, width < shape.width ? "fptrunc" : "fpext", shape.type(),
                 Floats{{shape.lanes, width}}.type());
  }
  for (const char* name : {"lrint", "lround"}) add_cast(functions, name, "double", "i64");
  check_on_both_cpus(functions);
}

TEST_CASE("float classes, reductions and what fast-math flags allow") {
  Functions functions;
  for (const char* classes : {"3", "96", "264", "504", "516", "28"})
    add_each(functions, "class", "{1}", fmt::format("%r = call {{1}} @llvm.is.fpclass({{0}} %a, i32 {})", classes));
  for (const std::string flags : {"nsz", "nnan nsz"})
    add_each(functions, "loose maximum", "{0}", "%r = call " + flags + " {0} @llvm.maxnum({0} %a, {0} %b)");
  add_each(functions, "fmuladd", "{0}", "%r = call {0} @llvm.fmuladd({0} %a, {0} {3}, {0} %c)");
  for (const std::string type : {"<8 x float>", "<6 x float>"}) {
    functions.add("sum", "float", "float %s, " + type + " %a",
                  "%r = call float @llvm.vector.reduce.fadd(float %s, " + type + " %a)");
    functions.add("least", "float", type + " %a", "%r = call float @llvm.vector.reduce.fminimum(" + type + " %a)");
  }
  check_on_both_cpus(functions);
}

TEST_CASE("float instructions are chosen for whole idioms") {
  const auto of_vectors = [](std::string_view body) {
    return selected(
        fmt::format("define <4 x float> @f(<4 x float> %a, <4 x float> %b) {{\n{}\nret <4 x float> %r }}", body), "",
        cpu("penryn"));
  };
  const std::string both =
      "%s = fsub <4 x float> %a, %b\n%t = fadd <4 x float> %a, %b\n%r = shufflevector <4 x float> %s, <4 x float> ";
  CHECK(of_vectors(both + "%t, <4 x i32> <i32 0, i32 5, i32 2, i32 7>") == Mnemonics{"addsubps"});
  CHECK(of_vectors(both + "%a, <4 x i32> <i32 0, i32 5, i32 6, i32 7>") == Mnemonics{"subss"});
  CHECK(of_vectors("%c = fcmp ule <4 x float> %a, %b\n%r = select <4 x i1> %c, <4 x float> %b, <4 x float> %a") ==
        Mnemonics{"maxps"});
  CHECK(of_vectors("%r = fdiv arcp <4 x float> %a, splat (float 3.0)") == Mnemonics{"mulps"});
  CHECK(of_vectors(
            "%s = fadd fast <4 x float> %a, splat (float 3.0)\n%r = fadd fast <4 x float> %s, splat (float 4.0)") ==
        Mnemonics{"addps"});
  CHECK(selected("define i64 @f(double %a) { %r = call i64 @llvm.lrint(double %a)\n ret i64 %r }") ==
        Mnemonics{"cvtsd2si"});
}

TEST_CASE("a conversion in a loop does not wait for the last turn") {
  const std::string assembly = compile_with_egc(R"(define void @f(ptr %p) { entry:
    br label %loop
  loop:
    %i = phi i64 [0, %entry], [%next, %loop]
    %x = sitofp i64 %i to double
    store volatile double %x, ptr %p
    %next = add i64 %i, 1
    %again = icmp ult i64 %next, 9
    br i1 %again, label %loop, label %end
  end:
    ret void })",
                                                cpu("x86-64"));
  CHECK(assembly.find("xorps\t%xmm0, %xmm0\n\tcvtsi2sd") != std::string::npos);
}

TEST_CASE("inexact functions give what the host's library does") {
  using Unary = double(double);
  const std::pair<std::string, Unary*> unary[] = {
      {"exp", std::exp},     {"exp2", std::exp2}, {"exp10", ::exp10},  {"log", std::log},   {"log2", std::log2},
      {"log10", std::log10}, {"sin", std::sin},   {"cos", std::cos},   {"tan", std::tan},   {"asin", std::asin},
      {"acos", std::acos},   {"atan", std::atan}, {"sinh", std::sinh}, {"cosh", std::cosh}, {"tanh", std::tanh}};
  std::string ir;
  const auto define = [&](std::string_view name, std::string_view type, std::string_view call) {
    ir += fmt::format("define {1} @{0}.{1}({1} %a) {{ %r = call {1} {2}\n ret {1} %r }}\n", name, type, call);
  };
  for (const auto& [name, host] : unary)
    for (const char* type : {"float", "double"}) define(name, type, fmt::format("@llvm.{}({} %a)", name, type));
  define("pow", "double", "@llvm.pow(double %a, double 2.5)");
  define("atan2", "double", "@llvm.atan2(double %a, double 2.5)");
  define("powi", "double", "@llvm.powi(double %a, i32 -5)");
  define("long.powi", "double", "@llvm.powi(double %a, i32 300)");
  define("constant", "double", "@llvm.tan(double 0.5)");
  const run::SharedObject code(compile_with_egc(ir, cpu("x86-64")), "");
  const auto at_a_half = [&](const std::string& name) { return code.find<Unary>(name + ".double")(0.5); };
  for (const auto& [name, host] : unary) {
    CHECK(at_a_half(name) == host(0.5));
    CHECK(code.find<float(float)>(name + ".float")(0.5F) == doctest::Approx(host(0.5)));
  }
  CHECK(at_a_half("pow") == doctest::Approx(std::pow(0.5, 2.5)));
  CHECK(at_a_half("atan2") == doctest::Approx(std::atan2(0.5, 2.5)));
  CHECK(at_a_half("powi") == 32);
  CHECK(at_a_half("long.powi") == 0x1p-300);
  CHECK(at_a_half("constant") == at_a_half("tan"));
}

TEST_CASE("a call is a jump only where nothing follows it") {
  const auto ending_in = [](std::string_view last, std::string_view attributes = "") {
    return mnemonics(compile_with_egc(
        fmt::format("define double @f(double %a, double %b) {} {{ %r = frem double %a, %b\n{} }}", attributes, last),
        cpu("x86-64")));
  };
  CHECK(ending_in("ret double %r") == Mnemonics{"jmp"});
  CHECK(ending_in("ret double %r", R"("disable-tail-calls"="true")") == Mnemonics{"pushq", "callq", "popq", "retq"});
  CHECK(ending_in("%s = fadd double %r, %r\nret double %s") == Mnemonics{"pushq", "callq", "addsd", "popq", "retq"});
}

TEST_CASE("values outlive library calls") {
  Functions functions;
  functions.add("integers and flags", "double", "double %a, double %b, i64 %x, i64 %y, ptr %p", R"(
    %less = icmp slt i64 %x, %y
    %rest = frem double %a, %b
    %sum = call double @llvm.fma(double %rest, double %a, double %b)
    store i64 %x, ptr %p
    %r = select i1 %less, double %sum, double %a)");
  functions.add("loop", "double", "double %a, double %b, i8 %n", R"(entry:
    br label %loop
  loop:
    %i = phi i8 [0, %entry], [%next, %loop]
    %x = phi double [%a, %entry], [%rest, %loop]
    %more = fadd double %x, 3.5
    %rest = frem double %more, %b
    %next = add i8 %i, 1
    %again = icmp ult i8 %next, %n
    br i1 %again, label %loop, label %end
  end:
    %r = fadd double %rest, %a)");
  functions.add("stack argument", "float", "i128 %u, i128 %v, i128 %w, i32 %n, float %a", R"(
    %rest = frem float %a, 3.0
    %count = sitofp i32 %n to float
    %r = fadd float %rest, %count)");
  check_compiled(functions.ir(), "x86-64");
}

} // namespace egc::test::x86
