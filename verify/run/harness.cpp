#include "verify/run/harness.h"

#include "verify/run/trials/trial_maker.h"
#include "verify/run/values.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::run {

namespace {

/// Far more than any code needs to do what the IR did.
constexpr std::uint64_t spare_instructions = 1'000'000, instructions_per_step = 1000;
constexpr unsigned max_fruitless_trials = 12;

/// "%NAME+OFFSET", counted from where the argument points.
std::string describe_byte(const Trial& trial, const Buffer& buffer, std::size_t index) {
  if (buffer.is_variable) return fmt::format("@{}+{}", buffer.name, index);
  for (unsigned i = 0; i < trial.launch.arguments.size(); ++i) {
    const ir::Type& type = trial.launch.function->arguments[i].type;
    if (!is_pointer(type)) continue;
    const std::uint64_t pointer = trial.launch.arguments[i].getZExtValue();
    if (buffer.holds(type.address_space, pointer))
      return fmt::format("%{}{:+}", buffer.name, std::int64_t(buffer.address + index - pointer));
  }
  return fmt::format("{:#x}", buffer.address + index);
}

std::string hex_bytes(const Buffer& buffer, std::size_t index, std::size_t count) {
  return llvm::toHex(llvm::ArrayRef(buffer.bytes).drop_front(index).take_front(count), true);
}

std::string describe_inputs(const Trial& trial) {
  constexpr std::size_t shown_bytes = 64;
  const Launch& launch = trial.launch;
  std::string text;
  for (unsigned i = 0; i < launch.arguments.size(); ++i) {
    const ir::Parameter& argument = launch.function->arguments[i];
    text += fmt::format("\n  %{} = {}", argument_name(*launch.function, i),
                        format_value(argument.type, launch.arguments[i]));
  }
  for (unsigned i = 0; i < trial.before.buffers.size(); ++i) {
    const Buffer& buffer = trial.before.buffers[i];
    const auto& uses = trial.after.buffers[i].uses;
    auto is_read = [](std::uint8_t use) { return (use & Buffer::Read) != 0; };
    const auto first = llvm::find_if(uses, is_read), end = llvm::find_if(llvm::reverse(uses), is_read).base();
    if (first != uses.end())
      text += fmt::format("\n  bytes from {}: {}", describe_byte(trial, buffer, first - uses.begin()),
                          hex_bytes(buffer, first - uses.begin(), std::min<std::size_t>(end - first, shown_bytes)));
  }
  if (launch.function->is_kernel)
    text += fmt::format("\n  {},{},{} groups of {},{},{}", launch.groups[0], launch.groups[1], launch.groups[2],
                        launch.group_size[0], launch.group_size[1], launch.group_size[2]);
  return text;
}

void compare_results(const Trial& trial, const Outcome& actual) {
  const auto& expected = trial.expected.outcome.results;
  if (actual.results.size() != expected.size())
    throw Error("there are {} results instead of {}", actual.results.size(), expected.size());
  for (unsigned i = 0; i < expected.size(); ++i) {
    const ir::Type& type = trial.launch.function->results[i].type;
    const llvm::APInt& open = trial.expected.open_results[i];
    if (!(expected[i] ^ actual.results[i]).isSubsetOf(open))
      throw Error("result {} is {} instead of {}", i, format_value(type, actual.results[i]),
                  format_value(type, expected[i], open));
  }
}

void compare_buffer(const Trial& trial, unsigned index, const Buffer& actual, bool check_reads) {
  constexpr std::size_t shown_bytes = 8;
  const Buffer &expected = trial.after.buffers[index], &open = trial.expected.open_memory.buffers[index];
  for (std::size_t i = 0; i < expected.bytes.size(); ++i) {
    const unsigned allowed = trial.readable.buffers[index].uses[i];
    const bool differs = ((expected.bytes[i] ^ actual.bytes[i]) & ~open.bytes[i]) != 0;
    if ((expected.uses[i] & Buffer::Written) == 0 && (differs || (actual.uses[i] & ~allowed & Buffer::Written) != 0))
      throw Error("the code writes {}, which the IR does not", describe_byte(trial, actual, i));
    if (differs)
      throw Error("the bytes from {} are {} instead of {}", describe_byte(trial, actual, i),
                  hex_bytes(actual, i, shown_bytes), hex_bytes(expected, i, shown_bytes));
    if (check_reads && (actual.uses[i] & Buffer::Read) != 0 && allowed == 0)
      throw Error("the code reads {}, beyond the IR's loads", describe_byte(trial, actual, i));
  }
}

void compare(const Trial& trial, Simulator& simulator, const CheckOptions& options) {
  Memory memory = trial.before;
  RunOptions limited = options.run;
  limited.max_instructions = spare_instructions + instructions_per_step * trial.expected.outcome.instructions;
  compare_results(trial, simulator.run(trial.launch, memory, limited));
  for (unsigned i = 0; i < trial.before.buffers.size(); ++i)
    compare_buffer(trial, i, memory.buffers[i], options.check_reads);
  if (simulator.records_accesses() && trial.launch.is_single())
    check_volatile_accesses(trial.volatile_accesses, memory.log, options.whole_volatiles);
}

} // namespace

void check_volatile_accesses(std::span<const VolatileAccess> accesses, std::span<const AccessRecord> log, bool whole) {
  auto next = log.begin();
  for (const VolatileAccess& access : accesses) {
    const bool is_whole =
        whole && access.bytes <= 4 && llvm::isPowerOf2_32(access.bytes) && access.alignment >= access.bytes;
    std::vector<bool> covered(access.bytes);
    for (; next != log.end() && llvm::is_contained(covered, false); ++next) {
      if (next->space != access.space || next->is_write != access.is_write || (is_whole && *next != access)) continue;
      for (unsigned i = 0; i < access.bytes; ++i)
        if (access.address + i - next->address < next->bytes) covered[i] = true;
    }
    if (llvm::is_contained(covered, false))
      throw Error("the volatile {} of {} bytes at {:#x} is missing, resized or out of order",
                  access.is_write ? "store" : "load", access.bytes, access.address);
  }
}

std::string check_trial(const Trial& trial, Simulator& simulator, const CheckOptions& options) {
  try {
    compare(trial, simulator, options);
    return "";
  } catch (const Unsupported&) {
    throw;
  } catch (const Error& difference) {
    return difference.what() + describe_inputs(trial);
  }
}

Verdict check_function(const ir::Function& function, const Library& library, Simulator& simulator,
                       const CheckOptions& options) {
  Verdict verdict;
  TrialMaker maker(function, library, options.run.seed);
  for (unsigned i = 0; i < options.trials && verdict.failure.empty(); ++i) {
    const std::optional<Trial> trial = maker.next();
    if (!trial && verdict.compared == 0 && i + 1 >= max_fruitless_trials) break;
    if (!trial) continue;
    ++verdict.compared;
    CheckOptions seeded = options;
    seeded.run.seed += i;
    seeded.run.estimates = std::array{Estimates::Mixed, Estimates::Down, Estimates::Up, Estimates::Nearest}[i % 4];
    verdict.failure = check_trial(*trial, simulator, seeded);
  }
  return verdict;
}

} // namespace egc::run
