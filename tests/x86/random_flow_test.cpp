// Seeded C functions full of gotos, switches and strided loops, against clang.

#include "tests/x86/c_programs.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <random>
#include <set>

namespace egc::test::x86 {

namespace {

constexpr unsigned labels = 7;

/// Writes text from a grammar: `$` and a letter stand for a random part of that kind.
class Writer {
public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::string function(unsigned number) {
    std::string text = fmt::format("U f{}(U a, U* m) {{ U b = a * 3, c = a * 5, d = a * 7; int fuel = 50;\n", number);
    text += "static void* const t[] = {&&L0, &&L1, &&L2, &&L3, &&L4, &&L5, &&L6};\n";
    for (unsigned label = 0; label < labels; ++label)
      text += fmt::format("L{}: a = a * 6364136223846793005 + 1; a ^= a >> 29; if (--fuel < 0) goto end; {}\n", label,
                          expand(number % 3 == 0 && label == 4 ? "$s goto *t[a % 7];" : "$s $F"));
    return text + "end: return a + b + c + d; }\n";
  }

private:
  using Choices = std::initializer_list<std::string_view>;

  std::string pick(Choices choices) { return expand(choices.begin()[random_() % choices.size()]); }

  std::string expand(std::string_view pattern) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$' ? part(pattern[++i]) : std::string(1, pattern[i]);
    return text;
  }

  std::string part(char kind) {
    switch (kind) {
    case 'v': return pick({"a", "b", "c", "d"});
    case 'g': return fmt::format("goto L{};", random_() % labels);
    case 't': return pick({"($v < $v)", "!($v & 3)", "((long)$v < 0)", "(m[$v & 255] > $v)"});
    case 'c': return pick({"$t", "$t", "$t && $t", "$t | $t", "($t || $t) & $t", "__builtin_expect($t, 0)"});
    case 's': return pick({"", "$v += $v;", "$v = $c ? $v : $v + 1;", "m[$v & 255] = $v;", "m[1] = a; m[2] += 5;"});
    case 'i': return pick({"i", "i * s", "i + k", "i * 3 + k", "i * s + k + 1", "40 - i", "j", "i * 16 + 2"});
    case 'm': return pick({"((unsigned char*)m)[$i]", "((unsigned*)m + 512)[$i]", "m[$i]"});
    case 'b':
      return pick({"$v += $m;", "$m = $v;", "$v ^= i * s;", "if ($t) $m = i;", "if ($m % 16 == 3) break;",
                   "$v += *p++;", "a = m[a & 255] < b ? a + 1 : b;"});
    case 'h': return pick({"i = k; i < n; i += 2, j += 3", "i = 0; i != n; ++i, j += s", "i = n; i > 1; --i, ++j"});
    case 'T': return pick({"int", "long", "U"});
    case 'r': return pick({"", "$v += i;", "$v += i * s + j;", "$v += p - m;"});
    case 'e': return pick({"$g", "break;", ";"});
    case 'W': return cases();
    case 'L':
      return expand("{ $T i, j = 0, n = $v & 31, s = $v & 7, k = $v & 15; U* p = m + k; for ($h) { $b $b } $r }");
    default:
      return pick({"if ($c) { $s $g }", "if ($c) { $s } else { $s }", "if ($c) return $v;", "$W", "$W", "$L", "$L"});
    }
  }

  std::string cases() {
    const int range = 8 << random_() % 5, lowest = std::array{0, 1, -5, -range / 2}[random_() % 4];
    std::set<int> values;
    for (unsigned count = 3 + random_() % 12; count > 0; --count) values.insert(lowest + int(random_() % range));
    std::vector<std::string> arms(1 + random_() % 6);
    for (const int value : values) arms[random_() % arms.size()] += fmt::format("case {}: ", value);
    std::string text =
        fmt::format("switch (({})(a % {} + {} - 2)) {{", pick({"int", "long", "signed char"}), range + 4, lowest);
    for (const std::string& arm : arms) text += arm + expand("$s $e ");
    return text + expand("default: $s; }");
  }

  std::mt19937 random_;
};

} // namespace

TEST_CASE("random gotos, switches and loops run as with clang") {
  constexpr unsigned count = 24;
  Writer writer(1);
  std::string source = "typedef unsigned long U;\n", driver = source, calls;
  for (unsigned number = 0; number < count; ++number) {
    source += writer.function(number);
    driver += fmt::format("U f{}(U, U*);\n", number);
    calls += fmt::format("run(f{});", number);
  }
  driver += R"(
    int printf(const char*, ...);
    U m[4096];
    void run(U (*f)(U, U*)) {
      U sum = 0;
      for (int i = 0; i < 4096; ++i) m[i] = i * 0x9e3779b97f4a7c15 >> i % 60;
      for (U x = 0; x < 60; ++x) sum = sum * 31 + f(x * 0x9e3779b97f4a7c15, m);
      for (int i = 0; i < 4096; ++i) sum = sum * 31 + m[i];
      printf("%lx\n", sum);
    })";
  check_program({source, driver + "int main(void) {" + calls + "}", {"-fno-strict-aliasing", "-fno-unroll-loops"}});
}

} // namespace egc::test::x86
