#include "tests/parsers/parsers.h"

#include "bench/diff.h"
#include "bench/json.h"
#include "bench/measure/listing.h"
#include "bench/output/formats.h"
#include "core/system.h"
#include "core/tools/saturate/interpreter.h"
#include "isel/pipeline.h"
#include "rules/format.h"
#include "rules/resolve.h"
#include "verify/fuzz/fuzz.h"
#include "verify/run/trials/trial_maker.h"

#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace egc::test {

namespace {

/// A text is compiled with only the first two built-in files, since the whole library would take too long.
class RuleFiles final : public Parser {
public:
  void read(std::string_view text) override {
    sources_.back() = cleaned({"input.egr", std::string(text)});
    format_rules(sources_.back());
    Library::own(compile_rules(sources_));
  }

  /// Each built-in file, and each of its paragraphs.
  std::vector<std::string> examples() const override {
    std::vector<std::string> texts{read_file(EGC_SOURCE_DIR "/tests/prove/wrong/memory.egr")};
    for (const Backend* backend : all_backends())
      for (const RuleSource& source : sources_of(backend->library())) {
        texts.push_back(source.text);
        for (const llvm::StringRef paragraph : llvm::split(source.text, "\n\n")) texts.push_back(paragraph.str());
      }
    return texts;
  }

private:
  std::vector<RuleSource> sources_{read_rule_file(EGC_SOURCE_DIR "/rules/generic/prelude.egr"),
                                   read_rule_file(EGC_SOURCE_DIR "/rules/generic/operations.egr"),
                                   {}};
};

/// A text's first byte chooses one of some random programs, and the rest is run as its code.
class Assembly final : public Parser {
public:
  explicit Assembly(const TargetOptions& cpu, char comment_sign)
      : comment_sign_(comment_sign), simulator_(run::make_simulator(backend_for(cpu.triple).library(), cpu, "")) {
    constexpr std::size_t count = 40, max_bytes = 4000;
    fuzz::Vocabulary vocabulary = fuzz::vocabulary_for(cpu);
    vocabulary.features &= ~fuzz::features({fuzz::Feature::Pressure, fuzz::Feature::Division});
    if (vocabulary.kind == fuzz::Vocabulary::Function)
      vocabulary.features |= fuzz::features({fuzz::Feature::Stack, fuzz::Feature::Tables});
    for (unsigned seed = 1; programs_.size() < count; ++seed) {
      fuzz::Choices choices(seed);
      const std::string ir = fuzz::generate_function("f", vocabulary, choices);
      if (ir.size() > max_bytes) continue;
      TargetOptions options = cpu;
      if (vocabulary.kind == fuzz::Vocabulary::AmdgcnKernel && seed % 4 == 0) options.triple = "amdgcn-amd-amdhsa";
      const Program& program = programs_.emplace_back(read_text_for(ir, {"", options}));
      if (!program.trial || !program.compiled.errors.empty() || program.code().size() > max_bytes) programs_.pop_back();
    }
  }

  void read(std::string_view text) override {
    if (text.empty()) return;
    const run::Trial& trial = programs_[std::uint8_t(text[0]) % programs_.size()].trial.value(); // NOLINT(*-access)
    text.remove_prefix(1);
    for (const auto& function : bench::split_assembly(text, comment_sign_)) bench::has_loop(function.second.text);
    simulator_->load(std::string(text));
    run::Memory memory = trial.before;
    simulator_->run(trial.launch, memory, {.max_instructions = 1000});
  }

  std::vector<std::string> examples() const override {
    std::vector<std::string> texts;
    for (const Program& program : programs_) texts.push_back(char(texts.size()) + program.code());
    return texts;
  }

private:
  struct Program {
    TargetedModule source;
    ir::Function function = source.module.translate(0, operation_resolver(source.library));
    CompiledModule compiled = compile_module(source.module, source.backend, source.library, {.target = source.options});
    std::optional<run::Trial> trial = run::TrialMaker(function, source.library, 1).next();

    std::string code() const { return compiled.assembly.substr(0, compiled.assembly.find("\t.amdgpu_metadata")); }
  };

  char comment_sign_;
  std::unique_ptr<run::AssemblySimulator> simulator_;
  std::deque<Program> programs_; // Each trial points to its function.
};

class Reports final : public Parser {
public:
  void read(std::string_view text) override {
    using namespace bench;
    const Report report = from_json<Report>(text);
    constexpr Figure figure = Figure::Instructions;
    terminal_report(report, figure, 3), csv_report(report), latex_report(report, figure);
    html_report(report, figure), svg_report(report, figure), faults_in(report);
    terminal_report(diff(report, report, {&figure, 1}, 0).report, figure, 3);
  }

  /// The stored one, and each of its units alone with one function.
  std::vector<std::string> examples() const override {
    std::vector<std::string> texts{read_file(EGC_SOURCE_DIR "/tests/compare/format-1.json")};
    bench::Report report = bench::from_json<bench::Report>(texts[0]);
    for (bench::Unit unit : std::exchange(report.units, {})) {
      unit.functions.resize(std::min<std::size_t>(unit.functions.size(), 1));
      report.units = {unit};
      texts.push_back(to_json(report));
    }
    return texts;
  }
};

/// With limits that keep a run short.
class EggPrograms final : public Parser {
public:
  void read(std::string_view text) override { egg::run_program("input.egg", text, {.nodes = 300, .matches = 300}); }

  /// Each workload, with and without running it.
  std::vector<std::string> examples() const override {
    std::vector<std::string> texts;
    for (const char* name : {"cancel", "peano", "ring", "shuffle"}) {
      const std::string text = read_file(fmt::format("{}/bench/saturate/{}.egg", EGC_SOURCE_DIR, name));
      texts.insert(texts.end(), {text, text.substr(0, text.find("(run"))});
    }
    return texts;
  }
};

using Maker = std::unique_ptr<Parser> (*)();
using Made = std::unique_ptr<Parser>;

constexpr std::pair<std::string_view, Maker> makers[] = {
    {"rules", []() -> Made { return std::make_unique<RuleFiles>(); }},
    {"x86", []() -> Made { return std::make_unique<Assembly>(fuzz::cpu_named("penryn"), '#'); }},
    {"gcn", []() -> Made { return std::make_unique<Assembly>(fuzz::cpu_named("gfx900"), ';'); }},
    {"evergreen", []() -> Made { return std::make_unique<Assembly>(fuzz::cpu_named("cypress"), ';'); }},
    {"egg", []() -> Made { return std::make_unique<EggPrograms>(); }},
    {"report", []() -> Made { return std::make_unique<Reports>(); }}};

} // namespace

std::vector<std::string_view> parser_names() {
  const auto names = llvm::make_first_range(makers);
  return {names.begin(), names.end()};
}

std::unique_ptr<Parser> make_parser(std::string_view name) {
  for (const auto& [known, make] : makers)
    if (known == name) return make();
  throw Error("there is no parser '{}'; there are {}", name, llvm::join(parser_names(), ", "));
}

} // namespace egc::test
