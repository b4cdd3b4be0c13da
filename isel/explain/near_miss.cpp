#include "isel/explain/near_miss.h"

#include "isel/dump.h"
#include "isel/explain/catalogue.h"
#include "isel/explain/rule_text.h"
#include "rules/static_text.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace egc {

using egraph::MatchStep;

namespace {

constexpr std::size_t max_shown_nodes = 4;

std::string hex(const llvm::APInt& value) {
  return llvm::toString(value, 16, false, true, false);
}

/// "NAME<1,_>", with the parameters that a step fixes.
std::string wanted_operator(const Library& library, const MatchStep& step) {
  std::vector<std::string> parameters;
  for (std::uint64_t mask = step.mask, value = step.value; mask != 0; mask >>= 16, value >>= 16)
    parameters.push_back((mask & 1) != 0 ? std::to_string(value & 0xffff) : "_");
  const std::string name(library[library.operations[step.op].name]);
  return parameters.empty() ? name : fmt::format("{}<{}>", name, llvm::join(parameters, ","));
}

} // namespace

const Trace::Firing* simplification_of(const Selection& selection, NodeId node) {
  const auto& firings = selection.trace.firings;
  const auto found = std::ranges::find_if(firings, [&](const Trace::Firing& firing) {
    return selection.trace.terms[firing.root].node == node &&
           selection.graph.library.rules[firing.rule].kind == RuleKind::Simplify;
  });
  return found != firings.end() && selection.graph.node(node).state != egraph::Node::Listed ? &*found : nullptr;
}

NearMiss::NearMiss(const Selection& selection, const ValueNames& names, RuleMatcher& matcher, std::uint32_t rule)
    : selection_(selection), graph_(selection.graph), library_(graph_.library), names_(names), matcher_(matcher),
      id_(rule), rule_(library_.rules[rule]), probing_(1) {
  const auto roots = library_[library_.directory.match_roots];
  find_path(roots[unsigned(rule_.kind) * library_.operations.size() + library_.exprs[rule_.pattern].op]);
  parts_[0] = rule_.pattern;
  for (MatchStep step : path_) {
    if (step.kind == MatchStep::Node && step.op != Constant)
      std::ranges::copy(library_[library_.exprs[parts_[step.a]].operands], parts_.begin() + step.c);
    const auto yield = std::uint32_t(probing_.size() + 1);
    step.child = yield;
    step.sibling = MatchStep::none;
    probing_.push_back(step);
    probing_.push_back({.value = yield / 2, .sibling = yield / 2 == path_.size() ? MatchStep::none : yield + 1});
  }
}

bool NearMiss::find_path(std::uint32_t first) {
  for (; first != MatchStep::none; first = library_.match_steps[first].sibling) {
    const MatchStep& step = library_.match_steps[first];
    if (step.kind == MatchStep::Yield && step.value == id_) return true;
    path_.push_back(step);
    if (find_path(step.child)) return true;
    path_.pop_back();
  }
  return false;
}

NearMiss::Attempt NearMiss::attempt(NodeId node) const {
  Attempt best{node};
  const auto keep_best = [&](std::uint32_t depth, const egraph::MatchRegisters& registers) {
    Attempt next{.node = node, .depth = depth, .has_shape = depth == path_.size(), .registers = registers};
    if (next.has_shape) next.obstacle = matcher_.check(id_, graph_.node(node).op, registers, next.match);
    if (next.progress() > best.progress()) best = next;
  };
  egraph::Matcher(graph_, probing_, keep_best).run(1, graph_.key(node));
  return best;
}

std::string NearMiss::describe(const Attempt& attempt) const {
  if (!attempt.has_shape) return describe_shape(attempt);
  switch (attempt.obstacle.kind) {
  case Obstacle::Binding: return describe_binding(attempt);
  case Obstacle::When: return describe_condition(attempt, "when", rule_.when);
  case Obstacle::Requirement: return describe_condition(attempt, "if", rule_.requirement);
  case Obstacle::Volatile: return "the pattern matches, but the rule could change a volatile access";
  case Obstacle::Proposal: return "the pattern matches, but the target has no constant to propose";
  default: return describe_guard(attempt);
  }
}

std::string NearMiss::note(const std::string& text, unsigned class_register, std::string_view message) const {
  return text + '\n' + note_at(library_, library_.exprs[parts_[class_register]].place, message);
}

std::string NearMiss::describe_shape(const Attempt& attempt) const {
  const MatchStep& step = path_[attempt.depth];
  if (attempt.depth == 0)
    return fmt::format("the types differ: the pattern is for {}", wanted_operator(library_, step));
  const ClassId value = attempt.registers.classes[step.a];
  if (step.kind == MatchStep::SameClass)
    return note(fmt::format("the pattern has one value twice, but {} and {} are not known to be equal",
                            names_.of_class(value), names_.of_class(attempt.registers.classes[step.b])),
                step.b, "repeated in this pattern");
  return note(fmt::format("the pattern wants {} for {}, which is {}",
                          step.op == Constant ? "a constant" : wanted_operator(library_, step), names_.of_class(value),
                          describe_contents(value, step.op)),
              step.a, "this part does not match");
}

