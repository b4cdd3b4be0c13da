#include "isel/explain/picture.h"

#include "isel/dump.h"
#include "isel/explain/provenance.h"
#include "isel/explain/text.h"
#include "isel/explain/value_names.h"

#include <fmt/core.h>
#include <llvm/Support/JSON.h>

namespace egc {

namespace {

constexpr double prohibitive_cost = 1e6;

std::string dot_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : valid_text(one_line(std::string(text)))) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '&' ? "&amp;" : std::string(1, c);
  }
  return quoted + '"';
}

bool is_in_cover(const Picture::Class& owner) {
  return std::ranges::any_of(owner.nodes, &Picture::Node::is_chosen);
}

std::vector<bool> chosen_nodes(const Selection& selection) {
  const ValueGraph& graph = selection.graph;
  std::vector<bool> chosen(graph.node_limit()), is_read(graph.class_limit());
  if (selection.cover == nullptr) return chosen;
  const Choices& choices = selection.cover->choices;
  const auto choose = [&](NodeId node) {
    if (node == no_id) return;
    chosen[node] = true;
    for (const ClassId child : graph.children(graph.node(node))) is_read[graph.find(child)] = true;
  };
  for (const SlotId slot : used_slots(*selection.cover)) {
    const Way& way = choices.ways[selection.cover->chosen[slot]];
    choose(way.node);
    choose(top_node(selection, slot));
    if (way.modified != no_id) std::ranges::for_each(choices.modified[way.modified].nodes, choose);
    if (choices.demands[slot].value != no_id) is_read[choices.demands[slot].value] = true;
  }
  for (NodeId node = 0; node < chosen.size(); ++node)
    if (const Opcode op = graph.node(node).op; (op == Constant || op == Order) && is_read[graph.class_of(node)])
      chosen[node] = true;
  return chosen;
}

double cost_of(const egraph::Node& node, CostModel& costs) {
  if (node.op < primitive_count)
    return node.op == Constant || node.op >= Argument || is_view(node) ? 0 : prohibitive_cost;
  double least = prohibitive_cost;
  const Range<Form> forms = costs.library.operations[node.op].forms;
  for (FormId form = forms.first; form < forms.first + forms.count; ++form)
    least = std::min<double>(least, costs.form_cost(form, operator_of(node).parameters));
  return least;
}

std::string_view rule_of(const Selection& selection, NodeId node) {
  const Library& library = selection.graph.library;
  const FiringId maker = node == no_id ? no_id : selection.trace.terms[selection.trace.term_of(node)].maker;
  return maker == no_id ? "" : library[library.rules[selection.trace.firings[maker].rule].name];
}

} // namespace

std::string Picture::dot() const {
  std::string text =
      fmt::format("digraph {{\n  label={}\n  compound=true\n  ranksep=1\n  node [shape=box]\n", dot_string(title));
  std::string edges;
  for (const auto [id, owner] : llvm::enumerate(classes)) {
    if (owner.nodes.empty()) continue;
    text += fmt::format("  subgraph cluster_{} {{\n    label={}\n    style={}\n", id, dot_string(owner.label),
                        llvm::is_contained(roots, id) ? "bold" : "dashed");
    for (const auto [index, node] : llvm::enumerate(owner.nodes)) {
      text += fmt::format("    n{}_{} [label={}, tooltip={}{}]\n", id, index, dot_string(node.op),
                          dot_string(node.rule), node.is_chosen ? ", style=filled, fillcolor=gold" : "");
      for (const auto [position, child] : llvm::enumerate(node.children))
        edges += fmt::format("  n{}_{} -> n{}_0 [{}taillabel={}, color={}]\n", id, index, child,
                             child == id ? "" : fmt::format("lhead=cluster_{}, ", child), position,
                             node.is_chosen ? "black" : "gray");
    }
    text += "  }\n";
  }
  return text + edges + "}\n";
}

