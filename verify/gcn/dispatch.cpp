#include "targets/gcn/backend.h"
#include "verify/gcn/checks.h"
#include "verify/gcn/grid.h"
#include "verify/gcn/symbolic.h"
#include "verify/run/driver.h"
#include "verify/run/kernel_arguments.h"

namespace egc::gcn::simulator {

namespace {

using run::position, run::volume;

void load_object(const run::Buffer& object, run::Memory& memory) {
  run::Buffer* variable = memory.find_variable(object.name);
  if (!variable) return memory.add(object);
  // The assembly's contents replace the IR's, so that they are tested too.
  std::ranges::fill(variable->bytes, 0);
  std::copy_n(object.bytes.begin(), std::min(object.bytes.size(), variable->bytes.size()), variable->bytes.begin());
}

/// Puts a kernel's data, scratch memory and arguments beside the caller's buffers.
void load_kernel(const Kernel& kernel, const run::Launch& launch, run::Memory& memory, std::uint64_t seed) {
  const Config& config = kernel.config;
  for (const run::Buffer& object : kernel.data) load_object(object, memory);
  // Groups run one after another, so they can share one group's scratch.
  const std::size_t scratch_bytes = std::size_t(config.scratch_bytes) * wave_size * wave_count(launch);
  if (config.has_scratch)
    memory.add({"scratch", run::global_space, scratch_address, std::vector<std::uint8_t>(scratch_bytes), false, true});
  run::add_dispatch_buffers(launch, memory, seed);
  run::Buffer& segment = *memory.find(run::global_space, run::segment_address);
  segment.bytes.resize(config.segment_bytes);
  segment.uses.resize(config.segment_bytes);
}

void start_wave(Wave& wave, const Config& config, const run::Launch& launch, unsigned group, unsigned first_item) {
  for (unsigned reg = 0; reg < config.user_words.size(); ++reg) wave.word(reg) = config.user_words[reg];
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const auto reg = config.group_id(axis)) wave.word(*reg) = position(group, launch.groups)[axis];
  if (config.has_scratch) wave.word(config.scratch_offset()) = first_item * config.scratch_bytes;

  const unsigned lanes = std::min(wave_size, volume(launch.group_size) - first_item);
  wave.set_pair(exec, llvm::maskTrailingOnes<std::uint64_t>(lanes));
  for (unsigned lane = 0; lane < lanes; ++lane)
    for (unsigned axis = 0; axis <= std::min(config.last_item_id, 2U); ++axis)
      wave.word(scalar_registers + axis, lane) = position(first_item + lane, launch.group_size)[axis];
}

class Dispatcher final : public run::AssemblySimulator {
public:
  Dispatcher(const Library& library, const TargetOptions& options, std::string_view assembly)
      : cpu_(find_cpu(options)), target_(backend().make_target(library, options)), program_(*target_, cpu_, assembly),
        meanings_(library, cpu_) {}

  void load(std::string assembly) override { program_.load(assembly); }

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const Kernel& kernel = program_.kernel(*launch.function);
    check_registers(kernel, cpu_);
    const run::Driver driver(launch, memory, kernel.config.lds_bytes);
    load_kernel(kernel, driver.launch, memory, options.seed);
    return run_grid(cpu_, kernel, meanings_, launch, memory, options,
                    [&](Wave& wave, unsigned group, unsigned first_item) {
                      start_wave(wave, kernel.config, launch, group, first_item);
                    });
  }

  std::vector<run::Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                                 const run::RunOptions&) override {
    execute_lane(target_->library, cpu_, program_.kernel(*launch.function), launch, machine);
    return {};
  }

private:
  Cpu cpu_;
  std::unique_ptr<Target> target_;
  Program program_;
  Meanings meanings_;
};

} // namespace

} // namespace egc::gcn::simulator

std::unique_ptr<egc::run::AssemblySimulator>
egc::run::make_gcn_simulator(const Library& library, const TargetOptions& options, std::string assembly) {
  return std::make_unique<gcn::simulator::Dispatcher>(library, options, assembly);
}
