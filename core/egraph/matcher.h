#pragma once

#include "core/egraph/egraph.h"
#include "core/egraph/pattern.h"

#include <array>

namespace egc::egraph {

/// The state of a match, by the registers that `add_pattern` gave the pattern's parts.
struct MatchRegisters {
  std::array<ClassId, max_registers> classes;
  std::array<std::uint64_t, max_registers> payloads;
};

/// Runs a match trie at one node, which need not be in the e-graph. It calls `yield(pattern id, registers)` for each
/// match; that must not change the e-graph.
template <class Yield>
class Matcher {
public:
  Matcher(const EGraph& graph, std::span<const MatchStep> steps, const Yield& yield)
      : graph_(graph), steps_(steps.data()), yield_(yield) {}

  /// The trie's first steps must all be for the root's operation.
  void run(std::uint32_t first, const Key& root) {
    for (; first != MatchStep::none; first = steps_[first].sibling)
      if ((root.payload & steps_[first].mask) == steps_[first].value) enter(steps_[first], root.payload, root.children);
  }

private:
  void enter(const MatchStep& step, std::uint64_t payload, std::span<const ClassId> children) {
    registers_.payloads[step.b] = payload;
    ClassId* classes = registers_.classes.data() + step.c;
    for (std::size_t i = 0; i < children.size(); ++i) classes[i] = graph_.find(children[i]);
    follow(step.child);
    if (step.both_orders && classes[0] != classes[1]) {
      std::swap(classes[0], classes[1]);
      follow(step.child);
    }
  }

  void follow(std::uint32_t index) {
    for (; index != MatchStep::none; index = steps_[index].sibling) {
      const MatchStep& step = steps_[index];
      if (step.kind == MatchStep::Node) {
        graph_.for_each_node(registers_.classes[step.a], [&](NodeId id) {
          const Node& node = graph_.node(id);
          if (node.op == step.op && (node.payload & step.mask) == step.value)
            enter(step, node.payload, graph_.children(node));
        });
      } else if (step.kind == MatchStep::Yield) {
        yield_(std::uint32_t(step.value), registers_);
      } else if (registers_.classes[step.a] == registers_.classes[step.b]) {
        follow(step.child);
      }
    }
  }

  const EGraph& graph_;
  const MatchStep* steps_;
  const Yield& yield_;
  MatchRegisters registers_;
};

} // namespace egc::egraph
