#pragma once

#include "verify/prove/verdict.h"

#include <optional>

namespace egc::prove {

/// Verdicts other than failures, one a file. Several processes may share a folder, and one that cannot be read or
/// written only costs time.
class ProofCache {
public:
  /// With no folder, nothing is kept.
  explicit ProofCache(std::string folder) : folder_(std::move(folder)) {}
  /// The folder under the user's cache folder, if there is one.
  static std::string default_folder();

  /// Names a statement together with the versions of the prover, of the primitives' meanings, and of Z3.
  static std::string key(std::string_view statement);

  std::optional<Status> find(const std::string& key) const;
  void record(const std::string& key, Status status) const;
  /// Removes entries that have long gone unused.
  void prune() const;

private:
  std::string path(const std::string& key) const;

  std::string folder_;
};

} // namespace egc::prove