std::string NearMiss::describe_contents(ClassId value, Opcode wanted) const {
  if (graph_.value_of(value) != nullptr) return "a constant";
  std::vector<std::string> nodes;
  graph_.for_each_node(value, [&](NodeId node) {
    if (nodes.size() <= max_shown_nodes)
      nodes.push_back(nodes.size() < max_shown_nodes ? names_.of_node(node) : "more");
  });
  std::string text = nodes.empty() ? "not computed by any operation here" : llvm::join(nodes, ", or ");
  for (NodeId node = 0; node < graph_.node_limit(); ++node)
    if (graph_.node(node).op == wanted && graph_.class_of(node) == value)
      if (const Trace::Firing* firing = simplification_of(selection_, node))
        return fmt::format("{}\nit was {}, until {} simplified it", text, names_.of_node(node),
                           cite(library_, {library_, library_.rules[firing->rule]}));
  return text;
}

std::string NearMiss::describe_binding(const Attempt& attempt) const {
  const Binding& step = library_[library_.matchings[id_].bindings][attempt.obstacle.index];
  const StaticContext statics = matcher_.statics(*attempt.match.instance);
  const auto variable = [&]() -> const StaticVariable& { return library_[rule_.scope.statics][step.target]; };
  const auto constant = [&] { return names_.of_class(attempt.registers.classes[step.source]); };
  if (step.kind == Binding::Splat)
    return note(fmt::format("the pattern wants {}, one of {}, in every lane, but the constant is {}",
                            library_[variable().name], set_text(library_[variable().values]), constant()),
                step.source, "this constant");
  if (step.kind == Binding::CheckConstant)
    return note(fmt::format("the pattern wants another constant than {}", constant()), step.source, "this constant");
  if (step.kind == Binding::Parameter || step.kind == Binding::Choose)
    return fmt::format("{} would be {}, but the rule has it only as {}", library_[variable().name],
                       attempt.match.instance->statics[step.target], set_text(library_[variable().values]));

  const MatchStep& found = *std::ranges::find_if(
      path_, [&](const MatchStep& other) { return other.kind == MatchStep::Node && other.b == step.source; });
  Operator op(found.op, std::bit_cast<Parameters>(attempt.registers.payloads[step.source]));
  if (step.kind == Binding::CheckAtLeast)
    return note(fmt::format("the alignment is {}, but the pattern wants {}", op[step.position], statics(step.target)),
                found.a, "this access");
  const std::string present = describe_operator(library_, op);
  op.parameters[step.position] = statics(step.target);
  return note(fmt::format("the types differ: the pattern wants {}, not {}", describe_operator(library_, op), present),
              found.a, "this part does not match");
}

std::string NearMiss::describe_condition(const Attempt& attempt, std::string_view keyword, StaticId condition) const {
  const MatchedClasses facts(graph_, attempt.match);
  StaticContext statics = matcher_.statics(*attempt.match.instance);
  statics.facts = &facts;
  for (const Static* expr = &library_.statics[condition]; expr->kind == StaticKind::Both;
       expr = &library_.statics[condition])
    condition = statics.holds(expr->a) ? expr->b : expr->a;

  std::string text = fmt::format("the pattern matches, but its `{}` fails: {}", keyword,
                                 static_text(library_, rule_.scope, condition));
  llvm::SetVector<StaticId> parts;
  parts.insert(condition);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Static& part = library_.statics[parts[i]];
    if (part.kind == StaticKind::Variable || part.kind == StaticKind::Setting || part.kind >= StaticKind::Uniform)
      text += fmt::format("\n{} = {}", static_text(library_, rule_.scope, parts[i]), statics(parts[i]));
    for (const StaticId operand : {part.a, part.b, part.c})
      if (operand != no_static) parts.insert(operand);
  }
  return text;
}

std::string NearMiss::describe_guard(const Attempt& attempt) const {
  constexpr std::string_view known_names[] = {"known_zero", "known_one", "known_signs"};
  const ExprId guard = library_[rule_.guards][attempt.obstacle.index];
  std::string text = "the pattern matches, but a guard is false";
  llvm::SetVector<ExprId> parts;
  parts.insert(guard);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Expr& part = library_.exprs[parts[i]];
    parts.insert_range(library_[part.operands]);
    if (part.kind == ExprKind::Apply || part.kind == ExprKind::Literal) continue;
    const std::string_view variable = library_[library_[rule_.scope.values][part.index].name];
    const std::string value = hex(matcher_.evaluate(attempt.match, parts[i]));
    text += part.kind == ExprKind::Variable
                ? fmt::format("\n{} = {}", variable, value)
                : fmt::format("\n{}({}) = {}, where {} is {}",
                              known_names[unsigned(part.kind) - unsigned(ExprKind::KnownZero)], variable, value,
                              variable, names_.of_class(attempt.match.values[part.index]));
  }
  const auto sides = library_[library_.exprs[guard].operands];
  const std::string message =
      sides.size() != 2 ? "this is false"
                        : fmt::format("this is false for {} and {}", hex(matcher_.evaluate(attempt.match, sides[0])),
                                      hex(matcher_.evaluate(attempt.match, sides[1])));
  return text + '\n' + note_at(library_, library_.exprs[guard].place, message);
}

} // namespace egc
