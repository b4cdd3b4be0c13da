#include "tests/support/process.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

void add_last_active(Functions& functions, unsigned lanes, std::string_view element, std::string_view fallback) {
  const Shape shape{lanes, 1};
  functions.add("last active " + shape.of(element), element,
                fmt::format("{} %v, {} %m, {} %d", shape.of(element), shape.type(), element),
                fmt::format("%r = call {0} @llvm.experimental.vector.extract.last.active({1} %v, {2} %m, {0} {3})",
                            element, shape.of(element), shape.type(), fallback));
}

} // namespace

TEST_CASE("the last active lane, at any lane count and type") {
  Functions functions;
  for (const unsigned lanes : {1, 2, 3, 4, 7, 8, 16, 17, 32, 64})
    for (const char* element : {"i1", "i8", "i16", "i19", "i32", "i64", "i128", "float"})
      for (const char* fallback : {"%d", "poison"}) add_last_active(functions, lanes, element, fallback);
  for (const char* name : {"x86-64", "penryn"}) check_compiled(functions.ir(), name);
}

TEST_CASE("the last active lane is found by one scan and read by one load") {
  for (const Shape shape : {Shape{2, 64}, Shape{4, 16}, Shape{4, 64}, Shape{8, 8}, Shape{16, 16}}) {
    Functions functions;
    add_last_active(functions, shape.lanes, fmt::format("i{}", shape.width), "%d");
    const std::string assembly = compile_with_egc(functions.ir(), cpu("x86-64"));
    INFO(assembly);
    const std::vector<std::string> code = mnemonics(assembly);
    CHECK(std::ranges::count(code, "bsrl") == 1);
    CHECK(code.size() <= 11);
  }
}

TEST_CASE("the reference file for the last active lane") {
  const auto path = shared_path("reference/extract-last-active.ll");
  if (!path) return;
  for (const char* name : {"x86-64", "penryn"})
    check_natively(read_file(*path), compile_with_egc(read_file(*path), cpu(name)));
}

} // namespace egc::test::x86
