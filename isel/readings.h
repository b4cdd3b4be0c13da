#pragma once

#include "isel/target.h"
#include "isel/variant.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace egc {

/// A form with modifiers that a line of assembly might be, and the types of the operands that the line would show.
struct Reading {
  struct Type {
    unsigned lanes, width;
  };
  FormId form;
  Operator op;
  Variant variant;
  llvm::SmallVector<Type, 4> inputs, results;
};

/// Proposes sets of modifiers for a line, from those whose texts occur in it.
class Readings {
public:
  using Test = llvm::function_ref<bool(const Reading&)>;

  explicit Readings(const Target& target);

  /// Tries readings until one passes. An input comes bare first, so that "-1" is a number; a result comes bare last,
  /// since a modifier with no text may say what becomes of the rest of its register.
  bool any(FormId form, const Operator& op, llvm::StringRef line, Test test) const;

private:
  Reading bare(FormId form, const Operator& op) const;
  bool could_show(const Reading& modifier, FormId form, unsigned operand, llvm::StringRef line) const;
  bool any_modifier(const Reading& base, unsigned operand, llvm::StringRef line, Test then) const;
  bool any_from_input(const Reading& base, unsigned input, llvm::StringRef line, Test test) const;
  bool any_result(const Reading& base, llvm::StringRef line, Test test) const;

  const Library& library_;
  std::vector<Reading> modifiers_;
};

} // namespace egc
