#include "targets/x86/shuffle/search.h"
#include "tests/x86/support.h"
#include "verify/run/random.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <functional>

namespace egc::test::x86 {

namespace {

using Mask = std::vector<int>; // A negative index is poison.
constexpr Shape registers[] = {{16, 8}, {8, 16}, {4, 32}, {2, 64}};
const std::string cpus[] = {"x86-64", "core2", "penryn"};

Mask make_mask(unsigned lanes, const std::function<int(int)>& index) {
  Mask mask;
  for (unsigned i = 0; i < lanes; ++i) mask.push_back(index(int(i)));
  return mask;
}

std::string shuffle(std::string_view type, std::string_view a, std::string_view b, const Mask& mask) {
  std::vector<std::string> indices;
  for (const int index : mask) indices.push_back(index < 0 ? "i32 poison" : fmt::format("i32 {}", index));
  return fmt::format("shufflevector {0} {1}, {0} {2}, <{3} x i32> <{4}>", type, a, b, mask.size(),
                     fmt::join(indices, ", "));
}

/// Runs, strides and lanes from anywhere, with a few changed or poison.
Mask random_mask(run::Random& random, unsigned lanes, unsigned choices) {
  const unsigned start = random.below(choices), stride = random.below(4), noise = random.below(3) * 45;
  const unsigned holes = random.below(2) * 30;
  return make_mask(lanes, [&](int i) {
    return random.percent(holes) ? -1
                                 : int(random.percent(noise) ? random.below(choices) : (start + i * stride) % choices);
  });
}

/// Puts each value that is not empty in its lane of `base`, giving %r.
std::string insertions(Shape shape, std::string_view lane, std::string base, const std::vector<std::string>& values) {
  std::string text;
  for (unsigned i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    text += fmt::format("%b{0} = insertelement {1} {2}, {3} {4}, i32 {0}\n", i, shape.of(lane), base, lane, values[i]);
    base = fmt::format("%b{}", i);
  }
  return text + fmt::format("%r = bitcast {0} {1} to {0}", shape.of(lane), base);
}

/// The mnemonics of a function without its return.
std::string selected(std::string_view result, std::string_view arguments, std::string_view body,
                     const std::string& cpu_name = "x86-64") {
  Functions functions;
  functions.add("f", result, arguments, body);
  std::vector<std::string> names = mnemonics(compile_with_egc(functions.ir(), cpu(cpu_name)));
  names.pop_back();
  return fmt::format("{}", fmt::join(names, " "));
}

std::string selected_shuffle(unsigned width, const Mask& mask, const std::string& cpu_name = "x86-64",
                             std::string_view second = "%b") {
  const std::string type = Shape{unsigned(mask.size()), width}.type();
  return selected(type, fmt::format("{0} %a, {0} %b", type), "%r = " + shuffle(type, "%a", second, mask), cpu_name);
}

} // namespace

TEST_CASE("the plan for any picks gives them") {
  using namespace egc::x86;
  run::Random random(1);
  for (unsigned trial = 0; trial < 300; ++trial) {
    const unsigned size = 1U << random.below(3), sources = 1 + random.below(trial % 8 == 0 ? max_sources : 2);
    const Mask mask = random_mask(random, register_bytes / size, (sources + trial % 2) * register_bytes / size);
    const Picks wanted = make_picks([&](unsigned i) -> unsigned {
      const unsigned pick = mask[i / size] * size + i % size;
      return mask[i / size] < 0 ? open_pick : pick < sources * register_bytes ? pick : zero_pick;
    });
    const Cpu features{.ssse3 = trial % 3 > 0, .sse41 = trial % 3 > 1};
    const Picks given = find_plan(wanted, {Use(random.below(5)), Use(random.below(6))}, features).nodes.back().picks;
    CHECK_MESSAGE(merged(given, wanted) == given, fmt::format("{} for {}", given, wanted));
  }
}

TEST_CASE("shuffles of any length run") {
  run::Random random(2);
  for (const std::string& name : cpus) {
    Functions functions;
    for (unsigned trial = 0; trial < 60; ++trial) {
      const unsigned width = 8U << random.below(4), usual = 128 / width;
      const auto some_length = [&] {
        return random.percent(50) ? usual << random.below(2) : 1 + unsigned(random.below(3 * usual));
      };
      const Shape from{some_length(), width}, to{some_length(), width};
      const std::string seconds[] = {"%b", "%b", "%loaded", "zeroinitializer",
                                     fmt::format("splat (i{} {})", width, trial % 2 == 0 ? -1 : 77)};
      const std::string picked =
          shuffle(from.type(), "%a", seconds[random.below(5)], random_mask(random, to.lanes, 2 * from.lanes));
      functions.add("shuffle", to.type(), fmt::format("{0} %a, {0} %b, ptr %p", from.type()),
                    fmt::format("%loaded = load {}, ptr %p, align 16\n%r = {}", from.type(), picked));
    }
    check_compiled(functions.ir(), name);
  }
}

TEST_CASE("vectors that are built of scalars, loads, constants and lanes run") {
  run::Random random(3);
  for (const std::string& name : cpus) {
    Functions functions;
    for (unsigned trial = 0; trial < 32; ++trial) {
      const Shape shape = registers[trial % 4];
      const std::string lane = fmt::format("i{}", shape.width), bases[] = {"%v", "poison", "zeroinitializer"};
      std::string body;
      std::vector<std::string> values;
      for (unsigned i = 0; i < shape.lanes; ++i) {
        body += fmt::format("%p{0} = getelementptr {1}, ptr %p, i64 {2}\n%l{0} = load {1}, ptr %p{0}\n"
                            "%e{0} = extractelement {3} %v, i32 {2}\n%s{0} = sub {1} %e{0}, {0}\n",
                            i, lane, random.below(shape.lanes), shape.type());
        const std::string choices[] = {"",  fmt::format("%s{}", i), fmt::format("%l{}", i), "%x", "%y", "0",
                                       "5", fmt::format("%e{}", i)};
        values.push_back(choices[random.below(2 + trial / 4 % 7)]);
      }
      functions.add("build", shape.type(), fmt::format("{0} %v, {1} %x, {1} %y, ptr %p", shape.type(), lane),
                    body + insertions(shape, lane, bases[random.below(3)], values));
    }
    check_compiled(functions.ir(), name);
  }
}

TEST_CASE("operations beside shuffles run") {
  run::Random random(4);
  Functions functions;
  for (const Shape shape : {Shape{8, 16}, Shape{4, 32}, Shape{8, 32}, Shape{2, 64}}) {
    const std::string type = shape.type(), arguments = fmt::format("{0} %a, {0} %b", type);
    const Mask pairs = random_mask(random, shape.lanes, shape.lanes),
               any = random_mask(random, shape.lanes, shape.lanes);
    const auto of_pairs = [&](int side) { return make_mask(shape.lanes, [&](int i) { return 2 * pairs[i] + side; }); };
    for (const char* operation : {"add", "sub", "xor"}) {
      const auto add = [&](const std::string& x, const std::string& y) {
        functions.add(operation, type, arguments,
                      fmt::format("%x = {}\n%y = {}\n%r = {} {} %x, %y", x, y, operation, type));
      };
      add(shuffle(type, "%a", "%b", of_pairs(0)), shuffle(type, "%a", "%b", of_pairs(1)));
      add(shuffle(type, "%a", "%b", of_pairs(1)), shuffle(type, "%a", "%b", of_pairs(0)));
      add(shuffle(type, "%a", "poison", any), shuffle(type, "%b", "poison", any));
    }
    for (const char* operation : {"and", "or", "shl", "lshr"})
      functions.add(operation, type, arguments,
                    fmt::format("%x = {0} {1} %a, splat (i{2} {3})\n%r = {4}", operation, type, shape.width,
                                operation[0] == 'a' || operation[0] == 'o' ? 255 : 8,
                                shuffle(type, "%x", "%b", random_mask(random, shape.lanes, 2 * shape.lanes))));
  }
  for (const std::string& name : cpus) check_compiled(functions.ir(), name);
}

TEST_CASE("lanes at variable indices run") {
  Functions functions;
  for (const Shape shape : {Shape{16, 8}, Shape{8, 16}, Shape{4, 32}, Shape{8, 32}, Shape{2, 64}, Shape{3, 32}}) {
    const std::string type = shape.type(), lane = fmt::format("i{}", shape.width);
    const std::string arguments = fmt::format("{} %v, {} %x, i32 %n, ptr %p", type, lane),
                      index = fmt::format("%i = urem i32 %n, {}\n", shape.lanes);
    for (const char* base : {"%v", "poison"})
      functions.add("insert", type, arguments,
                    index + fmt::format("%r = insertelement {} {}, {} %x, i32 %i", type, base, lane));
    functions.add("extract", lane, arguments,
                  index + fmt::format("%l = load {0}, ptr %p\n%r = extractelement {0} %l, i32 %i", type));

    std::string body = fmt::format("%is = urem {} %w, splat ({} {})\n", type, lane, shape.lanes);
    std::vector<std::string> values;
    for (unsigned i = 0; i < shape.lanes; ++i) {
      body += fmt::format("%i{0} = extractelement {1} %is, i32 {0}\n%e{0} = extractelement {1} %v, {2} %i{0}\n", i,
                          type, lane);
      values.push_back(fmt::format("%e{}", i));
    }
    functions.add("permute", type, fmt::format("{0} %v, {0} %w", type),
                  body + insertions(shape, lane, "poison", values));
  }
  for (const char* name : {"x86-64", "penryn"}) check_compiled(functions.ir(), name);
}

TEST_CASE("the intrinsics that shuffle are read as their masks") {
  const auto is_like = [](std::string_view result, std::string_view call, const Mask& mask) {
    const auto code = [&](const std::string& body) {
      Functions functions;
      functions.add("f", result, "<4 x i32> %a, <4 x i32> %b", body);
      return compile_with_egc(functions.ir(), cpu("x86-64"));
    };
    CHECK(code(std::string(call)) == code("%r = " + shuffle("<4 x i32>", "%a", "%b", mask)));
  };
  is_like("<4 x i32>", "%r = call <4 x i32> @llvm.vector.reverse(<4 x i32> %a)", {3, 2, 1, 0});
  is_like("<2 x i32>", "%r = call <2 x i32> @llvm.vector.extract(<4 x i32> %b, i64 2)", {6, 7});
  is_like("<4 x i32>", "%r = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %a, <4 x i32> %b, i32 1)", {1, 2, 3, 4});
  is_like("<4 x i32>", "%r = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %a, <4 x i32> %b, i32 1)",
          {3, 4, 5, 6});
  is_like("<8 x i32>", "%r = call <8 x i32> @llvm.vector.interleave2(<4 x i32> %a, <4 x i32> %b)",
          {0, 4, 1, 5, 2, 6, 3, 7});
  is_like("<4 x i32>",
          "%h = call <2 x i32> @llvm.vector.extract(<4 x i32> %b, i64 0)\n"
          "%r = call <4 x i32> @llvm.vector.insert(<4 x i32> %a, <2 x i32> %h, i64 2)",
          {0, 1, 4, 5});
  is_like("<2 x i32>",
          "%s = call {<2 x i32>, <2 x i32>} @llvm.vector.deinterleave2(<4 x i32> %a)\n"
          "%r = extractvalue {<2 x i32>, <2 x i32>} %s, 1",
          {1, 3});
}

TEST_CASE("shuffles get short sequences") {
  CHECK(selected_shuffle(32, {3, 2, 1, 0}) == "pshufd");
  CHECK(selected_shuffle(32, {0, 1, 4, 2}) == "shufps shufps");
  CHECK(selected_shuffle(32, {0, 5, 2, 7}, "penryn") == "blendps");
  CHECK(selected_shuffle(32, {0, 1, 4, 3}, "x86-64", "zeroinitializer") == "pand");
  CHECK(selected_shuffle(16, {6, 6, 4, 0, 1, 1, 0, 6}) == "pshufhw pshufd pshufhw pshuflw");
  CHECK(selected_shuffle(8, make_mask(16, [](int i) { return 2 * i + 1; })) == "psrlw psrlw packuswb");
  CHECK(selected_shuffle(8, make_mask(16, [](int i) { return 15 - i; }), "core2") == "pshufb");
  CHECK(selected_shuffle(8, make_mask(16, [](int i) { return (i + 19) % 32; }), "core2") == "palignr");
  // Poison lanes let a shift do.
  CHECK(selected_shuffle(8, make_mask(16, [](int i) { return i % 2 == 0 ? i + 1 : -1; })) == "psrlq");
}

TEST_CASE("neighbouring lanes are added by one instruction") {
  const auto sums = [](std::string_view type, std::string_view operation) {
    return selected(type, fmt::format("{0} %a, {0} %b", type),
                    fmt::format("%x = {}\n%y = {}\n%r = {} {} %x, %y", shuffle(type, "%a", "%b", {0, 2, -1, 6}),
                                shuffle(type, "%a", "%b", {1, 3, 5, 7}), operation, type),
                    "core2");
  };
  CHECK(sums("<4 x i32>", "add") == "phaddd");
  CHECK(sums("<4 x float>", "fsub") == "hsubps");
}

} // namespace egc::test::x86
