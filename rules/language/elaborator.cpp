#include "rules/language/elaborator.h"

#include "rules/language/spelling.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::language {

namespace {

constexpr unsigned max_depth = 400, max_steps = 1'000'000;

std::int64_t parse_number(llvm::StringRef text, Site site) {
  const unsigned radix = text.consume_front_insensitive("0x") ? 16 : text.consume_front("0b") ? 2 : 10;
  std::uint64_t value = 0;
  if (text.getAsInteger(radix, value)) fail(site, "this is not an integer of at most 64 bits");
  return value;
}

bool has_sigil(std::string_view name) {
  return name.starts_with('%') || name.starts_with('#');
}

/// Any two names of one letter are close, so only the sigil of such a name may be the slip.
std::string variable_suggestion(std::string_view name, std::vector<std::string_view> names) {
  if (name.size() == 2) std::erase_if(names, [&](std::string_view other) { return other.substr(1) != name.substr(1); });
  return suggestion(name, names);
}

} // namespace

Elaborator::Entry* Elaborator::Frame::find(std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found == entries.end() ? nullptr : found;
}

std::vector<std::string_view> Elaborator::Frame::names() const {
  std::vector<std::string_view> all = parent ? parent->names() : std::vector<std::string_view>();
  for (const Entry& entry : entries) all.push_back(entry.name);
  return all;
}

void Elaborator::bind(Frame& frame, const Word& name, Item item, const Assignment* waiting) {
  if (frame.find(name.text)) fail(frame.site(name.site), "'{}' is already a name here", name.text);
  frame.entries.push_back({name.text, item, waiting});
}

void Elaborator::declare_generics(const Declaration& declaration, std::span<const Symbol* const> operations) {
  auto add = [&](const Generic& generic, std::string_view suffix, const SyntaxList& members) {
    graph_.statics.names.push_back(std::string(generic.name.text).append(suffix));
    graph_.statics.values.push_back(program_.integers(members));
    graph_.static_sites.push_back(generic.name.site);
    graph_.chosen.push_back(no_term);
    return terms_.leaf(StaticKind::Variable, graph_.chosen.size() - 1);
  };
  for (const Generic& generic : declaration.generics) {
    const auto& [name, site] = generic.name;
    if (generic.chosen && generic.kind != Generic::Integer) fail(site, "only an integer variable can be given a value");
    Item item;
    switch (generic.kind) {
    case Generic::Open: fail(site, "'{0}' needs a set of values, as in '{0}: 8|16|32'", name);
    case Generic::Integer: item.term = add(generic, "", generic.values); break;
    case Generic::Type:
      item = {.kind = Item::TypeName,
              .type = {add(generic, ".lanes", generic.values), add(generic, ".width", generic.widths)}};
      break;
    case Generic::Operation:
      if (operations.empty()) fail(site, "only a rule's variables can range over operations");
      item = {.kind = Item::Operation, .symbol = operations.front()};
      operations = operations.subspan(1);
      break;
    }
    bind(root_, generic.name, item);
  }
  for (const Generic& generic : declaration.generics)
    if (generic.chosen)
      graph_.chosen[terms_[root_.find(generic.name.text)->item.term].value] = integer(*generic.chosen);
}

void Elaborator::declare_operands(const Declaration& declaration) {
  for (const Parameter& parameter : declaration.parameters) {
    const auto& [name, site] = parameter.name;
    if (!parameter.type || !has_sigil(name)) fail(site, "expected an operand with its type, as in 'i32 %a'");
    bind(root_, parameter.name, graph_.add_variable(name, type(*parameter.type), site));
  }
}

void Elaborator::declare_assignments(const Declaration& declaration, Frame& frame) {
  for (const Assignment& assignment : declaration.assignments)
    for (const Word& name : assignment.names)
      if (name.text != "_" && name.text != "%_") bind(frame, name, {.site = name.site}, &assignment);
}

