#include "tests/x86/c_programs.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::test::x86 {

TEST_CASE("each atomic operation gives and leaves the right values") {
  Functions functions;
  const auto add = [&](std::string_view title, const std::string& type, const std::string& operation) {
    const std::string arguments = fmt::format("ptr %p, {} %v", type);
    functions.add(title, type, arguments, "%r = " + operation);
    functions.add(title, "void", arguments, operation);
  };
  for (const unsigned width : {8, 16, 32, 64}) {
    const std::string type = fmt::format("i{}", width);
    for (const std::string_view name : {"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
                                        "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"})
      add(name, type, fmt::format("atomicrmw {} ptr %p, {} %v seq_cst", name, type));
    // Half of the exchanges succeed.
    functions.add("cmpxchg", "i64", fmt::format("ptr %p, {} %v, i1 %misses", type),
                  fmt::format("%held = load atomic {0}, ptr %p acquire, align 8\n%change = zext i1 %misses to {0}\n"
                              "%expected = xor {0} %held, %change\n"
                              "%both = cmpxchg weak ptr %p, {0} %expected, {0} %v acq_rel monotonic\n"
                              "%old = extractvalue {{{0}, i1}} %both, 0\n%done = extractvalue {{{0}, i1}} %both, 1\n"
                              "%wide = {1} {0} %old to i64\n%step = zext i1 %done to i64\n%r = add i64 %wide, %step",
                              type, width == 64 ? "bitcast" : "zext"));
  }
  for (const std::string type : {"float", "double"}) {
    for (const std::string_view name : {"xchg", "fadd", "fsub"})
      add(name, type, fmt::format("atomicrmw {} ptr %p, {} %v monotonic", name, type));
    functions.add("store", "void", fmt::format("ptr %p, {} %v", type),
                  fmt::format("store atomic {} %v, ptr %p seq_cst, align 8\nfence seq_cst", type));
  }
  check_compiled(functions.ir(), "x86-64");
}

TEST_CASE("threads lose no update, and agree on the order of sequentially consistent accesses") {
  const std::string source = R"(
#include <stdatomic.h>
enum { rounds = 20000 };
_Atomic long sum, down;
_Atomic unsigned char bytes[2];
_Atomic unsigned short toggled;
_Atomic double real;
int *_Atomic cursor;
long guarded, both_missed;
static atomic_flag lock;
static _Atomic int stored[2][rounds], fenced[2][rounds];
static char saw[2][2][rounds];

void work(int me) {
  for (int i = 0; i < rounds; ++i) {
    stored[me][i] = 1;
    saw[0][me][i] = stored[1 - me][i];
    atomic_store_explicit(&fenced[me][i], 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
    saw[1][me][i] = atomic_load_explicit(&fenced[1 - me][i], memory_order_relaxed);
    sum += atomic_fetch_sub(&down, 3) <= 0;
    bytes[me] += 3;
    toggled ^= atomic_fetch_xor(&toggled, i << 1) & 1;
    real += 0.5;
    for (int *seen = cursor; !atomic_compare_exchange_weak(&cursor, &seen, (int *)((long)seen + 4));) {}
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) {}
    ++guarded;
    atomic_flag_clear_explicit(&lock, memory_order_release);
  }
}
void count_missed(void) {
  for (int i = 0; i < rounds; ++i) both_missed += !(saw[0][0][i] | saw[0][1][i]) + !(saw[1][0][i] | saw[1][1][i]);
})";
  const std::string others = R"(
#include <pthread.h>
#include <stdio.h>
extern long sum, down, guarded, both_missed, cursor;
extern unsigned short bytes, toggled;
extern double real;
void work(int), count_missed(void);
static void *other(void *unused) { work(1); return unused; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, other, 0);
  work(0);
  pthread_join(thread, 0);
  count_missed();
  printf("%ld %ld %ld %ld %ld %d %d %g\n", sum, down, guarded, both_missed, cursor, bytes, toggled, real);
})";
  // A busy machine may never run both threads at once.
  const std::string assembly = check_program({source, others});
  for (const std::string_view part : {"\txchgl\t", "\tlock\torl $0, (%rsp)", "\tlock\txaddq", "\tlock\tcmpxchgq"})
    CHECK_MESSAGE(assembly.find(part) != std::string::npos, part);
}

TEST_CASE("volatile accesses to variables keep their number, width and order") {
  const std::string assembly = compile_with_egc(ir_of(R"(
static volatile int word;
static volatile char bytes[2];
static volatile long wide;
int touch(void) {
  word; bytes[0] = 1; bytes[1] = 2; word = 3; word = 4; wide |= 1;
  return (char)wide + bytes[1] + bytes[1];
})"),
                                                cpu("x86-64"));
  std::string accesses;
  for (const std::string_view line : llvm::split(assembly, '\n')) {
    if (line.find("(%rip)") != std::string_view::npos)
      accesses += fmt::format("{}{} ", line.substr(1, line.find('\t', 1) - 1), line.ends_with("(%rip)") ? ">" : "<");
  }
  CHECK(accesses == "movl< movb> movb> movl> movl> movq< movq> movq< movzbl< movzbl< ");
}

TEST_CASE("a signal fence parts two loads of one variable") {
  const std::string assembly = compile_with_egc(
      ir_of("int flag; int twice(void) { int a = flag; __atomic_signal_fence(__ATOMIC_SEQ_CST); return a - flag; }"),
      cpu("x86-64"));
  CHECK(assembly.find("flag(%rip)") < assembly.rfind("flag(%rip)"));
  CHECK(assembly.find("lock") == std::string::npos);
}

} // namespace egc::test::x86
