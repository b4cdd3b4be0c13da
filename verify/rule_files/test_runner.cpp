#include "verify/rule_files/test_runner.h"

#include "isel/pipeline.h"
#include "rules/language/spelling.h"
#include "rules/resolve.h"
#include "verify/rule_files/test_module.h"
#include "verify/run/harness.h"
#include "verify/validate/validator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace egc {

namespace {

struct Machine {
  TargetOptions options;
  bool is_kernel = false;
};

/// What a test that names no CPU is tried on, in turn.
std::vector<Machine> usual_machines() {
  std::vector<Machine> machines;
  for (const char* cpu : {"x86-64", "core2", "penryn", "nehalem"}) machines.push_back({{"x86_64-unknown-linux", cpu}});
  for (const char* cpu : {"gfx900", "fiji", "tahiti"})
    for (const bool is_kernel : {false, true}) machines.push_back({{"amdgcn--", cpu}, is_kernel});
  for (const char* cpu : {"cypress", "redwood"}) machines.push_back({{"r600--", cpu}, true});
  return machines;
}

bool has_cpu(const RuleSet& set, const TargetOptions& options) {
  try {
    set.backend->make_target(set.library, {options.triple, options.cpu});
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string indented(std::string_view title, llvm::StringRef lines) {
  std::string text = fmt::format("\n  {}", title);
  for (const llvm::StringRef line : llvm::split(lines.rtrim(), '\n')) text += "\n    " + line.str();
  return text;
}

/// The instructions and labels, without directives and comments, and with single spaces.
std::string bare_code(llvm::StringRef assembly) {
  std::string code;
  for (const llvm::StringRef line : llvm::split(assembly, '\n')) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words);
    const bool is_directive = !words.empty() && words[0].starts_with('.') && !words[0].ends_with(':');
    if (!words.empty() && !is_directive && words[0][0] != '#' && words[0][0] != ';') code += llvm::join(words, " ") + '\n';
  }
  return code;
}

/// Throws unless the code does what the interpreter does.
void check_by_running(const TargetedModule& source, const std::string& assembly) {
  for (unsigned i = 0; i < source.module.size(); ++i) {
    if (!validate::has_own_code(source, i)) continue;
    const ir::Function function = source.module.translate(i, operation_resolver(source.library));
    const auto simulator = run::make_simulator(source.library, options_for(function, source.options), assembly);
    const run::Verdict verdict = run::check_function(function, source.library, *simulator);
    if (!verdict.failure.empty()) throw Error("its code is wrong: {}", verdict.failure);
    if (!verdict.passed()) throw Error("no input was found on which its IR is well defined");
  }
}

/// One test, with the sets that hold its file.
class TestRun {
public:
  explicit TestRun(RuleTest test) : test_(std::move(test)) {
    outcome_ = {test_.place, test_.subjects.empty() ? "test" : "test of " + test_.subjects[0].name};
  }

  void add_set(const RuleSet& set) { sets_[set.backend] = &set; }

  TestOutcome run(const TargetOptions& target) {
    try {
      const std::vector<Machine> machines = choose_machines(target);
      
      if (machines.empty()) throw Error("no target that these rules are for has the CPU '{}'", wanted(target).options.cpu);
      check_subjects();
      std::optional<TestOutcome> first;
      for (const Machine& machine : machines) {
        if (attempt(machine)) return outcome_;
        if (!first) first = outcome_;
      }
      if (machines.size() > 1) first->failure += ", and it does no better on the other CPUs";
      return *first;
    } catch (const Error& error) {
      outcome_.failure = error.what();
      return outcome_;
    }
  }

private:
  Machine wanted(const TargetOptions& target) const {
    Machine machine{target};
    for (llvm::StringRef word : test_.target) {
      if (word == "kernel")
        machine.is_kernel = true;
      else if (word.starts_with('+') || word.starts_with('-'))
        machine.options.features.emplace_back(word);
      else
        (word.consume_front("tune=") ? machine.options.tune : machine.options.cpu) = word;
    }
    return machine;
  }

