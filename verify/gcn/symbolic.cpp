#include "verify/gcn/symbolic.h"

#include "verify/gcn/checks.h"
#include "verify/gcn/lane.h"
#include "verify/run/kernel_arguments.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace egc::gcn::simulator {

using run::everywhere, run::Guard, run::nowhere, run::Term;

namespace {

/// One lane of a wave. Scalar instructions run wherever the wave's path leads, and vector ones only where this lane's
/// bit of `exec` is set too.
class SymbolicLane {
public:
  SymbolicLane(const Library& library, const Cpu& cpu, const Kernel& kernel, run::SymbolicMachine& machine)
      : cpu_(cpu), kernel_(kernel), machine_(machine), guards_(machine.guards()), evaluate_(library, cpu, machine) {}

  void start(const run::SymbolicLaunch& launch) {
    const Config& config = kernel_.config;
    const std::span<const Term> arguments = launch.argument_bytes;
    machine_.add_buffer("kernel arguments", run::global_space, number(64, run::segment_address), config.segment_bytes,
                        arguments.first(std::min<std::size_t>(config.segment_bytes, arguments.size())), true);
    auto add_constants = [&](std::string name, std::uint64_t address, std::span<const Term> bytes) {
      if (!bytes.empty())
        machine_.add_buffer(std::move(name), run::global_space, number(64, address), bytes.size(), bytes, true);
    };
    add_constants("the dispatch packet", run::packet_address, launch.packet_bytes);
    for (const run::Buffer& object : kernel_.data)
      if (object.read_only)
        add_constants(object.name, object.address,
                      llvm::map_to_vector(object.bytes, [&](unsigned byte) { return number(8, byte); }));
    auto set = [&](unsigned reg, const Term& value) { words_[reg].write(machine_, everywhere, value); };
    for (unsigned reg = 0; reg < config.user_words.size(); ++reg) set(reg, number(32, config.user_words[reg]));
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (const auto reg = config.group_id(axis)) set(*reg, launch.group[axis]);
      if (axis <= config.last_item_id) set(scalar_registers + axis, launch.item[axis]);
    }
    if (config.has_scratch) {
      machine_.add_buffer("scratch", run::global_space, number(64, scratch_address), config.scratch_bytes, {}, false);
      set(config.scratch_offset(), number(32, 0));
    }
    set_words(exec_pair, machine_.ballot(number(1, 1)), everywhere);
    mode_.write(machine_, everywhere, number(8, config.float_mode));
  }

  void run() {
    const std::vector<Instruction>& code = kernel_.code;
    run::Paths::Graph graph(code.size() + 1);
    for (unsigned i = 0; i < code.size(); ++i) {
      const bool branches = code[i].kind == Instruction::Branch;
      if (branches) graph[i].push_back(code[i].target);
      if (branches ? code[i].condition != Instruction::Always : code[i].kind != Instruction::End)
        graph[i].push_back(i + 1);
    }
    for (run::Paths paths(guards_, graph, everywhere); const auto step = paths.next();) {
      path_ = step->guard;
      if (step->node == code.size()) {
        forbid("the kernel does not end in s_endpgm");
        continue;
      }
      const Instruction& instruction = code[step->node];
      machine_.at(instruction.text);
      if (instruction.kind == Instruction::Branch) {
        const Guard jumps = holds(instruction.condition);
        paths.go(instruction.target, guards_.both(path_, jumps));
        paths.go(step->node + 1, guards_.both(path_, !jumps));
      } else if (instruction.kind != Instruction::End) {
        run::naming_faults(instruction.text, [&] { execute(instruction); });
        paths.go(step->node + 1, step->guard);
      }
    }
  }

private:
  static constexpr Registers exec_pair{exec, exec + 2};

  /// Where this lane is active, and where any is.
  struct Activity {
    Guard path = nowhere;
    Term exec;
    Guard own, any;
  };

  Term number(unsigned bits, std::uint64_t value) { return machine_.constant(llvm::APInt(bits, value)); }
  Guard is_zero(const Term& value) { return machine_.guard(machine_.binary(Eq, value, number(value.bits, 0))); }

  Term words(Registers registers, Guard guard) {
    llvm::SmallVector<Term, 4> parts;
    for (unsigned reg = registers.first; reg < registers.end; ++reg)
      parts.push_back(words_[reg].read(machine_, guard, 32));
    return join_lanes<run::SymbolicMachine>(machine_, parts);
  }