bool Elaborator::declare_type(std::string_view name, Type type) {
  Entry* entry = root_.find(name);
  if (!entry || !entry->waiting) return false;
  entry->declared = type;
  return true;
}

void Elaborator::evaluate_assignments() {
  for (Entry& entry : root_.entries) force(entry, root_, entry.item.site);
}

void Elaborator::force(Entry& entry, Frame& frame, Site use) {
  if (!entry.waiting) return;
  if (entry.busy) fail(use, "'{}' is defined in terms of itself", entry.name);
  entry.busy = true;
  const Assignment& assignment = *entry.waiting;
  const Item value = evaluate(*assignment.value, frame); // May move `entry`, by adding a pattern's variables.
  const std::size_t count = assignment.names.size();
  if (count > 1 && count > graph_.results(value).size())
    fail(value.site, "this has {} results, not {}", graph_.results(value).size(), count);
  for (const auto [index, name] : llvm::enumerate(assignment.names)) {
    Entry* bound = frame.find(name.text);
    if (!bound) continue;
    const Item item = index == 0 ? value : graph_.result(value, index);
    bound->item = bound->declared ? graph_.read_as(item, *bound->declared) : item;
    bound->waiting = nullptr;
  }
}

std::optional<Item> Elaborator::local(std::string_view name, Site site, Frame& frame) {
  for (Frame* scope = &frame; scope; scope = scope->parent) {
    Entry* entry = scope->find(name);
    if (!entry) continue;
    if (!entry->waiting) return entry->item;
    force(*entry, *scope, site);
    return scope->find(name)->item;
  }
  return {};
}

Item Elaborator::named(std::string_view name, Site site, Frame& frame) {
  if (const auto item = local(name, site, frame)) return *item;
  if (has_sigil(name)) {
    if (!in_pattern_ || frame.use) fail(site, "'{}' is not defined{}", name, variable_suggestion(name, frame.names()));
    bind(root_, {name, site}, graph_.add_variable(name, graph_.inference.fresh_type(), site));
    return root_.entries.back().item;
  }
  if (name == "mem") return {.kind = Item::TypeName, .type = terms_.state()};
  const Symbol* symbol = program_.names.symbol(name);
  if (!symbol) fail(site, "'{}' is not defined{}", name, program_.names.suggest_name(name, frame.names()));
  if (symbol->declaration && !symbol->declaration->parsed) throw Fault{};
  const bool is_whole = symbol->declaration ? symbol->declaration->parameters.empty() : name == "undef";
  return is_whole ? call(*symbol, {site}) : Item{.kind = Item::Operation, .symbol = symbol};
}

Item Elaborator::pattern(const Syntax& syntax) {
  const llvm::SaveAndRestore in_pattern(in_pattern_, true);
  return evaluate(syntax);
}

Item Elaborator::evaluate(const Syntax& syntax, Frame& frame) {
  const Site site = frame.site(syntax.site);
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  if (depth_ > max_depth) fail(site, "this nests more than {} deep; does a def use itself?", max_depth);
  if (++steps_ > max_steps) fail(site, "this declaration takes more than {} steps to expand", max_steps);
  Item item = compute(syntax, site, frame);
  item.site = site;
  return item;
}

Type Elaborator::type(const Syntax& syntax, Frame& frame) {
  const Item item = evaluate(syntax, frame);
  if (item.kind != Item::TypeName && item.kind != Item::Open) fail(item.site, "expected a type");
  return item.type;
}

