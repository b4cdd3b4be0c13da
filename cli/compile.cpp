#include "cli/commands.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/pipeline.h"
#include "verify/validate/rewrites.h"
#include "verify/validate/validator.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

/// Throws if the code of a function that compiled is refuted or, where a proof is wanted, cannot be checked.
void validate_code(const TargetedModule& source, const CompiledModule& compiled, const validate::Options& options) {
  using validate::Status;
  const std::vector<validate::Verdict> verdicts = validate::validate_module(source, compiled.assembly, options);
  bool has_failed = false;
  for (unsigned i = 0; i < verdicts.size(); ++i) {
    const auto& [status, detail, assumed] = verdicts[i];
    const bool matters = options.proves ? !detail.empty() : status == Status::Refuted;
    if (!matters || compiled.error_of(source.module, i) != nullptr) continue;
    llvm::errs() << "egc: " << source.module.place(i) << ": " << name_of(status) << ": " << detail << '\n';
    has_failed |= status == Status::Refuted || status == Status::Unsupported;
  }
  if (has_failed) throw CLI::RuntimeError(1);
}

struct CompileCommand {
  std::string input = "-", output, file_type;
  TargetRequest request;
  CompileOptions options;
  bool verify = false;

  std::string output_path() const {
    if (!output.empty()) return output;
    if (input == "-") return input;
    const bool has_ir_suffix = input.ends_with(".ll") || input.ends_with(".bc");
    return input.substr(0, input.size() - (has_ir_suffix ? 3 : 0)) + (options.object ? ".o" : ".s");
  }

  void run() {
    // Never freed: the process is about to end, and taking a module apart is slow.
    const TargetedModule& source = *new TargetedModule(read_file_for(input, request));
    llvm::BuryPointer(&source);
    options.target = source.options;
    options.object = file_type == "obj";
    if (verify) options.check_rewrites = validate::RewriteValidator(source.library);
    const CompiledModule compiled = compile_module(source.module, source.backend, source.library, options);
    for (const std::string& error : compiled.errors) llvm::errs() << "egc: " << error << '\n';
    if (compiled.errors.empty() || options.keep_going) {
      if (verify)
        validate_code(source, compiled, {});
      else if (options.check)
        validate_code(source, compiled, {.trials = 2, .proves = false});
      write_file(output_path(), options.object ? compiled.object : compiled.assembly);
    }
    if (!compiled.errors.empty()) throw CLI::RuntimeError(1);
  }
};

} // namespace

void add_compile_command(CLI::App& app) {
  const auto state = std::make_shared<CompileCommand>();
  CLI::App& command = *app.add_subcommand("compile", "Compile LLVM IR to assembly or an object, in llc's place");
  command.add_option("file", state->input, "Text or bitcode; standard input by default");
  command.add_option("-o", state->output, "Output file, or - for standard output; FILE.s or FILE.o by default");
  add_target_options(command, state->request);
  command.add_option("-O", "Optimisation level; all give the same code")->check(CLI::IsMember({"0", "1", "2", "3"}));
  command.add_option("--filetype", state->file_type, "Assembly or an ELF object")->check(CLI::IsMember({"asm", "obj"}));
  command.add_option("--code-model", "Only the small one")->check(CLI::IsMember({"small"}));
  command
      .add_option("--relocation-model", state->request.relocation_model,
                  "Whether x86-64 code is position-independent; by default, as the module's flags say")
      ->check(CLI::IsMember({"static", "pic", "dynamic-no-pic"}));
  command.add_flag("--keep-going", state->options.keep_going,
                   "Write the functions that compile, and report the others");
  command.add_flag("--verify", state->verify, "Have Z3 validate the rewrites and the final code");
  command.add_flag("--verify-machineinstrs", state->options.check, "Run the checkers on the machine code");
  command.add_flag("--dump", state->options.dump, "Print each e-graph and its cover to standard error");
  command.add_flag("--stats", state->options.statistics,
                   "Print each e-graph's size and busiest rules to standard error");
  command.add_flag("--amdgpu-scalarize-global-loads", state->request.options.scalarize_global_loads,
                   "With =false, keep global loads off the scalar unit");
  command.add_flag("--enable-unsafe-fp-math")->description("Accepted as llc accepts it; changes nothing");
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
