#pragma once

#include "rules/library.h"
#include "verify/prove/cache.h"
#include "verify/prove/report/failure.h"

#include <deque>
#include <functional>
#include <map>

namespace egc::prove {

struct Claim;

struct Options {
  std::string cache_folder = ProofCache::default_folder();
  bool cold = false; // Prove again what the cache holds.
  unsigned jobs = 0; // 0 for one a core.
  std::string only;  // Leave out whatever lacks this in both its name and its place.
  unsigned budget = default_budget;
  unsigned shard = 0, shards = 1; // Take every `shards`th outcome, from the one numbered `shard`.
  std::string smt_folder;         // If set, prove everything again, and write the solver's queries there.
};

/// The outcome for one rule, with all the variants that it stands for, or for one other obligation.
struct Outcome {
  std::string name, place;
  /// Never Vacuous in the end: a rule that cannot apply has failed. Its reason is the text of `failure`.
  Verdict verdict{Status::Vacuous};
  Failure failure;
  double seconds = 0;
  bool is_cached = true;

  /// "FILE:LINE:COLUMN: error: NAME: REASON"
  std::string diagnostic() const;
};

std::size_t count(std::span<const Outcome> outcomes, Status status);

/// Gathers obligations and proves them.
class Prover {
public:
  explicit Prover(Options options) : options_(std::move(options)) {}

  /// Adds the rules and commutativity claims of a library's files from the one numbered `first_file`, except those
  /// added already.
  void add_library(const Library& library, unsigned first_file = 0);
  /// The same for the files of these numbers.
  void add_files(const Library& library, std::span<const unsigned> files);
  void add_transfer_functions();

  /// Hears of each outcome once it is certain, one at a time, and of how many there are in all.
  using Listener = std::function<void(const Outcome&, std::size_t total)>;
  /// Gives the outcomes in the order of their adding.
  std::vector<Outcome> run(const Listener& listener = {});

private:
  /// One statement to prove, which several rules may share.
  struct Task {
    std::function<Verdict()> prove;
    std::vector<std::size_t> users;
    Verdict verdict;
    double seconds = 0;
    bool is_cached = false;
  };
  struct Variant {
    const Task* task;
    std::string name;
    std::function<Failure(const Verdict&)> explain; // If the reason does not say it all.
  };
  struct Subject {
    Outcome outcome;
    std::vector<Variant> variants;
    std::size_t waiting = 0;
  };

  std::optional<std::size_t> subject_for(const std::string& name, const std::string& place);
  void add_variant(std::size_t subject, Variant variant, std::string_view statement, std::function<Verdict()> prove);
  void add_claim(std::size_t subject, std::string variant, const Library& library, const Rule* rule,
                 const std::function<Claim()>& make_claim);
  void perform(const std::string& key, Task& task) const;
  static void conclude(Subject& subject);

  Options options_;
  std::deque<Library> libraries_;
  std::vector<Subject> subjects_;
  std::map<std::pair<std::string, std::string>, std::optional<std::size_t>> subject_numbers_;
  std::map<std::string, Task> tasks_; // By cache key.
};

} // namespace egc::prove
