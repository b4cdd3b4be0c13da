#include "core/error.h"
#include "targets/gcn/backend.h"
#include "verify/gcn/checks.h"
#include "verify/gcn/symbolic.h"
#include "verify/gcn/wave.h"

#include <llvm/Support/raw_ostream.h>

namespace egc::gcn::simulator {

namespace {

using run::position, run::volume;

unsigned wave_count(const run::Launch& launch) {
  return llvm::divideCeil(volume(launch.group_size), wave_size);
}

void add_system_buffers(const Config& config, const run::Launch& launch, run::Memory& memory, std::uint64_t seed) {
  std::erase_if(memory.buffers, [](const run::Buffer& buffer) { return buffer.is_system; });
  std::vector<std::uint8_t> arguments = run::kernel_argument_bytes(launch, seed);
  arguments.resize(arguments.size() + config.implicit_argument_bytes());
  memory.add({"kernel arguments", run::global_space, run::system_address, std::move(arguments), true, true});
  // Groups run one after another, so they can share one group's scratch.
  const std::size_t scratch_bytes = std::size_t(config.scratch_bytes) * wave_size * wave_count(launch);
  if (config.has_scratch)
    memory.add({"scratch", run::global_space, scratch_address, std::vector<std::uint8_t>(scratch_bytes), false, true});
}

void start_wave(Wave& wave, const Config& config, const run::Launch& launch, unsigned group, unsigned first_item) {
  wave.set_pair(config.argument_pointer(), run::system_address);
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const auto reg = config.group_id(axis)) wave.word(*reg) = position(group, launch.groups)[axis];
  if (config.has_scratch) wave.word(config.scratch_offset()) = first_item * config.scratch_bytes;

  const unsigned lanes = std::min(wave_size, volume(launch.group_size) - first_item);
  wave.set_pair(exec, llvm::maskTrailingOnes<std::uint64_t>(lanes));
  for (unsigned lane = 0; lane < lanes; ++lane)
    for (unsigned axis = 0; axis <= std::min(config.last_item_id, 2U); ++axis)
      wave.word(scalar_registers + axis, lane) = position(first_item + lane, launch.group_size)[axis];
}

struct RunningWave {
  Wave wave;
  WaitCheck waits;
  HazardCheck hazards;
  unsigned executed = 0;

  /// Runs past the next barrier, and says whether there was one.
  bool advance(const Kernel& kernel, const WaveDomain& domain, llvm::raw_ostream* trace) {
    while (executed < kernel.code.size()) {
      const Instruction& instruction = kernel.code[executed++];
      if (trace) *trace << instruction.text << '\n';
      if (instruction.kind == Instruction::End) return false;
      instruction.naming_faults([&] {
        const std::size_t logged = domain.log().size();
        hazards.step(instruction);
        wave.execute(instruction);
        waits.step(instruction, domain.log().subspan(logged));
      });
      if (instruction.kind == Instruction::Barrier) return true;
    }
    throw Error("the kernel does not end in s_endpgm");
  }
};

class Dispatcher final : public run::Simulator {
public:
  Dispatcher(const Library& library, const TargetOptions& options, std::string_view assembly)
      : cpu_(find_cpu(options)), target_(backend().make_target(library, options)), program_(*target_, assembly) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const Kernel& kernel = program_.kernel(launch.function->name);
    check_registers(kernel, cpu_);
    add_system_buffers(kernel.config, launch, memory, options.seed);
    WaveDomain domain(memory, options.seed);
    run::Outcome outcome;
    for (unsigned group = 0; group < volume(launch.groups); ++group) {
      std::vector<RunningWave> waves;
      for (unsigned number = 0; number < wave_count(launch); ++number) {
        waves.push_back({Wave(target_->library, cpu_, kernel.config, domain), WaitCheck(cpu_), HazardCheck(cpu_)});
        start_wave(waves.back().wave, kernel.config, launch, group, number * wave_size);
      }
      // With no branches, all waves meet the same barriers.
      for (bool at_barrier = !waves.empty(); at_barrier;)
        for (RunningWave& wave : waves) at_barrier = wave.advance(kernel, domain, options.trace);
      for (const RunningWave& wave : waves) outcome.instructions += wave.executed;
    }
    return outcome;
  }

  std::vector<run::Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                                 const run::RunOptions&) override {
    execute_lane(target_->library, cpu_, program_.kernel(launch.function->name), launch, machine);
    return {};
  }

private:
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
