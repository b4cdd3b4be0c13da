#include "core/error.h"
#include "targets/gcn/backend.h"
#include "verify/gcn/checks.h"
#include "verify/gcn/wave.h"
#include "verify/run/simulator.h"

#include <llvm/Support/raw_ostream.h>

namespace egc::gcn::simulator {

namespace {

// The config gives only the number of user SGPRs. Two are the argument pointer alone; eight are llc's default, in
// which the dispatch and queue pointers come first and implicit arguments follow the kernel's own.
constexpr unsigned bare_user_sgprs = 2, full_user_sgprs = 8, implicit_argument_bytes = 256;

run::Extent position(unsigned index, const run::Extent& extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

unsigned volume(const run::Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

void add_system_buffers(const Config& config, const run::Launch& launch, run::Memory& memory, std::uint64_t seed) {
  if (config.user_sgprs != bare_user_sgprs && config.user_sgprs != full_user_sgprs)
    throw Error("cannot tell what the kernel expects in its {} user SGPRs", config.user_sgprs);
  std::erase_if(memory.buffers, [](const run::Buffer& buffer) { return buffer.is_system; });
  std::vector<std::uint8_t> arguments = run::kernel_argument_bytes(launch, seed);
  if (config.user_sgprs == full_user_sgprs) arguments.resize(arguments.size() + implicit_argument_bytes);
  memory.add({"kernel arguments", run::global_space, run::system_address, std::move(arguments), true, true});
  // Waves run one after another, so they can share one wave's scratch.
  if (config.has_scratch)
    memory.add({"scratch", run::global_space, scratch_address,
                std::vector<std::uint8_t>(std::size_t(config.scratch_bytes) * wave_size), false, true});
}

void start_wave(Wave& wave, const Config& config, const run::Launch& launch, unsigned group, unsigned first_item) {
  wave.set_pair(config.user_sgprs == full_user_sgprs ? 4 : 0, run::system_address);
  unsigned next = config.user_sgprs;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (config.group_ids >> axis & 1) wave.word(next++) = position(group, launch.groups)[axis];
  if (config.has_scratch) wave.word(next + config.has_group_info) = 0;

  const unsigned lanes = std::min(wave_size, volume(launch.group_size) - first_item);
  wave.set_pair(exec, llvm::maskTrailingOnes<std::uint64_t>(lanes));
  for (unsigned lane = 0; lane < lanes; ++lane)
    for (unsigned axis = 0; axis <= std::min(config.last_item_id, 2U); ++axis)
      wave.word(scalar_registers + axis, lane) = position(first_item + lane, launch.group_size)[axis];
}

class Dispatcher final : public run::Simulator {
public:
  Dispatcher(const Library& library, const TargetOptions& options, std::string_view assembly)
      : cpu_(find_cpu(options)), target_(backend().make_target(library, options)), program_(*target_, assembly) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const Kernel& kernel = program_.kernel(launch.function->name);
    check_declared_registers(kernel, cpu_);
    add_system_buffers(kernel.config, launch, memory, options.seed);
    run::MachineDomain domain(memory, options.seed);
    run::Outcome outcome;
    for (unsigned group = 0; group < volume(launch.groups); ++group)
      for (unsigned item = 0; item < volume(launch.group_size); item += wave_size) {
        Wave wave(target_->library, cpu_, kernel.config, domain);
        start_wave(wave, kernel.config, launch, group, item);
        outcome.instructions += run_wave(wave, kernel, memory, options);
      }
    return outcome;
  }

private:
  /// Gives the number of instructions executed.
  unsigned run_wave(Wave& wave, const Kernel& kernel, const run::Memory& memory, const run::RunOptions& options) const {
    WaitCheck waits(cpu_);
    HazardCheck hazards(cpu_);
    unsigned executed = 0;
    for (const Instruction& instruction : kernel.code) {
      ++executed;
      if (options.trace) *options.trace << instruction.text << '\n';
      if (instruction.kind == Instruction::End) return executed;
      try {
        const std::size_t logged = memory.log.size();
        hazards.step(instruction);
        wave.execute(instruction);
        waits.step(instruction, std::span(memory.log).subspan(logged));
      } catch (const Error& error) {
        throw Error("at '{}': {}", instruction.text, error.what());
      }
    }
    throw Error("the kernel does not end in s_endpgm");
  }

  Cpu cpu_;
  std::unique_ptr<Target> target_;
  Program program_;
};

} // namespace

} // namespace egc::gcn::simulator

std::unique_ptr<egc::run::Simulator> egc::run::make_gcn_simulator(const Library& library, const TargetOptions& options,
                                                                  std::string assembly) {
  return std::make_unique<gcn::simulator::Dispatcher>(library, options, assembly);
}