  void set_words(Registers registers, const Term& value, Guard guard) {
    for (unsigned reg = registers.first; reg < registers.end; ++reg)
      words_[reg].write(machine_, guard, machine_.slice(value, (reg - registers.first) * 32, 32));
    for (auto lane = lanes_.lower_bound({registers.first, 0}); lane != lanes_.lower_bound({registers.end, 0}); ++lane)
      lane->second.write(machine_, path_, machine_.junk(32));
  }

  const Activity& activity() {
    const Term mask = words(exec_pair, path_);
    if (activity_.path != path_ || activity_.exec != mask)
      activity_ = {path_, mask, guards_.both(path_, machine_.guard(machine_.lane_bit(mask))),
                   guards_.both(path_, !is_zero(mask))};
    return activity_;
  }

  /// What the wave does as a whole is checked for an active lane, which stands for the others, or if there is none.
  Guard wave_matters() { return guards_.either(activity().own, guards_.both(path_, !activity().any)); }

  void forbid(std::string_view fault) {
    machine_.enter(path_, wave_matters());
    machine_.require(number(1, 0), fault);
  }

  Guard holds(Instruction::Condition condition) {
    switch (condition) {
    case Instruction::Scc0: return !holds(Instruction::Scc1);
    case Instruction::Scc1: return machine_.guard(scc_.read(machine_, path_, 1));
    case Instruction::VccZero: return is_zero(words({vcc, vcc + 2}, path_));
    case Instruction::VccNonZero: return !holds(Instruction::VccZero);
    case Instruction::ExecZero: return !activity().any;
    case Instruction::ExecNonZero: return activity().any;
    default: return everywhere;
    }
  }

  Term read(const Operand& operand, Guard guard) {
    switch (operand.kind) {
    case Operand::Memory: return run::SymbolicMachine::state();
    case Operand::Constant: return machine_.constant(operand.value);
    case Operand::Scc: return scc_.read(machine_, guard, 1);
    case Operand::Mask: return given(machine_.lane_bit(words(operand.registers, guard)), guard);
    case Operand::Words: break;
    }
    return machine_.slice(words(operand.registers, guard), 0, operand.bits);
  }

  Term given(const Term& bit, Guard guard) {
    return guard == everywhere ? bit : machine_.bit(guards_.given(machine_.guard(bit), guard));
  }

  Term read_first_lane(const Operand& operand) {
    const Activity now = activity();
    const Term first = machine_.in_first_lane(read(operand, now.own), now.own);
    return now.any == path_ ? first : machine_.select(machine_.bit(now.any), first, machine_.junk(first.bits));
  }

  void write(const Operand& operand, const Term& value, Guard guard) {
    if (operand.kind == Operand::Scc) scc_.write(machine_, guard, value);
    if (operand.kind == Operand::Words) set_words(operand.registers, value, guard);
    if (operand.kind != Operand::Mask) return;
    const Term own =
        guard == path_ ? value : machine_.bit(guards_.both(guards_.given(guard, path_), machine_.guard(value)));
    set_words(operand.registers, machine_.ballot(own), path_);
  }

  void execute(const Instruction& instruction) {
    switch (instruction.kind) {
    case Instruction::Declared:
      return instruction.indexed != 0 ? execute_indexed(instruction) : execute_declared(instruction);
    case Instruction::ReadLane:
    case Instruction::WriteLane: return move_lane(instruction);
    case Instruction::SetMode: return set_mode(instruction);
    case Instruction::Trap: return forbid("the kernel traps");
    case Instruction::Barrier: machine_.enter(path_, wave_matters()); return machine_.barrier();
    default: return;
    }
  }

  void execute_declared(const Instruction& instruction) {
    const bool once = instruction.runs_once();
    const Activity now = activity();
    const Guard guard = once ? path_ : now.own;
    llvm::SmallVector<Term, 6> inputs;
    for (const Operand& input : instruction.inputs)
      inputs.push_back(once && !input.registers.is_scalar() ? read_first_lane(input) : read(input, guard));
    machine_.float_mode = decode_float_mode(constant(mode_.read(machine_, path_, 8), "the float mode"));
    if (instruction.is_flat_access()) return access_flat(instruction, inputs, guard);
    machine_.enter(guard, once ? wave_matters() : guard);
    apply(instruction, inputs, guard);
    if (instruction.saved_exec) set_words(*instruction.saved_exec, now.exec, path_);
  }

