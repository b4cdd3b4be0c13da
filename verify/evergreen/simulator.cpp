#include "verify/run/simulator.h"
#include "targets/evergreen/backend.h"
#include "verify/evergreen/checker.h"
#include "verify/evergreen/work_item.h"
#include "verify/run/domain.h"
#include "verify/run/driver.h"
#include "verify/run/kernel_arguments.h"
#include "verify/run/variables.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::evergreen {

namespace {

using llvm::APInt;
using run::Guard, run::Term, run::volume;

constexpr unsigned wave_size = 64;
constexpr const char* inputs_name = "kernel inputs";
constexpr FloatMode hardware_mode{.flushes_float = true};

struct ConcreteMachine : run::MachineDomain {
  using MachineDomain::MachineDomain;

  void at(std::string_view text) { instruction = text; }
  static void begin_atomic() {}
  static APInt overlap(const run::AccessRecord& a, const run::AccessRecord& b) { return {1, a.overlaps(b)}; }

  APInt load(Access access, const APInt& state, const APInt& address) {
    const run::Buffer* buffer = memory.find(access.space, address.getZExtValue());
    if (buffer != nullptr && access.space != local_space && (access.space == table_space) != buffer->is_variable)
      throw Error("'{}' is not in that vertex buffer", buffer->name);
    return MachineDomain::load(access, state, address);
  }

  std::string_view instruction;
};

class ConcreteLane {
public:
  using Machine = ConcreteMachine;
  explicit ConcreteLane(Machine& machine) : machine_(machine) {}

  APInt read(unsigned reg, unsigned bits) {
    if (!at(reg)) write(reg, machine_.junk(bits));
    return {bits, at(reg).value_or(0)};
  }
  void write(unsigned reg, const APInt& value) { at(reg) = value.getZExtValue(); }
  static APInt active() { return {1, 1}; }
  static void where(const APInt& bit, auto work) {
    if (bit.isOne()) work();
  }

  unsigned next = 0; // Its step.

private:
  std::optional<std::uint32_t>& at(unsigned reg) {
    if (reg >= registers_.size()) registers_.resize(reg + channels);
    return registers_[reg];
  }

  Machine& machine_;
  std::vector<std::optional<std::uint32_t>> registers_;
};

class SymbolicLane {
public:
  using Machine = run::SymbolicMachine;
  explicit SymbolicLane(Machine& machine) : machine_(machine) {}

  Term read(unsigned reg, unsigned bits) { return registers_[reg].read(machine_, guard_, bits); }
  void write(unsigned reg, const Term& value) { registers_[reg].write(machine_, guard_, value); }
  Term active() { return machine_.bit(guard_); }
  void where(const Term& bit, auto work) {
    const Guard outer = guard_;
    enter(machine_.guards().both(outer, machine_.guard(bit)));
    if (guard_ != run::nowhere) work();
    enter(outer);
  }
  void enter(Guard guard) { machine_.enter(guard_ = guard, guard); }

private:
  Machine& machine_;
  Guard guard_ = run::everywhere;
  std::map<unsigned, run::SymbolicRegister> registers_;
};

std::array<APInt, 3> point(unsigned index, const run::Extent& size) {
  const run::Extent at = run::position(index, size);
  return {APInt(32, at[0]), APInt(32, at[1]), APInt(32, at[2])};
}

/// Work-items that take each step together. Those that are ahead wait for the others.
struct Wave {
  std::vector<WorkItem<ConcreteLane>> items;
  unsigned next = 0;

  /// Runs past the next barrier, or to the end. False if it had ended already.
  bool advance(std::span<const Step> steps, const run::RunOptions& options, run::Memory& memory,
               std::uint64_t& executed) {
    const auto note = [&](std::string_view text) {
      if (++executed > options.max_instructions)
        throw Error("the code has not ended after {} instructions", options.max_instructions);
      if (options.trace) *options.trace << text << '\n';
    };
    const bool has_work = next < steps.size();
    for (bool waits = false; next < steps.size() && !waits;) {
      const Step& step = steps[next];
      waits = step.group && step.group->is_barrier;
      if (step.group && !waits)
        for (const Instruction& instruction : step.group->instructions) note(instruction.text);
      else
        note(waits ? "GROUP_BARRIER" : step.fetch ? std::string_view(step.fetch->text) : step.control.text);
      memory.trim_log();
      const unsigned current = std::exchange(next, steps.size());
      for (WorkItem<ConcreteLane>& item : items) {
        if (item.lane.next == current) {
          item.run(step);
          item.lane.next = step.route.if_false && item.passed().isZero() ? *step.route.if_false : step.route.next;
        }
        next = std::min(next, item.lane.next);
      }
    }
    return has_work;
  }
};

/// The variables that a kernel's literals name lie where the interpreter has them.
llvm::StringMap<std::uint32_t> link(const Kernel& kernel, const ir::Function& function, run::Memory& memory) {
  const run::Variables variables(function);
  variables.add_global(memory);
  llvm::StringMap<std::uint32_t> symbols;
  for (const Clause& clause : kernel.clauses)
    for (const AluGroup& group : clause.groups)
      for (const Literal& literal : group.literals) {
        if (literal.symbol.empty()) continue;
        const std::optional<std::uint64_t> address = variables.address(literal.symbol);
        if (!address) throw run::Unsupported("the symbol '{}' is not one of the IR's variables", literal.symbol);
        symbols[literal.symbol] = *address;
      }
  return symbols;
}

class EvergreenSimulator final : public run::AssemblySimulator {
public:
  EvergreenSimulator(const Library& library, const TargetOptions& options, std::string assembly)
      : target_(backend().make_target(library, options)), listing_(*target_, std::move(assembly)) {}

