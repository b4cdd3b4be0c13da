#include "isel/readings.h"

#include "isel/spelling.h"
#include "rules/statics.h"

namespace egc {

using llvm::StringRef;

Readings::Readings(const Target& target) : library_(target.library) {
  for (FormId id = 0; id < library_.forms.size(); ++id) {
    const Form& form = library_.forms[id];
    if (form.alias || library_.operations[form.instruction].modifies == Operation::Nothing) continue;
    for (const Operator& op : instances_of(library_, form.instruction))
      if (target.has(form, op.parameters)) modifiers_.push_back(bare(id, op));
  }
}

Reading Readings::bare(FormId form, const Operator& op) const {
  const Operation& operation = library_.operations[op.code];
  const auto variables = static_variables(op);
  const StaticContext statics{library_, variables};
  const auto type_of = [&](TypeExpr type) {
    return Reading::Type{unsigned(statics(type.lanes)), unsigned(statics(type.width))};
  };
  Reading reading{form, op, Variant(library_, library_.forms[form])};
  for (const ValueVariable& input : library_[operation.scope.values]) reading.inputs.push_back(type_of(input.type));
  for (const Result& result : library_[operation.results]) reading.results.push_back(type_of(result.type));
  return reading;
}

bool Readings::any(FormId form, const Operator& op, StringRef line, Test test) const {
  return any_from_input(bare(form, op), 0, line, test);
}

/// False if the line lacks some text that the modifier would bring.
bool Readings::could_show(const Reading& modifier, FormId form, unsigned operand, StringRef line) const {
  const auto occurs = [&](std::string_view text) { return line.contains(StringRef(text).trim()); };
  for (const AsmPiece& piece : library_[library_.forms[modifier.form].text])
    if (piece.kind == AsmPiece::Verbatim && !occurs(library_[piece.text])) return false;

  const auto pieces = library_[library_.forms[form].text];
  std::size_t absent_end = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].kind == AsmPiece::Optional && pieces[i + 1].kind == AsmPiece::Verbatim &&
        !occurs(library_[pieces[i + 1].text]))
      absent_end = i + 1 + pieces[i].index;
    if (const auto shown = shown_in(library_, pieces[i], modifier.form, operand))
      if (i < absent_end || !occurs(*shown)) return false;
  }
  return true;
}

bool Readings::any_modifier(const Reading& base, unsigned operand, StringRef line, Test then) const {
  const bool on_result = operand == Modifier::on_result;
  const Reading::Type type = on_result ? base.results[0] : base.inputs[operand];
  return std::ranges::any_of(modifiers_, [&](const Reading& modifier) {
    const Reading::Type wire = on_result ? modifier.inputs[0] : modifier.results[0];
    if (wire.lanes * wire.width != type.lanes * type.width ||
        !base.variant.admits(library_, library_.forms[modifier.form], operand) ||
        !could_show(modifier, base.form, operand, line))
      return false;
    Reading next = base;
    next.variant.absorb(library_, modifier.form, modifier.op.parameters, operand);
    (on_result ? next.results[0] : next.inputs[operand]) = on_result ? modifier.results[0] : modifier.inputs[0];
    next.inputs.append(modifier.inputs.begin() + 1, modifier.inputs.end());
    return then(next);
  });
}

bool Readings::any_from_input(const Reading& base, unsigned input, StringRef line, Test test) const {
  if (input == base.inputs.size()) return any_result(base, line, test);
  return any_from_input(base, input + 1, line, test) ||
         (base.variant.inputs[input].modifiers != 0 && any_modifier(base, input, line, [&](const Reading& next) {
            return any_from_input(next, input, line, test);
          }));
}

bool Readings::any_result(const Reading& base, StringRef line, Test test) const {
  return (base.variant.result.modifiers != 0 &&
          any_modifier(base, Modifier::on_result, line,
                       [&](const Reading& next) { return any_result(next, line, test); })) ||
         (base.variant.needs == 0 && test(base));
}

} // namespace egc
