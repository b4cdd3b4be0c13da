#include "isel/dump.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace egc {

std::string describe_class(const ValueGraph& graph, ClassId id) {
  const llvm::APInt* value = graph.value_of(id);
  if (value == nullptr) return fmt::format("%{}", graph.find(id));
  return value->isSignedIntN(9) ? std::to_string(value->getSExtValue()) : llvm::toString(*value, 16, false, true);
}

std::string describe_operator(const Library& library, const Operator& op) {
  std::string text(library[library.operations[op.code].name]);
  const std::uint64_t payload = op.code < Argument || op.code >= primitive_count ? payload_of(op) : 0;
  for (std::uint64_t rest = payload; rest != 0; rest >>= 16)
    text += fmt::format("{}{}", rest == payload ? '<' : ',', rest & 0xffff);
  return payload == 0 ? text : text + '>';
}

std::string describe_node(const ValueGraph& graph, NodeId id, llvm::function_ref<std::string(ClassId)> name) {
  const egraph::Node& node = graph.node(id);
  if (node.op == Constant)
    return fmt::format("the i{} constant {}", graph.constants[node.payload].getBitWidth(),
                       describe_class(graph, graph.class_of(id)));
  if (node.op == OtherResult && node.arity == 0) {
    const auto [instruction, result] = std::bit_cast<ResultReference>(node.payload);
    const Operation& operation = graph.library.operations[graph.node(instruction).op];
    return fmt::format("({}).{}", describe_node(graph, instruction, name),
                       graph.library[graph.library[operation.results][result].name]);
  }
  std::string text = describe_operator(graph.library, operator_of(node));
  llvm::ListSeparator comma(",");
  for (const ClassId child : graph.children(node))
    text += fmt::format("{} {}", llvm::StringRef(comma).str(), name ? name(child) : describe_class(graph, child));
  return text;
}

std::string describe_graph(const ValueGraph& graph, const Trace& trace) {
  const Library& library = graph.library;
  const auto rule_of = [&](FiringId firing) { return library[library.rules[trace.firings[firing].rule].name]; };
  std::map<ClassId, std::string> classes;
  for (NodeId id = 0; id < graph.node_limit(); ++id) {
    const egraph::Node& node = graph.node(id);
    if (node.state == egraph::Node::Removed) continue;
    const bool is_generic = node.op < Argument || library.operations[node.op].kind == Operation::Defined;
    const bool was_simplified = is_generic && node.state == egraph::Node::Hidden;
    const FiringId maker = trace.terms[trace.term_of(id)].maker;
    if (node.op != Constant)
      classes[graph.class_of(id)] += fmt::format("  {} {}{}{}\n", was_simplified ? '-' : ' ', describe_node(graph, id),
                                                 maker == no_id ? "" : "  ; ", maker == no_id ? "" : rule_of(maker));
  }
  // Other steps only put a new node beside the one that it was made from.
  for (const auto& [from, to, reason, backward] : trace.equalities.steps()) {
    const NodeId left = trace.terms[from].node, right = trace.terms[to].node;
    if (left == no_id || right == no_id || left == right) continue;
    if (library.operations[graph.node(right).op].kind == Operation::Instruction) continue;
    if (reason == egraph::congruence || trace.terms[trace.term_of(right)].maker != reason)
      classes[graph.class_of(left)] +=
          fmt::format("  = {}  and  {}  ; {}\n", describe_node(graph, left), describe_node(graph, right),
                      reason != egraph::congruence       ? rule_of(reason)
                      : graph.node(right).op == Constant ? "all its bits are known"
                                                         : "congruence");
  }
  std::string text = fmt::format("e-graph: {} nodes, {} classes\n", graph.node_limit(), graph.class_count());
  for (const auto& [id, nodes] : classes)
    text += fmt::format("{}: {} bits{}\n{}", describe_class(graph, id), graph.facts(id).bits,
                        graph.facts(id).uniform ? "" : ", divergent", nodes);
  return text;
}

std::string describe_work(const ValueGraph& graph, const Trace& trace) {
  constexpr std::size_t shown_rules = 12;
  std::map<std::string_view, std::int64_t> counts;
  for (const auto& [rule, work] : trace.work)
    if (work.nodes != 0) counts[graph.library[graph.library.rules[rule].name]] += std::int64_t(work.nodes);
  std::vector<std::pair<std::string_view, std::int64_t>> busiest(counts.begin(), counts.end());
  std::ranges::sort(busiest, {}, [](const auto& rule) { return std::pair(-rule.second, rule.first); });
  busiest.resize(std::min(busiest.size(), shown_rules));
  std::string text = fmt::format("{} rewrites, {} nodes", trace.firings.size(), graph.node_limit());
  for (const auto& [name, count] : busiest) text += fmt::format(", {} by {}", count, name);
  return text + '\n';
}

std::string describe_slot(const ValueGraph& graph, const Demand& demand) {
  if (demand.value == no_id) return fmt::format("run{}", demand.instruction);
  if (graph.facts(demand.value).bits == 0) return describe_class(graph, demand.value);
  return fmt::format("{}@{}", describe_class(graph, demand.value),
                     graph.library[graph.library.locations[demand.location].name]);
}

std::string describe_way(const ValueGraph& graph, const Way& way) {
  constexpr std::string_view kinds[] = {"", "result", "copy", "part", "join", "open", "", "order", "call", "result"};
  return kinds[way.kind].empty() ? describe_node(graph, way.node) : std::string(kinds[way.kind]);
}

std::string describe_cover(const ValueGraph& graph, const Cover& cover) {
  const Choices& choices = cover.choices;
  std::string text = fmt::format("cover: cost {:.2f}, from {} options\n", cover.cost(), choices.options.size());
  for (const SlotId slot : used_slots(cover)) {
    const OptionId option = cover.chosen[slot];
    text += fmt::format("  {} = {} [", describe_slot(graph, choices.demands[slot]),
                        describe_way(graph, choices.ways[option]));
    for (const SlotId operand : choices.operands_of(option))
      text += ' ' + describe_slot(graph, choices.demands[operand]);
    text += fmt::format(" ]  ; {:.2f}\n", choices.options[option].cost);
  }
  return text;
}

} // namespace egc
