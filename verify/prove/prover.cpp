#include "verify/prove/prover.h"

#include "core/error.h"
#include "core/magnitude.h"
#include "core/system.h"
#include "verify/prove/magnitude_proof.h"
#include "verify/prove/report/explain.h"
#include "verify/prove/report/smtlib.h"
#include "verify/prove/report/stopwatch.h"
#include "verify/prove/strategy.h"
#include "verify/prove/transfer_proof.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>
#include <z3++.h>

namespace egc::prove {

namespace {

/// An expression without its types, to tell the variants of a rule apart.
std::string outline(const Library& library, const Scope& scope, ExprId id, unsigned depth) {
  const Expr& expr = library.exprs[id];
  if (expr.kind == ExprKind::Variable) return std::string(library[library[scope.values][expr.index].name]);
  if (expr.kind != ExprKind::Apply || depth == 0) return "_";
  std::vector<std::string> operands;
  for (const ExprId operand : library[expr.operands]) operands.push_back(outline(library, scope, operand, depth - 1));
  return fmt::format("{}({})", library[library.operations[expr.op].name], llvm::join(operands, ", "));
}

Verdict attempt(const std::function<Verdict()>& prove) {
  try {
    return prove();
  } catch (const Error& error) {
    return {Status::Failed, error.what()};
  } catch (const z3::exception& error) {
    return {Status::Failed, fmt::format("Z3 failed: {}", error.msg())};
  }
}

} // namespace

std::string Outcome::diagnostic() const {
  return fmt::format("{}: error: {}: {}", place, name, verdict.reason);
}

std::size_t count(std::span<const Outcome> outcomes, Status status) {
  return std::ranges::count(outcomes, status, [](const Outcome& outcome) { return outcome.verdict.status; });
}

std::optional<std::size_t> Prover::subject_for(const std::string& name, const std::string& place) {
  if (name.find(options_.only) == std::string::npos && place.find(options_.only) == std::string::npos)
    return std::nullopt;
  const auto [entry, is_new] = subject_numbers_.try_emplace({name, place});
  if (is_new && (subject_numbers_.size() - 1) % options_.shards == options_.shard) {
    entry->second = subjects_.size();
    subjects_.push_back({{name, place}});
  }
  return entry->second;
}

void Prover::add_variant(std::size_t subject, Variant variant, std::string_view statement,
                         std::function<Verdict()> prove) {
  Task& task = tasks_.try_emplace(ProofCache::key(statement), Task{std::move(prove)}).first->second;
  if (llvm::is_contained(task.users, subject)) return;
  task.users.push_back(subject);
  variant.task = &task;
  subjects_[subject].variants.push_back(std::move(variant));
  ++subjects_[subject].waiting;
}

void Prover::add_claim(std::size_t subject, std::string variant, const Library& library, const Rule* rule,
                       const std::function<Claim()>& make_claim) {
  const unsigned budget = options_.budget;
  // Claims are quick to make again, and all of them together are large.
  auto explain = [=, &library](const Verdict& verdict) {
    return explain_failure(library, rule, make_claim(), verdict, budget);
  };
  try {
    const std::string statement = make_claim().fingerprint();
    add_variant(subject, {nullptr, variant, explain}, statement, [=] { return prove_claim(make_claim(), budget); });
  } catch (const Error& error) {
    add_variant(subject, {nullptr, variant}, error.what(), [error]() -> Verdict { throw error; });
  }
}

void Prover::add_library(const Library& library, unsigned first_file) {
  add_files(library, llvm::to_vector(llvm::seq<unsigned>(first_file, library.files.size())));
}

void Prover::add_files(const Library& given, std::span<const unsigned> files) {
  const Library& library = libraries_.emplace_back(given);
  auto subject_at = [&](const std::string& name, SourcePlace place) {
    return llvm::is_contained(files, place.file) ? subject_for(name, library.describe(place)) : std::nullopt;
  };
  std::map<std::string_view, unsigned> variants;
  for (const Rule& rule : library.rules) ++variants[library[rule.name]];
  for (const Rule& rule : library.rules) {
    const auto subject = subject_at(std::string(library[rule.name]), rule.place);
    if (!subject) continue;
    const std::string variant = variants[library[rule.name]] > 1 ? outline(library, rule.scope, rule.pattern, 3) : "";
    add_claim(*subject, variant, library, &rule, [&] { return rule_claim(library, rule); });
  }
  for (Opcode code = primitive_count; code < library.operations.size(); ++code) {
    const Operation& operation = library.operations[code];
    for (unsigned result = 0; operation.commutative && result < operation.results.count; ++result)
      if (const auto subject = subject_at(fmt::format("commutativity of {}", library[operation.name]), operation.place))
        add_claim(*subject, "", library, nullptr, [=, &library] { return commutativity_claim(library, code, result); });
  }
}

void Prover::add_transfer_functions() {
  auto add = [&](std::string_view what, const char* place, Primitive code, Verdict (*prove)(Primitive, unsigned)) {
    const std::string name = fmt::format("{} bits of {}", what, describe(code).name);
    if (const auto subject = subject_for(name, place))
      add_variant(*subject, {}, name, [prove, code, budget = options_.budget] { return prove(code, budget); });
  };
  for (const Primitive code : analysed_primitives()) add("known", "core/transfer.h", code, prove_transfer);
  for (const Primitive code : magnitude_primitives) add("sign", "core/magnitude.h", code, prove_magnitude);
}

void Prover::perform(const std::string& key, Task& task) const {
  const Stopwatch watch;
  const ProofCache cache(options_.cache_folder);
  const std::optional<Status> cached = options_.cold || !options_.smt_folder.empty() ? std::nullopt : cache.find(key);
  task.is_cached = cached.has_value();
  if (cached) {
    task.verdict = {*cached};
  } else if (options_.smt_folder.empty()) {
    task.verdict = attempt(task.prove);
  } else {
    const Outcome& first = subjects_[task.users[0]].outcome;
    std::string name = first.name.substr(0, 100), title = fmt::format("{}: {}", first.place, first.name);
    std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '.'; }, '_');
    std::ranges::replace_if(title, [](char c) { return !llvm::isPrint(c); }, '?');
    const std::string stem = fmt::format("{}/{}-{}", options_.smt_folder, name, key.substr(0, 8));
    task.verdict = attempt([&] { return prove_and_write(stem, title, task.prove); });
  }
  if (!cached) cache.record(key, task.verdict.status);
  task.seconds = watch.seconds();
}

