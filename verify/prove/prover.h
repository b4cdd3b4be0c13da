#pragma once

#include "rules/library.h"
#include "verify/prove/cache.h"

#include <functional>
#include <map>

namespace egc::prove {

struct Options {
  std::string cache_folder = ProofCache::default_folder();
  bool cold = false; // Prove again what the cache holds.
  unsigned jobs = 0; // 0 for one a core.
  std::string only;  // Leave out whatever lacks this in both its name and its place.
  unsigned budget = default_budget;
};

/// The outcome for one rule, with all the variants that it stands for, or for one other obligation.
struct Outcome {
  std::string name, place;
  Verdict verdict{Status::Vacuous}; // Never Vacuous in the end: a rule that cannot apply has failed.
  double seconds = 0;
  bool is_cached = true;
};

/// Gathers obligations and proves them.
class Prover {
public:
  explicit Prover(Options options) : options_(std::move(options)) {}

  /// Adds the rules and commutativity claims of a library's files from the one numbered `first_file`, except those
  /// added already.
  void add_library(const Library& library, unsigned first_file = 0);
  void add_transfer_functions();

  /// Gives the outcomes in the order of their adding. `on_failure` hears of each failure as soon as it is certain.
  std::vector<Outcome> run(const std::function<void(const Outcome&)>& on_failure = {});

private:
  struct Task {
    std::function<Verdict()> prove;
    std::map<std::size_t, std::string> outcomes; // With the variant of each that this is, if it has several.
  };

  std::optional<std::size_t> outcome_for(const std::string& name, const std::string& place);
  void add_task(std::size_t outcome, const std::string& variant, std::string_view statement,
                std::function<Verdict()> prove);

  Options options_;
  std::vector<Outcome> outcomes_;
  std::map<std::pair<std::string, std::string>, std::size_t> outcome_numbers_;
  std::map<std::string, Task> tasks_; // By cache key.
};

} // namespace egc::prove
