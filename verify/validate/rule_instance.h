#pragma once

#include "isel/target.h"
#include "verify/validate/words.h"

namespace egc::validate {

/// What a rule's variables stand for.
struct RuleInstance {
  std::vector<std::int64_t> statics;
  std::vector<Word> values;
};

/// Matches a rule whose pattern is this one operation, at types that the rule is proved for. Its guards are left to
/// the caller.
std::optional<RuleInstance> match_rule(const Target& target, WordDomain& words, const Rule& rule, const Operator& op,
                                       std::span<const Word> operands);

/// The constant that a rule's `known_zero` or its like gives for a word.
Word known_bits(ExprKind kind, const Word& word);

} // namespace egc::validate
