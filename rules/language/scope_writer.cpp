#include "rules/language/scope_writer.h"

#include "rules/language/polynomial.h"
#include "rules/statics.h"

#include <bit>

namespace egc::language {

ScopeWriter::ScopeWriter(Graph& graph, std::span<const NodeId> zeros)
    : graph_(graph), terms_(graph.terms), draft_(graph.program.draft), zeros_(zeros), first_expr_(draft_.exprs.size()),
      first_index_(draft_.indices.size()), written_(graph.nodes.size(), no_expr) {
  std::uint32_t count = 0;
  for (const Graph::Variable& variable : graph.variables)
    numbers_.push_back(is_zero(variable.node) ? no_expr : count++);
}

Term ScopeWriter::size(Term term) const {
  return normalize(terms_, graph_.inference.resolve(term));
}

StaticId ScopeWriter::write(Term term, Site site, unsigned allowed) {
  if (term == no_term) return no_static;
  term = graph_.inference.resolve(term);
  if (terms_.has(term, Terms::Holes)) fail(site, "cannot infer a size here; write the type or the parameters");
  if (terms_.has(term, Terms::Settings & ~allowed))
    fail(site, "a setting can be used only in 'when', or to give a variable its value");
  if (terms_.has(term, Terms::Facts & ~allowed))
    fail(site, "'uniform', 'constant' and 'unwritten' can be used only in the 'when' of a pattern");
  term = terms_.rewrite(term, Terms::Facts, [&](const Static& fact) {
    const std::uint32_t number = numbers_[fact.value];
    return number == no_expr ? terms_.literal(1) : terms_.leaf(fact.kind, number);
  });
  return terms_.publish(term, draft_);
}

StaticId ScopeWriter::write_condition(Term term, Site site, unsigned allowed) {
  if (term == no_term || terms_.value(graph_.inference.resolve(term)).value_or(0) != 0) return no_static;
  return write(term, site, allowed);
}

TypeExpr ScopeWriter::write(Type type, Site site) {
  type = {size(type.lanes), size(type.width)};
  if (terms_.has(terms_.bits(type), Terms::Holes)) fail(site, "cannot infer the type of this; write it");
  return {write(type.lanes, site), write(type.width, site)};
}

Range<ExprId> ScopeWriter::write(std::span<const NodeId> ids) {
  std::vector<ExprId> exprs;
  for (const NodeId id : ids) exprs.push_back(write(id));
  return draft_.append<ExprId>(exprs);
}

ExprId ScopeWriter::write(NodeId id, bool keep) {
  if (written_[id] != no_expr) return written_[id];
  const Node& node = graph_.nodes[id];
  if (node.kind == ExprKind::Apply) return written_[id] = write_application(node, keep);
  Expr expr{.kind = node.kind, .is_constant = true, .type = write(node.type, node.site)};
  if (node.kind == ExprKind::Literal) {
    if (terms_.value(size(node.type.width)) == 0) fail(node.site, "expected a memory state");
    expr.index = write(node.index, node.site);
  } else if (numbers_[node.index] == no_expr) {
    expr.kind = ExprKind::Literal;
    expr.index = write(terms_.literal(node.kind == ExprKind::KnownZero ? -1 : 0), node.site);
  } else {
    expr.index = numbers_[node.index];
    expr.is_constant = node.kind != ExprKind::Variable || graph_.variables[node.index].is_constant();
  }
  return written_[id] = intern(expr, {}, node.site);
}

ExprId ScopeWriter::write_application(const Node& node, bool keep) {
  if (node.optional && is_zero(node.operands[1])) return write(node.operands[0]);
  llvm::SmallVector<ExprId, 4> operands;
  for (const NodeId operand : node.operands) operands.push_back(write(operand));
  llvm::SmallVector<Term, 4> parameters;
  for (const Term parameter : node.parameters) parameters.push_back(size(parameter));
  check_parameters(node, parameters);
  // Templates and defs make these. Only a rule that removes such nodes wants one.
  const bool resizes = node.op == ZExt || node.op == SExt || node.op == AnyExt || node.op == Slice;
  if (resizes && parameters[1] == parameters[2] && !keep) return operands[0];

  Expr expr{.kind = ExprKind::Apply, .op = node.op, .index = node.index, .type = write(node.type, node.site)};
  for (const auto [i, parameter] : llvm::enumerate(parameters)) expr.parameters[i] = write(parameter, node.site);
  expr.is_constant = draft_.operations[node.op].kind != Operation::Instruction && !leaves_open(expr, node.site) &&
                     std::ranges::all_of(operands, [&](ExprId id) { return draft_.exprs[id].is_constant; });
  if (!expr.is_constant && draft_.operations[node.op].kind == Operation::Proposal)
    fail(node.site, "the operands of a proposal must be constants");
  return intern(expr, operands, node.site);
}

/// Refuses what is wrong in every instance. The prover looks at the sizes that vary.
void ScopeWriter::check_parameters(const Node& node, std::span<const Term> parameters) const {
  if (node.op >= primitive_count) {
    const StaticVariables& variables = graph_.program.signature(node.op, node.site).variables;
    for (const auto [i, parameter] : llvm::enumerate(parameters))
      if (const auto value = terms_.value(parameter); value && !contains(variables.values[i], *value))
        fail(node.site, "'{}' is not declared for {} = {}", draft_[draft_.operations[node.op].name], variables.names[i],
             *value);
    return;
  }
  const PrimitiveInfo& info = describe(Primitive(node.op));
  auto exceeds = [&](Term a, Term b) {
    return terms_.value(normalize(terms_, terms_.make(StaticKind::Sub, a, b))).value_or(0) > 0;
  };
  for (const auto [i, parameter] : llvm::enumerate(parameters)) {
    const std::int64_t value = terms_.value(parameter).value_or(1);
    if (value == 0 && i < 2) fail(node.site, "'{}' is given a memory state for a value", info.name);
    if (value < 0 || value > UINT16_MAX)
      fail(node.site, "'{}' has a size or an offset of {}, outside 0 to {}", info.name, value, UINT16_MAX);
    if (info.shape == Shape::Access && i == alignment_parameter && !std::has_single_bit(std::uint64_t(value)))
      fail(node.site, "an alignment must be a power of two");
  }
  if ((node.op == ZExt || node.op == SExt || node.op == AnyExt) && exceeds(parameters[1], parameters[2]))
    fail(node.site, "'{}' cannot make a value narrower", info.name);
  if (node.op == Slice && exceeds(terms_.make(StaticKind::Add, parameters[2], parameters[3]), parameters[1]))
    fail(node.site, "this reads past the end of its operand");
}

bool ScopeWriter::leaves_open(const Expr& expr, Site site) const {
  if (expr.kind != ExprKind::Apply) return false;
  if (expr.op < primitive_count) return expr.op == Undef || expr.op == AnyExt;
  return graph_.program.signature(expr.op, site).results[expr.index].unspecified;
}

ExprId ScopeWriter::intern(Expr expr, std::span<const ExprId> operands, Site site) {
  const bool is_apply = expr.kind == ExprKind::Apply;
  const unsigned hash = llvm::hash_combine(expr.kind, is_apply ? expr.op : expr.index,
                                           llvm::hash_combine_range(operands.begin(), operands.end()));
  auto& alike = alike_[hash >> 1];
  bool has_operands = !is_apply;
  for (const ExprId id : alike) {
    const Expr& other = draft_.exprs[id];
    if (other.kind != expr.kind || other.op != expr.op || other.parameters != expr.parameters ||
        !std::ranges::equal(draft_[other.operands], operands) || (is_apply && expr.op == Undef))
      continue;
    const bool same_type = other.type.lanes == expr.type.lanes && other.type.width == expr.type.width;
    if (other.index == expr.index && (same_type || expr.kind != ExprKind::Literal)) return id;
    expr.operands = other.operands;
    has_operands = true;
  }
  if (!has_operands) {
    expr.operands = draft_.append<ExprId>(operands);
    if (operands.empty()) draft_.indices.push_back(no_expr); // The range's start tells applications apart.
  }
  expr.place = site.place;
  alike.push_back(draft_.exprs.size());
  draft_.exprs.push_back(expr);
  Facts facts{site, leaves_open(expr, site)};
  for (const ExprId operand : operands) {
    facts.unspecified |= is_unspecified(operand);
    facts.parts = llvm::SaturatingAdd(facts.parts, parts(operand));
  }
  facts_.push_back(facts);
  return alike.back();
}

Scope ScopeWriter::finish(std::span<const Term> equal_sizes) {
  Program& program = graph_.program;
  std::vector<StaticVariable> statics;
  for (const auto [i, name] : llvm::enumerate(graph_.statics.names))
    statics.push_back({program.text(name), program.intervals(graph_.statics.values[i]),
                       write(graph_.chosen[i], graph_.static_sites[i], Terms::Settings)});
  std::vector<ValueVariable> values;
  for (const Graph::Variable& variable : graph_.variables) {
    const Node& node = graph_.nodes[variable.node];
    if (!is_zero(variable.node))
      values.push_back({program.text(variable.name), write(node.type, node.site), variable.is_constant()});
  }
  std::vector<StaticId> sizes;
  for (const Term size : equal_sizes) sizes.push_back(terms_.publish(size, draft_));
  return {draft_.append<StaticVariable>(statics),
          draft_.append<ValueVariable>(values),
          {first_expr_, std::uint32_t(facts_.size())},
          draft_.append<StaticId>(sizes)};
}

void ScopeWriter::discard() {
  draft_.exprs.resize(first_expr_);
  draft_.indices.resize(first_index_);
}

ExprId ScopeWriter::find(ExprId root, llvm::function_ref<bool(const Expr&)> test) const {
  std::vector<bool> used(facts_.size());
  used[root - first_expr_] = true;
  for (ExprId id = root + 1; id-- > first_expr_;) {
    if (!used[id - first_expr_]) continue;
    if (test(draft_.exprs[id])) return id;
    for (const ExprId operand : draft_[draft_.exprs[id].operands]) used[operand - first_expr_] = true;
  }
  return no_expr;
}

std::optional<Fault> ScopeWriter::find_unbound(ExprId pattern) const {
  std::vector<bool> values(numbers_.size()), statics(graph_.chosen.size());
  auto bind = [&](StaticId id) {
    if (id != no_static && draft_.statics[id].kind == StaticKind::Variable) statics[draft_.statics[id].value] = true;
  };
  // A constant expression is computed and compared, so nothing inside it binds.
  find(pattern, [&](const Expr& expr) {
    if (expr.is_constant) return false;
    std::ranges::for_each(expr.parameters, bind);
    for (const ExprId id : draft_[expr.operands]) {
      const Expr& operand = draft_.exprs[id];
      if (operand.kind == ExprKind::Variable) values[operand.index] = true;
      if (operand.kind == ExprKind::Literal) bind(operand.index);
    }
    return false;
  });
  for (const auto [variable, number] : llvm::zip(graph_.variables, numbers_))
    if (number != no_expr && !values[number])
      return Fault{graph_.nodes[variable.node].site,
                   fmt::format("'{}' is an operand of no operation that is matched, so nothing gives it a value; an "
                               "expression of constants is computed, not matched",
                               variable.name)};
  for (const auto [i, name] : llvm::enumerate(graph_.statics.names))
    if (!statics[i] && graph_.chosen[i] == no_term)
      return Fault{graph_.static_sites[i],
                   fmt::format("'{}' stands alone nowhere in the pattern, so nothing gives it a value", name)};
  return {};
}

} // namespace egc::language
