// Runs hints, masked accesses, types beyond the rules' limits and small code, beside clang's build.

#include "core/error.h"
#include "tests/x86/c_programs.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

TEST_CASE("hints and debug records change nothing") {
  const std::string source = R"(
    #include <stdio.h>
    struct marked { __attribute__((annotate("field"))) int value; };
    int numbers[64] __attribute__((aligned(64)));
    int main(int count, char **names) {
      __attribute__((annotate("local"))) struct marked m = {__builtin_annotation(count, "value")};
      int *p = __builtin_assume_aligned(numbers + 16 * count, 64);
      __builtin_assume(count > 0);
      __builtin_prefetch(p + 4, 0, 0), __builtin_prefetch(p, 1, 3), __builtin_prefetch(0, 0, 1);
      __builtin___clear_cache(names[0], names[0] + 1);
      if (__builtin_expect(count > 5, 0)) __builtin_debugtrap();
      if (count > 6) __builtin_trap();
      printf("%d %d %ld %ld %ld\n", m.value + count, __builtin_constant_p(count), __builtin_object_size(names[0], 0),
             __builtin_object_size(names[0], 2), __builtin_align_down(p + 3, 64) - numbers);
    })";
  for (const char* level : {"-O0", "-Og"}) {
    const std::string assembly =
        check_program({source, "", {level, "-g", "-fsanitize=signed-integer-overflow", "-fsanitize-trap=all"}});
    for (const char* text : {"prefetchnta", "prefetcht0", "prefetcht2", "int3", "ud2"})
      CHECK(assembly.c_str() == doctest::Contains(text));
  }
}

TEST_CASE("masked accesses touch only the lanes that are on") {
  check_program({R"(
    #include <stdio.h>
    #include <sys/mman.h>
    typedef int Ints __attribute__((ext_vector_type(4)));
    typedef _Bool Mask __attribute__((ext_vector_type(4)));
    static void show(Ints v) { printf("%d %d %d %d\n", v.x, v.y, v.z, v.w); }
    int main(void) {
      char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      mprotect(pages + 4096, 4096, PROT_NONE);
      int *last = (int *)(pages + 4096) - 3;
      for (volatile int bits = 0; bits < 8; ++bits) {
        Ints v = (Ints){1, 2, 3, 4} * bits, order = {2, 0, 1, 9};
        Mask on = __builtin_convertvector(((Ints){1, 2, 4, 8} & bits) != 0, Mask);
        __builtin_masked_store(on, v, last), show(__builtin_masked_load(on, last, -v));
        __builtin_masked_compress_store(on, v + 7, last), show(__builtin_masked_expand_load(on, last, -v));
        __builtin_masked_scatter(on, order, v, last), show(__builtin_masked_gather(on, order.yzxw, last, -v));
      }
    })"});
}

TEST_CASE("integers of more than 128 bits give what clang's build does") {
  const std::string source = R"(
    #include <stdio.h>
    static unsigned long state, hash;
    static unsigned long next(void) {
      state = state * 6364136223846793005 + 1442695040888963407;
      return state >> 62 == 0 ? 0 : state >> 62 == 1 ? -1 : state ^ state >> 33;
    }
    #define CHECK(N) \
      static __attribute__((noinline)) void show##N(unsigned _BitInt(N) x) { \
        for (; x != 0; x >>= 61) hash = hash * 31 + (unsigned long)x; \
      } \
      static __attribute__((noinline)) _BitInt(N) make##N(void) { \
        unsigned _BitInt(N) x = 0; \
        for (int i = 0; i < N; i += 64) x = x << 64 | next(); \
        return x; \
      } \
      static void check##N(void) { \
        _BitInt(N) a = make##N(), b = next() ? make##N() : a, r; \
        unsigned _BitInt(N) u = a, v = b, n = next() % N; \
        show##N(u + v), show##N(u - v), show##N(u * v), show##N(u & ~v ^ 77), show##N(a < b ? a : b); \
        show##N(u << n), show##N(u >> n), show##N(a >> n), show##N(a >> 70), show##N((__int128)a), show##N((int)a); \
        show##N(__builtin_add_overflow(a, b, &r) + 2 * (a <= b) + 4 * (u > v) + 8 * (a == b) + 16 * (u >= v)); \
        show##N(r), show##N(a < 0 ? -u : u), show##N((a > b) - (a < b)), show##N(u > v ? u - v : 0); \
        show##N(u << 67 | v >> (N - 67)), show##N(__builtin_popcountg(u)); \
      }
    CHECK(129) CHECK(256)
    struct __attribute__((packed)) { int a : 25; unsigned b : 30; long c : 50; int d : 29; } fields;
    int main(void) {
      for (int i = 0; i < 300; ++i) {
        check129(), check256();
        fields.c += fields.d ^ next(), fields.d = fields.b - next(), fields.b = fields.a--;
        printf("%lx %lx %x\n", hash, (long)fields.c, fields.d);
      }
    })";
  for (const char* level : {"-O0", "-O3"}) check_program({source, "", {level}});
}