void Prover::conclude(Subject& subject) {
  Outcome& outcome = subject.outcome;
  const Variant* failed = nullptr;
  std::vector<std::string> sound;
  for (const Variant& variant : subject.variants) {
    const Status status = variant.task->verdict.status;
    outcome.seconds += variant.task->seconds;
    outcome.is_cached &= variant.task->is_cached;
    outcome.verdict.status = std::max(outcome.verdict.status, status);
    if (status == Status::Failed && !failed) failed = &variant;
    if (status != Status::Failed && status != Status::Vacuous) sound.push_back(variant.name);
  }
  if (failed) {
    outcome.failure = {failed->task->verdict.reason};
    const Stopwatch watch;
    // The plain reason stands if the search for a better one fails.
    attempt([&] {
      if (failed->explain) outcome.failure = failed->explain(failed->task->verdict);
      return Verdict();
    });
    outcome.seconds += watch.seconds();
    if (subject.variants.size() > 1) outcome.failure.variant = failed->name;
    if (!sound.empty() && !llvm::is_contained(sound, failed->name))
      outcome.failure.notes.push_back("it holds for " + llvm::join(sound, ", "));
  } else if (outcome.verdict.status == Status::Vacuous) {
    outcome.failure = {"it can never apply: no types and inputs fit its pattern and its guard"};
  } else {
    return;
  }
  outcome.verdict = {Status::Failed, outcome.failure.text()};
}

std::vector<Outcome> Prover::run(const Listener& listener) {
  if (!options_.smt_folder.empty()) make_folder(options_.smt_folder);
  std::mutex lock;
  auto finish = [&](Subject& subject) {
    if (const std::scoped_lock guard(lock); --subject.waiting > 0) return;
    conclude(subject);
    const std::scoped_lock guard(lock);
    if (listener) listener(subject.outcome, subjects_.size());
  };
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options_.jobs));
  std::vector<std::shared_future<void>> endings;
  for (auto& entry : tasks_) {
    endings.push_back(pool.async([&] {
      perform(entry.first, entry.second);
      for (const std::size_t user : entry.second.users) finish(subjects_[user]);
    }));
  }
  pool.wait();
  // A task that threw, as for want of memory, has no verdict.
  for (const auto& ending : endings) ending.get();
  ProofCache(options_.cache_folder).prune();
  std::vector<Outcome> outcomes;
  for (const Subject& subject : subjects_) outcomes.push_back(subject.outcome);
  return outcomes;
}

} // namespace egc::prove
