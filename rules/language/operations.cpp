// Ops, instructions and immediates: the declarations that have operands and a meaning.

#include "rules/language/forms.h"
#include "rules/language/rule_writer.h"

namespace egc::language {

namespace {

void declare_signature(Graph& graph, Elaborator& elaborator, const Declaration& declaration, Signature& signature) {
  const auto& [name, site] = declaration.name;
  elaborator.declare_generics(declaration);
  if (graph.statics.names.size() > std::tuple_size_v<Parameters>)
    fail(site, "'{}' has more than four static variables; a type counts as two", name);
  for (const auto [i, values] : llvm::enumerate(graph.statics.values))
    if (values.front().low < 0 || values.back().high > UINT16_MAX)
      fail(graph.static_sites[i], "the parameters of an operation must be from 0 to {}", UINT16_MAX);
  elaborator.declare_assignments(declaration);
  elaborator.declare_operands(declaration);
  if (declaration.results.empty()) fail(site, "'{}' needs a result", name);

  auto closed = [&](Type type, Site place) {
    if (graph.terms.has(graph.terms.bits(type), Terms::Holes | Terms::Settings | Terms::Facts))
      fail(place, "this type can depend only on the static variables of '{}'", declaration.name.text);
    return type;
  };
  signature.variables = graph.statics;
  for (const Graph::Variable& variable : graph.variables)
    signature.operands.push_back(closed(graph.nodes[variable.node].type, graph.nodes[variable.node].site));
  if (declaration.commutative && signature.operands.size() < 2) fail(site, "'commutative' needs two operands");
  std::vector<Signature::Result> results;
  for (const Parameter& result : declaration.results)
    results.push_back({result.name.text, closed(elaborator.type(*result.type), result.name.site)});
  signature.results = std::move(results);
}

std::vector<NodeId> elaborate_meanings(Graph& graph, Elaborator& elaborator, const Declaration& declaration,
                                       const Signature& signature) {
  std::vector<NodeId> meanings;
  if (declaration.kind == Declaration::Op) {
    elaborator.evaluate_assignments();
    meanings.push_back(graph.read_as(elaborator.evaluate(*declaration.body), signature.results[0].type).node);
    return meanings;
  }
  for (const auto [result, written] : llvm::zip(signature.results, declaration.results))
    if (!elaborator.declare_type(result.name, result.type))
      fail(written.name.site, "'sem' does not say what '{}' is", result.name);
  elaborator.evaluate_assignments();
  for (const Parameter& result : declaration.results) meanings.push_back(elaborator.lookup(result.name).node);
  return meanings;
}

/// A meaning cannot depend on what only a compile knows.
void refuse_compile_facts(const ScopeWriter& writer, const LibraryDraft& draft, ExprId root) {
  const ExprId found = writer.find(root, [&](const Expr& expr) {
    return expr.kind > ExprKind::Apply || draft.operations[expr.op].kind == Operation::Proposal;
  });
  if (found == no_expr) return;
  fail(writer.site(found), "{} can be used only in guards and replacements",
       writer[found].kind == ExprKind::Apply ? "a proposal" : "known bits");
}

void finish_proposal(Graph& graph, const Declaration& declaration, const Signature& signature, Operation& operation) {
  for (const Graph::Variable& variable : graph.variables)
    if (!variable.is_constant()) fail(graph.nodes[variable.node].site, "a proposal takes only '#' constants");
  const std::vector<Term> equal_sizes = graph.inference.finish(graph.terms.literal(1));
  ScopeWriter writer(graph);
  const Result result{graph.program.text(signature.results[0].name),
                      writer.write(signature.results[0].type, declaration.name.site)};
  operation.kind = Operation::Proposal;
  operation.results = graph.program.draft.append<Result>({&result, 1});
  operation.scope = writer.finish(equal_sizes);
}

bool is_manual(const Declaration& declaration, std::string_view result) {
  return declaration.manual &&
         (declaration.manual->empty() || std::ranges::count(*declaration.manual, result, &Word::text) != 0);
}

/// The rules between the operation, applied to its own variables, and each of its meanings.
void derive_rules(Graph& graph, const Declaration& declaration, Opcode code, const Signature& signature,
                  std::span<const NodeId> meanings, RuleParts parts) {
  Node node{.op = code, .site = declaration.name.site};
  for (unsigned i = 0; i < graph.chosen.size(); ++i)
    node.parameters.push_back(graph.terms.leaf(StaticKind::Variable, i));
  for (const Graph::Variable& variable : graph.variables) node.operands.push_back(variable.node);
  for (const auto [index, result] : llvm::enumerate(signature.results)) {
    if (result.unspecified || is_manual(declaration, result.name)) continue;
    node.index = index;
    node.type = result.type;
    parts.pattern = meanings[index];
    parts.replacement = graph.add(node);
    if (parts.kind == RuleKind::Define) std::swap(parts.pattern, parts.replacement);
    write_rules(graph, declaration, parts);
  }
}

} // namespace

void compile_operation(Program& program, const Declaration& declaration, Opcode code, Signature& signature) {
  const bool is_instruction = declaration.kind == Declaration::Inst;
  Operation& operation = program.draft.operations[code];
  operation = {.name = program.text(declaration.name.text),
               .kind = is_instruction ? Operation::Instruction : Operation::Defined,
               .commutative = declaration.commutative,
               .place = program.diagnostics.outermost(declaration.name.site)};
  Graph graph(program);
  Elaborator elaborator(graph);
  declare_signature(graph, elaborator, declaration, signature);
  if (declaration.is_proposal) return finish_proposal(graph, declaration, signature, operation);
  if (declaration.manual)
    for (const Word& name : *declaration.manual)
      if (std::ranges::count(signature.results, name.text, &Signature::Result::name) == 0)
        fail(name.site, "there is no result '{}'", name.text);

  const std::vector<NodeId> meanings = elaborate_meanings(graph, elaborator, declaration, signature);
  std::vector<NodeId> preconditions;
  for (const Syntax* condition : declaration.preconditions)
    preconditions.push_back(elaborator.as_condition(elaborator.evaluate(*condition)).node);
  const RuleParts parts{.kind = is_instruction ? RuleKind::Select : RuleKind::Define,
                        .guards = elaborator.guards(declaration.guards),
                        .when = elaborator.condition(declaration.when)};
  if (!is_instruction && !parts.guards.values.empty())
    fail(graph.nodes[parts.guards.values[0]].site, "the 'if' of an op must be static");
  const std::vector<Term> equal_sizes = graph.inference.finish(parts.guards.requirement);

  ScopeWriter writer(graph);
  std::vector<Result> results;
  for (const auto [result, meaning] : llvm::zip(signature.results, meanings)) {
    const ExprId expr = writer.write(meaning);
    refuse_compile_facts(writer, program.draft, expr);
    result.unspecified = writer.is_unspecified(expr) || (!is_instruction && !preconditions.empty());
    results.push_back(
        {program.text(result.name), writer.write(result.type, declaration.name.site), expr, result.unspecified});
  }
  operation.results = program.draft.append<Result>(results);
  operation.preconditions = writer.write(preconditions);
  for (const ExprId condition : program.draft[operation.preconditions])
    refuse_compile_facts(writer, program.draft, condition);
  operation.requirement = writer.write_condition(parts.guards.requirement, parts.guards.site);
  const bool takes_state =
      !graph.variables.empty() && graph.nodes[graph.variables[0].node].type.width == program.terms.state().width;
  operation.is_copy = is_instruction && !takes_state && graph.variables.size() == 1 &&
                      writer[results[0].meaning].kind == ExprKind::Variable;
  operation.scope = writer.finish(equal_sizes);
  if (is_instruction) {
    operation.forms = compile_forms(graph, elaborator, writer, declaration, code);
    const Form& form = program.draft[operation.forms][0];
    operation.modifies = modified_operand(program.draft[form.inputs], program.draft[form.results]);
    operation.is_copy &= operation.modifies == Operation::Nothing;
  }
  signature.state = Signature::Done;
  // What makes an operation on memory more than its loads and stores, such as being atomic, is not in its meaning.
  if (is_instruction || !takes_state) derive_rules(graph, declaration, code, signature, meanings, parts);
}

Immediate compile_immediate(Program& program, const Declaration& declaration) {
  const auto& [name, site] = declaration.name;
  Graph graph(program);
  Elaborator elaborator(graph);
  elaborator.declare_generics(declaration);
  elaborator.declare_assignments(declaration);
  elaborator.declare_operands(declaration);
  if (graph.variables.size() != 1 || !graph.variables[0].is_constant())
    fail(site, "an immediate has one operand, as in '(i32 #c)'");
  const Term bits = program.terms.bits(graph.nodes[graph.variables[0].node].type);
  if (graph.chosen.size() > 1 || (graph.chosen.size() == 1 && bits != program.terms.leaf(StaticKind::Variable, 0)))
    fail(site, "an immediate's only static variable can be its width");
  if (!declaration.guards.empty()) fail(declaration.guards[0]->site, "an immediate has no 'if'; use '&&'");
  elaborator.evaluate_assignments();
  const Item accepts = elaborator.as_condition(elaborator.evaluate(*declaration.body));
  const Term when = elaborator.condition(declaration.when);
  const std::vector<Term> equal_sizes = graph.inference.finish(program.terms.literal(1));

  ScopeWriter writer(graph);
  Immediate immediate{
      .name = program.text(name), .accepts = writer.write(accepts.node), .uses_port = declaration.uses_port};
  refuse_compile_facts(writer, program.draft, immediate.accepts);
  if (!writer[immediate.accepts].is_constant) fail(accepts.site, "this must be an expression of constants");
  if (when != no_term) immediate.when = writer.write_condition(when, declaration.when[0]->site, Terms::Settings);
  if (declaration.cost.bytes) immediate.bytes = program.number(*declaration.cost.bytes, 0, UINT8_MAX);
  immediate.scope = writer.finish(equal_sizes);
  return immediate;
}

} // namespace egc::language
