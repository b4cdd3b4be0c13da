#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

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

void check_on_both_cpus(const Functions& functions) {
  for (const char* name : {"x86-64", "penryn"}) check_compiled(functions.ir(), name);
}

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
        add_cast(functions, width < shape.width ? "fptrunc" : "fpext", shape.type(), Floats{{shape.lanes, width}}.type());
  }
  for (const char* name : {"lrint", "lround"}) add_cast(functions, name, "double", "i64");
  check_on_both_cpus(functions);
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
