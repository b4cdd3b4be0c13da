// What an instruction is beside its meaning: where its operands may be, its text and its cost.

#include "rules/language/forms.h"

#include <bit>

namespace egc::language {

namespace {

constexpr unsigned max_depth = 16;

unsigned position(const std::vector<const Declaration*>& list, const Declaration* declaration) {
  return std::ranges::find(list, declaration) - list.begin();
}

std::optional<unsigned> position(const std::vector<Parameter>& operands, std::string_view name) {
  const auto found = std::ranges::find(operands, name, [](const Parameter& operand) { return operand.name.text; });
  return found == operands.end() ? std::nullopt : std::optional<unsigned>(found - operands.begin());
}

/// A cost, which unlike other numbers may have a fraction.
double figure(Program& program, const Syntax& syntax) {
  double value = 0;
  if (syntax.kind == Syntax::Number && syntax.text.find('.') != std::string_view::npos) {
    if (llvm::StringRef(syntax.text).getAsDouble(value)) fail(syntax.site, "this is not a number");
    return value;
  }
  const std::string_view symbol = syntax.kind == Syntax::Operator && syntax.operands.size() == 2 ? syntax.text : "";
  if (symbol != "+" && symbol != "*" && symbol != "/") return program.number(syntax, 0, INT32_MAX);
  const double a = figure(program, *syntax.operands[0]), b = figure(program, *syntax.operands[1]);
  if (symbol == "/" && b == 0) fail(syntax.site, "this divides by zero");
  return symbol == "+" ? a + b : symbol == "*" ? a * b : a / b;
}

class FormCompiler {
public:
  FormCompiler(Graph& graph, Elaborator& elaborator, ScopeWriter& writer, const Declaration& instruction)
      : graph_(graph), program_(graph.program), draft_(program_.draft), elaborator_(elaborator), writer_(writer),
        instruction_(instruction) {}

  Range<Form> run(Opcode code) {
    std::vector<OperandForm> inputs, results;
    for (const Parameter& input : instruction_.parameters) inputs.push_back(operand(input, input, false));
    for (const Parameter& result : instruction_.results) results.push_back(operand(result, result, true));
    Form first{.instruction = code,
               .inputs = draft_.append<OperandForm>(inputs),
               .results = draft_.append<OperandForm>(results)};
    modifies_ = modified_operand(inputs, results);
    if (!instruction_.forms[0].text && modifies_ == Operation::Nothing)
      fail(instruction_.name.site, "'{}' has no 'asm'", instruction_.name.text);

    std::vector<Form> forms;
    for (const FormSyntax& syntax : instruction_.forms) {
      Form form = forms.empty() ? first : forms[0];
      if (!syntax.operands.empty()) replace_operands(form, syntax, inputs, results);
      if (syntax.text || forms.empty()) form.text = text(syntax);
      form.costs = costs(syntax);
      if (!syntax.when.empty()) form.when = condition(syntax.when);
      if (!syntax.only_when.empty()) {
        SyntaxList both = instruction_.forms[0].when;
        llvm::append_range(both, syntax.only_when);
        form.when = condition(both);
      }
      if (!syntax.needs.empty()) form.needs = resolve_places(program_, syntax.needs).modifiers;
      if (syntax.ports) form.ports = program_.number(*syntax.ports, 0, UINT8_MAX);
      if (syntax.tags) {
        form.tags = 0;
        for (const Word& tag : *syntax.tags) form.tags |= program_.tag(tag);
      }
      form.late |= syntax.late;
      form.alias |= syntax.alias;
      forms.push_back(form);
    }
    return draft_.append<Form>(forms);
  }

private:
  StaticId condition(const SyntaxList& conditions) {
    return writer_.write_condition(elaborator_.condition(conditions), conditions[0]->site, Terms::Settings);
  }

