// Runs every function of the *mmintrin.h headers on seeded inputs, beside clang's build of it.

#include "core/error.h"
#include "tests/support/process.h"
#include "tests/x86/c_programs.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace egc::test::x86 {

namespace {

using llvm::StringRef;

struct Intrinsic {
  std::string name, result;
  std::vector<std::string> parameters; // Types, or numbers for immediates.
};

/// Prints a hash of all that each function gives. A NaN counts as any other, since arithmetic may give any.
const std::string driver = R"(
  #include <stdio.h>
  #include <string.h>
  extern struct { const char *name; void (*run)(char *, const char *); int float_bytes; } cases[];
  static unsigned long state;
  static unsigned next(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }
  static void fill(char *bytes, int kind) {
    static const double edges[] = {0, -0.0, 0.5, 1.5, -2.5, 0x1p31, -0x1p31, 0x1p63, 1 / 0.0, 0 / 0.0, 0x1p-140};
    for (int i = 0; i < 16; ++i) {
      double real = next() % 3 ? (int)next() % 4000 / 8.0 : edges[next() % 11];
      switch (kind) {
      case 0: bytes[i] = next(); break;
      case 1: bytes[i] = "\0\x7f\x80\xff"[next() % 4]; break;
      case 2: bytes[i] = next() % 12 ? "ab\xe0"[next() % 3] : 0; break;
      case 3: ((long *)bytes)[i % 2] = next() % 2 ? next() % 18 : (int)(next() % 90) - 20; break;
      case 4: ((float *)bytes)[i % 4] = real; break;
      default: ((double *)bytes)[i % 2] = real;
      }
    }
  }
  int main(void) {
    for (int i = 0; cases[i].name; ++i) {
      unsigned long hash = state = 0;
      for (int trial = 0; trial < 600; ++trial) {
        _Alignas(16) char in[16 * 16], out[32];
        for (int k = 0; k < 4; ++k) fill(in + 16 * k, trial < 300 ? trial % 6 : next() % 6);
        for (int k = 1; k < 4; ++k) memcpy(in + 64 * k, in + k, 64);
        if (trial % 7 == 0) memcpy(in + 16, in, 16);
        fill(out, 4), fill(out + 16, 0);
        cases[i].run(out, in);
        for (int k = 0; k < 4; ++k) {
          if (cases[i].float_bytes == 4 && __builtin_isnan(((float *)out)[k])) ((int *)out)[k] |= 0x803fffff;
          if (cases[i].float_bytes == 8 && __builtin_isnan(((double *)out)[k])) ((long *)out)[k] |= ~(0xfffL << 51);
        }
        for (int k = 0; k < 32; ++k) hash = hash * 1099511628211 ^ out[k];
      }
      printf("%s %lx\n", cases[i].name, hash);
    }
  })";

std::vector<Intrinsic> declared_functions() {
  const ProcessResult header = run_process({llvm_tool("clang"), "-E", "-P", "-ffreestanding", "-msse4.2", "-xc", "-"},
                                           "#include <nmmintrin.h>\n");
  const llvm::Regex attributes("__attribute__ *\\(\\([^{]*\\)\\)"),
      declaration("^__inline(__)? +(.*[^ ]) +(_mm_[a-z0-9_]+) *\\((.*)\\) *$");
  std::vector<Intrinsic> all;
  for (const StringRef text : llvm::drop_begin(llvm::split(header.output, "static "))) {
    std::string line = attributes.sub(" ", text.split('{').first);
    std::ranges::replace(line, '\n', ' ');
    llvm::SmallVector<StringRef> parts;
    // Those that wait are privileged.
    if (!declaration.match(line, &parts) || parts[3].contains("undefined") || parts[3] == "_mm_monitor" ||
        parts[3] == "_mm_mwait")
      continue;
    all.push_back({parts[3].str(), parts[2].str()});
    if (parts[4] != "void")
      for (const StringRef parameter : llvm::split(parts[4], ','))
        all.back().parameters.push_back(parameter.contains('*') ? "*" : parameter.trim().rsplit(' ').first.str());
  }
  return all;
}

/// The macros, with every so many values of their immediates.
void add_macros(std::vector<Intrinsic>& all, unsigned step) {
  const auto add = [&](StringRef names, const std::string& result, std::vector<std::string> parameters, unsigned end) {
    parameters.emplace_back();
    for (const StringRef name : llvm::split(names, ' '))
      for (unsigned value = end > 16 ? all.size() % step : 0; value < end; value += end > 16 ? step : 1) {
        parameters.back() = std::to_string(value);
        all.push_back({"_mm_" + name.str(), result, parameters});
      }
  };
  const std::string ints = "__m128i", floats = "__m128", doubles = "__m128d";
  for (const auto& [type, letter] : {std::pair(floats, 's'), std::pair(doubles, 'd')}) {
    add(fmt::format("round_p{}", letter), type, {type}, 16);
    add(fmt::format("round_s{}", letter), type, {type, type}, 16);
    add(fmt::format("cmp_p{0} cmp_s{0}", letter), type, {type, type}, 8);
    add(fmt::format("dp_p{}", letter), type, {type, type}, 256);
    add(fmt::format("blend_p{0} shuffle_p{0}", letter), type, {type, type}, 4);
  }
  add("insert_ps", floats, {floats, floats}, 256);
  add("extract_ps", "int", {floats}, 4);
  add("extract_epi8 extract_epi16 extract_epi32 extract_epi64", "long", {ints}, 2);
  add("insert_epi8 insert_epi16 insert_epi32 insert_epi64", ints, {ints, "long"}, 2);
  add("slli_si128 srli_si128", ints, {ints}, 20);
  add("shuffle_epi32 shufflelo_epi16 shufflehi_epi16", ints, {ints}, 256);
  add("alignr_epi8 blend_epi16", ints, {ints, ints}, 36);
  add("alignr_pi8", "__m64", {"__m64", "__m64"}, 18);
  add("mpsadbw_epu8", ints, {ints, ints}, 8);
  add("prefetch", "void", {"*"}, 4);
  add("cmpistrm", ints, {ints, ints}, 128);
  add("cmpestrm", ints, {ints, "int", ints, "int"}, 128);
  add("cmpistri cmpistra cmpistrc cmpistro cmpistrs cmpistrz", "int", {ints, ints}, 128);
  add("cmpestri cmpestra cmpestrc cmpestro cmpestrs cmpestrz", "int", {ints, "int", ints, "int"}, 128);
}

