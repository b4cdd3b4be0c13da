#include "rules/language/names.h"

#include "rules/language/keywords.h"
#include "rules/language/spelling.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::language {

bool Symbol::takes_operands() const {
  if (kind == Def) return !declaration->tokens.empty() && !declaration->tokens[0].is("=");
  return kind < Def && !(kind == Primitive && index == Undef);
}

bool Symbol::needs_suffix() const {
  if (kind != Primitive) return kind == Trunc || kind == Extract || kind == Bitcast;
  const Shape shape = describe(egc::Primitive(index)).shape;
  return shape == Shape::Cast || shape == Shape::Slice || shape == Shape::Access;
}

Names::Names() {
  for (unsigned code = Undef; code < Argument; ++code) add(describe(Primitive(code)).name, Symbol::Primitive, code);
  add("icmp ugt", Symbol::Swapped, Ult);
  add("icmp uge", Symbol::Swapped, Ule);
  add("icmp sgt", Symbol::Swapped, Slt);
  add("icmp sge", Symbol::Swapped, Sle);
  add("add?", Symbol::OptionalAdd, Add);
  add("trunc", Symbol::Trunc);
  add("extract", Symbol::Extract);
  add("bitcast", Symbol::Bitcast);
  using enum StaticKind;
  for (const auto& [name, kind] : {std::pair("min", Min),
                                   {"max", Max},
                                   {"ceil_pow2", CeilPow2},
                                   {"floor_pow2", FloorPow2},
                                   {"log2", Log2},
                                   {"uniform", Uniform},
                                   {"unwritten", Unwritten},
                                   {"constant", IsConstant}})
    add(name, Symbol::Function, unsigned(kind));
  for (const char* name : {"lanes", "width", "bits"}) add(name, Symbol::Measure);
  add("known_zero", Symbol::Known, unsigned(ExprKind::KnownZero));
  add("known_one", Symbol::Known, unsigned(ExprKind::KnownOne));
  add("known_signs", Symbol::Known, unsigned(ExprKind::KnownSigns));
}

void Names::add(std::string_view name, Symbol::Kind kind, unsigned index, const Declaration* declaration) {
  symbols_[name] = {kind, index, name, declaration};
}

const Symbol* Names::symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

const Symbol* Names::operation(std::string_view name) const {
  const Symbol* found = symbol(name);
  if (!found) found = symbol(fmt::format("icmp {}", name));
  return found && found->takes_operands() ? found : nullptr;
}

std::string Names::suggest_name(std::string_view word, std::vector<std::string_view> locals) const {
  llvm::append_range(locals, symbols_.keys());
  llvm::append_range(locals, collections_.keys());
  llvm::append_range(locals, type_words);
  return suggestion(word, locals);
}

std::string Names::suggest_place(std::string_view word) const {
  return suggestion(word, std::vector<std::string_view>(places_.keys().begin(), places_.keys().end()));
}

void Names::declare(const Declaration& declaration, const Diagnostics& diagnostics) {
  const auto [name, site] = declaration.name;
  auto refuse_second = [&](const Declaration* first) {
    if (first)
      fail(declaration.name.site, "'{}' is already declared at {}", declaration.name.text,
           diagnostics.describe(diagnostics.outermost(first->name.site)));
  };
  auto enlist = [&](std::vector<const Declaration*>& list, std::size_t limit, std::string_view what) {
    if (list.size() == limit) fail(declaration.name.site, "there can be at most {} {}", limit, what);
    list.push_back(&declaration);
    return list.size() - 1;
  };
  switch (declaration.kind) {
  case Declaration::Rule:
  case Declaration::Test:
  case Declaration::Cost: return;
  case Declaration::Set:
  case Declaration::Group:
    refuse_second(collection(name));
    collections_[name] = &declaration;
    return;
  case Declaration::Location:
  case Declaration::Immediate:
  case Declaration::Modifier:
  case Declaration::Operands:
    refuse_second(place(name));
    if (declaration.kind == Declaration::Location) enlist(locations, max_locations, "locations");
    if (declaration.kind == Declaration::Immediate) enlist(immediates, 64, "kinds of immediate");
    if (declaration.kind == Declaration::Modifier) enlist(modifiers, max_modifier_kinds, "kinds of modifier");
    places_[name] = &declaration;
    return;
  default: break;
  }
  if (const Symbol* first = symbol(name)) {
    refuse_second(first->declaration);
    fail(site, "'{}' is built in", name);
  }
  if (declaration.kind == Declaration::Def)
    add(name, Symbol::Def, 0, &declaration);
  else if (declaration.kind == Declaration::Setting)
    add(name, Symbol::Setting, enlist(settings, 1024, "settings"), &declaration);
  else
    add(name, Symbol::Operation, primitive_count + enlist(operations, 60000, "operations"), &declaration);
}

} // namespace egc::language