Item Elaborator::compute(const Syntax& syntax, Site site, Frame& frame) {
  auto operand = [&](unsigned i) { return evaluate(*syntax.operands[i], frame); };
  auto size = [&](unsigned i) {
    const Term term = graph_.integer(operand(i));
    if (terms_.value(term).value_or(1) < 1) fail(site, "a size must be at least 1, not {}", *terms_.value(term));
    return term;
  };
  switch (syntax.kind) {
  case Syntax::Number: return integer_item(terms_.literal(parse_number(syntax.text, site)));
  case Syntax::Name: return named(syntax.text, site, frame);
  case Syntax::Apply: return application(syntax, site, frame);
  case Syntax::Operator: {
    const Item left = operand(0);
    return syntax.operands.size() == 1 ? prefix(syntax.text, left, site) : infix(syntax.text, left, operand(1), site);
  }
  case Syntax::Choose: return choose(syntax, site, frame);
  case Syntax::Typed: {
    const Item value = operand(0);
    return graph_.read_as(value, type(*syntax.type, frame));
  }
  case Syntax::Each: return each(syntax, site, frame);
  case Syntax::ResultOf: {
    const Item value = operand(0);
    for (const auto [index, result] : llvm::enumerate(graph_.results(value)))
      if (result.name.substr(1) == syntax.text) return graph_.result(value, index);
    fail(site, "there is no result '%{}'", syntax.text);
  }
  case Syntax::IntegerType: return {.kind = Item::TypeName, .type = terms_.scalar(size(0))};
  case Syntax::VectorType: {
    const Type element = type(*syntax.operands[1], frame);
    return {.kind = Item::TypeName, .type = {terms_.make(StaticKind::Mul, size(0), element.lanes), element.width}};
  }
  default: fail(site, "an interval can stand only in a set");
  }
}

Item Elaborator::each(const Syntax& syntax, Site site, Frame& frame) {
  const Item written = evaluate(*syntax.operands[0], frame);
  const std::int64_t count = terms_.value(graph_.inference.resolve(graph_.integer(written))).value_or(0);
  if (count < 1 || count > 256) fail(written.site, "'each' needs a fixed count, from 1 to 256");
  const Type lane = graph_.inference.fresh_type();
  std::vector<Item> lanes;
  for (std::int64_t i = 0; i < count; ++i) {
    Frame inner{&frame, frame.use, {{syntax.text, integer_item(terms_.literal(i))}}};
    lanes.push_back(graph_.read_as(evaluate(*syntax.operands[1], inner), lane));
  }
  Item whole = graph_.join(lanes, site);
  whole.type = {terms_.make(StaticKind::Mul, terms_.literal(count), lane.lanes), lane.width};
  return whole;
}

Item Elaborator::application(const Syntax& syntax, Site site, Frame& frame) {
  const Symbol* symbol = program_.names.symbol(syntax.text);
  const auto variable = local(syntax.text, site, frame);
  if (variable && variable->kind == Item::Operation) symbol = variable->symbol;
  if (!symbol && variable && (variable->kind == Item::TypeName || variable->kind == Item::Open) &&
      syntax.operands.size() == 1)
    return graph_.read_as(evaluate(*syntax.operands[0], frame), variable->type);
  if (!symbol)
    fail(site, "there is no operation, instruction or def '{}'{}", syntax.text,
         program_.names.suggest_name(syntax.text, frame.names()));

  Application application{site};
  for (const Syntax* operand : syntax.operands) application.operands.push_back(evaluate(*operand, frame));
  for (const Syntax* parameter : syntax.parameters)
    application.parameters.push_back(parameter->text == "_" ? integer_item(graph_.inference.fresh())
                                                            : evaluate(*parameter, frame));
  if (syntax.type) application.type = type(*syntax.type, frame);
  if (syntax.to) application.to = type(*syntax.to, frame);
  auto suffix = [&](const Syntax* written) { return written ? graph_.integer(evaluate(*written, frame)) : no_term; };
  application.at = suffix(syntax.at);
  application.align = suffix(syntax.align);
  application.space = suffix(syntax.space);
  // As in LLVM IR: `select i1 %c, i32 %a, i32 %b`.
  if (syntax.text == "select" && syntax.type && syntax.operands.size() == 3 &&
      syntax.operands[1]->kind == Syntax::Typed)
    application.operands[0] = graph_.read_as(application.operands[0], *std::exchange(application.type, {}));
  return call(*symbol, std::move(application));
}

