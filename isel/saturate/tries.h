#pragma once

#include "core/egraph/match_step.h"
#include "isel/target.h"

#include <llvm/ADT/DenseMap.h>

namespace egc {

inline bool is_proposal(const Library& library, const Expr& expr) {
  return expr.kind == ExprKind::Apply && library.operations[expr.op].kind == Operation::Proposal;
}

/// The library's match tries, cut down on demand to the rules that one CPU can use at one operator. Most rules for an
/// operation are for other types, which would otherwise show only once their whole pattern had matched.
class Tries {
public:
  explicit Tries(const Target& target);

  /// The first step, among `steps`.
  std::uint32_t find(RuleKind kind, Opcode op, std::uint64_t payload) {
    const unsigned root = unsigned(kind) * library_.operations.size() + op;
    if (roots_[root] == egraph::MatchStep::none) return egraph::MatchStep::none;
    const auto [entry, is_new] = found_.try_emplace({payload, root});
    if (is_new) entry->second = copy_useful(roots_[root], payload, true);
    return entry->second;
  }
  std::span<const egraph::MatchStep> steps() const { return steps_; }
  void disable(std::uint32_t rule) { status_[rule] = Status::Disabled; }
  bool is_enabled(std::uint32_t rule);
  /// Of a rule that some trie has.
  bool has_proposals(std::uint32_t rule) const { return status_[rule] == Status::HasProposals; }

private:
  enum class Status : std::uint8_t { Unknown, Enabled, HasProposals, Disabled };
  /// The static variables that are known before a match.
  struct Known {
    std::array<std::int64_t, max_rule_variables> values{};
    unsigned variables = 0;
  };

  std::uint32_t copy_useful(std::uint32_t first, std::uint64_t payload, bool is_root);
  bool can_match(std::uint32_t rule, std::uint64_t payload);
  bool can_hold(StaticId condition, const Known& known) const;
  bool is_known(StaticId id, const Known& known) const;

  const Library& library_;
  std::span<const std::int64_t> settings_;
  std::span<const std::uint32_t> roots_;
  std::vector<Status> status_;
  std::vector<egraph::MatchStep> steps_;
  llvm::DenseMap<std::pair<std::uint64_t, unsigned>, std::uint32_t> found_;
};

} // namespace egc
