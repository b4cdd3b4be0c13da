#include "core/egraph/pattern.h"

#include <algorithm>
#include <tuple>

namespace egc::egraph {

namespace {

/// A pattern as a straight line of steps.
struct Program {
  std::vector<MatchStep> steps;
  std::vector<const Pattern*> named;
  unsigned class_registers = 1, node_registers = 0;

  void add(Pattern& part) {
    if (part.name != no_id) {
      const auto earlier = std::ranges::find(named, part.name, &Pattern::name);
      if (earlier != named.end()) {
        steps.push_back({.kind = MatchStep::SameClass, .a = (*earlier)->class_register, .b = part.class_register});
        return;
      }
      named.push_back(&part);
    }
    if (!part.op) return;
    part.node_register = node_registers++;
    steps.push_back({.mask = part.mask,
                     .value = part.value,
                     .op = *part.op,
                     .kind = MatchStep::Node,
                     .a = part.class_register,
                     .b = part.node_register,
                     .c = std::uint8_t(class_registers),
                     .both_orders = part.both_orders});
    for (Pattern& child : part.children) child.class_register = class_registers++;
    for (Pattern& child : part.children) add(child);
  }
};

auto test_of(const MatchStep& step) {
  return std::tie(step.kind, step.op, step.mask, step.value, step.a, step.b, step.c, step.both_orders);
}

} // namespace

bool add_pattern(std::vector<MatchStep>& steps, std::uint32_t& first, Pattern& pattern, std::uint32_t id) {
  Program program;
  program.add(pattern);
  if (program.class_registers > max_registers) return false;
  program.steps.push_back({.value = id, .kind = MatchStep::Yield});

  if (steps.empty()) steps.emplace_back(); // So that no step has the index `none`.
  std::uint32_t parent = MatchStep::none;
  for (const MatchStep& wanted : program.steps) {
    std::uint32_t previous = MatchStep::none, step = parent == MatchStep::none ? first : steps[parent].child;
    while (step != MatchStep::none && test_of(steps[step]) != test_of(wanted)) {
      previous = step;
      step = steps[step].sibling;
    }
    if (step == MatchStep::none) {
      step = steps.size();
      steps.push_back(wanted);
      if (previous != MatchStep::none)
        steps[previous].sibling = step;
      else
        (parent == MatchStep::none ? first : steps[parent].child) = step;
    }
    parent = step;
  }
  return true;
}

} // namespace egc::egraph