std::string Picture::json() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream out(stream, 1);
  const auto write_node = [&](std::size_t owner, const Node& node) {
    out.attribute("op", valid_text((node.is_chosen ? "\u2713 " : "") + node.op));
    // The format names a child class by any of its nodes.
    out.attributeArray("children", [&] {
      for (const std::uint32_t child : node.children) out.value(fmt::format("{}.0", child));
    });
    out.attribute("eclass", std::to_string(owner));
    out.attribute("cost", node.cost);
    out.attribute("chosen", node.is_chosen);
    if (!node.rule.empty()) out.attribute("rule", llvm::StringRef(node.rule));
  };
  out.object([&] {
    out.attributeObject("nodes", [&] {
      for (std::size_t id = 0; id < classes.size(); ++id)
        for (std::size_t index = 0; index < classes[id].nodes.size(); ++index)
          out.attributeObject(fmt::format("{}.{}", id, index), [&] { write_node(id, classes[id].nodes[index]); });
    });
    out.attributeArray("root_eclasses", [&] {
      for (const std::uint32_t root : std::set(roots.begin(), roots.end())) out.value(std::to_string(root));
    });
    out.attributeObject("class_data", [&] {
      for (std::size_t id = 0; id < classes.size(); ++id)
        if (!classes[id].nodes.empty())
          out.attribute(std::to_string(id), llvm::json::Object{{"type", is_in_cover(classes[id]) ? "cover" : "unused"},
                                                               {"value", valid_text(classes[id].label)}});
    });
  });
  return text + '\n';
}

Picture picture_graph(const Selection& selection) {
  const ValueGraph& graph = selection.graph;
  const ValueNames names(selection);
  const std::vector<bool> chosen = chosen_nodes(selection);
  Picture picture{selection.function.name, std::vector<Picture::Class>(graph.class_limit())};
  for (NodeId id = 0; id < graph.node_limit(); ++id) {
    const egraph::Node& node = graph.node(id);
    const ClassId value = graph.class_of(id);
    Picture::Class& owner = picture.classes[value];
    if (node.state == egraph::Node::Removed && !owner.nodes.empty()) continue;
    const unsigned bits = graph.facts(value).bits;
    owner.label = fmt::format("{}: {}", names.of_class(value), bits == 0 ? "memory" : fmt::format("{} bits", bits));
    Picture::Node& shown = owner.nodes.emplace_back(Picture::Node{
        node.op == Constant ? describe_class(graph, value) : describe_operator(graph.library, operator_of(node)),
        {},
        cost_of(node, selection.costs),
        chosen[id],
        rule_of(selection, id)});
    for (const ClassId child : graph.children(node)) shown.children.push_back(graph.find(child));
    if (node.op == OtherResult && node.arity == 0)
      shown.children.push_back(graph.class_of(std::bit_cast<ResultReference>(node.payload).instruction));
  }
  for (const Root& root : graph.roots)
    if (root.value != no_id) picture.roots.push_back(graph.find(root.value));
  return picture;
}

Picture picture_choices(const Selection& selection) {
  const Choices& choices = selection.cover->choices;
  Estimate estimate;
  Estimator().run(choices, estimate);
  const auto can_fill = [&](SlotId slot) { return estimate.choice[slot] != no_option; };
  std::vector<bool> chosen(choices.options.size());
  for (const SlotId slot : used_slots(*selection.cover)) chosen[selection.cover->chosen[slot]] = true;

  Picture picture{selection.function.name, {}, choices.roots};
  for (SlotId slot = 0; slot < choices.slots.size(); ++slot) {
    Picture::Class& owner =
        picture.classes.emplace_back(Picture::Class{describe_slot(selection.graph, choices.demands[slot])});
    for (OptionId id = choices.slots[slot].first_option; id < choices.slots[slot].end_option; ++id)
      if (const auto operands = choices.operands_of(id);
          choices.options[id].cost != infinite_cost && std::ranges::all_of(operands, can_fill))
        owner.nodes.push_back({describe_way(selection.graph, choices.ways[id]),
                               {operands.begin(), operands.end()},
                               choices.options[id].cost,
                               chosen[id],
                               rule_of(selection, choices.ways[id].node)});
  }
  return picture;
}

} // namespace egc