  void load(std::string assembly) override {
    last_.reset();
    listing_.load(std::move(assembly));
  }

  run::Outcome run(const run::Launch& original, run::Memory& memory, const run::RunOptions& options) override {
    run::check_launch(original);
    const Kernel& kernel = checked_kernel(*original.function, options.assume_end);
    const std::vector<Step> steps = steps_of(kernel);
    Surroundings<APInt> around{target_->library, kernel, {}, link(kernel, *original.function, memory)};
    const run::Driver driver(original, memory, 4 * kernel.declared.lds_dwords);
    const run::Launch& launch = driver.launch;
    const std::vector<std::uint8_t> bytes = run::segment_bytes(launch, memory, options.seed);
    memory.add({.name = inputs_name, .space = input_space, .bytes = bytes, .read_only = true, .is_system = true});
    for (std::size_t i = 0; i < bytes.size(); i += 4)
      around.inputs.emplace_back(32, llvm::support::endian::read32le(&bytes[i]));

    ConcreteMachine machine(memory, options.seed);
    machine.float_mode = hardware_mode;
    machine.estimates = options.estimates;
    run::Outcome outcome;
    for (unsigned group = 0; group < volume(launch.groups); ++group) {
      std::vector<Wave> waves;
      for (unsigned item = 0; item < volume(launch.group_size); ++item) {
        if (item % wave_size == 0) waves.emplace_back();
        waves.back().items.emplace_back(around, machine, point(item, launch.group_size), point(group, launch.groups));
      }
      try {
        for (bool runs = true; std::exchange(runs, false);)
          for (Wave& wave : waves) runs |= wave.advance(steps, options, memory, outcome.instructions);
      } catch (const Error& error) {
        throw Error("'{}': {}", machine.instruction, error.what());
      }
    }
    return outcome;
  }

  std::vector<Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                            const run::RunOptions& options) override {
    const Kernel& kernel = checked_kernel(*launch.function, options.assume_end);
    run::Memory tables;
    Surroundings<Term> around{target_->library, kernel, {}, link(kernel, *launch.function, tables)};
    for (const run::Buffer& table : tables.buffers) {
      const auto contents =
          llvm::map_to_vector(table.bytes, [&](unsigned byte) { return machine.constant({8, byte}); });
      machine.add_buffer(table.name, table_space, machine.constant({32, table.address}), contents.size(), contents,
                         true);
    }
    const std::span<const Term> bytes = launch.argument_bytes;
    machine.add_buffer(inputs_name, input_space, machine.constant({32, 0}), bytes.size(), bytes, true);
    for (std::size_t i = 0; i < bytes.size(); i += 4) around.inputs.push_back(join_lanes(machine, bytes.subspan(i, 4)));
    machine.float_mode = hardware_mode;
    WorkItem<SymbolicLane> item(around, machine, launch.item, launch.group);
    follow_paths(steps_of(kernel), item, machine);
    return {};
  }

private:
  static void follow_paths(std::span<const Step> steps, WorkItem<SymbolicLane>& item, run::SymbolicMachine& machine) {
    run::Paths::Graph graph;
    for (const Step& step : steps) {
      graph.push_back({step.route.next});
      if (step.route.if_false) graph.back().push_back(*step.route.if_false);
    }
    graph.emplace_back();
    run::Guards& guards = machine.guards();
    for (run::Paths paths(guards, graph, run::everywhere); const auto now = paths.next();) {
      if (now->node == steps.size()) continue;
      const Step& step = steps[now->node];
      item.lane.enter(now->guard);
      if (step.group && step.group->is_barrier) machine.barrier();
      item.run(step);
      const Guard passes = step.route.if_false ? machine.guard(item.passed()) : run::everywhere;
      paths.go(step.route.next, guards.both(now->guard, passes));
      if (step.route.if_false) paths.go(*step.route.if_false, guards.both(now->guard, !passes));
    }
  }

  const Kernel& checked_kernel(const ir::Function& function, bool assume_end) {
    run::require_kernel(function);
    const std::string& name = function.name;
    if (last_ != std::pair(name, assume_end)) {
      last_.reset();
      try {
        kernel_ = listing_.read(name);
      } catch (const Error& error) {
        throw run::Unsupported("{}", error.what());
      }
      check_kernel(kernel_, assume_end, target_->setting("has_push_erratum") != 0);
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

std::unique_ptr<egc::run::AssemblySimulator>
egc::run::make_evergreen_simulator(const Library& library, const TargetOptions& options, std::string assembly) {
  return std::make_unique<evergreen::EvergreenSimulator>(library, options, std::move(assembly));
}
