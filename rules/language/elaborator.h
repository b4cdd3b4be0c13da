#pragma once

#include "rules/language/graph.h"

namespace egc::language {

/// A condition, in the part that is static and the parts that are values.
struct Guards {
  Term requirement;
  Site site; // Of a static part.
  std::vector<NodeId> values;
};

/// Turns the expressions of one declaration into its graph, expanding defs on the way.
class Elaborator {
public:
  explicit Elaborator(Graph& graph) : graph_(graph), terms_(graph.terms), program_(graph.program) {}

  /// Declares the static variables. `operations` has a value for each operation variable.
  void declare_generics(const Declaration& declaration, std::span<const Symbol* const> operations = {});
  void declare_operands(const Declaration& declaration);
  /// The names are evaluated when they are first used, so that a pattern can use them too.
  void declare_assignments(const Declaration& declaration) { declare_assignments(declaration, root_); }
  /// Says what type an assigned name has; false if there is no such name.
  bool declare_type(std::string_view name, Type type);
  void evaluate_assignments();

  Item evaluate(const Syntax& syntax) { return evaluate(syntax, root_); }
  /// As `evaluate`, but an unknown `%name` or `#name` is a new variable.
  Item pattern(const Syntax& syntax);
  Item lookup(const Word& name) { return named(name.text, name.site, root_); }
  Term integer(const Syntax& syntax) { return graph_.integer(evaluate(syntax)); }
  Type type(const Syntax& syntax) { return type(syntax, root_); }
  /// All the conditions together, which must be static; no_term for none.
  Term condition(const SyntaxList& conditions);
  Guards guards(const SyntaxList& conditions);
  /// A static condition becomes a value, of one bit in each lane.
  Item as_condition(const Item& item);

private:
  struct Entry {
    std::string_view name;
    Item item;
    const Assignment* waiting = nullptr;
    bool busy = false;
    std::optional<Type> declared;
  };
  struct Frame {
    Frame* parent = nullptr;
    std::uint32_t use = 0; // Of the def that it belongs to.
    llvm::SmallVector<Entry, 6> entries;

    Entry* find(std::string_view name);
    std::vector<std::string_view> names() const;
    Site site(Site written) const { return use ? Site{written.place, use} : written; }
  };

  // elaborator.cpp
  void bind(Frame& frame, const Word& name, Item item, const Assignment* waiting = nullptr);
  void declare_assignments(const Declaration& declaration, Frame& frame);
  void force(Entry& entry, Frame& frame, Site use);
  std::optional<Item> local(std::string_view name, Site site, Frame& frame);
  Item named(std::string_view name, Site site, Frame& frame);
  Item evaluate(const Syntax& syntax, Frame& frame);
  Item compute(const Syntax& syntax, Site site, Frame& frame);
  Type type(const Syntax& syntax, Frame& frame);
  Item each(const Syntax& syntax, Site site, Frame& frame);
  Item application(const Syntax& syntax, Site site, Frame& frame);
  Item call(const Symbol& symbol, Application application);
  Item expand(const Declaration& def, Application application);
  void add_guard(NodeId node, Guards& guards);

  // operators.cpp
  Item prefix(std::string_view symbol, const Item& operand, Site site);
  Item infix(std::string_view symbol, Item left, Item right, Site site);
  Item choose(const Syntax& syntax, Site site, Frame& frame);
  Item function(const Symbol& symbol, const Application& application);
  Item measure(const Symbol& symbol, const Item& operand);
  Item fact(StaticKind kind, const Item& operand);
  static Item integer_item(Term term) { return {.term = term}; }

  Graph& graph_;
  Terms& terms_;
  Program& program_;
  Frame root_;
  bool in_pattern_ = false;
  unsigned depth_ = 0, steps_ = 0;
};

} // namespace egc::language