  OperandForm operand(const Parameter& declared, const Parameter& written, bool is_result) {
    const auto& [name, site] = written.name;
    OperandForm form = resolve_places(program_, written.places);
    const bool is_state = elaborator_.type(*declared.type) == graph_.terms.state();
    if (is_state && !written.places.empty()) fail(site, "a memory state has no place");
    if (name.starts_with('#') && form.locations) fail(site, "'{}' is a constant, so it can only be an immediate", name);
    if (!is_result) {
      if (!written.tied.text.empty() || written.early) fail(site, "only a result can be 'tied' or 'early'");
      return form;
    }
    const bool has_one_place = std::has_single_bit<unsigned>(form.locations != 0 ? form.locations : form.modifiers);
    if (!is_state && (form.immediates || !has_one_place)) fail(site, "a result has one location");
    form.early = written.early;
    if (written.tied.text.empty()) return form;
    const auto input = position(instruction_.parameters, written.tied.text);
    if (!input) fail(written.tied.site, "there is no input '{}'", written.tied.text);
    form.tied = *input;
    return form;
  }

  void replace_operands(Form& form, const FormSyntax& syntax, std::vector<OperandForm> inputs,
                        std::vector<OperandForm> results) {
    for (const Parameter& written : syntax.operands) {
      const auto& [name, site] = written.name;
      if (const auto input = position(instruction_.parameters, name)) {
        inputs[*input] = operand(instruction_.parameters[*input], written, false);
      } else if (const auto result = position(instruction_.results, name)) {
        const OperandForm replaced = operand(instruction_.results[*result], written, true);
        if (replaced.locations != results[*result].locations) fail(site, "a result has the same location in all forms");
        results[*result] = replaced;
      } else {
        fail(site, "there is no operand '{}'", name);
      }
    }
    form.inputs = draft_.append<OperandForm>(inputs);
    form.results = draft_.append<OperandForm>(results);
  }

  AsmPiece piece(const PieceSyntax& syntax) {
    const Text text = program_.text(syntax.text);
    if (!syntax.value) return {syntax.optional != 0 ? AsmPiece::Optional : AsmPiece::Verbatim, syntax.optional, text};
    const std::string_view name = syntax.value->text;
    if (const auto input = position(instruction_.parameters, name)) return {AsmPiece::Input, *input, text};
    if (const auto result = position(instruction_.results, name)) return {AsmPiece::Result, *result, text};
    const auto [operand, field] = llvm::StringRef(name).rsplit('.');
    if (const auto input = position(instruction_.parameters, operand))
      return {AsmPiece::InputField, *input, text, program_.text(field)};
    if (position(instruction_.results, operand) == 0U) return {AsmPiece::ResultField, 0, text, program_.text(field)};
    return {AsmPiece::Number, writer_.write(elaborator_.integer(*syntax.value), syntax.value->site), text};
  }

  /// A modifier with no `asm` leaves its operand's text as it is.
  Range<AsmPiece> text(const FormSyntax& syntax) {
    std::vector<AsmPiece> pieces;
    if (!syntax.text)
      pieces.push_back({modifies_ == Operation::AnInput ? AsmPiece::Input : AsmPiece::Result});
    else
      for (const PieceSyntax& written : *syntax.text) pieces.push_back(piece(written));
    for (const auto& [field, shown] : syntax.shown)
      pieces.push_back({AsmPiece::Shown, 0, program_.text(shown.text), program_.text(field.text)});
    return draft_.append<AsmPiece>(pieces);
  }

  Range<Cost> costs(const FormSyntax& syntax) {
    // A figure that is left out keeps its last unconditional value.
    Cost base;
    std::vector<Cost> list;
    auto add = [&](const CostSyntax& written) {
      Cost cost = base;
      if (written.latency) cost.latency = figure(program_, *written.latency);
      if (written.throughput) cost.throughput = figure(program_, *written.throughput);
      if (written.bytes) cost.bytes = figure(program_, *written.bytes);
      if (written.when) cost.when = condition({written.when});
      if (cost.when == no_static) {
        base = cost;
        list.clear();
      } else if (list.empty()) {
        list.push_back(cost);
        list[0].when = no_static;
      }
      list.push_back(cost);
    };
    std::ranges::for_each(instruction_.forms[0].costs, add);
    if (!syntax.costs.empty()) list.clear();
    std::ranges::for_each(syntax.costs, add);
    if (list.empty() && modifies_ != Operation::Nothing) list.push_back({.latency = 0, .throughput = 0});
    if (list.empty()) fail(instruction_.name.site, "'{}' has no 'cost'", instruction_.name.text);
    for (const Declaration* override : program_.cost_overrides(instruction_.name.text)) {
      const Syntax* form = override->cost.form;
      const auto& forms = instruction_.forms;
      if (!form || &forms[program_.number(*form, 1, forms.size()) - 1] == &syntax) add(override->cost);
    }
    return draft_.append<Cost>(list);
  }

