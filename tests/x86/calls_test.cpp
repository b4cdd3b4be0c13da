// The calling convention, against clang's code on the other side of each call.

#include "tests/x86/c_programs.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

/// `source` is compiled twice: by egc with OWN(x) as a_x and OTHER(x) as b_x, and by clang the other way round. Both
/// copies of OWN(run) are run.
void check_both_ways(const std::string& source, const std::string& level) {
  const std::string headers = R"(
    int printf(const char*, ...); int puts(const char*); int vprintf(const char*, __builtin_va_list);
    #define BOTH(result, name, ...) result OTHER(name)(__VA_ARGS__); result OWN(name)(__VA_ARGS__)
  )";
  const auto named = [&](char own, char other) {
    return fmt::format("#define OWN(x) {}_##x\n#define OTHER(x) {}_##x\n{}{}", own, other, headers, source);
  };
  check_program({.source = named('a', 'b'),
                 .others = named('b', 'a') + "void a_run(void); int main() { a_run(); b_run(); }",
                 .flags = {level}});
}

const std::string fixed_arguments = R"(
  typedef struct { double x; long y; } Mixed;
  typedef struct { float a, b, c; } Floats;
  typedef struct { char bytes[3]; } Odd;
  typedef struct { long a[5]; char tail; } Large;
  typedef struct { int a[100]; } Huge;
  typedef struct { _Alignas(64) int a[3]; } Aligned;
  typedef float Vector __attribute__((vector_size(16)));
  BOTH(signed char, narrow, signed char a, unsigned short b, _Bool c) { printf("%d %d %d\n", a, b, c); return a + b; }
  BOTH(_Bool, truth, long a) { return a > 3; }
  BOTH(long, many, int a, char b, long c, short d, int e, long f, signed char g, unsigned short h, long i, _Bool j) {
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + 29 * j;
  }
  BOTH(double, floats, double a, float b, double c, double d, double e, double f, double g, double h, float i, Vector v, double j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + v[0] - v[3] + 10 * j;
  }
  BOTH(__int128, wide, long a, __int128 b, __int128 c, __int128 d, long e) { return a + b * c - d + e; }
  BOTH(Mixed, mixed, Mixed m, Odd o) { return (Mixed){m.y + o.bytes[2], m.x + o.bytes[0]}; }
  BOTH(Floats, turn, Floats f) { return (Floats){f.c, f.a, f.b}; }
  BOTH(Large, large, Large a, int n, Large b) { a.a[n] += b.a[4 - n]; a.tail ^= b.tail; return a; }
  BOTH(int, huge, Huge h, int n, Huge g) { h.a[n]++; return h.a[n] + g.a[99 - n]; }
  BOTH(int, aligned, Odd o, Large l, Aligned a) { void* volatile p = &a; return a.a[2] + (long)p % 64 + l.tail; }
  BOTH(long, through, long (*f)(long, long, long), long x) { return f(x, 1, 2) + f(3, x, 4); }
  BOTH(long, combine, long a, long b, long c) { return a * 100 + b * 10 + c; }
  BOTH(long, rotate, long a, long b, long c) { return OTHER(combine)(c, a, b); }
  void OWN(run)(void) {
    volatile int seed = 2;
    int n = seed;
    printf("%d %d\n", OTHER(narrow)(n * 100, -n, n), OTHER(truth)(n));
    printf("%ld\n", OTHER(many)(n, -n, 3, -4, n, 6, n * 100, -n, 1L << 40, n > 1));
    printf("%f\n", OTHER(floats)(n, 2, 3, 4, 5, 6, 7, 0, n * .5f, (Vector){n, 2, 3, 9}, 10));
    __int128 w = OTHER(wide)(n, (__int128)n << 70, -3, (__int128)5 << 64, 7);
    printf("%lx %lx\n", (long)w, (long)(w >> 64));
    Mixed m = OTHER(mixed)((Mixed){1.5 * n, 7}, (Odd){{1, 2, n}});
    Floats f = OTHER(turn)((Floats){1, n, 3});
    printf("%f %ld %f %f %f\n", m.x, m.y, f.a, f.b, f.c);
    Large l = {{1, 2, 3, n, 5}, 6}, r = OTHER(large)(l, n, OTHER(large)(l, 1, l));
    printf("%ld %ld %d %ld\n", r.a[2], r.a[1], r.tail, l.a[2]);
    Huge h;
    for (int i = 0; i < 100; ++i) h.a[i] = i * n;
    printf("%d %d\n", OTHER(huge)(h, n, h), h.a[2]);
    printf("%d\n", OTHER(aligned)((Odd){}, l, (Aligned){{1, 2, n}}));
    printf("%ld\n", OTHER(through)(OTHER(rotate), n));
  }
)";

