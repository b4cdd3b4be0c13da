#include "core/error.h"
#include "rules/compile.h"
#include "verify/backends.h"
#include "verify/prove/prover.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <map>
#include <mutex>

namespace egc {

namespace {

void prove_additions(const Library& library, unsigned first_file) {
  prove::Prover prover({});
  prover.add_library(library, first_file);
  std::vector<std::string> faults;
  for (prove::Outcome& outcome : prover.run()) {
    if (outcome.verdict.status == prove::Status::Assumed)
      outcome.verdict.reason = "it is 'assumed', and a compile takes only proved rules";
    if (outcome.verdict.status >= prove::Status::Assumed) faults.push_back(outcome.diagnostic());
  }
  if (!faults.empty()) throw RuleError("{}", llvm::join(faults, "\n"));
}

} // namespace

const Library& proved_library(const Backend& backend, std::span<const std::string> rule_files) {
  const Library& base = backend.library();
  if (rule_files.empty()) return base;

  std::vector<RuleSource> sources;
  std::vector<std::string> key{std::string(backend.name)};
  for (const std::string& path : rule_files) {
    if (llvm::any_of(sources, [&](const RuleSource& other) { return llvm::sys::fs::equivalent(other.path, path); }))
      continue;
    sources.push_back(read_rule_file(path));
    key.insert(key.end(), {path, sources.back().text});
  }

  static std::mutex loading;
  static std::map<std::vector<std::string>, Library> loaded;
  const std::scoped_lock lock(loading);
  if (const auto known = loaded.find(key); known != loaded.end()) return known->second;
  Library library = extend_library(base, sources);
  prove_additions(library, base.files.size());
  return loaded[key] = std::move(library);
}

} // namespace egc
