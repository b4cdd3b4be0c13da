#include "cli/commands.h"
#include "core/error.h"
#include "isel/pipeline.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

struct CompileCommand {
  std::string input = "-", output;
  TargetRequest request;
  CompileOptions options;

  std::string output_path() const {
    if (!output.empty()) return output;
    if (input == "-") return input;
    const bool has_ir_suffix = input.ends_with(".ll") || input.ends_with(".bc");
    return input.substr(0, input.size() - (has_ir_suffix ? 3 : 0)) + ".s";
  }

  void write(const std::string& assembly) const {
    std::error_code failure;
    llvm::Error error = llvm::writeToOutput(output_path(), [&](llvm::raw_ostream& out) {
      out << assembly;
      out.flush();
      return llvm::Error::success();
    });
    if (error) throw Error("cannot write {}", llvm::toString(std::move(error)));
  }

  void run() {
    const TargetedModule source = read_file_for(input, request);
    options.target = source.options;
    const CompiledModule compiled = compile_module(source.module, source.backend, source.backend.library(), options);
    for (const std::string& error : compiled.errors) llvm::errs() << "egc: " << error << '\n';
    if (compiled.errors.empty() || options.keep_going) write(compiled.assembly);
    if (!compiled.errors.empty()) throw CLI::RuntimeError(1);
  }
};

} // namespace

void add_compile_command(CLI::App& app) {
  const auto state = std::make_shared<CompileCommand>();
  CLI::App& command = *app.add_subcommand("compile", "Compile LLVM IR to assembly, in llc's place");
  command.add_option("file", state->input, "Text or bitcode; standard input by default");
  command.add_option("-o", state->output, "Output file, or - for standard output; FILE.s by default");
  add_target_options(command, state->request);
  command.add_flag("--keep-going", state->options.keep_going,
                   "Write the functions that compile, and report the others");
  command.add_flag("--verify-machineinstrs", state->options.check, "Run the checkers on the machine code");
  command.add_flag("--dump", state->options.dump, "Print each e-graph and its cover to standard error");
  command.add_flag("--amdgpu-scalarize-global-loads", state->request.options.scalarize_global_loads,
                   "With =false, keep global loads off the scalar unit");
  command.add_flag("--enable-unsafe-fp-math", "Accepted for llc's sake; changes nothing");
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
