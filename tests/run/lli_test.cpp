// The harness runs twice with one seed: first to collect its calls into a program for lli, then to compare.

#include "tests/run/program.h"
#include "tests/support/process.h"
#include "verify/fuzz/generator.h"
#include "verify/fuzz/writer.h"
#include "verify/run/bytes.h"
#include "verify/run/interpreter/interpreter.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

unsigned result_bytes(const run::Launch& launch) {
  return llvm::divideCeil(launch.function->results[0].type.bits(), 8);
}

/// Writes a function for each call, which prints the result's bytes and then the buffers'.
struct Recorder : run::Simulator {
  explicit Recorder(const Library& library) : library(library) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions&) override {
    constexpr unsigned alignment = 256;
    const std::string name = fmt::format("@call{}", calls++);
    fuzz::Writer out;
    std::vector<std::string> arguments, printed;
    for (unsigned i = 0; i < launch.arguments.size(); ++i) {
      const ir::Type& type = launch.function->arguments[i].type;
      const llvm::APInt& value = launch.arguments[i];
      if (type.kind != ir::Type::Pointer) {
        const std::string typed = out.instruction("bitcast i{} {} to {}", type.bits(), llvm::toString(value, 10, false),
                                                  run::type_name(type));
        arguments.push_back(run::type_name(type) + ' ' + typed);
        continue;
      }
      const run::Buffer& buffer = *memory.find(0, value.getZExtValue());
      const unsigned skew = buffer.address % alignment;
      std::string bytes(skew, '.');
      for (const std::uint8_t byte : buffer.bytes) bytes += '\\' + llvm::toHex(byte);
      text += fmt::format("{}.{} = global [{} x i8] c\"{}\", align {}\n", name, i, skew + buffer.bytes.size(), bytes,
                          alignment);
      auto at = [&](std::uint64_t offset) {
        return fmt::format("ptr getelementptr (i8, ptr {}.{}, i64 {})", name, i, skew + offset);
      };
      arguments.push_back(at(value.getZExtValue() - buffer.address));
      printed.push_back(fmt::format("{}, i64 {}", at(0), buffer.bytes.size()));
    }
    const std::string type = run::type_name(launch.function->results[0].type),
                      slot = out.instruction("alloca {}", type);
    out.statement("store {} {}, ptr {}", type,
                  out.instruction("call {} @{}({})", type, launch.function->name, llvm::join(arguments, ", ")), slot);
    printed.insert(printed.begin(), fmt::format("ptr {}, i64 {}", slot, result_bytes(launch)));
    for (const std::string& bytes : printed) out.instruction("call i64 @write(i32 1, {})", bytes);
    out.statement("ret void");
    text += out.finish("void " + name);
    return run::interpret(library, launch, memory).outcome;
  }

  std::string program() const {
    fuzz::Writer main;
    for (unsigned i = 0; i < calls; ++i) main.statement("call void @call{}()", i);
    main.statement("ret i32 0");
    return text + "declare i64 @write(i32, ptr, i64)\n" + main.finish("i32 @main");
  }

  const Library& library;
  std::string text;
  unsigned calls = 0;
};

/// Gives what lli printed for each call.
struct Replayer : run::Simulator {
  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions&) override {
    auto take = [&](std::size_t count) {
      REQUIRE(output.size() >= count);
      return llvm::arrayRefFromStringRef(std::exchange(output, output.drop_front(count)).take_front(count));
    };
    const llvm::APInt result = run::value_of(take(result_bytes(launch)));
    for (run::Buffer& buffer : memory.buffers)
      if (!buffer.is_variable) buffer.bytes = take(buffer.bytes.size());
    return {{result.trunc(launch.function->results[0].type.bits())}};
  }
  bool records_accesses() const override { return false; }

  llvm::StringRef output;
};

/// LLVM 22 crashes or never finishes on many uses of one intrinsic. With lanes of odd widths it miscompiles constants,
/// and lets a stored poison lane spill into its neighbour. It drops bits of the exponents of `ldexp` on vectors.
bool suits_llvm(llvm::StringRef function) {
  for (unsigned width = 2; width < max_width; ++width)
    if ((width < 8 || !llvm::isPowerOf2_32(width)) && function.contains(fmt::format(" x i{}>", width))) return false;
  return !function.contains("last.active") && !function.contains("ldexp(<");
}

} // namespace

TEST_CASE("the interpreter agrees with lli on random functions") {
  using fuzz::Feature;
  constexpr fuzz::Features left_out =
      fuzz::features({Feature::Atomics, Feature::Barriers, Feature::Flat, Feature::Pressure});
  std::string text;
  for (unsigned seed = 1; seed <= 300; ++seed) {
    fuzz::Choices choices(seed);
    const std::string function =
        fuzz::generate_function(fmt::format("f{}", seed), {.features = fuzz::all_features & ~left_out}, choices);
    if (suits_llvm(function)) text += function;
  }
  const test::Program program(text);
  const run::CheckOptions options{.trials = 4};
  Recorder recorder(program.library);
  for (const ir::Function& function : program.functions)
    REQUIRE(run::check_function(function, program.library, recorder, options).failure.empty());
  REQUIRE(recorder.calls > 3 * program.functions.size());

  const test::ProcessResult lli =
      test::run_process({test::llvm_tool("lli"), "-O0", "-mcpu=x86-64"}, text + recorder.program(), 300);
  REQUIRE_MESSAGE(lli.status == 0, lli.errors);
  Replayer replayer;
  replayer.output = lli.output;
  for (const ir::Function& function : program.functions) {
    const run::Verdict verdict = run::check_function(function, program.library, replayer, options);
    REQUIRE_MESSAGE(verdict.failure.empty(), function.name, ": ", verdict.failure);
  }
}
