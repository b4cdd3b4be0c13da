#include "verify/run/simulator.h"
#include "targets/evergreen/backend.h"
#include "verify/evergreen/checker.h"
#include "verify/evergreen/work_item.h"
#include "verify/run/domain.h"
#include "verify/run/kernel_arguments.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::evergreen {

std::vector<Step> steps_of(const Kernel& kernel) {
  std::vector<Step> steps;
  for (const Control& control : kernel.control) {
    steps.push_back({control});
    if (control.ends_program) break;
    if (!control.clause) continue;
    for (const AluGroup& group : kernel.clauses[*control.clause].groups) steps.push_back({control, &group});
    for (const Instruction& fetch : kernel.clauses[*control.clause].fetches)
      steps.push_back({control, nullptr, &fetch});
  }
  return steps;
}

namespace {

using llvm::APInt;
using run::Term;

constexpr unsigned wave_size = 64;
constexpr const char* inputs_name = "kernel inputs";

struct ConcreteMachine : run::MachineDomain {
  using MachineDomain::MachineDomain;
  using MachineDomain::require;

  void at(std::string_view text) { instruction = text; }
  std::span<const run::AccessRecord> log() const { return memory.log; }
  static APInt overlap(const run::AccessRecord& a, const run::AccessRecord& b) {
    return {1, a.space == b.space && a.address < b.address + b.bytes && b.address < a.address + a.bytes};
  }
  static void require(const APInt& condition, std::string_view fault) {
    if (!condition.isAllOnes()) throw Error("{}", fault);
  }

  std::string_view instruction;
};

/// The `index`th point of a grid, with x varying fastest.
std::array<APInt, 3> point(std::uint64_t index, const run::Extent& size) {
  return {APInt(32, index % size[0]), APInt(32, index / size[0] % size[1]), APInt(32, index / size[0] / size[1])};
}

using run::volume;

/// Work-items that take each step together.
struct Wave {
  std::vector<WorkItem<ConcreteMachine>> lanes;
  std::size_t next = 0;

  /// Runs past the next barrier, or to the end. Gives the number of instructions executed.
  std::uint64_t advance(std::span<const Step> steps, llvm::raw_ostream* trace) {
    std::uint64_t executed = 0;
    const auto note = [&](std::string_view text) {
      ++executed;
      if (trace) *trace << text << '\n';
    };
    while (next < steps.size()) {
      const Step& step = steps[next++];
      if (!step.group) {
        note(step.fetch ? step.fetch->text : step.control.text);
      } else if (step.group->is_barrier) {
        note("GROUP_BARRIER");
        break;
      } else {
        for (const Instruction& instruction : step.group->instructions) note(instruction.text);
      }
      for (WorkItem<ConcreteMachine>& lane : lanes) lane.run(step);
    }
    return executed;
  }
};

class EvergreenSimulator final : public run::Simulator {
public:
  EvergreenSimulator(const Library& library, const TargetOptions& options, std::string assembly)
      : target_(backend().make_target(library, options)), listing_(*target_, std::move(assembly)) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const std::vector<Step> steps = steps_of(checked_kernel(launch.function->name, options.assume_end));
    const std::vector<std::uint8_t> bytes = run::segment_bytes(launch, memory, options.seed);
    memory.add(
        {.name = inputs_name, .space = run::parameter_space, .bytes = bytes, .read_only = true, .is_system = true});
    std::vector<APInt> inputs;
    for (std::size_t i = 0; i < bytes.size(); i += 4)
      inputs.emplace_back(32, llvm::support::endian::read32le(&bytes[i]));

    ConcreteMachine machine(memory, options.seed);
    run::Outcome outcome;
    for (std::uint64_t group = 0; group < volume(launch.groups); ++group) {
      std::vector<Wave> waves;
      for (std::uint64_t item = 0; item < volume(launch.group_size); ++item) {
        if (item % wave_size == 0) waves.emplace_back();
        waves.back().lanes.emplace_back(target_->library, machine, inputs, point(item, launch.group_size),
                                        point(group, launch.groups));
      }
      try {
        // With no branches, all waves meet the same barriers.
        while (!waves.empty() && waves[0].next < steps.size())
          for (Wave& wave : waves) outcome.instructions += wave.advance(steps, options.trace);
      } catch (const Error& error) {
        throw Error("'{}': {}", machine.instruction, error.what());
      }
    }
    return outcome;
  }

  std::vector<Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                            const run::RunOptions& options) override {
    const std::span<const Term> bytes = launch.argument_bytes;
    machine.add_buffer(inputs_name, run::parameter_space, machine.constant(APInt(32, 0)), bytes.size(), bytes, true);
    std::vector<Term> inputs;
    for (std::size_t i = 0; i < bytes.size(); i += 4) inputs.push_back(join_lanes(machine, bytes.subspan(i, 4)));

    WorkItem<run::SymbolicMachine> lane(target_->library, machine, inputs, launch.item, launch.group);
    for (const Step& step : steps_of(checked_kernel(launch.function->name, options.assume_end))) {
      if (step.group && step.group->is_barrier) machine.barrier();
      lane.run(step);
    }
    return {};
  }

private:
  const Kernel& checked_kernel(const std::string& name, bool assume_end) {
    if (last_ != std::pair(name, assume_end)) {
      last_.reset();
      kernel_ = listing_.read(name);
      check_kernel(kernel_, assume_end);
      last_.emplace(name, assume_end);
    }
    return kernel_;
  }

  std::unique_ptr<Target> target_;
  Listing listing_;
  std::optional<std::pair<std::string, bool>> last_; // What `kernel_` is: a test runs one kernel many times.
  Kernel kernel_;
};

} // namespace

} // namespace egc::evergreen

std::unique_ptr<egc::run::Simulator>
egc::run::make_evergreen_simulator(const Library& library, const TargetOptions& options, std::string assembly) {
  return std::make_unique<evergreen::EvergreenSimulator>(library, options, std::move(assembly));
}
