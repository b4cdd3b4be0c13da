#pragma once

#include "isel/machine.h"
#include "rules/evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

/// The results of an instruction that has absorbed modifiers, whose further operands end `inputs`.
template <Domain D>
llvm::SmallVector<typename D::Value, 2> apply_modified(const Library& library, D& domain, const Operator& op,
                                                       std::span<const Modifier> modifiers,
                                                       std::span<const typename D::Value> inputs) {
  using Value = typename D::Value;
  if (modifiers.empty()) return apply_operation<D>(library, domain, op, inputs);
  llvm::SmallVector<Value, 6> values(inputs.begin(), inputs.end());
  const auto apply = [&](const Modifier& modifier, Value& value) {
    const Form& form = library.forms[modifier.form];
    llvm::SmallVector<Value, 2> operands{value};
    llvm::append_range(operands, std::span(values).subspan(modifier.extras, form.inputs.count - 1));
    value = apply_operation<D>(library, domain, {form.instruction, modifier.parameters}, operands)[0];
  };
  for (const Modifier& modifier : llvm::reverse(modifiers))
    if (modifier.operand != Modifier::on_result) apply(modifier, values[modifier.operand]);
  auto results = apply_operation<D>(library, domain, op, std::span(values).first(modifiers.front().extras));
  for (const Modifier& modifier : modifiers)
    if (modifier.operand == Modifier::on_result) apply(modifier, results[0]);
  return results;
}

} // namespace egc::run
