#pragma once

#include "isel/saturate/rule_matcher.h"

#include <llvm/ADT/DenseMap.h>

#include <chrono>

namespace egc {

using TermId = std::uint32_t;
using FiringId = std::uint32_t;

/// A record of how the rules made one function's e-graph, for the tools that explain it.
///
/// A class forgets how a user came to it: once `add %x, 0` is simplified, its users just read %x. So the trace has a
/// *term* for each time that something asked for a node, with terms as its operands. Firings and congruence join the
/// terms of a class into a tree, whose paths are chains of rules.
class Trace {
public:
  struct Term {
    ClassId value = no_id;
    NodeId node = no_id;                          // None if it was folded.
    FiringId maker = no_id;                       // The firing whose replacement it is part of.
    std::uint32_t origin = ValueGraph::no_origin; // Otherwise, the IR instruction.
    llvm::SmallVector<TermId, 3> operands;
  };
  /// Something relied on these being equal.
  struct Link {
    TermId from, to;
  };
  struct Firing {
    std::uint32_t rule;
    TermId root, result = no_id;      // There is no result if its instruction could not take the operands.
    llvm::SmallVector<Link, 2> parts; // From each operand that the pattern looked into, to what it found.
    bool is_new = false;              // Its two sides were not yet known to be equal.
  };
  /// A match that was not applied.
  struct Refusal {
    enum Cause : std::uint8_t { NoFuel, Crowded, Unneeded };
    std::uint32_t rule;
    NodeId node;
    Cause cause;
  };
  /// What a rule did, apart from the simplifications that it set off.
  struct Work {
    std::uint64_t matched = 0, added = 0, nodes = 0;
    double seconds = 0;
    Work& operator+=(const Work& more);
  };
  using Clock = std::chrono::steady_clock;

  explicit Trace(ValueGraph& graph);
  Trace(const Trace&) = delete;
  void clear();

  // From insertion.
  void begin_instruction(std::span<const ir::ValueId> operands);
  void end_instruction(ir::ValueId id, ClassId value);
  // From saturation. A firing is on the term that is open, or else on the node last visited.
  void begin_term(std::span<const ClassId> operands);
  void end_term(const egraph::Key& key, ClassId value);
  void add_instruction(const egraph::Key& key, unsigned result, ClassId value);
  void visit(NodeId node, RuleKind kind);
  void count_attempt(std::uint32_t rule, bool has_matched, Clock::time_point start);
  void refuse(std::uint32_t rule, Refusal::Cause cause) { refusals.push_back({rule, visited_, cause}); }
  void begin_firing(const Match& match);
  void end_firing(ClassId result);
  /// The last firing was a refinement, and gave this ImplementedBy node.
  void add_edge(NodeId edge);
  /// A node that was simplified away is listed again as another.
  void revive(NodeId hidden, NodeId listed);

  /// Joins the terms. What follows may be read only after it.
  void finish();

  TermId term_of(NodeId node) const { return first_terms_[node]; }
  ClassId class_of(TermId term) const { return graph_.find(terms[term].value); }
  /// The term that no rule made, from which rules led to this one.
  TermId source_of(TermId term) const {
    while (terms[term].maker != no_id) term = firings[terms[term].maker].root;
    return term;
  }
  /// The term of the constant that a term equals, if any.
  TermId constant_of(TermId term) const;
  bool was_tried(NodeId node, RuleKind kind) const {
    return node < tried_.size() && (tried_[node] >> unsigned(kind) & 1) != 0;
  }

  std::vector<Term> terms;
  std::vector<TermId> inserted; // Those that no rule made.
  llvm::DenseMap<ir::ValueId, TermId> ir_terms;
  std::vector<Firing> firings;
  std::vector<Refusal> refusals;
  llvm::DenseMap<std::uint32_t, Work> work; // By rule.
  /// Over terms. A reason is a FiringId, or `congruence`, which here includes the folding of constants.
  egraph::Explanations equalities;

private:
  struct Frame {
    FiringId firing;
    std::size_t first_in_scope, nodes_before;
    Clock::time_point start;
  };
  class PatternWalk;

  TermId first_term(NodeId node);
  TermId plain_term(ClassId value);
  TermId find_term(ClassId value, std::span<const TermId> taken = {});
  void name_node(NodeId node, TermId term);
  void join(TermId from, TermId to, egraph::Reason reason);
  void take_merges();
  void accept(const egraph::Explanations::Step& step);

  ValueGraph& graph_;
  egraph::Explanations merges_; // The e-graph's own.
  std::size_t merges_taken_ = 0;
  std::vector<egraph::Explanations::Step> joins_;
  std::vector<TermId> first_terms_; // By node.
  std::vector<TermId> scope_;       // What the IR instruction, and then each firing under way, has at hand.
  std::vector<TermId> open_;
  std::vector<Frame> frames_;
  llvm::DenseMap<ClassId, TermId> last_inserted_; // By the id that insertion was given.
  std::vector<std::uint8_t> tried_;               // By node, a set of kinds.
  NodeId visited_ = no_id;
  FiringId last_ended_ = no_id;
};

} // namespace egc