std::string source_for(const std::vector<Intrinsic>& all) {
  std::string functions = "#include <nmmintrin.h>\n", table;
  for (const auto [number, intrinsic] : llvm::enumerate(all)) {
    std::vector<std::string> arguments;
    for (const std::string& type : intrinsic.parameters)
      arguments.push_back(type == "*"              ? "(void *)out"
                          : llvm::isDigit(type[0]) ? type
                                                   : fmt::format("*({} *)(in + {})", type, 16 * arguments.size()));
    functions += fmt::format("void f{}(char *out, const char *in) {{ {}{}({}); }}\n", number,
                             intrinsic.result == "void" ? "" : "*(" + intrinsic.result + " *)out = ", intrinsic.name,
                             llvm::join(arguments, ", "));
    table += fmt::format("{{\"{0} f{1}\", f{1}, {2}}},\n", intrinsic.name, number,
                         intrinsic.result == "__m128" ? 4 : 8 * int(intrinsic.result == "__m128d"));
  }
  return functions + "struct { const char *name; void (*run)(char *, const char *); int float_bytes; } cases[] = {" +
         table + "{0}};\n";
}

void check_headers(unsigned step, const std::string& level) {
  std::vector<Intrinsic> all = declared_functions();
  REQUIRE(all.size() > 450);
  add_macros(all, step);
  check_program({source_for(all), driver, {"-march=x86-64-v2", "-fno-strict-aliasing", level}});
}

} // namespace

TEST_CASE("every function of the SSE headers gives what clang's build does") {
  check_headers(37, "-O1");
}

TEST_CASE("long sweep of the SSE headers" * doctest::skip()) {
  check_headers(1, "-O2");
  check_headers(7, "-O0"); // At -Os, LLVM 22 loses the upper lanes of `_mm_rcp_ss`.
}

TEST_CASE("conversions keep their place between changes of the rounding mode") {
  check_program({R"(
    #include <fenv.h>
    #include <stdio.h>
    #include <x86intrin.h>
    __attribute__((noinline)) int up(__m128 x) {
      unsigned old = _MM_GET_ROUNDING_MODE();
      _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
      int whole = _mm_cvtss_si32(x);
      _MM_SET_ROUNDING_MODE(old);
      return whole;
    }
    int main(void) {
      int modes[] = {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
      for (int i = 0; i < 4; ++i) {
        fesetround(modes[i]);
        printf("%d %x %d\n", __builtin_flt_rounds(), _mm_getcsr() & 0x6000, up(_mm_set_ss(i + 0.25f)));
      }
    })"});
}

TEST_CASE("carries, fences and the time stamp work") {
  const std::string assembly = check_program({R"(
    #include <stdio.h>
    #include <x86intrin.h>
    unsigned long long x[] = {-1, -1, 5, 0}, y[] = {1, 0, 6, 0};
    int main(int count, char **) {
      unsigned long long start = __rdtsc(), sum[2], difference[2];
      unsigned low, high;
      _mm_lfence(), _mm_sfence(), _mm_mfence(), _mm_pause(), _mm_clflush(x), _mm_stream_si32((int *)y + 6, count);
      int carry = _addcarry_u64(_addcarry_u64(count - 1, x[0], y[0], sum), x[1], y[1], sum + 1);
      int borrow = _subborrow_u64(_subborrow_u64(2 * count, x[2], y[2], difference), x[3], y[3], difference + 1);
      int both = _subborrow_u32(_addcarry_u32(count, x[0], y[1], &low), x[2], 5, &high);
      printf("%llx %llx %d %llx %llx %d %x %x %d\n", sum[0], sum[1], carry, difference[0], difference[1], borrow, low,
             high, both);
      unsigned long long later = __rdtscp(&low);
      return later <= start || __builtin_readcyclecounter() < later;
    })"});
  for (const char* mnemonic : {"lfence", "sfence", "mfence", "pause", "clflush", "movntil"})
    CHECK(assembly.c_str() == doctest::Contains(mnemonic));
}

TEST_CASE("an intrinsic that the CPU lacks is refused by its feature") {
  const std::string ir = R"(
    define <16 x i8> @f(<16 x i8> %a, <16 x i8> %b) {
      %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> %b)
      ret <16 x i8> %r
    })";
  CHECK(mnemonics(compile_with_egc(ir, cpu("core2"))) == Mnemonics{"pshufb", "retq"});
  CHECK_THROWS_WITH_AS(compile_with_egc(ir, cpu("x86-64")), doctest::Contains("the feature 'ssse3'"), Error);
}

} // namespace egc::test::x86
