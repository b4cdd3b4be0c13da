#pragma once

#include "rules/language/graph.h"

namespace egc::language {

/// Copies parts of a graph, once its types are found, into the library as one Scope. Equal expressions become one.
class ScopeWriter {
public:
  /// The variables in `zeros` are left out: each is 0, and an `add?` of it is its other operand.
  explicit ScopeWriter(Graph& graph, std::span<const NodeId> zeros = {});

  /// An extension or a slice that changes nothing is its operand, unless `keep` is set.
  ExprId write(NodeId id, bool keep = false);
  Range<ExprId> write(std::span<const NodeId> ids);
  TypeExpr write(Type type, Site site);
  /// A static expression that may use the `allowed` leaves beside variables.
  StaticId write(Term term, Site site, unsigned allowed = 0);
  /// As `write`, but no_static if it always holds.
  StaticId write_condition(Term term, Site site, unsigned allowed = 0);
  Scope finish(std::span<const Term> equal_sizes = {});
  /// Takes back what was written, in place of `finish`.
  void discard();

  const Expr& operator[](ExprId id) const { return draft_.exprs[id]; }
  Site site(ExprId id) const { return facts_[id - first_expr_].site; }
  /// Whether it has junk in it.
  bool is_unspecified(ExprId id) const { return facts_[id - first_expr_].unspecified; }
  /// How many expressions it has if each use of a shared one counts.
  std::uint64_t parts(ExprId id) const { return facts_[id - first_expr_].parts; }
  /// Whether its own operation leaves bits open.
  bool leaves_open(const Expr& expr, Site site) const;
  /// The first expression that passes the test, of `root` and those that it uses; or no_expr.
  ExprId find(ExprId root, llvm::function_ref<bool(const Expr&)> test) const;
  /// A fault for a variable that matching `pattern` would give no value.
  std::optional<Fault> find_unbound(ExprId pattern) const;

private:
  struct Facts {
    Site site;
    bool unspecified = false;
    std::uint64_t parts = 1; // As a tree, up to a cap.
  };
  bool is_zero(NodeId id) const { return llvm::is_contained(zeros_, id); }
  Term size(Term term) const;
  ExprId write_application(const Node& node, bool keep);
  void check_parameters(const Node& node, std::span<const Term> parameters) const;
  ExprId intern(Expr expr, std::span<const ExprId> operands, Site site);

  Graph& graph_;
  Terms& terms_;
  LibraryDraft& draft_;
  std::span<const NodeId> zeros_;
  std::uint32_t first_expr_, first_index_;
  std::vector<std::uint32_t> numbers_; // Of each variable in the scope; no_expr for the zeros.
  std::vector<ExprId> written_;        // By node.
  std::vector<Facts> facts_;           // By expression.
  llvm::DenseMap<unsigned, llvm::SmallVector<ExprId, 1>> alike_;
};

} // namespace egc::language
