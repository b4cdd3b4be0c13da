#include "verify/prove/prover.h"

#include "core/error.h"
#include "core/magnitude.h"
#include "verify/prove/magnitude_proof.h"
#include "verify/prove/strategy.h"
#include "verify/prove/transfer_proof.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ThreadPool.h>

#include <ctime>
#include <mutex>
#include <z3++.h>

namespace egc::prove {

namespace {

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + double(time.tv_nsec) / 1e9;
}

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

std::optional<std::size_t> Prover::outcome_for(const std::string& name, const std::string& place) {
  if (name.find(options_.only) == std::string::npos && place.find(options_.only) == std::string::npos)
    return std::nullopt;
  const auto [entry, is_new] = outcome_numbers_.try_emplace({name, place}, outcomes_.size());
  if (is_new) outcomes_.push_back({name, place});
  return entry->second;
}

void Prover::add_task(std::size_t outcome, const std::string& variant, std::string_view statement,
                      std::function<Verdict()> prove) {
  tasks_.try_emplace(ProofCache::key(statement), Task{std::move(prove)})
      .first->second.outcomes.emplace(outcome, variant);
}

void Prover::add_library(const Library& library, unsigned first_file) {
  auto add = [&](const std::string& name, SourcePlace place, const std::string& variant, const auto& make_claim) {
    const auto outcome = place.file < first_file ? std::nullopt : outcome_for(name, library.describe(place));
    if (!outcome) return;
    try {
      Claim claim = make_claim();
      const std::string statement = claim.fingerprint();
      add_task(*outcome, variant, statement,
               [claim = std::move(claim), budget = options_.budget] { return prove_claim(claim, budget); });
    } catch (const Error& error) {
      add_task(*outcome, variant, error.what(), [error]() -> Verdict { throw error; });
    }
  };
  std::map<std::string_view, unsigned> variants;
  for (const Rule& rule : library.rules) ++variants[library[rule.name]];
  for (const Rule& rule : library.rules) {
    const std::string variant = variants[library[rule.name]] > 1 ? outline(library, rule.scope, rule.pattern, 3) : "";
    add(std::string(library[rule.name]), rule.place, variant, [&] { return rule_claim(library, rule); });
  }
  for (Opcode code = primitive_count; code < library.operations.size(); ++code) {
    const Operation& operation = library.operations[code];
    for (unsigned result = 0; operation.commutative && result < operation.results.count; ++result)
      add(fmt::format("commutativity of {}", library[operation.name]), operation.place, "",
          [&] { return commutativity_claim(library, code, result); });
  }
}

void Prover::add_transfer_functions() {
  for (const Primitive code : analysed_primitives()) {
    const std::string name = fmt::format("known bits of {}", describe(code).name);
    if (const auto outcome = outcome_for(name, "core/transfer.h"))
      add_task(*outcome, "", name, [code, budget = options_.budget] { return prove_transfer(code, budget); });
  }
  for (const Primitive code : magnitude_primitives) {
    const std::string name = fmt::format("sign bits of {}", describe(code).name);
    if (const auto outcome = outcome_for(name, "core/magnitude.h"))
      add_task(*outcome, "", name, [code, budget = options_.budget] { return prove_magnitude(code, budget); });
  }
}

std::vector<Outcome> Prover::run(const std::function<void(const Outcome&)>& on_failure) {
  const ProofCache cache(options_.cache_folder);
  std::mutex lock;
  auto fail = [&](Outcome& outcome, const std::string& reason) {
    outcome.verdict = {Status::Failed, reason};
    if (on_failure) on_failure(outcome);
  };
  auto perform = [&](const std::string& key, const Task& task) {
    const double start = thread_seconds();
    const std::optional<Status> cached = options_.cold ? std::nullopt : cache.find(key);
    const Verdict verdict = cached ? Verdict{*cached} : attempt(task.prove);
    if (!cached) cache.record(key, verdict.status);

    const std::scoped_lock guard(lock);
    for (const auto& [index, variant] : task.outcomes) {
      Outcome& outcome = outcomes_[index];
      outcome.seconds += thread_seconds() - start;
      outcome.is_cached &= cached.has_value();
      if (verdict.status <= outcome.verdict.status) continue;
      if (verdict.status == Status::Failed)
        fail(outcome, variant.empty() ? verdict.reason : fmt::format("for {}, {}", variant, verdict.reason));
      else
        outcome.verdict = verdict;
    }
  };

  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options_.jobs));
  for (const auto& entry : tasks_) pool.async([&] { perform(entry.first, entry.second); });
  pool.wait();
  for (Outcome& outcome : outcomes_)
    if (outcome.verdict.status == Status::Vacuous)
      fail(outcome, "it can never apply: no types and inputs fit its pattern and its guard");
  cache.prune();
  return outcomes_;
}

} // namespace egc::prove
