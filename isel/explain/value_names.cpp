#include "isel/explain/value_names.h"

#include "isel/dump.h"

#include <fmt/core.h>

#include <map>

namespace egc {

ValueNames::ValueNames(const Selection& selection)
    : graph_(selection.graph), ir_(selection.module.instruction_texts(selection.number)) {
  const ir::Function& function = selection.function;
  // An IR instruction may have become several operations, of which the last gives its value.
  std::map<std::uint32_t, ClassId> results;
  for (const ir::Block& block : function.blocks)
    for (const ir::ValueId id : block.instructions) {
      const auto term = selection.trace.ir_terms.find(id);
      if (term == selection.trace.ir_terms.end()) continue;
      const ir::Instruction& instruction = function.body[id];
      const ClassId value = selection.trace.class_of(term->second);
      if (instruction.op.code == Argument && !function.arguments[instruction.index].name.empty())
        names_.try_emplace(value, '%' + function.arguments[instruction.index].name);
      else if (instruction.op.code != Argument && instruction.op.code != Constant && instruction.op.code != Undef)
        results[instruction.origin] = value;
    }
  for (const auto& [origin, value] : results)
    if (const std::string_view text = of_origin(origin); text.starts_with('%'))
      names_.try_emplace(value, text.substr(0, text.find(" = ")));
}

std::string ValueNames::of_class(ClassId value) const {
  if (graph_.value_of(value) != nullptr) return describe_class(graph_, value);
  const auto name = names_.find(graph_.find(value));
  return name != names_.end() ? name->second : fmt::format("v{}", graph_.find(value));
}

std::string ValueNames::of_node(NodeId node) const {
  return describe_node(graph_, node, [&](ClassId value) { return of_class(value); });
}

std::string_view ValueNames::of_origin(std::uint32_t origin) const {
  return origin < ir_.size() ? ir_[origin] : std::string_view("the arguments");
}

} // namespace egc
