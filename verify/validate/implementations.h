#pragma once

#include "verify/run/interpreter/poison.h"
#include "verify/validate/code_words.h"
#include "verify/validate/cut_points.h"
#include "verify/validate/rule_instance.h"

namespace egc::validate {

/// The library's rules as lemmas. Once the code has run, this computes an operation of the IR in the way that the code
/// seems to, if a chain of rules says that the two are the same. Any such way is right, so a bad guess only costs a
/// proof.
class Implementations {
public:
  Implementations(const Target& target, WordDomain& words, const CutPoints& cut_points, CodeWords code);

  /// The result, with the bits that are still left open. Nothing, if the operation is not a hard one.
  std::optional<run::Tracked<Word>> find(const Operator& op, std::span<const Word> operands);

  /// The `assumed` rules among those used.
  std::set<std::string_view> assumed;

private:
  struct Way {
    run::Tracked<Word> value;
    std::set<std::string_view> assumed;
  };
  /// How a way fits the code.
  struct Fit {
    unsigned missing = 0, shared = 0, foreign = 0,
             gates = 0; // Boxes that the code lacks and has; gates that it lacks, and all.
    auto rank() const { return std::tuple(missing, -int(shared), foreign); }
  };
  class Nested;

  bool is_hard(const Operator& op, std::span<const Word> operands);
  bool is_open(const Operator& op) const;
  bool is_lane_wise(const Operator& op, std::size_t operands) const;
  std::vector<Application> by_lanes(const Operator& op, std::span<const Word> operands) const;
  void note_origins(const Operator& op, std::span<const Word> operands);
  Way implement(const Operator& op, std::span<const Word> operands);
  Way best_way(const Operator& op, std::span<const Word> operands);
  Way by_meaning(const Operator& op, std::span<const Word> operands);
  std::optional<Way> by_rule(const Rule& rule, const Operator& op, std::span<const Word> operands);
  Fit fit(const Word& value, std::span<const Word> operands) const;

  const Target& target_;
  const Library& library_;
  WordDomain& words_;
  const CutPoints& cut_points_;
  CodeWords code_;
  Origins origins_;
  std::map<std::tuple<bool, Opcode, Parameters, std::vector<Word>>, std::optional<Way>>
      ways_; // Empty while it is sought.
  unsigned depth_ = 0;
  bool is_in_assumed_ = false;
};

} // namespace egc::validate
