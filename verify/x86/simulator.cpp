#include "isel/assembly.h"
#include "verify/run/domain.h"
#include "verify/x86/call.h"
#include "verify/x86/decoder.h"

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <set>

namespace egc::x86::simulator {

namespace {

constexpr std::string_view stray_jump = "it jumps to no label of its table";

/// Concrete values behind the interface of SymbolicMachine.
struct ConcreteMachine : run::MachineDomain {
  using MachineDomain::MachineDomain;

  static void at(std::string_view) {}

  void add_buffer(std::string name, unsigned space, const Value& address, unsigned size, std::span<const Value> first,
                  bool read_only) {
    std::vector<std::uint8_t> bytes(size);
    random.fill(bytes);
    llvm::transform(first, bytes.begin(), [](const Value& byte) { return byte.getZExtValue(); });
    memory.add({std::move(name), space, address.getZExtValue(), std::move(bytes), read_only, /*is_system=*/true});
  }
};

class X86Simulator final : public run::AssemblySimulator {
public:
  X86Simulator(const Library& library, const TargetOptions& options, std::string assembly)
      : library_(library), assembly_(std::move(assembly)), listing_(assembly_), decoder_(library, options) {}

  void load(std::string assembly) override {
    assembly_ = std::move(assembly);
    listing_ = Listing(assembly_);
    decoded_.clear();
  }

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const Code& code = code_of(*launch.function);
    ConcreteMachine machine(memory, options.seed);
    const Symbols symbols(*launch.function, listing_);
    symbols.add_to(memory);
    Call<ConcreteMachine> call(library_, listing_, symbols, machine, *launch.function, launch.arguments);
    run::Outcome outcome;
    for (unsigned next = 0; next != code.size();) {
      const Instruction& instruction = *code[next++];
      if (++outcome.instructions > options.max_instructions)
        throw Error("the function does not return within {} instructions", options.max_instructions);
      if (options.trace) *options.trace << instruction.text << '\n';
      memory.trim_log();
      run::naming_faults(instruction.text, [&] {
        call.processor().execute(instruction);
        const auto taken = llvm::find_if(instruction.destinations, [&](const Destination& destination) {
          return call.processor().takes(instruction, destination).isOne();
        });
        if (taken != instruction.destinations.end())
          next = taken->index;
        else if (instruction.kind == Instruction::IndirectJump)
          throw Error("{}", stray_jump);
        if (!instruction.returns()) return;
        outcome.results = call.finish();
        next = code.size();
      });
    }
    return outcome;
  }

  std::vector<run::Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                                 const run::RunOptions&) override {
    const Code& code = code_of(*launch.function);
    const Symbols symbols(*launch.function, listing_);
    Call<run::SymbolicMachine> call(library_, listing_, symbols, machine, *launch.function, launch.arguments);
    run::Paths::Graph graph(code.size() + 1);
    for (unsigned i = 0; i < code.size(); ++i)
      if (code[i]) graph[i] = successors(code, i);
    run::Paths paths(machine.guards(), graph, run::everywhere);
    std::map<unsigned, Registers<run::Term>> waiting{{0, call.processor()}};
    const auto go = [&](unsigned node, run::Guard guard) {
      if (guard == run::nowhere) return;
      paths.go(node, guard);
      const auto [entry, is_first] = waiting.try_emplace(node, call.processor());
      if (!is_first) merge(machine, guard, call.processor(), entry->second);
    };
    std::vector<run::Term> results;
    for (const ir::Parameter& result : launch.function->results) results.push_back(machine.junk(result.type.bits()));
    while (const auto step = paths.next()) {
      machine.enter(step->guard, step->guard);
      call.processor().resume(std::move(waiting.extract(step->node).mapped()));
      if (step->node == code.size()) return call.finish();
      const Instruction& instruction = *code[step->node];
      machine.at(instruction.text);
      run::naming_faults(instruction.text, [&] {
        call.processor().execute(instruction);
        run::Guard rest = step->guard;
        for (const Destination& destination : instruction.destinations) {
          const run::Guard taken = machine.guard(call.processor().takes(instruction, destination));
          go(destination.index, machine.guards().both(rest, taken));
          rest = machine.guards().both(rest, !taken);
        }
        if (instruction.kind == Instruction::IndirectJump) machine.require(machine.bit(!rest), stray_jump);
        if (instruction.may_go_on() || instruction.returns()) go(graph[step->node].back(), rest);
      });
    }
    return results;
  }

private:
  /// Only what the function can reach is decoded. A return leads just past the end.
  using Code = std::vector<std::optional<Instruction>>;