  Graph& graph_;
  Program& program_;
  LibraryDraft& draft_;
  Elaborator& elaborator_;
  ScopeWriter& writer_;
  const Declaration& instruction_;
  Operation::Modifies modifies_ = Operation::Nothing;
};

} // namespace

Operation::Modifies modified_operand(std::span<const OperandForm> inputs, std::span<const OperandForm> results) {
  const auto is_wire = [](const OperandForm& place) {
    return place.modifiers != 0 && place.locations == 0 && place.immediates == 0;
  };
  if (inputs.empty()) return Operation::Nothing;
  return is_wire(results[0]) ? Operation::AnInput : is_wire(inputs[0]) ? Operation::AResult : Operation::Nothing;
}

OperandForm resolve_places(Program& program, std::span<const PlaceSyntax> places, unsigned depth) {
  OperandForm form;
  for (const auto& [name, fixed] : places) {
    const Declaration* place = program.names.place(name.text);
    if (!place)
      fail(name.site, "there is no location or immediate '{}'{}", name.text, program.names.suggest_place(name.text));
    if (place->kind == Declaration::Location) {
      form.locations |= 1U << position(program.names.locations, place);
    } else if (place->kind == Declaration::Immediate) {
      form.immediates |= std::uint64_t(1) << position(program.names.immediates, place);
    } else if (place->kind == Declaration::Modifier) {
      form.modifiers |= 1U << position(program.names.modifiers, place);
    } else {
      if (!place->parsed) throw Fault{};
      if (depth == max_depth) fail(name.site, "'{}' is defined in terms of itself", name.text);
      if (!program.operand_lists.contains(place))
        program.operand_lists.emplace(place, resolve_places(program, place->places, depth + 1));
      const OperandForm& inner = program.operand_lists.at(place);
      form.locations |= inner.locations;
      form.immediates |= inner.immediates;
      form.modifiers |= inner.modifiers;
      form.fixed = std::max(form.fixed, inner.fixed);
    }
    if (fixed) form.fixed = program.number(*fixed, 0, INT16_MAX);
  }
  if (form.fixed >= 0 && !std::has_single_bit(form.locations))
    fail(places[0].name.site, "an operand with a fixed register has one location");
  return form;
}

Range<Form> compile_forms(Graph& graph, Elaborator& elaborator, ScopeWriter& writer, const Declaration& instruction,
                          Opcode code) {
  return FormCompiler(graph, elaborator, writer, instruction).run(code);
}

Location compile_location(Program& program, const Declaration& declaration) {
  const LocationSyntax& syntax = declaration.location;
  const Declaration* file = syntax.file.text.empty() ? &declaration : program.names.place(syntax.file.text);
  if (!file || file->kind != Declaration::Location)
    fail(syntax.file.site, "there is no location '{}'{}", syntax.file.text,
         program.names.suggest_place(syntax.file.text));
  auto number = [&](const Syntax* written, std::int64_t low, std::int64_t high) {
    return written ? program.number(*written, low, high) : low;
  };
  const std::int64_t bits = number(syntax.bits, 1, UINT16_MAX);
  return {.name = program.text(declaration.name.text),
          .unit_bits = std::uint16_t(bits),
          .max_bits = std::uint16_t(number(syntax.upto, bits, UINT16_MAX)),
          .max_alignment = std::uint8_t(number(syntax.align, 1, 128)),
          .file = LocationId(position(program.names.locations, file)),
          .registers_per_unit = std::uint8_t(number(syntax.registers, 1, 128)),
          .uniform = syntax.uniform,
          .uses_port = declaration.uses_port,
          .opaque = syntax.opaque};
}

} // namespace egc::language
