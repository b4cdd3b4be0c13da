#include "rules/language/program.h"

#include "rules/language/elaborator.h"
#include "rules/language/forms.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::language {

namespace {
constexpr unsigned max_depth = 64, max_members = 4096;
}

Program::Program(Diagnostics& diagnostics, const Names& names, const std::deque<Declaration>& declarations)
    : diagnostics(diagnostics), names(names), declarations_(declarations), signatures_(names.operations.size()) {
  for (unsigned code = 0; code < primitive_count; ++code) {
    const PrimitiveInfo& info = describe(Primitive(code));
    draft.operations.push_back({.name = text(info.name), .commutative = info.commutative});
  }
  draft.operations.resize(primitive_count + names.operations.size());
  for (const Declaration& declaration : declarations)
    if (declaration.kind == Declaration::Cost && declaration.parsed)
      cost_overrides_[declaration.name.text].push_back(&declaration);
}

void Program::compile() {
  for (const Declaration& declaration : declarations_)
    if (declaration.parsed) diagnostics.attempt(declaration.name.site, [&] { compile(declaration); });
  llvm::append_range(draft.rules, llvm::make_second_range(rules_));
  std::vector<Text> settings;
  for (const Declaration* setting : names.settings) settings.push_back(text(setting->name.text));
  draft.directory.settings = draft.append<Text>(settings);
  draft.directory.tags = draft.append<Text>(tags_);
}

void Program::compile(const Declaration& declaration) {
  const auto& [name, site] = declaration.name;
  switch (declaration.kind) {
  case Declaration::Rule: compile_rule(*this, declaration); break;
  case Declaration::Op:
  case Declaration::Inst: signature(names.symbol(name)->index, site); break;
  case Declaration::Location: draft.locations.push_back(compile_location(*this, declaration)); break;
  case Declaration::Immediate: draft.immediates.push_back(compile_immediate(*this, declaration)); break;
  case Declaration::Set: integers(declaration.members); break;
  case Declaration::Group: operations(declaration.members); break;
  case Declaration::Operands: resolve_places(*this, declaration.places); break;
  case Declaration::Cost: {
    const Symbol* symbol = names.symbol(name);
    if (!symbol || !symbol->declaration || symbol->declaration->kind != Declaration::Inst)
      fail(site, "there is no instruction '{}'{}", name, names.suggest_name(name));
    break;
  }
  case Declaration::Def:
  case Declaration::Test:
  case Declaration::Modifier:
  case Declaration::Setting: break;
  }
}

const Signature& Program::signature(Opcode code, Site use) {
  Signature& signature = signatures_[code - primitive_count];
  const Declaration& declaration = *names.operations[code - primitive_count];
  if (signature.state == Signature::Busy) fail(use, "'{}' is defined in terms of itself", declaration.name.text);
  if (signature.state == Signature::Unseen && declaration.parsed) {
    const llvm::SaveAndRestore depth(depth_, depth_ + 1);
    if (depth_ > max_depth) fail(use, "operations are defined from each other more than {} deep", max_depth);
    signature.state = Signature::Busy;
    diagnostics.attempt(declaration.name.site, [&] { compile_operation(*this, declaration, code, signature); });
    signature.state = Signature::Done;
  }
  if (signature.results.empty()) throw Fault{};
  return signature;
}

const SyntaxList& Program::open_collection(const Declaration& collection, Declaration::Kind kind, Site use) const {
  if (!collection.parsed) throw Fault{};
  if (collection.kind != kind)
    fail(use, "'{}' does not hold {}", collection.name.text, kind == Declaration::Set ? "integers" : "operations");
  if (depth_ > max_depth) fail(use, "'{}' is defined in terms of itself", collection.name.text);
  return collection.members;
}

std::vector<Interval> Program::integers(const SyntaxList& members) {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  auto any_number = [&](const Syntax* syntax) { return number(*syntax, INT64_MIN, INT64_MAX); };
  std::vector<Interval> parts, merged;
  for (const Syntax* member : members) {
    if (const Declaration* set = member->kind == Syntax::Name ? names.collection(member->text) : nullptr) {
      if (!named_sets_.contains(set))
        named_sets_.emplace(set, integers(open_collection(*set, Declaration::Set, member->site)));
      llvm::append_range(parts, named_sets_[set]);
    } else if (member->kind == Syntax::Interval) {
      parts.push_back({any_number(member->operands[0]), any_number(member->operands[1])});
      if (parts.back().low > parts.back().high) fail(member->site, "this interval is empty");
    } else {
      const std::int64_t value = any_number(member);
      parts.push_back({value, value});
    }
  }
  std::ranges::sort(parts, {}, &Interval::low);
  for (const Interval part : parts) {
    if (!merged.empty() && (part.low <= merged.back().high || part.low - 1 == merged.back().high))
      merged.back().high = std::max(merged.back().high, part.high);
    else
      merged.push_back(part);
  }
  return merged;
}

std::vector<const Symbol*> Program::operations(const SyntaxList& members) {
  const llvm::SaveAndRestore depth(depth_, depth_ + 1);
  std::vector<const Symbol*> found;
  for (const Syntax* member : members) {
    if (const Declaration* group = names.collection(member->text))
      llvm::append_range(found, operations(open_collection(*group, Declaration::Group, member->site)));
    else if (const Symbol* symbol = member->kind == Syntax::Name ? names.operation(member->text) : nullptr)
      found.push_back(symbol);
    else
      fail(member->site, "expected an operation or a group{}", names.suggest_name(member->text));
    if (found.size() > max_members) fail(member->site, "a group may have at most {} members", max_members);
  }
  return found;
}

std::int64_t Program::number(const Syntax& syntax, std::int64_t low, std::int64_t high) {
  Graph graph(*this);
  const auto value = terms.value(Elaborator(graph).integer(syntax));
  if (!value) fail(syntax.site, "this must be a fixed number");
  if (*value < low || *value > high) fail(syntax.site, "this is {}, but must be from {} to {}", *value, low, high);
  return *value;
}

std::span<const Declaration* const> Program::cost_overrides(std::string_view name) {
  return cost_overrides_[name];
}

Text Program::text(std::string_view text) {
  const auto [entry, is_new] = texts_.try_emplace(text);
  if (is_new) entry->second = draft.append<char>(text);
  return entry->second;
}

Range<Interval> Program::intervals(const std::vector<Interval>& set) {
  const auto [entry, is_new] =
      sets_.try_emplace({reinterpret_cast<const char*>(set.data()), std::span(set).size_bytes()});
  if (is_new) entry->second = draft.append<Interval>(set);
  return entry->second;
}

std::uint64_t Program::tag(const Word& name) {
  const std::size_t index = std::ranges::find(tags_, name.text, [&](Text tag) { return draft[tag]; }) - tags_.begin();
  if (index == 64) fail(name.site, "there can be at most 64 tags");
  if (index == tags_.size()) tags_.push_back(text(name.text));
  return std::uint64_t(1) << index;
}

void Program::add_rule(const Declaration& source, Rule rule) {
  rule.name = text(source.name.text);
  rule.place = diagnostics.outermost(source.name.site);
  rules_.emplace(source.order, rule);
}

} // namespace egc::language