  static llvm::SmallVector<unsigned, 2> successors(const Code& code, unsigned index) {
    const Instruction& instruction = *code[index];
    if (instruction.returns()) return {unsigned(code.size())};
    llvm::SmallVector<unsigned, 2> all;
    for (const Destination& destination : instruction.destinations) all.push_back(destination.index);
    if (instruction.may_go_on()) all.push_back(index + 1);
    return all;
  }

  /// Gives `into` the values of `from` wherever a guard holds.
  static void merge(run::SymbolicMachine& machine, run::Guard guard, const Registers<run::Term>& from,
                    Registers<run::Term>& into) {
    const auto choose = [&](const run::Term& value, run::Term& other) {
      if (value != other) other = machine.select(machine.bit(guard), value, other);
    };
    for (unsigned reg = 0; reg < register_count; ++reg) {
      choose(from.gprs[reg], into.gprs[reg]);
      choose(from.xmms[reg], into.xmms[reg]);
      into.from_stack[reg] |= from.from_stack[reg];
    }
    choose(from.flags, into.flags);
    into.flags_unmodelled |= from.flags_unmodelled;
    if (!llvm::equal(llvm::make_second_range(from.x87), llvm::make_second_range(into.x87)))
      throw run::Unsupported("paths with different x87 stacks meet");
    for (const auto [value, other] : llvm::zip(from.x87, into.x87)) choose(value.first, other.first);
  }

  std::vector<Destination> listed_in(const std::set<std::string>& tables) const {
    std::vector<Destination> all;
    for (const std::string& table : tables) {
      std::set<llvm::StringRef> seen;
      for (const TableEntry& entry : listing_.constant(table).entries)
        if (seen.insert(entry.label).second) all.push_back({entry.label.str(), table});
    }
    if (all.empty()) throw run::Unsupported("it jumps through no table");
    return all;
  }

  const Code& code_of(const ir::Function& function) {
    if (const auto found = decoded_.find(function.name); found != decoded_.end()) return found->second;
    const auto statements = listing_.code(symbol_name(function.name));
    Code code;
    std::set<std::string> symbols; // Those named so far, among which an indirect jump's table must be.
    for (std::vector<unsigned> work{0}; !work.empty();) {
      const unsigned index = work.back();
      work.pop_back();
      code.resize(std::max<std::size_t>(code.size(), index + 1));
      if (code[index]) continue;
      std::string text = index < statements.size() ? statements[index].str() : "ud2";
      llvm::replace(text, '\t', ' ');
      run::naming_faults(text, [&] {
        Instruction& instruction = code[index].emplace(decoder_.decode(text));
        for (const Operand& input : instruction.inputs)
          if (!input.address.symbol.empty() && listing_.has_constant(input.address.symbol))
            symbols.insert(input.address.symbol);
        if (instruction.kind == Instruction::IndirectJump) instruction.destinations = listed_in(symbols);
        for (Destination& destination : instruction.destinations) {
          const auto rest = listing_.code(destination.label);
          if (rest.end() != statements.end() || rest.size() > statements.size())
            throw run::Unsupported("it leaves the function");
          destination.index = statements.size() - rest.size();
        }
      });
      code[index]->text = std::move(text);
      if (!code[index]->returns()) llvm::append_range(work, successors(code, index));
    }
    return decoded_[function.name] = std::move(code);
  }

  const Library& library_;
  std::string assembly_;
  Listing listing_;
  Decoder decoder_;
  llvm::StringMap<Code> decoded_;
};

} // namespace

} // namespace egc::x86::simulator

std::unique_ptr<egc::run::AssemblySimulator>
egc::run::make_x86_simulator(const Library& library, const TargetOptions& options, std::string assembly) {
  return std::make_unique<x86::simulator::X86Simulator>(library, options, std::move(assembly));
}
