#include "verify/run/simulator.h"
#include "rules/evaluator.h"
#include "targets/evergreen/backend.h"
#include "verify/evergreen/checker.h"
#include "verify/run/domain.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>

namespace egc::evergreen {

namespace {

using llvm::APInt;

/// What all work-items of a launch share.
struct Dispatch {
  const Library& library;
  const Kernel& kernel;
  std::vector<std::uint8_t> inputs;
  run::MachineDomain domain;
};

/// Runs a checked kernel for one work-item.
class WorkItem {
public:
  WorkItem(Dispatch& dispatch, const run::Extent& item, const run::Extent& group, llvm::raw_ostream* trace)
      : dispatch_(dispatch), trace_(trace), registers_(std::max(dispatch.kernel.declared_rows, 2U) * channels) {
    for (std::uint32_t& value : registers_) value = dispatch.domain.random.next();
    std::ranges::copy(item, registers_.begin());
    std::ranges::copy(group, registers_.begin() + channels);
  }

  /// Gives the number of instructions executed.
  std::uint64_t run() {
    for (const Control& control : dispatch_.kernel.control) {
      if (control.kind != Control::Store) note(control.text);
      if (control.kind == Control::Alu)
        for (const AluGroup& group : dispatch_.kernel.clauses[*control.clause].groups) run_group(control, group);
      if (control.kind == Control::Fetch)
        for (const Instruction& fetch : dispatch_.kernel.clauses[*control.clause].fetches) run_fetch(control, fetch);
      if (control.kind == Control::Store) run_store(control);
      if (control.kind == Control::WaitAck) unacknowledged_.clear();
      if (control.ends_program) break;
    }
    return executed_;
  }

private:
  void note(std::string_view text) {
    ++executed_;
    if (trace_) *trace_ << text << '\n';
  }

  void run_group(const Control& control, const AluGroup& group) {
    llvm::SmallVector<APInt, group_slots> results;
    for (const Instruction& instruction : group.instructions)
      results.push_back(execute(instruction, control, group.literals));
    const std::vector<unsigned> slots = assign_slots(group);
    for (unsigned i = 0; i < results.size(); ++i) {
      write(group.instructions[i].results[0], results[i]);
      previous_[slots[i]] = results[i];
    }
  }

  void run_fetch(const Control& control, const Instruction& fetch) {
    write(fetch.results[0], execute(fetch, control));
    const run::AccessRecord& read = dispatch_.domain.memory.log.back();
    for (const run::AccessRecord& store : unacknowledged_)
      if (store.space == read.space && store.address < read.address + read.bytes &&
          read.address < store.address + store.bytes)
        throw Error("'{}': it reads a store that no WAIT_ACK has waited for", fetch.text);
  }

  void run_store(const Control& control) {
    const std::vector<run::AccessRecord>& log = dispatch_.domain.memory.log;
    const std::size_t before = log.size();
    write(control.store.results[0], execute(control.store, control));
    unacknowledged_.insert(unacknowledged_.end(), log.begin() + before, log.end());
  }

  APInt execute(const Instruction& instruction, const Control& control, std::span<const std::uint32_t> literals = {}) {
    note(instruction.text);
    try {
      llvm::SmallVector<APInt, 4> operands;
      for (const Operand& input : instruction.inputs) operands.push_back(read(input, control, literals));
      return apply_operation<run::MachineDomain>(dispatch_.library, dispatch_.domain, instruction.op, operands)[0];
    } catch (const Error& error) {
      throw Error("'{}': {}", instruction.text, error.what());
    }
  }

  APInt read(const Operand& operand, const Control& control, std::span<const std::uint32_t> literals) {
    switch (operand.kind) {
    case Operand::State: return run::MachineDomain::state();
    case Operand::Constant: return {32, input(control.windows[operand.window].first_row * channels + operand.index)};
    case Operand::Literal: return {32, literals[operand.index]};
    case Operand::Number: return {32, operand.index};
    case Operand::PreviousVector: return previous_[operand.index];
    case Operand::PreviousScalar: return previous_[trans_slot];
    case Operand::Queue: return pop();
    case Operand::Register: break;
    }
    APInt value(32 * operand.count, 0);
    for (unsigned i = 0; i < operand.count; ++i) value.insertBits(registers_[operand.index + i], 32 * i, 32);
    return value;
  }

  APInt pop() {
    const APInt value = queue_.front();
    queue_.pop_front();
    return value;
  }

  std::uint32_t input(std::size_t dword) const {
    if (4 * dword >= dispatch_.inputs.size()) throw Error("it reads past the kernel's arguments");
    return llvm::support::endian::read32le(&dispatch_.inputs[4 * dword]);
  }

  void write(const Operand& operand, const APInt& value) {
    if (operand.kind == Operand::Queue) queue_.push_back(value);
    for (unsigned i = 0; operand.kind == Operand::Register && i < operand.count; ++i)
      registers_[operand.index + i] = value.extractBitsAsZExtValue(32, 32 * i);
  }

  Dispatch& dispatch_;
  llvm::raw_ostream* trace_;
  std::vector<std::uint32_t> registers_;
  std::array<APInt, group_slots> previous_;
  std::deque<APInt> queue_;
  std::vector<run::AccessRecord> unacknowledged_;
  std::uint64_t executed_ = 0;
};

/// The `index`th point of a grid, with x varying fastest.
run::Extent point(std::uint64_t index, const run::Extent& size) {
  return {unsigned(index % size[0]), unsigned(index / size[0] % size[1]), unsigned(index / size[0] / size[1])};
}

std::uint64_t volume(const run::Extent& size) {
  return std::uint64_t(size[0]) * size[1] * size[2];
}

/// Work-items run one after another, which the hardware's order cannot be told from unless they race.
class EvergreenSimulator final : public run::Simulator {
public:
  EvergreenSimulator(const Library& library, const TargetOptions& options, std::string assembly)
      : target_(backend().make_target(library, options)), listing_(*target_, std::move(assembly)) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    constexpr unsigned wave_size = 64;
    Dispatch dispatch{target_->library, checked_kernel(launch.function->name, options.assume_end),
                      run::kernel_argument_bytes(launch, options.seed), run::MachineDomain(memory, options.seed)};
    memory.add({.name = "kernel inputs",
                .space = run::parameter_space,
                .bytes = dispatch.inputs,
                .read_only = true,
                .is_system = true});

    run::Outcome outcome;
    for (std::uint64_t group = 0; group < volume(launch.groups); ++group) {
      for (std::uint64_t item = 0; item < volume(launch.group_size); ++item) {
        const bool leads_wave = item % wave_size == 0;
        WorkItem work(dispatch, point(item, launch.group_size), point(group, launch.groups),
                      leads_wave ? options.trace : nullptr);
        const std::uint64_t executed = work.run();
        if (leads_wave) outcome.instructions += executed;
      }
    }
    return outcome;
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
