#include "verify/rule_files/test_runner.h"

#include "rules/language/spelling.h"
#include "verify/rule_files/test_code.h"
#include "verify/rule_files/test_module.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace egc {

namespace {

/// One test, with the sets that hold its file.
class TestRun {
public:
  explicit TestRun(RuleTest test) : test_(std::move(test)) {
    outcome_ = {test_.place, test_.subjects.empty() ? "test" : "test of " + test_.subjects[0].name};
  }

  void add_set(const RuleSet& set) { sets_[set.backend] = &set; }

  TestOutcome run(const TargetOptions& target) {
    try {
      const std::vector<TestMachine> machines = choose_machines(target);
      if (machines.empty())
        throw Error("no target that these rules are for has the CPU '{}'", wanted(target).options.cpu);
      check_subjects();
      std::optional<TestOutcome> first;
      for (const TestMachine& machine : machines) {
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
  TestMachine wanted(const TargetOptions& target) const {
    TestMachine machine{target};
    for (llvm::StringRef word : test_.target) {
      if (word == "kernel")
        machine.is_kernel = true;
      else if (word.starts_with('+') || word.starts_with('-'))
        machine.options.features.emplace_back(word);
      else if (word.consume_front("triple="))
        machine.options.triple = word;
      else
        (word.consume_front("tune=") ? machine.options.tune : machine.options.cpu) = word;
    }
    return machine;
  }

  std::vector<TestMachine> choose_machines(const TargetOptions& target) const {
    std::vector<TestMachine> machines;
    for (const Backend* backend : llvm::reverse(all_backends()))
      if (sets_.contains(backend)) llvm::append_range(machines, machines_for(wanted(target), *sets_.at(backend)));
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

  /// Says whether the code is what the test asks for. If that is wrong, no other CPU makes up for it.
  bool attempt(const TestMachine& machine) {
    const RuleSet& set = *sets_.at(&backend_for(machine.options.triple));
    const TestCode code({&set, machine.options, test_module(test_, machine.is_kernel)});
    outcome_.details = code.details();
    outcome_.failure = code.error.empty() ? unmet_demand(code.selected, code.code) : code.error;
    if (!outcome_.failure.empty()) return false;
    if (!code.run(outcome_)) throw Error("no input was found on which its IR is well defined");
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
      const auto is_asked = [&](llvm::StringRef text) { return text.contains(only); };
      if (!llvm::is_contained(set.files, test.file) ||
          !(is_asked(test.place) || std::ranges::any_of(test.subjects, is_asked, &RuleTest::Subject::name)))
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