TEST_CASE("a bit-field that straddles two words is read ahead of other accesses") {
  check_compiled(R"(
    define void @f(ptr %p, ptr %q, ptr %r) {
      %fields = load i104, ptr %p, align 4
      %moved = lshr i104 %fields, 45
      %word = trunc i104 %moved to i32
      %field = and i32 %word, -64
      store volatile i32 %field, ptr %q, align 4
      %whole = load i128, ptr %r, align 16
      %low = trunc i128 %whole to i96
      %padded = zext i96 %low to i128
      store i128 %padded, ptr %r, align 16
      ret void
    })",
                 "x86-64");
}

TEST_CASE("vectors of more than 64 lanes give what clang's build does") {
  check_program({R"(
    #include <stdio.h>
    typedef unsigned char Bytes __attribute__((ext_vector_type(80)));
    typedef unsigned short Words __attribute__((ext_vector_type(80)));
    typedef unsigned char Four __attribute__((ext_vector_type(4)));
    Bytes a, b;
    __attribute__((noinline)) int mix(int turns) {
      Bytes x = a;
      while (turns--) x = __builtin_elementwise_max(x + b, (Bytes)7) ^ (Bytes)(x > b);
      Four some = __builtin_shufflevector(x, b, 63, 64, 79, 150);
      x[70] = some.w;
      a = x;
      return __builtin_reduce_add(__builtin_convertvector(x, Words)) + some.x + 3 * some.y + 5 * some.z;
    }
    int main(void) {
      for (int i = 0; i < 80; ++i) ((char *)&a)[i] = i * i, ((char *)&b)[i] = 5 * i;
      for (int i = 0; i < 4; ++i) printf("%d\n", mix(i));
    })"});
}

TEST_CASE("what pieces cannot do is refused") {
  const auto compile = [](std::string_view type, std::string_view operation) {
    compile_with_egc(
        fmt::format(
            "define void @f(ptr %p) {{ %x = load {0}, ptr %p  %y = {1} {0} %x, %x  store {0} %y, ptr %p  ret void }}",
            type, operation),
        cpu("x86-64"));
  };
  CHECK_THROWS_WITH_AS(compile("i200", "udiv"), doctest::Contains("limit of 128 bits"), Error);
  CHECK_THROWS_WITH_AS(compile("i4097", "add"), doctest::Contains("limit of 4096 bits"), Error);
  CHECK_THROWS_WITH_AS(compile("<2 x x86_fp80>", "fadd"), doctest::Contains("x86_fp80"), Error);
}

TEST_CASE("a function for size takes the shorter instructions") {
  const auto code = [](std::string_view attribute) {
    const std::string ir = fmt::format("define i32 @f(i32 %x) {} {{ %r = mul i32 %x, 45  ret i32 %r }}", attribute);
    const std::string assembly = compile_with_egc(ir, cpu("x86-64"));
    check_natively(ir, assembly);
    return mnemonics(assembly);
  };
  CHECK(code("optsize") == Mnemonics{"imull", "retq"});
  CHECK(code("minsize") == code("optsize"));
  CHECK(code("noinline optnone") == code(""));
}

} // namespace egc::test::x86
