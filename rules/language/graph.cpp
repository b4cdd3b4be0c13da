#include "rules/language/graph.h"

#include <bit>

namespace egc::language {

namespace {

constexpr unsigned max_nodes = 100'000, max_depth = 1000;

void check_arity(const Symbol& symbol, const Application& application, std::size_t arity) {
  if (application.operands.size() != arity)
    fail(application.site, "'{}' takes {} operand{}, not {}", symbol.name, arity, arity == 1 ? "" : "s",
         application.operands.size());
}

void check_suffix(const Symbol& symbol, Site site, std::string_view word, Term written, bool wanted) {
  if ((written != no_term) != wanted) fail(site, "'{}' {} '{}'", symbol.name, wanted ? "needs" : "takes no", word);
}

} // namespace

NodeId Graph::add(Node node) {
  for (const NodeId operand : node.operands) node.depth = std::max<unsigned>(node.depth, nodes[operand].depth + 1);
  if (nodes.size() == max_nodes) fail(node.site, "this declaration has more than {} parts", max_nodes);
  if (node.depth > max_depth) fail(node.site, "this value nests more than {} deep", max_depth);
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

Item Graph::add_variable(std::string_view name, Type type, Site site) {
  variables.push_back({name, add({ExprKind::Variable, 0, std::uint32_t(variables.size()), type, site})});
  return value(variables.back().node);
}

Term Graph::integer(const Item& item) const {
  if (!item.is_integer()) fail(item.site, "expected a static integer");
  return item.term;
}

Item Graph::read_as(const Item& item, Type type, Inference::Match match) {
  if (item.is_integer()) return value(add({ExprKind::Literal, 0, item.term, type, item.site}));
  if (item.kind == Item::Operation) fail(item.site, "'{}' needs operands", item.symbol->name);
  if (item.kind != Item::Value) fail(item.site, "expected a value, found a type");
  inference.require(item.type, type, match, item.site);
  Item read = item;
  read.type = type;
  return read;
}

void Graph::type_first_operand(Application& application, llvm::function_ref<bool(unsigned)> is_state) {
  if (!application.type) return;
  for (unsigned i = 0; i < application.operands.size(); ++i) {
    if (is_state(i)) continue;
    application.operands[i] = read_as(application.operands[i], *application.type);
    return;
  }
  fail(application.site, "there is no operand for this type");
}

Item Graph::make(Opcode op, Type type, Site site, std::initializer_list<Term> parameters,
                 std::initializer_list<Item> operands) {
  Node node{.op = op, .type = type, .site = site, .parameters = parameters};
  for (const Item& operand : operands) node.operands.push_back(operand.node);
  return value(add(std::move(node)));
}

Item Graph::apply(Primitive code, std::initializer_list<Item> operands, Site site) {
  Application application{site, operands};
  return primitive(code, application);
}

Item Graph::apply(const Symbol& symbol, Application application) {
  const bool is_sugar = symbol.kind > Symbol::Operation;
  const auto code = is_sugar ? Slice : symbol.kind == Symbol::Operation ? Argument : Primitive(symbol.index);
  const Shape shape = describe(code).shape;
  const Site site = application.site;
  check_suffix(symbol, site, "at", application.at, symbol.kind == Symbol::Extract || (code == Slice && !is_sugar));
  check_suffix(symbol, site, "align", application.align, shape == Shape::Access);
  check_suffix(symbol, site, "space", application.space, shape == Shape::Access);
  if (symbol.kind == Symbol::Operation) return operation(symbol, application);

  if (!application.parameters.empty()) fail(site, "'{}' takes no parameters", symbol.name);
  if (code != Concat || application.operands.size() < 2) check_arity(symbol, application, describe(code).arity);
  if (shape != Shape::Access && shape != Shape::Select) type_first_operand(application, [](unsigned) { return false; });
  if (symbol.kind == Symbol::Swapped) std::swap(application.operands[0], application.operands[1]);
  if (symbol.kind == Symbol::Trunc) application.at = terms.literal(0);
  if (symbol.kind == Symbol::Bitcast || symbol.kind == Symbol::Extract) {
    const Item whole = as_value(application.operands[0]);
    const Type to = application.to ? *application.to : inference.fresh_type();
    if (symbol.kind == Symbol::Bitcast) return read_as(whole, to, Inference::Size);
    return make(Slice, to, site, {terms.literal(1), terms.bits(whole.type), terms.bits(to), application.at}, {whole});
  }
  const Item result = primitive(code, application);
  nodes[result.node].optional = symbol.kind == Symbol::OptionalAdd;
  return application.to ? read_as(result, *application.to) : result;
}

Item Graph::primitive(Primitive code, Application& application) {
  const Shape shape = describe(code).shape;
  const Site site = application.site;
  auto& in = application.operands;
  switch (shape) {
  case Shape::Select: return select(application);
  case Shape::Slice:
  case Shape::Cast: return cast(code, application);
  case Shape::Access: return access(code, application);
  case Shape::Concat: return join(in, site);
  default: break;
  }
  const auto typed = std::ranges::find(in, Item::Value, &Item::kind);
  const Type type = application.type ? *application.type : typed != in.end() ? typed->type : inference.fresh_type();
  // With no type written, operands that differ in their lanes leave it unclear which lanes are meant.
  const bool lenient = application.type || shape == Shape::Bitwise;
  for (Item& operand : in) operand = read_as(operand, type, lenient ? Inference::Similar : Inference::Exact);
  switch (shape) {
  case Shape::Leaf: return make(code, type, site, {terms.bits(type)}, {});
  case Shape::Same: return make(code, type, site, {terms.bits(type)}, {in[0]});
  case Shape::Bitwise: return make(code, type, site, {terms.bits(type)}, {in[0], in[1]});
  case Shape::Unary: return make(code, type, site, {type.lanes, type.width}, {in[0]});
  case Shape::Ternary: return make(code, type, site, {type.lanes, type.width}, {in[0], in[1], in[2]});
  case Shape::Compare:
    return make(code, {type.lanes, terms.literal(1)}, site, {type.lanes, type.width}, {in[0], in[1]});
  default: return make(code, type, site, {type.lanes, type.width}, {in[0], in[1]});
  }
}

Item Graph::select(Application& application) {
  auto& in = application.operands;
  const Type arms = application.type ? *application.type : inference.fresh_type();
  const Item a = read_as(in[1], arms), b = read_as(in[2], arms);
  // A static condition is one bit.
  const Type read = {in[0].is_integer() ? terms.literal(1) : inference.fresh(), inference.fresh()};
  const Item condition = read_as(in[0], {read.lanes, terms.literal(1)});
  const bool picks_whole = terms.value(inference.resolve(read.lanes)) == 1;
  inference.require(arms, read, picks_whole ? Inference::Size : Inference::Similar, in[1].site);
  return make(Select, arms, application.site, {read.lanes, read.width}, {condition, a, b});
}

Item Graph::cast(Primitive code, Application& application) {
  Type to = application.to ? *application.to : inference.fresh_type();
  const Type from = {to.lanes, inference.fresh()};
  const Item operand = read_as(application.operands[0], from, application.type ? Inference::Exact : Inference::Similar);
  if (code != Slice) return make(code, to, application.site, {to.lanes, from.width, to.width}, {operand});
  return make(code, to, application.site, {to.lanes, from.width, to.width, application.at}, {operand});
}

Item Graph::access(Primitive code, Application& application) {
  const auto& in = application.operands;
  const Type type = application.type ? *application.type : inference.fresh_type();
  const Item state = read_as(in[0], terms.state(), Inference::Exact), address = as_value(in[1]);
  Node node{.op = code,
            .type = code == Load ? type : terms.state(),
            .site = application.site,
            .parameters = {terms.bits(type), terms.bits(address.type), application.align, application.space},
            .operands = {state.node, address.node}};
  for (const Item& operand : llvm::drop_begin(in, 2)) node.operands.push_back(read_as(operand, type).node);
  return value(add(std::move(node)));
}

Item Graph::join(std::span<const Item> parts, Site site) {
  if (parts.size() == 1) return as_value(parts[0]);
  const std::size_t half = std::bit_ceil(parts.size()) / 2;
  const Item low = join(parts.first(half), site), high = join(parts.subspan(half), site);
  const Term low_bits = terms.bits(low.type), high_bits = terms.bits(high.type);
  return make(Concat, terms.scalar(terms.make(StaticKind::Add, low_bits, high_bits)), site, {low_bits, high_bits},
              {low, high});
}

Item Graph::operation(const Symbol& symbol, Application& application) {
  const Signature& signature = program.signature(symbol.index, application.site);
  check_arity(symbol, application, signature.operands.size());
  Node node{.op = Opcode(symbol.index), .site = application.site};
  for (const Item& parameter : application.parameters) {
    if (parameter.kind == Item::TypeName)
      node.parameters.append({parameter.type.lanes, parameter.type.width});
    else
      node.parameters.push_back(integer(parameter));
  }
  const std::size_t count = signature.variables.names.size();
  if (node.parameters.size() > count) fail(application.site, "'{}' has only {} parameters", symbol.name, count);
  while (node.parameters.size() < count) node.parameters.push_back(inference.fresh());
  auto instantiate = [&](Type type) -> Type {
    return {terms.substitute(type.lanes, node.parameters), terms.substitute(type.width, node.parameters)};
  };

  type_first_operand(application, [&](unsigned i) { return signature.operands[i] == terms.state(); });
  for (const auto [i, declared] : llvm::enumerate(signature.operands)) {
    const bool repeats_lanes = i > 0 && declared == signature.operands[0] && !terms.value(declared.lanes) &&
                               !terms.value(declared.width) && !application.type && application.parameters.empty();
    const auto match = repeats_lanes || declared == terms.state() ? Inference::Exact : Inference::Similar;
    node.operands.push_back(read_as(application.operands[i], instantiate(declared), match).node);
  }
  node.type = instantiate(signature.results[0].type);
  const Item result = value(add(std::move(node)));
  return application.to ? read_as(result, *application.to) : result;
}

std::span<const Signature::Result> Graph::results(const Item& item) {
  if (item.kind != Item::Value || nodes[item.node].kind != ExprKind::Apply || nodes[item.node].op < primitive_count)
    fail(item.site, "only an instruction has several results");
  return program.signature(nodes[item.node].op, item.site).results;
}

Item Graph::result(const Item& item, unsigned index) {
  const Type declared = results(item)[index].type;
  Node node = nodes[item.node];
  node.index = index;
  node.type = {terms.substitute(declared.lanes, node.parameters), terms.substitute(declared.width, node.parameters)};
  return value(add(std::move(node)));
}

void Graph::walk(NodeId root, llvm::function_ref<void(const Node&)> visit) const {
  std::vector<bool> used(root + 1);
  used[root] = true;
  for (NodeId id = root + 1; id-- > 0;) {
    if (!used[id]) continue;
    visit(nodes[id]);
    for (const NodeId operand : nodes[id].operands) used[operand] = true;
  }
}

} // namespace egc::language
