#pragma once

#include "core/concrete.h"
#include "core/egraph/matcher.h"
#include "isel/saturate/tries.h"
#include "isel/value_graph.h"
#include "rules/statics.h"

namespace egc {

/// A rule whose types, guards and `when` hold at some node.
struct Match {
  std::uint32_t rule;
  std::array<std::int64_t, max_rule_variables> statics;
  std::array<ClassId, max_rule_variables> values;
};

/// What kept a rule from matching where its shape did.
struct Obstacle {
  enum Kind : std::uint8_t { None, Binding, When, Requirement, Volatile, Guard, Proposal };
  Kind kind = None;
  unsigned index = 0; // Among the rule's bindings or guards.
};

class Trace;

/// Finds the rules that apply at a node, from a library's match tables.
class RuleMatcher {
public:
  RuleMatcher(const ValueGraph& graph, const Target& target);
  void record_in(Trace* trace) { trace_ = trace; }
  /// Before the first match.
  void disable(std::uint32_t rule) { tries_.disable(rule); }
  /// False also if the CPU rules out its `when`, or lacks one of its instructions.
  bool is_enabled(std::uint32_t rule) { return tries_.is_enabled(rule); }

  /// Appends every match of one kind.
  void find_all(RuleKind kind, const egraph::Key& node, std::vector<Match>& matches);
  /// The first simplification in the order of the rule files.
  bool find_simplification(const egraph::Key& node, bool may_refine, Match& match);

  /// Binds the variables of an enabled rule whose shape has matched, as far as it can.
  Obstacle check(std::uint32_t rule, const egraph::Key& node, const egraph::MatchRegisters& found, Match& match) const;

  StaticContext statics(const Match& match) const { return {library_, match.statics, settings_}; }
  /// The value of a constant expression of a match's rule.
  llvm::APInt evaluate(const Match& match, ExprId constant) const;

private:
  bool bind(std::uint32_t rule, const egraph::Key& node, const egraph::MatchRegisters& found, Match& match);
  bool run(const Binding& step, const egraph::MatchRegisters& found, Match& match) const;
  bool bind_static(unsigned variable, std::int64_t value, Match& match) const;
  bool bind_splat(const Binding& step, const llvm::APInt& constant, Match& match) const;
  Obstacle check_guards(const Match& match) const;
  bool disturbs_volatile(const egraph::Key& node, const Match& match) const;

  const ValueGraph& graph_;
  const Target& target_;
  const Library& library_;
  std::span<const std::int64_t> settings_;
  Tries tries_;
  Trace* trace_ = nullptr;
};

/// What a `when` clause asks of a class.
inline bool has_fact(const Facts& facts, StaticKind fact) {
  if (fact == StaticKind::IsConstant) return facts.constant != no_constant;
  return fact == StaticKind::Uniform ? facts.uniform : facts.unwritten;
}

/// Whether a rule's replacement is one result of an instruction.
inline bool selects_instruction(const Library& library, const Rule& rule) {
  const Expr& root = library.exprs[rule.replacement];
  return root.kind == ExprKind::Apply && library.operations[root.op].kind == Operation::Instruction;
}

} // namespace egc
