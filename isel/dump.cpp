#include "isel/dump.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace egc {

namespace {

std::string describe_class(const ValueGraph& graph, ClassId id) {
  const llvm::APInt* value = graph.value_of(id);
  if (value == nullptr) return fmt::format("%{}", graph.find(id));
  return value->isSignedIntN(9) ? std::to_string(value->getSExtValue()) : llvm::toString(*value, 16, false, true);
}

} // namespace

std::string describe_node(const ValueGraph& graph, NodeId id) {
  const egraph::Node& node = graph.node(id);
  if (node.op == Constant)
    return fmt::format("the i{} constant {}", graph.constants[node.payload].getBitWidth(),
                       describe_class(graph, graph.class_of(id)));
  if (node.op == OtherResult && node.arity == 0) {
    const auto [instruction, result] = std::bit_cast<ResultReference>(node.payload);
    const Operation& operation = graph.library.operations[graph.node(instruction).op];
    return fmt::format("({}).{}", describe_node(graph, instruction),
                       graph.library[graph.library[operation.results][result].name]);
  }
  std::string text(graph.library[graph.library.operations[node.op].name]);
  if (node.op < Argument || node.op >= primitive_count) {
    for (std::uint64_t rest = node.payload; rest != 0; rest >>= 16)
      text += fmt::format("{}{}", rest == node.payload ? '<' : ',', rest & 0xffff);
    if (node.payload != 0) text += '>';
  }
  llvm::ListSeparator comma(",");
  for (const ClassId child : graph.children(node))
    text += fmt::format("{} {}", llvm::StringRef(comma).str(), describe_class(graph, child));
  return text;
}

std::string describe_graph(const ValueGraph& graph, const egraph::Explanations& explanations) {
  const Library& library = graph.library;
  std::vector<std::string_view> rule_of(graph.node_limit());
  for (const auto& step : explanations.steps())
    if (step.reason < library.rules.size() && rule_of[step.to].empty())
      rule_of[step.to] = library[library.rules[step.reason].name];

  std::map<ClassId, std::string> classes;
  for (NodeId id = 0; id < graph.node_limit(); ++id) {
    const egraph::Node& node = graph.node(id);
    if (node.state == egraph::Node::Removed || graph.value_of(graph.class_of(id)) != nullptr) continue;
    const bool is_generic = node.op < Argument || library.operations[node.op].kind == Operation::Defined;
    const bool was_simplified = is_generic && node.state == egraph::Node::Hidden;
    classes[graph.class_of(id)] += fmt::format("  {} {}{}{}\n", was_simplified ? '-' : ' ', describe_node(graph, id),
                                               rule_of[id].empty() ? "" : "  ; ", rule_of[id]);
  }
  std::string text = fmt::format("e-graph: {} nodes, {} classes\n", graph.node_limit(), graph.class_count());
  for (const auto& [id, nodes] : classes)
    text += fmt::format("%{}: {} bits{}\n{}", id, graph.facts(id).bits, graph.facts(id).uniform ? "" : ", divergent",
                        nodes);
  return text;
}

std::string describe_work(const ValueGraph& graph, std::span<const Rewrite> rewrites) {
  constexpr std::size_t shown_rules = 12;
  std::map<std::string_view, int> counts;
  for (const Rewrite& rewrite : rewrites) ++counts[graph.library[graph.library.rules[rewrite.rule].name]];
  std::vector<std::pair<std::string_view, int>> busiest(counts.begin(), counts.end());
  std::ranges::sort(busiest, {}, [](const auto& rule) { return std::pair(-rule.second, rule.first); });
  busiest.resize(std::min(busiest.size(), shown_rules));
  std::string text = fmt::format("{} nodes, {} rewrites", graph.node_limit(), rewrites.size());
  for (const auto& [name, count] : busiest) text += fmt::format(", {} {}", count, name);
  return text + '\n';
}

std::string describe_cover(const ValueGraph& graph, const Cover& cover) {
  constexpr std::string_view kinds[] = {"", "result", "copy", "part", "join", "open", "", "order", "call", "result"};
  const Choices& choices = cover.choices;
  const auto describe_slot = [&](SlotId slot) {
    const Demand& demand = choices.demands[slot];
    if (demand.value == no_id) return fmt::format("run{}", demand.instruction);
    if (graph.facts(demand.value).bits == 0) return describe_class(graph, demand.value);
    return fmt::format("{}@{}", describe_class(graph, demand.value),
                       graph.library[graph.library.locations[demand.location].name]);
  };
  std::string text = fmt::format("cover: cost {:.2f}, from {} options\n", cover.cost, choices.options.size());
  std::vector<bool> seen(choices.slots.size());
  for (std::vector<SlotId> work = choices.roots; !work.empty();) {
    const SlotId slot = work.back();
    work.pop_back();
    if (seen[slot]) continue;
    seen[slot] = true;
    const OptionId option = cover.chosen[slot];
    const Way& way = choices.ways[option];
    text += fmt::format("  {} = {} [", describe_slot(slot),
                        kinds[way.kind].empty() ? describe_node(graph, way.node) : std::string(kinds[way.kind]));
    for (const SlotId operand : choices.operands_of(option)) {
      text += ' ' + describe_slot(operand);
      work.push_back(operand);
    }
    text += fmt::format(" ]  ; {:.2f}\n", choices.options[option].cost);
  }
  return text;
}

} // namespace egc
