#include "rules/language/terms.h"

#include "core/error.h"
#include "rules/static_text.h"
#include "rules/statics.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::language {

using enum StaticKind;

namespace {
constexpr unsigned max_size = 4096;
}

Term Terms::intern(Entry entry) {
  const Static& node = entry.node;
  const auto [found, is_new] = known_.try_emplace(
      {node.value, std::uint64_t(node.a) << 32 | node.b, std::uint64_t(node.c) << 8 | unsigned(node.kind)},
      entries_.size());
  if (is_new) entries_.push_back(entry);
  return found->second;
}

Term Terms::leaf(StaticKind kind, std::int64_t value) {
  const unsigned leaves = kind == Literal     ? 0
                          : kind == Variable  ? Variables
                          : kind == Setting   ? Settings
                          : kind == hole_kind ? Holes
                                              : Facts;
  return intern({{.value = value, .kind = kind}, std::uint8_t(leaves)});
}

std::optional<std::int64_t> Terms::value(Term term) const {
  const Static& node = entries_[term].node;
  return node.kind == Literal ? std::optional(node.value) : std::nullopt;
}

Term Terms::truth(Term term) {
  const StaticKind kind = (*this)[term].kind;
  const bool is_condition =
      (kind >= StaticKind::Eq && kind <= Either) || kind == Not || (kind >= Uniform && kind <= IsConstant);
  return is_condition ? term : make(StaticKind::Ne, term, literal(0));
}

/// What an operation comes to by an identity, if there is one. A commutative one has its literal second.
Term Terms::fold(StaticKind kind, Term a, Term b) {
  const auto right = value(b);
  switch (kind) {
  case StaticKind::Sub: return a == b ? literal(0) : right == 0 ? a : no_term;
  case StaticKind::Add:
  case StaticKind::Shl:
  case Shr:
  case StaticKind::Or:
  case StaticKind::Xor: return right == 0 ? a : no_term;
  case StaticKind::Mul: return right == 1 ? a : right == 0 ? b : no_term;
  case Div: return right == 1 ? a : no_term;
  case Min:
  case Max: return a == b ? a : no_term;
  case Both: return !right ? no_term : *right ? truth(a) : b;
  case Either: return !right ? no_term : *right ? literal(1) : truth(a);
  default: return no_term;
  }
}

Term Terms::make(StaticKind kind, Term a, Term b, Term c) {
  if (kind == Choose) {
    if (const auto condition = value(a)) return *condition ? b : c;
    if (b == c) return b;
  } else if (value(a) && (b == no_term || value(b))) {
    return literal(apply_static(kind, *value(a), b == no_term ? 0 : *value(b)));
  } else if (b != no_term) {
    static constexpr StaticKind commutative[] = {StaticKind::Add,
                                                 StaticKind::Mul,
                                                 StaticKind::And,
                                                 StaticKind::Or,
                                                 StaticKind::Xor,
                                                 StaticKind::Eq,
                                                 StaticKind::Ne,
                                                 Min,
                                                 Max};
    const bool ordered = llvm::is_contained(commutative, kind);
    if (value(a) ? ordered || kind == Both || kind == Either : ordered && !value(b) && a > b) std::swap(a, b);
    if (const Term folded = fold(kind, a, b); folded != no_term) return folded;
  }
  Entry entry{{0, a, b, c, kind}};
  for (const Term operand : {a, b, c}) {
    if (operand == no_term) continue;
    entry.leaves |= entries_[operand].leaves;
    entry.size += entries_[operand].size;
  }
  if (entry.size > max_size) throw Error("a static expression here has more than {} parts", max_size);
  return intern(entry);
}

Term Terms::rewrite(Term term, unsigned leaves, llvm::function_ref<Term(const Static&)> replace) {
  if (term == no_term || !has(term, leaves)) return term;
  const Static node = (*this)[term];
  if (node.a == no_term) return replace(node);
  const Term a = rewrite(node.a, leaves, replace), b = rewrite(node.b, leaves, replace);
  return make(node.kind, a, b, rewrite(node.c, leaves, replace));
}

Term Terms::substitute(Term term, std::span<const Term> variables) {
  return rewrite(term, Variables, [&](const Static& variable) { return variables[variable.value]; });
}

std::string Terms::print(Term term, std::span<const std::string> variables) const {
  const auto name_of = [&](const Static& leaf) { return leaf.kind == Variable ? variables[leaf.value] : "?"; };
  return StaticPrinter{[&](Term part) { return (*this)[part]; }, name_of}.operand(term);
}

StaticId Terms::publish(Term term, LibraryDraft& draft) {
  if (term == no_term) return no_static;
  if (entries_[term].published == no_static) {
    Static node = (*this)[term];
    for (StaticId* operand : {&node.a, &node.b, &node.c}) *operand = publish(*operand, draft);
    entries_[term].published = draft.statics.size();
    draft.statics.push_back(node);
  }
  return entries_[term].published;
}

} // namespace egc::language