  void apply(const Instruction& instruction, std::span<Term> inputs, Guard guard) {
    if (instruction.is_store()) machine_.begin_atomic();
    const auto results = evaluate_(instruction, inputs, words({m0, m0 + 1}, guard));
    for (unsigned i = 0; i < results.size(); ++i) write(instruction.results[i], results[i], guard);
  }

  /// This lane stands at the start of scratch memory.
  void access_flat(const Instruction& instruction, std::span<Term> inputs, Guard active) {
    Term& address = inputs[Instruction::base_input];
    for (const run::FlatCase<Term>& each : machine_.flat_cases(address)) {
      const Guard guard = guards_.both(active, each.guard);
      machine_.enter(guard, guard);
      address = each.address;
      if (each.is_private) {
        const Term start = cpu_.generation >= 9 ? machine_.binary(Sub, words({flat_scratch, flat_scratch + 2}, guard),
                                                                  number(64, scratch_address))
                                                : words({flat_scratch + 1, flat_scratch + 2}, guard);
        machine_.require(machine_.bit(is_zero(start)), stray_flat_scratch);
        address = machine_.binary(Add, number(64, scratch_address), machine_.convert(ZExt, address, 64));
      }
      apply(instruction, inputs, guard);
    }
  }

  /// Each index is a path of its own. All that are too large act alike.
  void execute_indexed(const Instruction& instruction) {
    const Term index = machine_.binary(And, words({m0, m0 + 1}, path_), number(32, instruction.index_mask));
    const unsigned count = std::max(kernel_.config.vgprs, kernel_.config.sgprs);
    Guard rest = path_;
    for (unsigned i = 0; i <= count && rest != nowhere; ++i) {
      const Guard is_this = i < count ? machine_.guard(machine_.binary(Eq, index, number(32, i))) : everywhere;
      path_ = guards_.both(rest, is_this);
      rest = guards_.both(rest, !is_this);
      if (path_ != nowhere) execute_declared(instruction.at_index(i, kernel_.config));
    }
  }

  unsigned constant(const Term& value, std::string_view what) const {
    const auto known = machine_.as_constant(value);
    if (!known) throw Error("{} depends on the inputs", what);
    return known->getZExtValue();
  }

  void set_mode(const Instruction& instruction) {
    const unsigned mode = constant(mode_.read(machine_, path_, 8), "the float mode");
    const unsigned field = constant(read(instruction.inputs[0], path_), "the float mode");
    mode_.write(machine_, path_, number(8, instruction.with_field(mode, field)));
  }

  /// Only a word that v_writelane_b32 put there is known of a numbered lane.
  void move_lane(const Instruction& instruction) {
    const Operand &from = instruction.inputs[0], &to = instruction.results[0];
    const unsigned lane = constant(read(instruction.inputs[1], path_), "the lane") % wave_size;
    if (instruction.kind == Instruction::ReadLane)
      return set_words(to.registers, lanes_[{from.registers.first, lane}].read(machine_, path_, 32), path_);
    lanes_[{to.registers.first, lane}].write(machine_, path_, read(from, path_));
    words_[to.registers.first].write(machine_, path_, machine_.junk(32));
  }

  const Cpu& cpu_;
  const Kernel& kernel_;
  run::SymbolicMachine& machine_;
  run::Guards& guards_;
  LaneEvaluator<run::SymbolicMachine> evaluate_;
  PerRegister<run::SymbolicRegister> words_;
  std::map<std::pair<unsigned, unsigned>, run::SymbolicRegister> lanes_; // By register and lane.
  run::SymbolicRegister scc_, mode_;
  Guard path_ = everywhere;
  Activity activity_;
};

} // namespace

void execute_lane(const Library& library, const Cpu& cpu, const Kernel& kernel, const run::SymbolicLaunch& launch,
                  run::SymbolicMachine& machine) {
  check_every_branch(kernel, cpu);
  SymbolicLane lane(library, cpu, kernel, machine);
  lane.start(launch);
  lane.run();
}

} // namespace egc::gcn::simulator
