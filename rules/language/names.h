#pragma once

#include "rules/language/syntax.h"

#include <llvm/ADT/StringMap.h>

namespace egc::language {

/// What a name in an expression stands for, when no variable hides it.
struct Symbol {
  enum Kind : std::uint8_t {
    Primitive, // `index` is its opcode, as for the next three
    Swapped,   // A comparison with its operands exchanged
    OptionalAdd,
    Operation,
    Trunc,
    Extract,
    Bitcast,
    Def,
    Setting,  // `index` is among the settings
    Function, // `index` is a StaticKind
    Measure,  // lanes, width or bits
    Known,    // `index` is an ExprKind
  };
  Kind kind = Primitive;
  std::uint32_t index = 0;
  std::string_view name;
  const Declaration* declaration = nullptr;

  /// Whether operands may follow it without parentheses.
  bool takes_operands() const;
  /// Whether it needs a `to`, `at` or `space` after its operands.
  bool needs_suffix() const;
};

/// The names that all files share. Expressions, sets and places each have their own.
class Names {
public:
  Names();
  void declare(const Declaration& declaration, const Diagnostics& diagnostics);

  const Symbol* symbol(std::string_view name) const;
  /// A set or a group.
  const Declaration* collection(std::string_view name) const { return collections_.lookup(name); }
  /// A location, an immediate, a kind of modifier or a list of them.
  const Declaration* place(std::string_view name) const { return places_.lookup(name); }
  /// A member of a group, where a comparison may be just its predicate.
  const Symbol* operation(std::string_view name) const;

  /// For a word that is no name: ends its message with the likeliest name of an expression or a set, or of a place.
  std::string suggest_name(std::string_view word, std::vector<std::string_view> locals = {}) const;
  std::string suggest_place(std::string_view word) const;

  std::vector<std::string_view> templates;
  /// In the order of their indices in the library; `operations` start after the primitives.
  std::vector<const Declaration*> operations, settings, locations, immediates, modifiers;

private:
  void add(std::string_view name, Symbol::Kind kind, unsigned index = 0, const Declaration* declaration = nullptr);

  llvm::StringMap<Symbol> symbols_;
  llvm::StringMap<const Declaration*> collections_, places_;
};

} // namespace egc::language
