#pragma once

#include "rules/language/elaborator.h"

namespace egc::language {

/// A rule in terms of a graph whose types are found.
struct RuleParts {
  RuleKind kind;
  NodeId pattern, replacement;
  Guards guards;
  Term when = no_term;
  std::vector<Term> equal_sizes;
};

/// Checks a rule and adds it to the library, once for each way that its `add?` can match.
/// A derived rule whose pattern cannot be matched is left out.
void write_rules(Graph& graph, const Declaration& source, const RuleParts& parts);

} // namespace egc::language
