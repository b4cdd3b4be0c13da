#include "core/egraph/rewriter.h"

#include <stdexcept>

namespace egc::egraph {

namespace {

void collect_registers(const Pattern& part, std::vector<std::uint8_t>& registers) {
  if (part.name != no_id) {
    if (part.name >= registers.size()) registers.resize(part.name + 1);
    registers[part.name] = part.class_register;
  }
  for (const Pattern& child : part.children) collect_registers(child, registers);
}

} // namespace

Reason Rewriter::add_rewrite(Pattern from, Pattern to) {
  if (!from.op) throw std::invalid_argument("a rewrite must start from an operation");
  if (*from.op >= first_steps_.size()) first_steps_.resize(*from.op + 1);
  const auto id = Reason(rewrites_.size());
  if (!add_pattern(steps_, first_steps_[*from.op], from, id)) throw std::length_error("the pattern is too large");
  rewrites_.push_back({{}, std::move(to)});
  collect_registers(from, rewrites_.back().registers);
  return id;
}

NodeId Rewriter::instantiate(EGraph& graph, const Pattern& term, std::span<const ClassId> variables) {
  if (!term.op) return graph.founder(variables[term.name]);
  std::array<ClassId, max_arity> children{};
  for (std::size_t i = 0; i < term.children.size(); ++i)
    children.at(i) = graph.class_of(instantiate(graph, term.children[i], variables));
  return graph.add({*term.op, term.value, {children.data(), term.children.size()}});
}

/// Each match is its rewrite, its root node, then a class for each name. False if the limit cut the search short.
bool Rewriter::find_matches(const EGraph& graph, std::size_t limit, std::vector<std::uint32_t>& matches) const {
  std::size_t count = 0;
  NodeId root = 0;
  const auto record = [&](std::uint32_t rewrite, const MatchRegisters& found) {
    if (++count > limit) return;
    matches.push_back(rewrite);
    matches.push_back(root);
    for (const std::uint8_t reg : rewrites_[rewrite].registers)
      matches.push_back(reg == 0 ? graph.class_of(root) : found.classes[reg]);
  };
  Matcher matcher(graph, steps_, record);
  for (; root < graph.node_limit() && count <= limit; ++root) {
    const Node& node = graph.node(root);
    if (node.state == Node::Listed && node.op < first_steps_.size())
      matcher.run(first_steps_[node.op], graph.key(root));
  }
  return count <= limit;
}

Rewriter::Stop Rewriter::run(EGraph& graph, const Limits& limits) const {
  std::vector<std::uint32_t> matches;
  graph.rebuild();
  for (unsigned iteration = 0; iteration < limits.iterations; ++iteration) {
    matches.clear();
    const bool found_all = find_matches(graph, limits.matches, matches);
    bool changed = false;
    for (std::span<const std::uint32_t> rest = matches; !rest.empty() && graph.listed_node_count() <= limits.nodes;) {
      const Rewrite& rewrite = rewrites_[rest[0]];
      changed |= graph.merge(rest[1], instantiate(graph, rewrite.to, rest.subspan(2)), rest[0]);
      rest = rest.subspan(2 + rewrite.registers.size());
    }
    const bool is_full = graph.listed_node_count() > limits.nodes;
    graph.rebuild();
    if (is_full) return Stop::Nodes;
    if (!found_all) return Stop::Matches;
    if (!changed) return Stop::Saturated;
  }
  return Stop::Iterations;
}

} // namespace egc::egraph
