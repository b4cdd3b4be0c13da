#pragma once

#include "rules/library.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc::language {

/// A static expression while it is being compiled. Equal ones have one number.
using Term = std::uint32_t;
constexpr Term no_term = no_static;

struct Type {
  Term lanes = no_term, width = no_term;
  bool operator==(const Type&) const = default;
};

/// A size that inference has yet to find; `value` numbers it within its declaration.
constexpr auto hole_kind = StaticKind(255);

/// Builds static expressions, folded and shared, and copies the finished ones into a library.
class Terms {
public:
  enum Leaves : std::uint8_t { Variables = 1, Settings = 2, Facts = 4, Holes = 8 };

  Term leaf(StaticKind kind, std::int64_t value);
  Term literal(std::int64_t value) { return leaf(StaticKind::Literal, value); }
  Term make(StaticKind kind, Term a, Term b = no_term, Term c = no_term);
  Term bits(Type type) { return make(StaticKind::Mul, type.lanes, type.width); }
  /// 1 if the term is not 0.
  Term truth(Term term);
  Type scalar(Term width) { return {literal(1), width}; }
  Type state() { return scalar(literal(0)); }

  Static operator[](Term term) const { return entries_[term].node; }
  bool has(Term term, unsigned leaves) const { return entries_[term].leaves & leaves; }
  std::optional<std::int64_t> value(Term term) const;

  /// Replaces each leaf of the given kinds.
  Term rewrite(Term term, unsigned leaves, llvm::function_ref<Term(const Static&)> replace);
  Term substitute(Term term, std::span<const Term> variables);
  std::string print(Term term, std::span<const std::string> variables) const;
  StaticId publish(Term term, LibraryDraft& draft);

private:
  struct Entry {
    Static node;
    std::uint8_t leaves = 0;
    std::uint32_t size = 1; // As a tree.
    StaticId published = no_static;
  };
  Term intern(Entry entry);
  Term fold(StaticKind kind, Term a, Term b);

  std::vector<Entry> entries_;
  llvm::DenseMap<std::tuple<std::int64_t, std::uint64_t, std::uint64_t>, Term> known_;
};

} // namespace egc::language
