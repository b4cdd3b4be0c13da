#pragma once

#include "core/egraph/matcher.h"

namespace egc::egraph {

/// Equality saturation with untyped rewrites: each iteration finds all matches, applies them, then rebuilds.
class Rewriter {
public:
  struct Limits {
    unsigned iterations = 30;
    std::size_t nodes = 1'000'000, matches = 10'000'000; // The matches are those of one iteration.
  };
  enum class Stop : std::uint8_t { Saturated, Iterations, Nodes, Matches };

  /// The variables of `to` are named in `from`, and its payloads are its `value`s. Gives the Reason of its merges.
  Reason add_rewrite(Pattern from, Pattern to);
  Stop run(EGraph& graph, const Limits& limits) const;

  /// Adds a pattern's term, with these classes for its variables' names.
  static NodeId instantiate(EGraph& graph, const Pattern& term, std::span<const ClassId> variables = {});

private:
  struct Rewrite {
    std::vector<std::uint8_t> registers; // By name.
    Pattern to;
  };

  bool find_matches(const EGraph& graph, std::size_t limit, std::vector<std::uint32_t>& matches) const;

  std::vector<Rewrite> rewrites_;
  std::vector<MatchStep> steps_;
  std::vector<std::uint32_t> first_steps_; // By operation.
};

} // namespace egc::egraph
