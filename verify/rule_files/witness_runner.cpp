#include "verify/rule_files/witness_runner.h"

#include "isel/explain/catalogue.h"
#include "verify/rule_files/test_code.h"
#include "verify/rule_files/witness/witness.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <set>

namespace egc {

namespace {

constexpr unsigned rounds = 400, tries_per_round = 6, trials = 4;
constexpr unsigned address_spaces = 5; // No argument can point to the next, private memory.

struct Machine {
  const RuleSet* set;
  TargetOptions options;
  std::unique_ptr<Target> target;
  witness::Cpu cpu;
};

/// By address space; 0 for one that the target's rules know by another number, or not at all.
std::vector<unsigned> pointer_bits(const Backend& backend, const Target& target) {
  const llvm::DataLayout layout(backend.data_layout);
  std::vector<unsigned> bits;
  for (unsigned space = 0; space < address_spaces; ++space) {
    try {
      bits.push_back(target.memory_kind(space).space == space ? layout.getPointerSizeInBits(space) : 0);
    } catch (const Error&) {
      bits.push_back(0);
    }
  }
  return bits;
}

/// Gives each wanted rule one witness a round. A witness counts for all the rules that it selects, which is how most of
/// those are reached whose patterns only other rules make.
class Search {
public:
  void add_set(const RuleSet& set, const TargetOptions& asked, std::string_view only) {
    const std::size_t first = machines_.size();
    for (const auto& [options, is_kernel] : machines_for({asked}, set)) {
      auto target = set.backend->make_target(set.library, options);
      const char* work_item = options.triple.starts_with("r600") ? "r600.read.tidig.x" : "amdgcn.workitem.id.x";
      const witness::Cpu cpu{*target, pointer_bits(*set.backend, *target), is_kernel ? work_item : ""};
      machines_.push_back({&set, options, std::move(target), cpu});
    }
    for (const auto& [declared, variants] : list_rules(set.library)) {
      const RuleKind kind = set.library[variants][0].kind;
      if (kind == RuleKind::Select || kind == RuleKind::Define || !llvm::is_contained(set.files, declared.file))
        continue;
      const Key key{line_of(set.library, declared), declared.name};
      if (key.first.find(only) == std::string::npos && key.second.find(only) == std::string::npos) continue;
      for (std::size_t machine = first; machine < machines_.size(); ++machine)
        wanted_[key].push_back({machine, set.library[variants]});
    }
  }

  void count(std::span<const FunctionRecord::SelectedRule> selected) {
    for (const auto& [name, place] : selected) wanted_.erase({place, name});
  }

  WitnessReport run() {
    for (unsigned round = 0; round < rounds; ++round)
      for (const Key& key : llvm::to_vector(llvm::make_first_range(wanted_)))
        if (wanted_.contains(key)) try_witness(key, round);
    for (const auto& [place, name] : llvm::make_first_range(wanted_)) report_.missed.push_back({name, place});
    return std::move(report_);
  }

private:
  using Key = std::pair<std::string, std::string>; // A rule's place and name.

  struct Chance {
    std::size_t machine;
    std::span<const Rule> variants;
  };

  void try_witness(const Key& key, unsigned round) {
    // A rule's witnesses stay the same when others are added or moved.
    run::Random random(llvm::xxh3_64bits(key.second) + round);
    for (unsigned attempt = 0; attempt < tries_per_round; ++attempt) {
      const Chance chance = random.pick(wanted_.at(key));
      const Machine& machine = machines_[chance.machine];
      const auto ir = witness::derive(random.pick(chance.variants), machine.cpu, random);
      if (!ir || !tried_.emplace(chance.machine, llvm::xxh3_64bits(*ir)).second) continue;
      try {
        check(key, TestCode(*ir, *machine.set, machine.options));
      } catch (const Error&) {
        // Not every pattern is valid IR at every type.
      }
      return;
    }
  }

  void check(const Key& key, const TestCode& code) {
    const auto is_wanted = [&](const auto& rule) { return wanted_.contains({rule.place, rule.name}); };
    if (llvm::none_of(code.selected, is_wanted)) return;
    TestOutcome outcome{key.first, "witness of " + key.second};
    if (!code.run(outcome, {.trials = trials})) return;

    report_.outcomes.push_back(std::move(outcome));
    count(code.selected);
  }

  std::vector<Machine> machines_;
  std::map<Key, std::vector<Chance>> wanted_;
  std::set<std::pair<std::size_t, std::uint64_t>> tried_;
  WitnessReport report_;
};

} // namespace

WitnessReport run_witnesses(std::span<const RuleSet> sets, const TargetOptions& target, std::string_view only,
                            std::span<const TestOutcome> written) {
  Search search;
  for (const RuleSet& set : sets) search.add_set(set, target, only);
  for (const TestOutcome& outcome : written) search.count(outcome.selected);
  return search.run();
}

} // namespace egc
