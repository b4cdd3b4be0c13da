#include "isel/assembly.h"
#include "verify/run/domain.h"
#include "verify/x86/call.h"

#include <llvm/Support/raw_ostream.h>

#include <cstring>

namespace egc::x86::simulator {

namespace {

/// Concrete values behind the interface of SymbolicMachine.
struct ConcreteMachine : run::MachineDomain {
  using MachineDomain::MachineDomain;
  using MachineDomain::require;

  static std::optional<Value> as_constant(const Value& value) { return value; }
  static void at(std::string_view) {}
  static void require(const Value& condition, std::string_view fault) {
    if (!condition.isAllOnes()) throw Error("{}", fault);
  }
  std::span<const run::AccessRecord> log() const { return memory.log; }

  void add_buffer(std::string name, unsigned space, const Value& address, unsigned size, std::span<const Value> first,
                  bool read_only) {
    std::vector<std::uint8_t> bytes(llvm::alignTo(size, 8));
    for (unsigned at = 0; at < size; at += 8) {
      const std::uint64_t junk = random.next();
      std::memcpy(&bytes[at], &junk, 8);
    }
    bytes.resize(size);
    llvm::transform(first, bytes.begin(), [](const Value& byte) { return byte.getZExtValue(); });
    memory.add({std::move(name), space, address.getZExtValue(), std::move(bytes), read_only, /*is_system=*/true});
  }
};

void naming_faults(std::string_view instruction, llvm::function_ref<void()> work) {
  try {
    work();
  } catch (const run::Unsupported& error) {
    throw run::Unsupported("at '{}': {}", instruction, error.what());
  } catch (const Error& error) {
    throw Error("at '{}': {}", instruction, error.what());
  }
}

class X86Simulator final : public run::Simulator {
public:
  X86Simulator(const Library& library, const TargetOptions& options, std::string assembly)
      : library_(library), assembly_(std::move(assembly)), listing_(assembly_), decoder_(library, options) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    ConcreteMachine machine(memory, options.seed);
    return {call<ConcreteMachine>(machine, *launch.function, launch.arguments, options.trace),
            code_of(*launch.function).size()};
  }

  std::vector<run::Term> execute(const run::SymbolicLaunch& launch, run::SymbolicMachine& machine,
                                 const run::RunOptions&) override {
    return call<run::SymbolicMachine>(machine, *launch.function, launch.arguments, nullptr);
  }

private:
  /// Up to and including the return.
  const std::vector<Instruction>& code_of(const ir::Function& function) {
    if (const auto found = decoded_.find(function.name); found != decoded_.end()) return found->second;
    std::vector<Instruction> code;
    for (const llvm::StringRef statement : listing_.code(symbol_name(function.name))) {
      std::string text = statement.str();
      llvm::replace(text, '\t', ' ');
      naming_faults(text, [&] { code.push_back(decoder_.decode(text)); });
      code.back().text = std::move(text);
      if (code.back().kind == Instruction::Return) return decoded_[function.name] = std::move(code);
    }
    throw Error("the function does not return");
  }

  template <Domain D>
  std::vector<typename D::Value> call(D& domain, const ir::Function& function,
                                      std::span<const typename D::Value> arguments, llvm::raw_ostream* trace) {
    const std::vector<Instruction>& code = code_of(function);
    Call<D> call(library_, listing_, domain, function, arguments);
    std::vector<typename D::Value> results;
    for (const Instruction& instruction : code) {
      if (trace) *trace << instruction.text << '\n';
      domain.at(instruction.text);
      naming_faults(instruction.text, [&] {
        call.execute(instruction);
        if (instruction.kind == Instruction::Return) results = call.finish();
      });
    }
    return results;
  }

  const Library& library_;
  std::string assembly_;
  Listing listing_;
  Decoder decoder_;
  llvm::StringMap<std::vector<Instruction>> decoded_;
};

} // namespace

} // namespace egc::x86::simulator

std::unique_ptr<egc::run::Simulator> egc::run::make_x86_simulator(const Library& library, const TargetOptions& options,
                                                                  std::string assembly) {
  return std::make_unique<x86::simulator::X86Simulator>(library, options, std::move(assembly));
}
