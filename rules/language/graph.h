#pragma once

#include "rules/language/program.h"

#include <llvm/ADT/SmallVector.h>

namespace egc::language {

using NodeId = std::uint32_t;
constexpr NodeId no_node = ~0U;

/// An Expr whose sizes may still have holes.
struct Node {
  ExprKind kind = ExprKind::Apply;
  Opcode op = 0;
  std::uint32_t index = 0; // As in an Expr, but a literal's is a Term.
  Type type;
  Site site;
  llvm::SmallVector<Term, 4> parameters;
  llvm::SmallVector<NodeId, 4> operands;
  bool optional = false;    // Written `add?`.
  bool conjunction = false; // Written `&&`, or a literal that is a static condition.
  std::uint16_t depth = 0;
};

/// What an expression comes to.
struct Item {
  enum Kind : std::uint8_t {
    Integer,   // `term`
    Value,     // `node`, read as `type`
    TypeName,  // `type`
    Open,      // A def's variable: `term` or `type`, as it is used
    Operation, // `symbol`
  };
  Kind kind = Integer;
  Site site;
  Term term = no_term;
  NodeId node = no_node;
  Type type;
  const Symbol* symbol = nullptr;

  bool is_integer() const { return kind == Integer || kind == Open; }
};

struct Application {
  Site site;
  llvm::SmallVector<Item, 4> operands;
  std::vector<Item> parameters;
  std::optional<Type> type, to;
  Term at = no_term, align = no_term, space = no_term;
};

/// The variables and values of one declaration, and the typing of each way to build a value.
class Graph {
public:
  struct Variable {
    std::string_view name;
    NodeId node;
    bool is_constant() const { return name.starts_with('#'); }
  };

  explicit Graph(Program& program) : program(program), terms(program.terms), inference(terms, statics) {}

  NodeId add(Node node);
  Item value(NodeId node) const { return {Item::Value, nodes[node].site, no_term, node, nodes[node].type}; }
  Item add_variable(std::string_view name, Type type, Site site);
  Term integer(const Item& item) const;
  /// The value of an item as a type. An integer fills each lane.
  Item read_as(const Item& item, Type type, Inference::Match match = Inference::Similar);
  Item as_value(const Item& item) { return item.kind == Item::Value ? item : read_as(item, inference.fresh_type()); }
  /// Gives the application's type to its first operand that is not a state.
  void type_first_operand(Application& application, llvm::function_ref<bool(unsigned)> is_state);

  /// Applies a primitive, sugar for one, an op or an instruction.
  Item apply(const Symbol& symbol, Application application);
  Item apply(Primitive code, std::initializer_list<Item> operands, Site site);
  /// The concatenation of values, first lowest, as a balanced tree.
  Item join(std::span<const Item> parts, Site site);
  /// Another result of the application that `item` is a result of.
  Item result(const Item& item, unsigned index);
  std::span<const Signature::Result> results(const Item& item);
  /// Calls `visit` once on each node that `root` uses, and on itself.
  void walk(NodeId root, llvm::function_ref<void(const Node&)> visit) const;

  Program& program;
  Terms& terms;
  StaticVariables statics;
  std::vector<Term> chosen; // By static variable.
  std::vector<Site> static_sites;
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  Inference inference;

private:
  Item make(Opcode op, Type type, Site site, std::initializer_list<Term> parameters,
            std::initializer_list<Item> operands);
  Item primitive(Primitive code, Application& application);
  Item select(Application& application);
  Item cast(Primitive code, Application& application);
  Item access(Primitive code, Application& application);
  Item operation(const Symbol& symbol, Application& application);
};

} // namespace egc::language
