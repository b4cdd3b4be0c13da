// Runs `long double` and `__float128` beside clang's build.

#include "tests/support/process.h"
#include "tests/x86/c_programs.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

/// For the type T, with the suffix F on the names of its functions. Each result is shown by its bits.
const std::string operations = R"(
  void show(T), show_bits(unsigned long);
  T second(int, T, double, T);
  _Complex T swapped(_Complex T);

  void unary(T x) {
    show(-x), show(F(fabs)(x)), show(F(sqrt)(x)), show(F(floor)(x)), show(F(rint)(x)), show(F(round)(x));
    show((float)x), show((double)x), show((_Float16)x), show((long double)x), show(x * 0.1L + 3), show(F(sin)(x));
    int exponent = 0;
    T whole;
    show(F(frexp)(x, &exponent)), show(F(ldexp)(x, 70)), show(F(modf)(x, &whole)), show(whole), show_bits(exponent);
    show_bits(__builtin_fpclassify(0, 1, 2, 3, 4, x) + 8 * !__builtin_isfinite(x) + 16 * __builtin_issubnormal(x));
    if (x == x) show_bits(__builtin_signbit(x));
    if (x > -129 && x < 128) show_bits((signed char)x), show_bits((_Bool)x), show_bits(F(lrint)(x));
    if (x > -1 && x < 0x1p32) show_bits((unsigned)x);
    if (x > -1 && x < 0x1p64) show_bits((unsigned long)x);
    if (x >= -0x1p63 && x < 0x1p63) show_bits((long)x);
    if (x > -0x1p127 && x < 0x1p127) show_bits((__int128)x >> 40);
  }

  void binary(T a, T b) {
    show(a + b), show(a - b), show(a * b), show(a / b), show(F(fmod)(a, b)), show(F(fma)(a, b, a));
    if (b == b) show(F(copysign)(a, b));
    if (a != b) show(F(fmin)(a, b));
    show_bits((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * !(a >= b) + 32 * (a > b) +
              64 * __builtin_isunordered(a, b) + 128 * __builtin_islessgreater(a, b));
    show(a < 1 ? b : second(1, a, 2, a + 1));
    _Complex T z = swapped(__builtin_complex(a, b));
    show(__real__ z), show(__imag__ z);
  }

  void from(long n) {
    show(n), show((unsigned long)n), show((int)n), show((unsigned)n), show((short)n), show((unsigned char)n);
    show((__int128)n * (n | 5)), show((unsigned __int128)n << 64 | 1);
  }

  T total(const T *terms, int count) {
    T sum = 0, largest = -1;
    for (int i = 0; i < count; ++i) {
      sum += terms[i] / (i + 1);
      if (terms[i] > largest) largest = terms[i];
    }
    return sum - largest;
  }

  _Complex T square(_Complex T z) { return z * z; })";

const std::string driver = R"(
  #include <stdio.h>
  #include <string.h>
  void unary(T), binary(T, T), from(long);
  T total(const T *, int);
  _Complex T square(_Complex T);
  static unsigned long hash;
  void show_bits(unsigned long bits) { hash = hash * 1099511628211 + bits + (hash >> 29); }
  void show(T x) {
    unsigned long words[2] = {0};
    if (x == x) memcpy(words, &x, BYTES);
    show_bits(words[0]), show_bits(words[1] + (x != x));
  }
  T second(int n, T a, double d, T b) { return b; }
  _Complex T swapped(_Complex T z) { return __builtin_complex(__imag__ z, __real__ z); }
  int main(void) {
    T values[] = {1 / (T)3, -2.5, 127.75, 0, -0.0, 1, -0.75, 0x1p63, -0x1p63, 0x1p64 - (T)1, 0x1p32 - (T)0.5, 1e30,
                  1e4000L, 0x1p-16400L, 1 / 0.0, -1 / 0.0, 0 / 0.0};
    long integers[] = {0, 1, -1, 0x7fffffffffffffff, -0x7fffffffffffffff - 1, 0x80000000, 0x123456789abcdef1};
    for (int i = 0; i < 17; ++i) {
      unary(values[i]);
      printf("unary %d %lx\n", i, hash);
      for (int j = 0; j < 17; ++j) binary(values[i], values[j]);
      printf("binary %d %lx\n", i, hash);
      from(integers[i % 7]), show(total(values, i)), show(__imag__ square(__builtin_complex(values[i], (T)3)));
      printf("others %d %lx\n", i, hash);
    }
  })";

void check_type(const std::string& type, const std::string& suffix, unsigned bytes, const std::string& level) {
  const std::string names =
      fmt::format("#define T {}\n#define F(name) __builtin_##name##{}\n#define BYTES {}\n", type, suffix, bytes);
  check_program({names + operations, names + driver, {level, "-fno-math-errno"}});
}

} // namespace

TEST_CASE("long double gives what clang's build does") {
  for (const char* level : {"-O0", "-O2"}) check_type("long double", "l", 10, level);
}

TEST_CASE("__float128 gives what clang's build does") {
  check_type("__float128", "f128", 16, "-O2");
}

TEST_CASE("the interpreter does not make up a result of the x87") {
  const std::string ir = R"(
    define double @f(double %a) {
      %x = fpext double %a to x86_fp80
      %r = fptrunc x86_fp80 %x to double
      ret double %r
    })";
  const TempDirectory directory;
  const ProcessResult result = run_process({EGC_BINARY_DIR "/egc", "run", directory.write("f.ll", ir), "1.5"});
  CHECK(result.status == 1);
  CHECK(result.errors.c_str() == doctest::Contains("'x87.from.64' has no meaning"));
}

} // namespace egc::test::x86