  std::vector<Machine> choose_machines(const TargetOptions& target) const {
    const Machine asked = wanted(target);
    std::vector<Machine> machines;
    for (Machine machine : usual_machines()) {
      const auto set = sets_.find(&backend_for(machine.options.triple));
      if (set == sets_.end() || (asked.is_kernel && !machine.is_kernel)) continue;
      const TargetOptions usual = std::exchange(machine.options, asked.options);
      machine.options.triple = usual.triple;
      if (asked.options.cpu.empty()) machine.options.cpu = usual.cpu;
      const bool is_repeat = llvm::any_of(machines, [&](const Machine& other) {
        return other.options == machine.options && other.is_kernel == machine.is_kernel;
      });
      if (!is_repeat && has_cpu(*set->second, machine.options)) machines.push_back(machine);
    }
    return machines;
  }

  void check_subjects() const {
    std::vector<std::string_view> names;
    for (const RuleSet* set : llvm::make_second_range(sets_)) {
      for (const Rule& rule : set->library.rules) names.push_back(set->library[rule.name]);
      for (const Operation& operation : set->library.operations) names.push_back(set->library[operation.name]);
    }
    for (const RuleTest::Subject& subject : test_.subjects)
      if (!llvm::is_contained(names, subject.name))
        throw Error("there is no rule or instruction '{}'{}", subject.name, language::suggestion(subject.name, names));
  }

  /// Says whether the code is what the test asks for. Throws if it is wrong, which no other CPU makes up for.
  bool attempt(const Machine& machine) {
    const RuleSet& set = *sets_.at(&backend_for(machine.options.triple));
    const std::string ir = test_module(test_, machine.is_kernel);
    TargetedModule read = read_text_for(ir, {.options = machine.options});
    const TargetedModule source{std::move(read.module), read.backend, read.options, set.library};
    const CompiledModule compiled = compile_module(
        source.module, source.backend, source.library,
        {.target = source.options, .check = true, .record = true, .record_rules = true});
    const std::string code = bare_code(compiled.assembly);
    std::vector<FunctionRecord::SelectedRule> selected;
    for (const FunctionRecord& record : compiled.records) llvm::append_range(selected, record.rules);

    outcome_.details = indented("on " + machine.options.cpu, ir) + indented("becomes", code) + "\n  by";
    for (const auto& rule : selected) outcome_.details += ' ' + rule.name;
    outcome_.failure = compiled.errors.empty() ? unmet_demand(selected, code) : compiled.errors[0];
    if (!outcome_.failure.empty()) return false;
    check_by_running(source, compiled.assembly);
    return true;
  }

  std::string unmet_demand(std::span<const FunctionRecord::SelectedRule> selected, llvm::StringRef code) const {
    for (const RuleTest::Subject& subject : test_.subjects) {
      const auto is_subject = [&](const FunctionRecord::SelectedRule& rule) {
        return rule.name == subject.name && (subject.place.empty() || rule.place == subject.place);
      };
      if (llvm::none_of(selected, is_subject)) return fmt::format("'{}' is not selected", subject.name);
    }
    for (const std::string& text : test_.emitted)
      if (!code.contains(text)) return fmt::format("the code has no \"{}\"", text);
    for (const std::string& text : test_.omitted)
      if (code.contains(text)) return fmt::format("the code has \"{}\"", text);
    return "";
  }

  RuleTest test_;
  std::map<const Backend*, const RuleSet*> sets_;
  TestOutcome outcome_;
};

} // namespace

std::vector<TestOutcome> run_rule_tests(std::span<const RuleSet> sets, const TargetOptions& target,
                                        std::string_view only) {
  std::vector<TestRun> runs;
  std::map<std::pair<std::string, unsigned>, std::size_t> numbers; // A template gives several tests one place.
  for (const RuleSet& set : sets) {
    std::map<std::string, unsigned> counts;
    for (RuleTest& test : read_tests(set.library)) {
      auto mentions = [&](const RuleTest::Subject& subject) { return subject.name.find(only) != std::string::npos; };
      if (!llvm::is_contained(set.files, test.file) || !(mentions({test.place}) || llvm::any_of(test.subjects, mentions)))
        continue;
      const auto [entry, is_new] = numbers.try_emplace({test.place, counts[test.place]++}, runs.size());
      if (is_new) runs.emplace_back(std::move(test));
      runs[entry->second].add_set(set);
    }
  }
  std::vector<TestOutcome> outcomes;
  for (TestRun& run : runs) outcomes.push_back(run.run(target));
  return outcomes;
}

} // namespace egc
