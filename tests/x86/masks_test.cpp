#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <random>

namespace egc::test::x86 {

namespace {

constexpr Shape native[] = {{16, 8}, {8, 16}, {4, 32}, {2, 64}};
constexpr Shape resized[] = {{2, 16}, {4, 8}, {3, 32}, {8, 8}, {4, 64}, {8, 32}, {16, 16}, {16, 32}, {32, 8}, {64, 8}};

/// In the text, {0} is the type, {1} its mask's, {2} the integer of the mask's bits, and {3} the lane's type.
std::string for_shape(std::string_view text, Shape shape) {
  return fmt::format(fmt::runtime(text), shape.type(), shape.at_width(1), fmt::format("i{}", shape.lanes),
                     fmt::format("i{}", shape.width));
}

/// A function of the vectors %a and %b. Random lanes are hardly ever equal, so %near differs from %a in few.
void add(Functions& functions, Shape shape, std::string_view result, const std::string& body) {
  const std::string near = "%noise = lshr {0} %b, splat ({3} " + std::to_string(shape.width - 1) +
                           ")\n%rare = and {0} %noise, %b\n%near = xor {0} %a, %rare\n";
  functions.add("mask " + shape.type(), for_shape(result, shape), for_shape("{0} %a, {0} %b", shape),
                for_shape(near + body, shape));
}

void add_at_all_shapes(Functions& functions, std::string_view result, const std::string& body) {
  for (const Shape shape : native) add(functions, shape, result, body);
  for (const Shape shape : resized) add(functions, shape, result, body);
}

void check_on(const Functions& functions, std::initializer_list<const char*> cpus = {"x86-64", "penryn"}) {
  for (const char* name : cpus) check_compiled(functions.ir(), name);
}

Mnemonics chosen(Shape shape, std::string_view result, const std::string& body, const char* name = "x86-64") {
  Functions functions;
  functions.add("f", for_shape(result, shape), for_shape("{0} %a, {0} %b", shape), for_shape(body, shape));
  return selected(functions.ir(), "", cpu(name));
}

} // namespace

TEST_CASE("lanes are compared in every order, with each other and with constants") {
  Functions functions;
  for (const std::string order : {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"})
    for (const Shape shape : native)
      for (const char* other : {"%near", "splat ({3} 1)", "splat ({3} -2)"})
        add(functions, shape, "{0}", "%m = icmp " + order + " {0} %a, " + other + "\n%r = sext {1} %m to {0}");
  check_on(functions, {"x86-64", "penryn", "nehalem"});
}

TEST_CASE("masks are packed, reduced and scanned") {
  Functions functions;
  for (const std::string mask : {"%m = icmp ne {0} %a, %near\n", "%m = trunc {0} %a to {1}\n"}) {
    add_at_all_shapes(functions, "{2}", mask + "%r = bitcast {1} %m to {2}");
    for (const std::string join : {"and", "or", "xor"})
      add_at_all_shapes(functions, "i1", mask + "%r = call i1 @llvm.vector.reduce." + join + "({1} %m)");
  }
  add_at_all_shapes(functions, "i32",
                    "%m = icmp ne {0} %a, %near\n%r = call i32 @llvm.experimental.cttz.elts({1} %m, i1 false)");
  check_on(functions);
}

TEST_CASE("a mask selects lanes of another width") {
  Functions functions;
  for (const unsigned lanes : {2, 4, 8, 16})
    for (const unsigned tested : {8, 16, 32, 64})
      for (const unsigned width : {8, 32, 64}) {
        const Shape test{lanes, tested}, shape{lanes, width};
        functions.add(
            "mask " + test.type() + shape.type(), shape.type(),
            fmt::format("{0} %x, {0} %y, {1} %a, {1} %b", test.type(), shape.type()),
            for_shape("%c = icmp sge {0} %x, %y\n", test) +
                for_shape("%d = icmp ult {0} %a, %b\n%m = xor {1} %c, %d\n%r = select {1} %m, {0} %a, {0} %b", shape));
      }
  add_at_all_shapes(
      functions, "{0}",
      "%all = extractelement {0} %b, i32 0\n%first = zext {3} %all to i65\n"
      "%bits = trunc i65 %first to {2}\n%m = bitcast {2} %bits to {1}\n%r = select {1} %m, {0} %a, {0} %near");
  check_on(functions);
}

TEST_CASE("masks are shuffled") {
  Functions functions;
  std::mt19937 random(1);
  for (const Shape shape : {Shape{2, 64}, Shape{4, 32}, Shape{8, 8}, Shape{8, 32}, Shape{16, 8}, Shape{64, 8}})
    for (const char* other : {"%n", "zeroinitializer"})
      for (const unsigned shift : {0U, 1U, shape.lanes - 1}) {
        std::vector<unsigned> picks;
        for (unsigned i = 0; i < shape.lanes; ++i)
          picks.push_back(shift == 0 ? random() % (2 * shape.lanes) : i + shift);
        const std::string shuffled = fmt::format("%m = icmp slt {{0}} %a, %b\n%n = trunc {{0}} %b to {{1}}\n"
                                                 "%s = shufflevector {{1}} %m, {{1}} {}, {} <i32 {}>\n",
                                                 other, shape.at_width(32), fmt::join(picks, ", i32 "));
        add(functions, shape, "{2}", shuffled + "%r = bitcast {1} %s to {2}");
        add(functions, shape, "{0}", shuffled + "%r = sext {1} %s to {0}");
      }
  check_on(functions);
}

TEST_CASE("a pyramid of shuffles is a reduction only if it takes each lane once") {
  Functions functions;
  for (const std::string join : {"and", "or", "xor", "add"})
    for (const unsigned second : {1, 0, 5})
      for (const auto& [type, result, start] :
           {std::tuple{"{0}", "{3}", "%v = xor {0} %a, %near"}, {"{1}", "i1", "%v = icmp ne {0} %a, %near"}})
        for (const Shape shape : {Shape{4, 8}, Shape{4, 32}, Shape{4, 64}})
          add(functions, shape, result,
              fmt::format(
                  "{0}\n%s = shufflevector {1} %v, {1} poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>\n"
                  "%t = {2} {1} %v, %s\n"
                  "%u = shufflevector {1} %t, {1} %v, <4 x i32> <i32 {3}, i32 poison, i32 poison, i32 poison>\n"
                  "%w = {2} {1} %t, %u\n%r = extractelement {1} %w, i32 0",
                  start, type, join, second));
  for (const std::string test : {"eq {3} %x, 0", "slt {3} %x, 0", "ne {3} %masked, 0", "eq {3} %masked, 6"})
    for (const std::string join : {"and", "or"})
      for (const Shape shape : {Shape{4, 8}, Shape{8, 16}, Shape{4, 64}})
        add(functions, shape, "i1",
            "%x = call {3} @llvm.vector.reduce." + join + "({0} %rare)\n%masked = and {3} %x, 6\n%r = icmp " + test);
  check_on(functions);
}

TEST_CASE("masks are frozen, chosen whole, and carried round loops") {
  Functions functions;
  const std::string tests = "%c = icmp ne {0} %a, %near\n%d = icmp slt {0} %a, %b\n%s = extractelement {1} %d, i32 1\n";
  const std::string use = "\n%r = select {1} %m, {0} %a, {0} %b";
  add_at_all_shapes(functions, "{0}", tests + "%e = or {1} %c, %d\n%m = freeze {1} %e" + use);
  add_at_all_shapes(functions, "{0}", tests + "%m = select i1 %s, {1} %c, {1} %d" + use);
  add_at_all_shapes(functions, "{0}",
                    tests +
                        "br label %start\nstart:\nbr label %loop\nloop:\n%old = phi {1} [%c, %start], [%m, %loop]\n"
                        "%again = phi i1 [%s, %start], [false, %loop]\n%m = xor {1} %old, %d\n"
                        "br i1 %again, label %loop, label %end\nend:" +
                        use);
  add_at_all_shapes(functions, "{1}",
                    "%x = extractelement {0} %a, i32 0\n%y = extractelement {0} %b, i32 0\n"
                    "%r = call {1} @llvm.get.active.lane.mask({3} %x, {3} %y)");
  check_on(functions);
}

TEST_CASE("a mask takes the form that its users need") {
  const Shape dwords{4, 32};
  CHECK(chosen(dwords, "{2}", "%m = icmp slt {0} %a, zeroinitializer\n%r = bitcast {1} %m to {2}") ==
        Mnemonics{"movmskps"});
  CHECK(chosen(dwords, "{1}", "%r = trunc {0} %a to {1}").empty());
  CHECK(chosen(dwords, "{0}", "%m = trunc {0} %a to {1}\n%r = select {1} %m, {0} %a, {0} %b", "penryn") ==
        Mnemonics{"pslld", "blendvps"});
  CHECK(chosen(dwords, "{0}", "%m = icmp ne {0} %a, %b\n%r = select {1} %m, {0} %a, {0} zeroinitializer") ==
        Mnemonics{"pcmpeqd", "pandn"});
  CHECK(chosen(dwords, "{0}", "%m = icmp sgt {0} %a, %b\n%z = zext {1} %m to {0}\n%r = add {0} %a, %z") ==
        Mnemonics{"pcmpgtd", "psubd"});
}

TEST_CASE("a test of all lanes is made on whole vectors") {
  const std::string any_differs = "%m = icmp ne {0} %a, %b\n%r = call i1 @llvm.vector.reduce.or({1} %m)";
  CHECK(chosen({2, 64}, "i1", any_differs) == Mnemonics{"pcmpeqb", "pmovmskb", "cmpl", "setne"});
  CHECK(chosen({8, 32}, "i1", any_differs, "penryn") == Mnemonics{"pxor", "pxor", "por", "ptest", "setne"});
  CHECK(chosen({32, 8}, "i1", "%m = icmp slt {0} %a, zeroinitializer\n%r = call i1 @llvm.vector.reduce.xor({1} %m)") ==
        Mnemonics{"pxor", "pmovmskb", "xorb", "setnp"});
}

} // namespace egc::test::x86
