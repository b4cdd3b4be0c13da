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

/// Finds the rules that apply at a node, from a library's match tables.
class RuleMatcher {
public:
  RuleMatcher(const ValueGraph& graph, const Target& target);

  
  /// Appends every match of one kind.
  void find_all(RuleKind kind, const egraph::Key& node, std::vector<Match>& matches);
  /// The first simplification in the order of the rule files.
  bool find_simplification(const egraph::Key& node, bool may_refine, Match& match);

  StaticContext statics(const Match& match) const { return {library_, match.statics, settings_}; }
  /// The value of a constant expression of a match's rule.
  llvm::APInt evaluate(const Match& match, ExprId constant) const;

private:
  

  
  bool bind(std::uint32_t rule, const egraph::Key& node, const egraph::MatchRegisters& found, Match& match);
  bool run(const Binding& step, const egraph::MatchRegisters& found, Match& match) const;
  bool bind_static(unsigned variable, std::int64_t value, Match& match) const;
  bool bind_splat(const Binding& step, const llvm::APInt& constant, Match& match) const;
  bool passes_guards(const Match& match) const;
  bool disturbs_volatile(const egraph::Key& node, const Match& match) const;

  const ValueGraph& graph_;
  const Target& target_;
  const Library& library_;
  std::span<const std::int64_t> settings_;
  Tries tries_;
};

/// Whether a rule's replacement is one result of an instruction.
inline bool selects_instruction(const Library& library, const Rule& rule) {
  const Expr& root = library.exprs[rule.replacement];
  return root.kind == ExprKind::Apply && library.operations[root.op].kind == Operation::Instruction;
}

} // namespace egc
