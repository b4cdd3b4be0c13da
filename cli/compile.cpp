#include "cli/compile.h"

#include "bench/measure/record.h"
#include "cli/commands.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/explain/picture.h"
#include "isel/timing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace egc::cli {

namespace {

/// The files are named by the function's number and as much of its name as any file system takes.
void add_pictures(const Selection& selection, std::map<std::string, std::string>& files) {
  constexpr std::size_t longest_name = 100;
  std::string name = selection.function.name.substr(0, longest_name);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  const std::string stem = fmt::format("{}-{}", selection.number, name);
  const Picture picture = picture_graph(selection);
  files[stem + ".dot"] = picture.dot();
  files[stem + ".json"] = picture.json();
  if (selection.cover != nullptr) files[stem + ".choices.json"] = picture_choices(selection).json();
}

void write_folder(const std::string& folder, const std::map<std::string, std::string>& files) {
  make_folder(folder);
  for (const auto& [name, text] : files) write_file(fmt::format("{}/{}", folder, name), text);
}

std::string output_path(const CompileCommand& command) {
  const std::string& input = command.input;
  if (!command.output.empty()) return command.output;
  if (input == "-") return input;
  const bool has_ir_suffix = input.ends_with(".ll") || input.ends_with(".bc");
  return input.substr(0, input.size() - (has_ir_suffix ? 3 : 0)) + (command.options.object ? ".o" : ".s");
}

/// Never freed: the process is about to end, and taking a module apart is slow.
template <class T>
const T& kept_to_the_end(T value) {
  const T* kept = new T(std::move(value));
  llvm::BuryPointer(kept);
  return *kept;
}

} // namespace

const TargetedModule& CompileCommand::read(LibraryChooser library) const {
  return kept_to_the_end(timed("parse and verify", [&] { return read_file_for(input, request, library); }));
}

const CompiledModule& CompileCommand::compile(const TargetedModule& source) {
  options.target = source.options;
  options.object = file_type == "obj";
  options.record = !record_path.empty();
  std::map<std::string, std::string> graphs;
  if (!graph_folder.empty()) options.inspect = [&](const Selection& selection) { add_pictures(selection, graphs); };
  const CompiledModule& compiled =
      kept_to_the_end(compile_module(source.module, source.backend, source.library, options));
  if (times_passes) {
    llvm::TimerGroup::printAll(llvm::errs());
    llvm::TimerGroup::clearAll();
  }
  if (!graph_folder.empty()) write_folder(graph_folder, graphs);
  if (options.record) write_file(record_path, bench::record_of(source.module, compiled));
  for (const std::string& warning : compiled.warnings) llvm::errs() << "egc: warning: " << warning << '\n';
  for (const std::string& error : compiled.errors) llvm::errs() << "egc: " << error << '\n';
  if (!compiled.errors.empty() && !options.keep_going) throw CLI::RuntimeError(1);
  return compiled;
}

void CompileCommand::write(const CompiledModule& compiled) const {
  if (file_type != "null") write_file(output_path(*this), options.object ? compiled.object : compiled.assembly);
  if (!compiled.errors.empty()) throw CLI::RuntimeError(1);
}

void add_compile_command(CLI::App& app, const std::function<void(CompileCommand&)>& run_with_checks) {
  const auto state = std::make_shared<CompileCommand>();
  CLI::App& command = *app.add_subcommand("compile", "Compile LLVM IR to assembly or an object, in llc's place");
  command.option_defaults()->take_last(); // As llc does.
  command.add_option("file", state->input, "Text or bitcode; standard input by default");
  command.add_option("-o", state->output, "Output file, or - for standard output; FILE.s or FILE.o by default");
  add_target_options(command, state->request);
  add_address_spaces_option(command, state->request);
  add_selection_options(command, state->options);
  command.add_option("--filetype", state->file_type, "Assembly, an ELF object or nothing")
      ->check(CLI::IsMember({"asm", "obj", "null"}));
  command.add_option("--code-model", "Only the small one")->check(CLI::IsMember({"small"}));
  command
      .add_option("--relocation-model", state->request.relocation_model,
                  "Whether x86-64 code is position-independent; by default, as the module's flags say")
      ->check(CLI::IsMember({"static", "pic", "dynamic-no-pic"}));
  add_jobs_option(command, state->options.jobs, "Functions to compile at once; one by default");
  command.add_flag("--keep-going", state->options.keep_going,
                   "Write the functions that compile, and report the others");
  command.add_flag("--verify", state->verify, "Validate the rewrites and the final code");
  command.add_flag("--verify-machineinstrs", state->options.check, "Run the checkers on the machine code");
  command.add_flag("--explain", state->options.explain, "Say in comments where each instruction came from");
  command.add_option("--dump-graphs", state->graph_folder, "Write each e-graph to this folder, as DOT and as JSON")
      ->type_name("FOLDER");
  command.add_flag("--dump", state->options.dump, "Print each e-graph and its cover to standard error");
  command.add_flag("--stats", state->options.statistics,
                   "Print each e-graph's size and busiest rules to standard error");
  command.add_flag("--time-passes", times_passes, "Print the time of each pass to standard error");
  add_scalarize_option(command, state->request);
  // For `egc compare` alone, so the help leaves them out.
  command.add_option("--record", state->record_path)->group("");
  command.add_flag("--record-rules", state->options.record_rules)->group("");
  command.callback([state, run_with_checks] {
    if (state->needs_checks())
      run_with_checks(*state);
    else
      state->write(state->compile(state->read(built_in_library)));
  });
}

} // namespace egc::cli
