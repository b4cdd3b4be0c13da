#include "cli/commands.h"
#include "core/system.h"
#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "verify/run/interpreter/interpreter.h"
#include "verify/run/user_inputs.h"
#include "verify/run/values.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

/// "v3 = add<1, 32> v0, v2 = 0x2A"
void trace_operation(const Library& library, const ir::Function& function, ir::ValueId id, const llvm::APInt& bits,
                     const llvm::APInt& open) {
  const ir::Instruction& instruction = function.body[id];
  llvm::raw_ostream& out = llvm::outs();
  out << 'v' << id << " = " << library[library.operations[instruction.op.code].name] << '<';
  const Parameters& parameters = instruction.op.parameters;
  const auto used = std::find_if(parameters.rbegin(), parameters.rend(), [](unsigned value) { return value != 0; });
  llvm::interleaveComma(llvm::make_range(parameters.begin(), used.base()), out);
  out << '>';
  llvm::interleave(instruction.operands, [&](ir::ValueId operand) { out << " v" << operand; }, [&] { out << ','; });
  out << " = " << (open.isAllOnes() ? "poison" : llvm::toString(bits & ~open, 16, false, true));
  if (!open.isZero() && !open.isAllOnes()) out << ", poison in " << llvm::toString(open, 16, false, true);
  out << '\n';
}

void report_cost(const run::Outcome& outcome) {
  if (outcome.instructions > 0) llvm::outs() << outcome.instructions << " instructions executed\n";
  if (outcome.cycles > 0) llvm::outs() << outcome.cycles << " cycles\noccupancy " << outcome.occupancy << '\n';
}

struct RunCommand {
  std::string input, function_name, assembly_path;
  std::vector<std::string> arguments;
  std::vector<unsigned> groups, group_size;
  TargetRequest request;
  run::RunOptions options;
  bool simulate = false, trace = false;

  unsigned choose_function(const ir::Module& module) const {
    std::vector<unsigned> kernels;
    for (unsigned i = 0; i < module.size(); ++i)
      if (module.is_kernel(i)) kernels.push_back(i);
    if (function_name.empty() && kernels.size() == 1) return kernels[0];
    if (function_name.empty() && module.size() != 1)
      throw Error("{} defines {} functions; name one with --function", input, module.size());
    for (unsigned i = 0; i < module.size(); ++i)
      if (function_name.empty() || module.name(i) == function_name) return i;
    throw Error("{} defines no function '{}'", input, function_name);
  }

  /// Another compiler's code needs the body only for the variables that it names, so that may be unsupported.
  ir::Function translate(const TargetedModule& source, unsigned function) const try {
    return source.module.translate(function, operation_resolver(source.library));
  } catch (const Error&) {
    if (assembly_path.empty()) throw;
    return source.module.signature(function);
  }

  std::string assembly(const TargetedModule& source, unsigned function) const {
    if (!assembly_path.empty()) return read_text_file(assembly_path);
    CompiledModule compiled =
        compile_module(source.module, source.backend, source.library, {.target = source.options, .keep_going = true});
    if (const std::string* error = compiled.error_of(source.module, function)) throw Error("{}", *error);
    return std::move(compiled.assembly);
  }

  run::Interpretation interpret(const TargetedModule& source, unsigned function, run::UserInputs& inputs) const {
    const Library& library = source.library;
    run::InterpreterOptions settings{.max_steps = options.max_instructions, .with_latitude = false};
    if (trace) settings.after = std::bind_front(trace_operation, std::cref(library));
    try {
      return run::interpret(library, inputs.launch, inputs.memory, settings);
    } catch (const run::UndefinedBehaviour& error) {
      throw Error("{}: {}", source.module.place(function, error.origin), error.what());
    }
  }

  void run() {
    const TargetedModule source = read_file_for(input, request);
    const Library& library = source.library;
    const unsigned index = choose_function(source.module);
    const bool runs_code = simulate || !assembly_path.empty();
    const ir::Function function = translate(source, index);
    const TargetOptions target = options_for(function, source.options);
    source.backend.make_target(library, target); // To refuse an unknown CPU.
    run::UserInputs inputs(function, arguments, groups, group_size);

    run::Interpretation result;
    if (runs_code) {
      if (trace) options.trace = &llvm::outs();
      inputs.pad_buffers();
      result.outcome =
          run::make_simulator(library, target, assembly(source, index))->run(inputs.launch, inputs.memory, options);
    } else {
      result = interpret(source, index, inputs);
    }

    for (unsigned i = 0; i < function.results.size(); ++i) {
      const ir::Type& type = function.results[i].type;
      const llvm::APInt& bits = result.outcome.results[i];
      llvm::outs() << "result" << (function.results.size() > 1 ? fmt::format(" {}", i) : "") << " = "
                   << (runs_code ? run::format_value(type, bits)
                                 : run::format_value(type, bits, result.open_results[i]))
                   << '\n';
    }
    llvm::outs() << inputs.describe_buffers(runs_code ? nullptr : &result.open_memory);
    if (result.depends_on_order)
      llvm::outs() << "Atomic or volatile accesses in another order may give other results\n";
    if (runs_code) report_cost(result.outcome);
  }
};

} // namespace

void add_run_command(CLI::App& app) {
  const auto state = std::make_shared<RunCommand>();
  CLI::App& command = *app.add_subcommand("run", "Run a function or kernel, as IR or as machine code");
  command.add_option("file", state->input, "Text or bitcode")->required();
  command.add_option("arguments", state->arguments, "Values such as 7 or 1,2,3,4, and buffers such as 8xi32 or i8:1,2");
  command.add_option("-f,--function", state->function_name, "The function to run, if there are several");
  add_target_options(command, state->request);
  add_address_spaces_option(command, state->request);
  CLI::Option* simulate = command.add_flag("--simulate", state->simulate, "Run egc's code instead of the IR");
  command.add_option("--asm", state->assembly_path, "Run the code in this assembly file")->excludes(simulate);
  auto add_extent = [&](const char* name, std::vector<unsigned>& extent, const char* description) {
    command.add_option(name, extent, description)->delimiter(',')->allow_extra_args(false);
  };
  add_extent("--groups", state->groups, "Work-groups, as X[,Y[,Z]]; 1 by default");
  add_extent("--group-size", state->group_size, "Work-items in a group, as X[,Y[,Z]]; 1 by default");
  add_assume_end_option(command, state->options.assume_end);
  command.add_option("--seed", state->options.seed, "Chooses the junk that registers start with");
  command.add_option("--max-steps", state->options.max_instructions, "Stop a run after this many instructions")
      ->capture_default_str();
  command.add_flag("--trace", state->trace, "Print each instruction as it runs");
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
