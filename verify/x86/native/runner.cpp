#include "verify/x86/native/runner.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "targets/x86/registers.h"
#include "verify/run/bytes.h"
#include "verify/run/random.h"
#include "verify/x86/native/caller.h"
#include "verify/x86/native/mapped_memory.h"

#include <llvm/Support/CrashRecoveryContext.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <sys/time.h>

namespace egc::run {

namespace {

using Registers = std::array<std::uint64_t, x86::register_count>;

/// What the guard, which stands between the caller and the function, shares with this file.
struct GuardState {
  void *callee, *return_address;
  Registers callers, before, after;
};

/// It keeps its return address off the stack, so that stack arguments stay where the caller put them.
std::string guard_assembly() {
  const auto field = [](std::size_t offset, unsigned index = 0) {
    return fmt::format("egc.state+{}(%rip)", offset + 8 * index);
  };
  const auto move = [](std::string_view from, std::string_view to) { return fmt::format("movq {}, {}\n", from, to); };
  std::string enter = move("%rsp", field(offsetof(GuardState, before), x86::Rsp));
  std::string leave = move("%rsp", field(offsetof(GuardState, after), x86::Rsp)) +
                      move(field(offsetof(GuardState, before), x86::Rsp), "%rsp");
  for (const x86::Gpr reg : x86::callee_saved) {
    const std::string_view name = x86::gpr_name(reg, 64);
    enter +=
        move(name, field(offsetof(GuardState, callers), reg)) + move(field(offsetof(GuardState, before), reg), name);
    leave +=
        move(name, field(offsetof(GuardState, after), reg)) + move(field(offsetof(GuardState, callers), reg), name);
  }
  for (const x86::Gpr reg : {x86::Rax, x86::R10, x86::R11})
    enter += move(field(offsetof(GuardState, before), reg), x86::gpr_name(reg, 64));
  return fmt::format("\n.bss\n.p2align 3\n.globl egc.state\negc.state: .zero {0}\n"
                     ".text\n.globl egc.guard\negc.guard:\npopq {1}\n{2}callq *{3}\n{4}pushq {1}\nretq\n",
                     sizeof(GuardState), field(offsetof(GuardState, return_address)), enter,
                     field(offsetof(GuardState, callee)), leave);
}

std::vector<std::uint8_t> pack_arguments(const Launch& launch, Random& random) {
  std::vector<std::uint8_t> bytes;
  for (unsigned i = 0; i < launch.arguments.size(); ++i) {
    const ir::Type& type = launch.function->arguments[i].type;
    const Carrier carrier(type);
    llvm::APInt value = random.bits(8 * carrier.bytes());
    for (unsigned lane = 0; lane < type.lanes; ++lane)
      value.insertBits(launch.arguments[i].extractBits(type.width, lane * type.width), lane * carrier.width);
    llvm::append_range(bytes, bytes_of(value));
  }
  return bytes;
}

Outcome unpack_results(const ir::Function& function, const std::uint8_t* bytes) {
  Outcome outcome;
  for (const ir::Parameter& result : function.results) {
    const ir::Type& type = result.type;
    const Carrier carrier(type);
    const llvm::APInt carried = value_of({bytes, carrier.bytes()});
    llvm::APInt value(type.bits(), 0);
    bytes += carrier.bytes();
    for (unsigned lane = 0; lane < type.lanes; ++lane)
      value.insertBits(carried.extractBits(type.width, lane * carrier.width), lane * type.width);
    if ((result.zero_extend && !carried.isIntN(type.width)) ||
        (result.sign_extend && !carried.isSignedIntN(type.width)))
      throw Error("the result is not extended as its attribute promises");
    outcome.results.push_back(value);
  }
  return outcome;
}

/// Throws if the code crashes, or takes a second of processor time.
void run_guarded(llvm::function_ref<void()> code) {
  constexpr int signal_status = 128; // As in a shell, the signal's number is added to it.
  struct sigaction on_timer{};
  on_timer.sa_handler = [](int signal) {
    llvm::CrashRecoveryContext::GetCurrent()->HandleExit(signal_status + signal);
  };
  on_timer.sa_flags = SA_NODEFER;
  sigaction(SIGVTALRM, &on_timer, nullptr);
  const itimerval limit{.it_value = {.tv_sec = 1}}, none{};
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext recovery;
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  const bool returned = recovery.RunSafely(code);
  setitimer(ITIMER_VIRTUAL, &none, nullptr);
  llvm::CrashRecoveryContext::Disable();
  if (returned) return;
  if (recovery.RetCode == signal_status + SIGVTALRM) throw Error("the code does not end");
  throw Error("the code crashed: {}", strsignal(recovery.RetCode - signal_status));
}

} // namespace

void NativeRunner::prepare(std::span<const ir::Function> functions) {
  std::string assembly = assembly_ + guard_assembly(), callers = "declare hidden void @egc.guard()\n";
  std::map<std::string, std::string> caller_by_body;
  std::vector<std::string> caller_names;
  for (const ir::Function& function : functions) {
    const unsigned number = caller_names.size();
    // An alias reaches internal functions too.
    assembly += fmt::format(".globl egc.callee.{0}\n.set egc.callee.{0}, {1}\n", number, symbol_name(function.name));
    const auto [caller, is_new] =
        caller_by_body.emplace(caller_body(function, "egc.guard"), fmt::format("egc.caller.{}", number));
    if (is_new) callers += fmt::format("define void @{}(ptr %in, ptr %out) {{\n{}}}\n", caller->second, caller->first);
    caller_names.push_back(caller->second);
  }
  const SharedObject object(assembly, callers, options_);
  for (unsigned i = 0; i < functions.size(); ++i)
    entries_.insert_or_assign(functions[i].name, Entry{object, caller_names[i], fmt::format("egc.callee.{}", i)});
}

Outcome NativeRunner::run(const Launch& launch, Memory& memory, const RunOptions& options) {
  return with_call(launch, memory, options.seed, [](llvm::function_ref<void()> call) { call(); });
}

double NativeRunner::seconds_per_call(const Launch& launch, Memory& memory) {
  constexpr unsigned batches = 8;
  constexpr double shortest_batch = 50e-6;
  double least = std::numeric_limits<double>::infinity();
  with_call(launch, memory, 1, [&](llvm::function_ref<void()> call) {
    for (unsigned calls = 1, timed = 0; timed < batches;) {
      const auto start = std::chrono::steady_clock::now();
      for (unsigned i = 0; i < calls; ++i) call();
      const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      least = std::min(least, seconds / calls);
      if (seconds < shortest_batch)
        calls *= 2;
      else
        ++timed;
    }
  });
  return least;
}

Outcome NativeRunner::with_call(const Launch& launch, Memory& memory, std::uint64_t seed,
                                llvm::function_ref<void(llvm::function_ref<void()>)> use) {
  refuse_objects(*launch.function);
  const ir::Function& function = *launch.function;
  if (!entries_.contains(function.name)) prepare({&function, 1});
  const Entry& entry = entries_.at(function.name);
  auto* const caller = entry.object.find<void(const std::uint8_t*, std::uint8_t*)>(entry.caller);
  GuardState& state = *entry.object.find<GuardState>("egc.state");
  state.callee = entry.object.find<void>(entry.callee);

  Random random(seed);
  for (std::uint64_t& junk : state.before) junk = random.next();
  const std::vector<std::uint8_t> arguments = pack_arguments(launch, random);
  std::vector<std::uint8_t> results;
  for (const ir::Parameter& result : function.results) results.resize(results.size() + Carrier(result.type).bytes());

  MappedMemory mapped(memory);
  run_guarded([&] { use([&] { caller(arguments.data(), results.data()); }); });
  mapped.read_back();

  if (state.after[x86::Rsp] != state.before[x86::Rsp]) throw Error("the code changed the stack pointer");
  for (const x86::Gpr reg : x86::callee_saved)
    if (state.after[reg] != state.before[reg])
      throw Error("the code changed {}, which it must keep", x86::gpr_name(reg, 64));
  return unpack_results(function, results.data());
}

} // namespace egc::run