const std::string variable_arguments = R"(
  #include <stdarg.h>
  typedef struct { double x; long y; } Mixed;
  typedef struct { long a[3]; } Large;
  BOTH(double, sum, double first, const char* kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    for (; *kinds; ++kinds)
      first = 2 * first + (*kinds == 'i' ? va_arg(list, int) : *kinds == 'd' ? va_arg(list, double)
                           : *kinds == 'm' ? va_arg(list, Mixed).x : va_arg(list, Large).a[2]);
    first += va_arg(again, int);
    va_end(again);
    va_end(list);
    return first;
  }
  BOTH(void, late, int a, int b, int c, int d, int e, int f, const char* format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
  }
  BOTH(int, forward, int (*f)(const char*, ...), double x) { return f("%f\n", x); }
  void OWN(run)(void) {
    printf("%f\n", OTHER(sum)(1, "iii", 1, 2, 3));
    printf("%f\n", OTHER(sum)(0, "idididididididlddm", 1, 2., 3, 4., 5, 6., 7, 8., 9, 1., 2, 3., 4, 5.,
                              (Large){{1, 2, 3}}, 6., 7., (Mixed){8, 9}));
    OTHER(late)(1, 2, 3, 4, 5, 6, "%d %f %s\n", 7, 8.5, "nine");
    OTHER(forward)(printf, 2.5);
  }
)";

} // namespace

TEST_CASE("calls: arguments and results of every C type pass to and from clang's code") {
  for (const char* level : {"-O0", "-O2"}) check_both_ways(fixed_arguments, level);
}

TEST_CASE("calls: variable arguments pass to and from clang's code") {
  for (const char* level : {"-O0", "-O2"}) check_both_ways(variable_arguments, level);
}

TEST_CASE("calls: tail calls take no stack, and none is made where the frame is still needed") {
  check_program({R"(
    int printf(const char*, ...);
    #define APART __attribute__((noinline))
    long odd(long n, long sum);
    long (*volatile next)(long, long) = odd;
    APART long even(long n, long sum) { return n == 0 ? sum : n % 4 ? odd(n - 1, sum + 1) : next(n - 1, sum + n); }
    APART long odd(long n, long sum) { if (n % 3) return even(n - 1, sum ^ n); return n ? even(n - 1, sum) : 0; }
    long pong(long n, long a, long b, long c, long d, long e, long f, long g);
    APART long ping(long n, long a, long b, long c, long d, long e, long f, long g) {
      if (n == 0) return a + 2 * e + 3 * f + 5 * g;
      __attribute__((musttail)) return pong(n - 1, g, a, b, c, d, e, f);
    }
    APART long pong(long n, long a, long b, long c, long d, long e, long f, long g) {
      __attribute__((musttail)) return ping(n, a, b, c, d, e, g + 1, f);
    }
    APART int peek(volatile int* p) { volatile int room[40] = {0}; return *p + room[3]; }
    APART int lend(int x) { int local = x; return peek(&local); }
    APART signed char low(int x) { return x; }
    APART int widen(int x) { return low(x); }
    int main() { printf("%ld %ld %d %d\n", even(4000000, 0), ping(2000000, 1, 2, 3, 4, 5, 6, 7), lend(5), widen(456)); }
  )"});
}

TEST_CASE("calls: what only IR can say") {
  check_program({.source = R"(
    declare i32 @printf(ptr, ...)
    @format = private constant [20 x i8] c"%ld %ld %f %f %ld \0A\00"
    define {i64, i64, i64, i64} @four(i64 %a) noinline {
      %1 = insertvalue {i64, i64, i64, i64} {i64 1, i64 2, i64 3, i64 4}, i64 %a, 2
      ret {i64, i64, i64, i64} %1
    }
    define internal coldcc {float, float, float} @three(float %a) noinline {
      %1 = insertvalue {float, float, float} {float 1.0, float 2.0, float 3.0}, float %a, 2
      ret {float, float, float} %1
    }
    define double @total(i32 %count, ...) noinline {
    entry:
      %list = alloca [3 x i64]
      call void @llvm.va_start(ptr %list)
      br label %loop
    loop:
      %left = phi i32 [%count, %entry], [%next, %loop]
      %sum = phi double [0.0, %entry], [%more, %loop]
      %i = va_arg ptr %list, i32
      %d = va_arg ptr %list, double
      %wide = sitofp i32 %i to double
      %product = fmul double %wide, %d
      %more = fadd double %sum, %product
      %next = add i32 %left, -1
      %done = icmp eq i32 %next, 0
      br i1 %done, label %exit, label %loop
    exit:
      ret double %more
    }
    define fastcc i64 @first(i64 %a) noinline { ret i64 %a }
    define i32 @main() {
      %a = call {i64, i64, i64, i64} @four(i64 30)
      %a2 = extractvalue {i64, i64, i64, i64} %a, 2
      %a3 = extractvalue {i64, i64, i64, i64} %a, 3
      call coldcc {float, float, float} @three(float 0.5)
      %b = call coldcc {float, float, float} @three(float 9.5)
      %b2 = extractvalue {float, float, float} %b, 2
      %b2d = fpext float %b2 to double
      %t = call double (i32, ...) @total(i32 9, i32 1, double 2.0, i32 3, double 4.0, i32 5, double 6.0, i32 7,
          double 8.0, i32 9, double 10.0, i32 11, double 12.0, i32 13, double 14.0, i32 15, double 16.0, i32 17, double 18.0)
      %other = call fastcc i64 @first(i64 77, i64 88)
      call i32 (ptr, ...) @printf(ptr @format, i64 %a2, i64 %a3, double %b2d, double %t, i64 %other)
      ret i32 0
    })",
                 .is_ir = true});
}