Item Elaborator::call(const Symbol& symbol, Application application) {
  if (symbol.kind < Symbol::Def) return graph_.apply(symbol, std::move(application));
  if (application.at != no_term || application.align != no_term || application.space != no_term)
    fail(application.site, "'{}' takes no 'at', 'align' or 'space'", symbol.name);
  const std::optional<Type> to = application.to;
  const Site site = application.site;
  Item result =
      symbol.kind == Symbol::Def ? expand(*symbol.declaration, std::move(application)) : function(symbol, application);
  result.site = site;
  return to ? graph_.read_as(result, *to) : result;
}

Item Elaborator::expand(const Declaration& def, Application application) {
  if (!def.parsed) throw Fault{};
  const Site site = application.site;
  if (application.operands.size() != def.parameters.size())
    fail(site, "'{}' takes {} operands, not {}", def.name.text, def.parameters.size(), application.operands.size());
  if (application.parameters.size() > def.generics.size())
    fail(site, "'{}' has only {} parameters", def.name.text, def.generics.size());

  Frame frame{nullptr, program_.diagnostics.add_use(def.name.text, site)};
  Inference& inference = graph_.inference;
  for (const auto [i, generic] : llvm::enumerate(def.generics)) {
    if (generic.chosen) fail(frame.site(generic.name.site), "a def's variable cannot be given a value; use 'where'");
    bind(frame, generic.name,
         i < application.parameters.size()
             ? application.parameters[i]
             : Item{Item::Open, site, inference.fresh(), no_node, inference.fresh_type()});
  }
  graph_.type_first_operand(application, [&](unsigned i) {
    const Item& operand = application.operands[i];
    if (const Syntax* declared = def.parameters[i].type) return declared->text == "mem";
    return operand.kind == Item::Value && inference.resolve(operand.type) == terms_.state();
  });
  for (const auto [parameter, operand] : llvm::zip(def.parameters, application.operands))
    bind(frame, parameter.name, operand);
  declare_assignments(def, frame);
  for (const auto [parameter, operand] : llvm::zip(def.parameters, application.operands))
    if (parameter.type) frame.find(parameter.name.text)->item = graph_.read_as(operand, type(*parameter.type, frame));
  const Item result = evaluate(*def.body, frame);
  return def.results.empty() ? result : graph_.read_as(result, type(*def.results[0].type, frame));
}

Term Elaborator::condition(const SyntaxList& conditions) {
  Term all = no_term;
  for (const Syntax* condition : conditions) {
    const Item item = evaluate(*condition);
    if (!item.is_integer()) fail(item.site, "'when' must be static; a test of a constant's value belongs in 'if'");
    all = all == no_term ? item.term : terms_.make(StaticKind::Both, all, item.term);
  }
  return all;
}

Guards Elaborator::guards(const SyntaxList& conditions) {
  Guards guards{terms_.literal(1)};
  // The parts of a conjunction need not have the same lanes.
  auto add = [&](auto& self, const Syntax& condition) -> void {
    if (condition.kind != Syntax::Operator || condition.text != "&&")
      return add_guard(as_condition(evaluate(condition)).node, guards);
    for (const Syntax* part : condition.operands) self(self, *part);
  };
  for (const Syntax* condition : conditions) add(add, *condition);
  return guards;
}

void Elaborator::add_guard(NodeId id, Guards& guards) {
  const Node& node = graph_.nodes[id];
  if (++steps_ > max_steps) fail(node.site, "this declaration takes more than {} steps to expand", max_steps);
  if (node.kind == ExprKind::Literal && node.conjunction) {
    const bool was_pure = !terms_.has(guards.requirement, Terms::Settings | Terms::Facts);
    if (was_pure) guards.site = node.site;
    guards.requirement = terms_.make(StaticKind::Both, guards.requirement, node.index);
  } else if (node.conjunction) {
    for (const NodeId part : node.operands) add_guard(part, guards);
  } else {
    guards.values.push_back(id);
  }
}

} // namespace egc::language
