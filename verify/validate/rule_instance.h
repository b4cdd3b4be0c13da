#pragma once

#include "isel/target.h"
#include "verify/validate/words.h"

namespace egc::validate {

/// What a rule's variables stand for.
struct RuleInstance {
  std::vector<std::int64_t> statics;
  std::vector<Word> values;
};

struct Application {
  Operator op;
  std::vector<Word> operands;
};
/// For some words, an operation that gives them.
using Origins = std::map<Word, Application>;

/// Matches a rule at types that it is proved for. Its guards are left to the caller.
std::optional<RuleInstance> match_rule(const Target& target, WordDomain& words, const Origins& origins,
                                       const Rule& rule, const Application& root);

/// The constant that a rule's `known_zero` or its like gives for a word.
Word known_bits(ExprKind kind, const Word& word);

} // namespace egc::validate