TEST_CASE("calls: copies and fills of every short length write their bytes and no others") {
  std::string source = R"(
    int printf(const char*, ...);
    unsigned char bytes[700];
    __attribute__((noinline)) void show(void) {
      unsigned hash = 0;
      for (volatile int i = 0; i < 700; ++i) hash = hash * 31 + bytes[i], bytes[i] = i * 7;
      printf("%u\n", hash);
    }
    #define AT(n) __builtin_memcpy(p + 1, p + 350, n); show(); __builtin_memmove(p + 3, p, n); show(); \
      __builtin_memmove(p, p + 2, n); show(); __builtin_memset(p + 1, x, n); show(); __builtin_memset(p + 1, 9, n); show();
    int main(int x) {
      unsigned char* volatile hidden = bytes;
      unsigned char* p = hidden;
      show();
      __builtin_memcpy_inline(p, p + 350, 333); show();
      AT(x + 5)
  )";
  for (const unsigned length : {3, 5, 7, 9, 12, 15, 16, 17, 19, 31, 42, 128, 129, 256, 257})
    source += fmt::format("AT({})", length);
  check_program({source + "}"});
}

TEST_CASE("calls: a load of constant memory waits for a call that may not return") {
  check_program({R"(
    #include <stdio.h>
    #include <stdlib.h>
    const int table[4] = {1, 2, 3, 4};
    __attribute__((noinline)) void check(long i) { if (i > 3) puts("beyond"), exit(0); }
    __attribute__((noinline)) int pick(long i, long j) { int a = table[i]; check(j); return a * table[j] + table[j ^ 1]; }
    int main(int one) { printf("%d\n", pick(one, one)); return pick(one, (long)one << 40); }
  )"});
}

TEST_CASE("calls: values of 32 bits are moved, counted and tested by the short forms") {
  const std::string assembly = check_program({R"(
    int printf(const char*, ...);
    #define APART __attribute__((noinline))
    APART int mix(int a, long b) { return printf("%d %ld\n", a, b); }
    APART int keep(int a, long b, int* count) { ++*count; return mix(7, b) * mix(a, b); }
    APART void drop(long* left) { --*left; }
    APART int flag(const short* p) { return *p & 2048 ? mix(1, 2) : 0; }
    APART unsigned long carry(unsigned long* low, unsigned long high) { return high + __builtin_add_overflow(*low, 1, low); }
    int main(int one) {
      unsigned long low = -one;
      short bits = one << 11;
      int kept = keep(-one, -1L << 40, &one);
      printf("%d %d %d %lu\n", kept, one, flag(&bits), carry(&low, 5));
    })"});
  for (const std::string text : {"movl\t%edi, ", "incl\t(%rdx)", "decq\t(%rdi)", "testb\t$8, 1(%rdi)"}) {
    CAPTURE(text);
    CHECK(assembly.find(text) != std::string::npos);
  }
}

TEST_CASE("calls: floats are split into fraction and whole part") {
  check_program({R"(
    #include <math.h>
    #include <stdio.h>
    volatile float in = -2.75f;
    int main() { float f; double d, a = modff(in, &f), b = modf(in * 3., &d); printf("%f %f %f %f\n", a, f, b, d); }
  )"});
}

TEST_CASE("calls: constant arguments, callees in memory and short copies take no further instruction") {
  const auto code = [](const std::string& source) { return mnemonics(compile_with_egc(ir_of(source), cpu("x86-64"))); };
  CHECK(code("int g(int, long); int f(long a) { return g(1, a); }") == Mnemonics{"movq", "movl", "jmp"});
  CHECK(code("int f(int (**g)(void)) { return ~g[1](); }") == Mnemonics{"pushq", "callq", "notl", "popq", "retq"});
  CHECK(code("void f(char* a, char* b) { __builtin_memcpy(a, b, 29); }") ==
        Mnemonics{"movups", "movups", "movups", "movups", "retq"});
}

} // namespace egc::test::x86
