#include "rules/language/rule_writer.h"

#include "rules/arithmetic.h"
#include "rules/language/scope_writer.h"

namespace egc::language {

namespace {

constexpr std::size_t max_optional_offsets = 4, max_expansions = 4096, max_pattern_parts = 4096;

bool is_undef(const Expr& expr) {
  return expr.kind == ExprKind::Apply && expr.op == Undef;
}

/// Such a guard only shows a value to the prover.
bool is_tautology(const Expr& expr, const LibraryDraft& draft) {
  return expr.kind == ExprKind::Apply && expr.op == Eq && draft[expr.operands][0] == draft[expr.operands][1];
}

std::optional<Fault> pattern_fault(const ScopeWriter& writer, const LibraryDraft& draft, ExprId pattern, Site site) {
  if (writer[pattern].kind != ExprKind::Apply || writer[pattern].is_constant)
    return Fault{site, "a pattern must be an operation on a value that is not constant"};
  if (writer.parts(pattern) > max_pattern_parts) return Fault{site, "this pattern is too large to match"};
  const ExprId wrong = writer.find(pattern, [&](const Expr& expr) {
    const Operation::Kind kind = draft.operations[expr.op].kind;
    return expr.kind > ExprKind::Apply || kind == Operation::Instruction || kind == Operation::Proposal;
  });
  if (wrong == no_expr) return writer.find_unbound(pattern);
  if (writer[wrong].kind != ExprKind::Apply) return Fault{writer.site(wrong), "known bits cannot stand in a pattern"};
  return Fault{writer.site(wrong), writer[wrong].is_constant ? "a proposal cannot stand in a pattern"
                                                             : "a pattern cannot name an instruction"};
}

void check_open_bits(const ScopeWriter& writer, const LibraryDraft& draft, const Rule& rule, Site site) {
  if (const ExprId undef = writer.find(rule.replacement, is_undef); undef != no_expr && undef != rule.replacement)
    fail(writer.site(undef), "'undef' can be a replacement only as a whole");
  if (!rule.refines || writer.leaves_open(writer[rule.pattern], site) || may_give_nan(draft, writer[rule.pattern].op))
    return;
  if (writer.find(rule.pattern, is_undef) == no_expr)
    fail(site, "'~>' needs a pattern whose outermost operation leaves bits open, or an 'undef' operand; use '=>'");
  if (rule.kind != RuleKind::Simplify) fail(site, "only 'simplify' may refine an 'undef' operand");
}

void write_variant(Graph& graph, const Declaration& source, const RuleParts& parts, std::span<const NodeId> zeros) {
  const bool derived = source.kind != Declaration::Rule;
  const Site site = derived ? source.name.site : source.pattern->site;
  ScopeWriter writer(graph, zeros);
  Rule rule{.kind = parts.kind,
            .refines = source.refines,
            .is_assumed = source.is_assumed,
            .pattern = writer.write(parts.pattern, !derived)};
  if (const auto fault = pattern_fault(writer, graph.program.draft, rule.pattern, site)) {
    if (derived || (!zeros.empty() && writer[rule.pattern].kind == ExprKind::Variable)) return writer.discard();
    throw Fault(*fault);
  }
  rule.replacement = writer.write(parts.replacement);
  if (!derived) check_open_bits(writer, graph.program.draft, rule, site);
  rule.requirement = writer.write_condition(parts.guards.requirement, parts.guards.site);
  rule.guards = writer.write(parts.guards.values);
  for (const ExprId guard : graph.program.draft[rule.guards])
    if (!writer[guard].is_constant && !is_tautology(writer[guard], graph.program.draft))
      fail(writer.site(guard), "a guard can use only static variables, '#' constants and known bits");
  if (parts.when != no_term)
    rule.when = writer.write_condition(parts.when, source.when[0]->site, Terms::Settings | Terms::Facts);
  rule.scope = writer.finish(parts.equal_sizes);
  graph.program.add_rule(source, rule);
}

void compile_instance(Program& program, const Declaration& declaration, std::span<const Symbol* const> operations) {
  Graph graph(program);
  Elaborator elaborator(graph);
  elaborator.declare_generics(declaration, operations);
  elaborator.declare_assignments(declaration);
  const Item pattern = graph.as_value(elaborator.pattern(*declaration.pattern));
  elaborator.evaluate_assignments();
  const Item replacement = graph.read_as(elaborator.evaluate(*declaration.body), pattern.type);
  RuleParts parts{declaration.rule_kind, pattern.node, replacement.node, elaborator.guards(declaration.guards),
                  elaborator.condition(declaration.when)};
  parts.equal_sizes = graph.inference.finish(parts.guards.requirement);
  write_rules(graph, declaration, parts);
}

} // namespace

void write_rules(Graph& graph, const Declaration& source, const RuleParts& parts) {
  std::vector<NodeId> offsets;
  graph.walk(parts.pattern, [&](const Node& node) {
    if (!node.optional || llvm::is_contained(offsets, node.operands[1])) return;
    if (graph.nodes[node.operands[1]].kind != ExprKind::Variable)
      fail(node.site, "in a pattern, the offset of 'add?' must be a lone '#' or '%' variable");
    if (offsets.size() == max_optional_offsets)
      fail(node.site, "a pattern may have at most {} optional offsets", max_optional_offsets);
    offsets.push_back(node.operands[1]);
  });
  for (unsigned absent = 0; absent < 1U << offsets.size(); ++absent) {
    std::vector<NodeId> zeros;
    for (const auto [i, offset] : llvm::enumerate(offsets))
      if (absent >> i & 1) zeros.push_back(offset);
    write_variant(graph, source, parts, zeros);
  }
}

void compile_rule(Program& program, const Declaration& declaration) {
  std::vector<std::vector<const Symbol*>> instances(1);
  for (const Generic& generic : declaration.generics) {
    if (generic.kind != Generic::Operation) continue;
    const std::vector<const Symbol*> members = program.operations(generic.values);
    if (instances.size() * members.size() > max_expansions)
      fail(generic.name.site, "a rule may stand for at most {} choices of operations", max_expansions);
    for (const auto& earlier : std::exchange(instances, {}))
      for (const Symbol* member : members) instances.emplace_back(earlier).push_back(member);
  }
  for (const auto& operations : instances) {
    try {
      compile_instance(program, declaration, operations);
    } catch (Fault& fault) {
      for (const Symbol* operation : operations)
        if (!fault.message.empty()) fault.message += fmt::format(" (with '{}')", operation->name);
      throw;
    }
  }
}

} // namespace egc::language
