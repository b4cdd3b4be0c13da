#include "bench/measure/compile.h"

#include "bench/flags.h"
#include "bench/inputs.h"
#include "bench/json.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/explain/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <numeric>

namespace egc::bench {

namespace {

using llvm::StringRef;

/// One run of a compiler.
struct Run {
  Result outcome; // What holds for every function that `records` does not have.
  std::string assembly;
  Results records;
  std::optional<double> seconds;
};

/// The first lines of a compiler's complaint, without LLVM's stack dump.
std::string first_lines(StringRef errors) {
  constexpr std::size_t max_length = 600;
  return errors.split("PLEASE submit").first.split("Stack dump").first.trim().take_front(max_length).str();
}

Run failure(const ProcessResult& process, unsigned seconds) {
  if (process.timed_out) return {{Status::TimedOut, {fmt::format("no result after {} s", seconds)}}};
  const std::string cause = first_lines(process.errors);
  return {{process.status < 0 ? Status::Crashed : Status::Refused,
           {cause.empty() ? fmt::format("exit status {}", process.status) : cause}}};
}

Results times_in_trace(StringRef text) {
  Results records;
  const auto trace = llvm::expectedToOptional(llvm::json::parse(text));
  const auto* events = trace && trace->getAsObject() ? trace->getAsObject()->getArray("traceEvents") : nullptr;
  if (events == nullptr) return records;
  for (const llvm::json::Value& value : *events)
    if (const auto* event = value.getAsObject(); event != nullptr && event->getString("name") == "OptFunction")
      if (const auto* arguments = event->getObject("args"))
        records[arguments->getString("detail").value_or("").str()].figures[Figure::CompileTime] +=
            event->getNumber("dur").value_or(0) / 1000;
  return records;
}

/// Tracing slows a compiler, so the run that is timed is a plain one, and a second gives the evidence.
class Runner {
public:
  Runner(const Source& source, const Compiler& compiler, const Options& options)
      : compiler_(compiler), options_(options), command_(compiler.command(source.flags)) {}

  Run operator()(std::string_view ir) const { return compiler_.is_egc ? run_egc(ir) : run_llc(ir); }

private:
  ProcessResult start(std::string_view ir, const Flags& more) const {
    Flags command = command_;
    llvm::append_range(command, more);
    return run_process(command, ir, options_.seconds);
  }

  Run run_egc(std::string_view ir) const {
    const TempDirectory folder;
    const std::string record = folder.path("record");
    const ProcessResult process = start(ir, {"--record=" + record});
    if (process.status < 0 || !llvm::sys::fs::exists(record)) return failure(process, options_.seconds);
    Run run{{}, process.output, from_json<Results>(read_file(record))};
    if (process.status == 0) run.seconds = process.seconds;
    if (options_.keeps_evidence && start(ir, {"--record=" + record, "--record-rules"}).status >= 0)
      for (auto& [name, traced] : from_json<Results>(read_file(record)))
        run.records[name].rules = std::move(traced.rules);
    return run;
  }

  Run run_llc(std::string_view ir) const {
    const std::string cached = cache_path(ir);
    if (!cached.empty() && llvm::sys::fs::exists(cached)) return {{}, read_file(cached)};
    const ProcessResult process = start(ir, {});
    if (process.status != 0) return failure(process, options_.seconds);
    if (!cached.empty()) write_file(cached, process.output);
    return {{}, process.output, options_.keeps_evidence ? trace_llc(ir) : Results(), process.seconds};
  }

  /// Empty for an llc that is too old to do it.
  Results trace_llc(std::string_view ir) const {
    const TempDirectory folder;
    const std::string trace = folder.path("trace");
    const int status = start(ir, {"-time-trace", "-time-trace-granularity=50", "-time-trace-file=" + trace}).status;
    return status == 0 && llvm::sys::fs::exists(trace) ? times_in_trace(read_file(trace)) : Results();
  }

  std::string cache_path(std::string_view ir) const {
    if (options_.cache.empty()) return "";
    const Flags key{compiler_.version, compiler_.program_blake3, join_words(command_), sha256_of(ir)};
    return fmt::format("{}/{}.s", options_.cache, sha256_of(join_words(key)));
  }

  const Compiler& compiler_;
  const Options& options_;
  const Flags command_;
};

void keep(Run run, std::span<const unsigned> functions, const Source& source, Compilation& compilation) {
  Output output{std::move(run.assembly)};
  for (const unsigned function : functions) {
    const std::string& name = source.names[function];
    const auto record = run.records.find(valid_text(name));
    compilation.results[function] = record != run.records.end() ? record->second : run.outcome;
    if (compilation.results[function].is_compiled()) output.functions.push_back(function);
  }
  if (!output.functions.empty()) compilation.outputs.push_back(std::move(output));
}

/// Takes llc's instruction counts from FILE.counts, if there is one, which has a name and a number on each line.
bool take_given_counts(const Source& source, std::vector<Result>& results) {
  llvm::SmallString<128> path(source.path);
  llvm::sys::path::replace_extension(path, "counts");
  if (!llvm::sys::fs::exists(path)) return false;
  const std::string name(path), text = read_text_file(name);
  std::ranges::fill(results, Result{Status::Refused, {name + " has no count for it"}});
  for (const StringRef line : llvm::split(text, '\n')) {
    const auto [function, number] = llvm::getToken(line);
    unsigned count = 0;
    if (function.empty()) continue;
    if (number.trim().getAsInteger(10, count)) throw Error("{}: expected NAME COUNT, not '{}'", name, line.str());
    if (const auto found = llvm::find(source.names, function); found != source.names.end())
      results[found - source.names.begin()] = {.notes = {"the count is from " + name},
                                               .figures = {{Figure::Instructions, count}}};
  }
  return true;
}

} // namespace

Compilation compile(const Source& source, const Compiler& compiler, const Options& options) {
  Compilation compilation{&compiler, &source.targeted.library, std::vector<Result>(source.size())};
  if (!compiler.is_egc && take_given_counts(source, compilation.results)) return compilation;
  const Runner run(source, compiler, options);
  Run whole = run(source.text);
  compilation.seconds = whole.seconds;
  std::vector<unsigned> all(source.size());
  std::iota(all.begin(), all.end(), 0);
  // If even an empty module fails, no function is to blame.
  if (whole.outcome.is_compiled() || source.size() == 1 || !run("").outcome.is_compiled())
    keep(std::move(whole), all, source, compilation);
  else
    for (const unsigned function : all) keep(run(source.excerpt(function)), {&function, 1}, source, compilation);
  if (compiler.is_egc && !compilation.outputs.empty() && (options.simulates || options.verifies))
    compilation.library = &proved_library(source.targeted.backend, request_in(compiler.flags).rule_files);
  return compilation;
}

} // namespace egc::bench
