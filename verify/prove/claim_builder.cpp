// Stating a declaration as a claim: its ops are expanded, and its sizes checked.

#include "core/error.h"
#include "verify/prove/claim.h"
#include "verify/prove/static_builder.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace egc::prove {

namespace {

using enum StaticKind;

// Each op that uses another twice doubles a claim.
constexpr std::size_t max_terms = 5'000, max_steps = 100'000;

/// One use of a declaration's expressions.
struct Frame {
  std::vector<StaticId> statics;
  std::vector<TermId> values;
  bool is_matched = false; // Its nodes are in the e-graph already, so they are well typed.
  bool is_chosen = false;  // It is the meaning of the operation that a refinement refines.
  std::map<ExprId, TermId> terms;
  std::map<std::pair<Opcode, std::uint32_t>, std::vector<TermId>> applications; // By operation and first operand.
};

class ClaimBuilder {
public:
  ClaimBuilder(const Library& library, const Scope& scope, StaticId requirement)
      : library_(library), make_(claim_.statics) {
    for (const StaticVariable& variable : library[scope.statics]) {
      const auto values = library[variable.values];
      if (const StaticId value = definition(requirement, outer_.statics.size()); value != no_static) {
        outer_.statics.push_back(size(outer_, value));
        check(true, make_.within(outer_.statics.back(), values), "");
        continue;
      }
      outer_.statics.push_back(make_.variable(claim_.variables.size()));
      claim_.variables.push_back({std::string(library[variable.name]), {values.begin(), values.end()}});
    }
    for (const ValueVariable& variable : library[scope.values])
      outer_.values.push_back(add_input(library[variable.name], bits(outer_, variable.type)));
  }

  Claim of_rule(const Rule& rule) {
    if (rule.requirement != no_static) check(true, size(outer_, rule.requirement), "");
    Frame matched = outer_;
    matched.is_matched = true;
    claim_.refines = rule.refines;
    claim_.is_assumed = rule.is_assumed;
    refined_ = rule.refines ? rule.pattern : no_expr;
    claim_.pattern = term(matched, rule.pattern);
    in_pattern_ = false;
    refined_ = no_expr;
    check_equal_sizes(outer_, rule.scope);
    for (const ExprId guard : library_[rule.guards]) claim_.guards.push_back(term(outer_, guard));
    claim_.replacement = term(outer_, rule.replacement);
    if (rule.is_assumed && !claim_.has(FEstimate)) throw Error("only a rule that rests on an estimate may be assumed");
    claim_.rule_statics = outer_.statics;
    claim_.pattern_terms = std::move(matched.terms);
    claim_.other_terms = std::move(outer_.terms);
    return finish();
  }

  Claim of_commutativity(Opcode code, unsigned result) {
    std::vector<TermId> operands = outer_.values;
    refined_ = 0; // Any but no_expr, so that what the operation requires is given.
    claim_.pattern = expand(code, outer_.statics, operands, true, true)[result];
    in_pattern_ = false;
    std::swap(operands.at(0), operands.at(1));
    claim_.replacement = expand(code, outer_.statics, operands, false, false)[result];
    return finish();
  }

private:
  /// What a requirement equates a variable with, in terms of earlier ones. Such a variable need not be searched.
  StaticId definition(StaticId requirement, std::int64_t variable) const {
    if (requirement == no_static) return no_static;
    const Static& expr = library_.statics[requirement];
    if (expr.kind == Both) return std::min(definition(expr.a, variable), definition(expr.b, variable));
    if (expr.kind != StaticKind::Eq) return no_static;
    for (const auto& [one, other] : {std::pair(expr.a, expr.b), std::pair(expr.b, expr.a)})
      if (library_.statics[one].kind == Variable && last_variable(one) == variable && last_variable(other) < variable)
        return other;
    return no_static;
  }

  std::int64_t last_variable(StaticId id) const {
    if (id == no_static) return -1;
    const Static& expr = library_.statics[id];
    if (expr.kind == Variable) return expr.value;
    return std::max({last_variable(expr.a), last_variable(expr.b), last_variable(expr.c)});
  }

  Claim finish() {
    check(false, same(bits(claim_.pattern), bits(claim_.replacement)), "the two sides differ in size");
    // Spaces may overlap on some machine, so nothing is known across them.
    for (const auto& accesses : {claim_.given_accesses, claim_.new_accesses}) {
      for (const TermId id : accesses) {
        if (claim_.given_accesses.empty()) throw Error("the replacement accesses memory, and the pattern does not");
        const auto &own = claim_.terms[id].parameters, &first = claim_.terms[claim_.given_accesses[0]].parameters;
        check(false, make_(Both, same(own[1], first[1]), same(own[3], first[3])),
              "the accesses are not all in one address space");
      }
    }
    return std::move(claim_);
  }

  StaticId size(const Frame& frame, StaticId id) {
    if (id == no_static) return 0;
    const Static& expr = library_.statics[id];
    if (expr.kind == Literal) return make_.number(expr.value);
    if (expr.kind == Variable) return frame.statics[expr.value];
    if (expr.kind == Setting || expr.kind > Choose)
      throw Error("only `when` may depend on settings and on the program");
    const StaticId a = size(frame, expr.a), b = size(frame, expr.b);
    return make_(expr.kind, a, b, size(frame, expr.c));
  }

  StaticId times(StaticId a, StaticId b) { return make_(StaticKind::Mul, a, b); }
  StaticId same(StaticId a, StaticId b) { return make_(StaticKind::Eq, a, b); }
  StaticId bits(TermId id) const { return claim_.terms[id].bits; }
  StaticId bits(const Frame& frame, TypeExpr type) {
    const StaticId width = size(frame, type.width);
    return width == 0 ? 0 : times(size(frame, type.lanes), width);
  }

  void check(bool is_given, StaticId condition, std::string_view fault, std::string_view subject = {}) {
    if (make_.is_true(condition) || std::ranges::count(claim_.restrictions, condition) != 0) return;
    if (is_given)
      claim_.restrictions.push_back(condition);
    else if (std::ranges::count(claim_.typing, condition, &Claim::Demand::condition) == 0)
      claim_.typing.push_back(
          {condition, subject.empty() ? std::string(fault) : fmt::format("'{}' {}", subject, fault)});
  }

  void check_equal_sizes(const Frame& frame, const Scope& scope) {
    const auto sizes = library_[scope.equal_sizes];
    for (std::size_t i = 0; i + 1 < sizes.size(); i += 2) {
      const StaticId first = size(frame, sizes[i]);
      check(false, same(first, size(frame, sizes[i + 1])), "two sizes that must be equal differ");
    }
  }

  /// The matcher does not check a variable's size, so its first use must imply it.
  void check_operand(bool is_matched, TermId operand, StaticId expected, std::string_view name) {
    const bool binds = is_matched && claim_.terms[operand].kind == Term::Input && !llvm::is_contained(bound_, operand);
    if (binds) bound_.push_back(operand);
    check(is_matched && !binds, same(bits(operand), expected), "has an operand of the wrong size", name);
  }

  /// The bits of a value that differ from the top one of their lane.
  TermId unlike_sign(TermId value, StaticId lanes, StaticId width) {
    const StaticId size = bits(value), one = make_.number(1);
    const TermId top = add({Term::Literal, Constant, size, {lanes, width, make_(StaticKind::Sub, width, one), 0}});
    const TermId signs = add({Term::Apply, AShr, size, {lanes, width, 0, 0}, {value, top}});
    return add({.code = Primitive::Xor, .bits = size, .parameters = {size}, .operands = {value, signs}});
  }

  /// Checks a primitive's parameters and operands, and gives the size of its result.
  StaticId check_primitive(bool is_matched, const Term& term) {
    const PrimitiveInfo& info = describe(term.code);
    const auto [first, second, third, fourth] = term.parameters;
    auto need = [&](StaticId condition, std::string_view fault) { check(is_matched, condition, fault, info.name); };
    auto sizes = [&](std::initializer_list<StaticId> list) {
      for (const StaticId size : list) {
        need(make_(Le, make_.number(1), size), "has a size that is not positive");
        need(make_(Le, size, make_.number(UINT16_MAX)), "has a size that is too large");
      }
    };
    auto takes = [&](std::initializer_list<StaticId> list) {
      for (unsigned i = 0; i < term.operands.size(); ++i)
        check_operand(is_matched, term.operands[i], list.begin()[i], info.name);
    };
    switch (info.shape) {
    case Shape::Leaf:
    case Shape::Bitwise:
    case Shape::Same:
      sizes({first});
      takes({first, first});
      return first;
    case Shape::Concat:
      sizes({first, second});
      takes({first, second});
      return make_(StaticKind::Add, first, second);
    case Shape::Access: {
      static constexpr Interval alignments[] = {{1, 2}, {4, 4}, {8, 8}, {16, 16}, {32, 32}, {64, 64}};
      sizes({first});
      need(same(make_(Rem, first, make_.number(8)), 0), "is not of whole bytes");
      need(make_.within(second, {{{16, 16}, {32, 32}, {64, 64}}}), "has a pointer that is not of 16, 32 or 64 bits");
      need(make_.within(third, alignments), "has an alignment that is not a power of two up to 64");
      takes({0, second, first, first});
      return term.code == Load ? first : 0;
    }
    case Shape::Internal: throw Error("'{}' has no meaning of its own", info.name);
    default: break;
    }
    sizes({first, second});
    const StaticId whole = times(first, second);
    takes({info.shape == Shape::Select ? first : whole, whole, whole});
    auto need_float = [&](StaticId width) {
      need(make_.within(width, {{{16, 16}, {32, 32}, {64, 64}}}), "has a float that is not of 16, 32 or 64 bits");
    };
    if (reads_floats(term.code) || term.code == FEstimate) need_float(second);
    if (info.shape != Shape::Slice && info.shape != Shape::Cast) return info.shape == Shape::Compare ? first : whole;

    sizes({third});
    if (term.code == Slice) {
      need(make_(Le, 0, fourth), "is out of range");
      need(make_(Le, make_(StaticKind::Add, fourth, third), second), "is out of range");
    } else if (term.code <= AnyExt) {
      need(make_(Le, second, third), "narrows its operand");
    } else if (term.code != FPToUISat && term.code != FPToSISat) {
      need_float(third);
    }
    return times(first, third);
  }

  TermId add_input(std::string_view name, StaticId size) {
    claim_.terms.push_back({.kind = Term::Input, .bits = size, .name = std::string(name)});
    return claim_.terms.size() - 1;
  }

  /// Equal terms are one, unless they leave bits open: no two of those need agree.
  TermId add(Term term) {
    const bool is_open = term.leaves_bits_open();
    term.is_chosen &= is_open;
    const TermId id = claim_.terms.size();
    if (!is_open) {
      const auto [twin, is_new] = term_ids_.try_emplace({term.kind, term.code, term.parameters, term.operands}, id);
      if (!is_new) return twin->second;
    }
    if (term.is_access()) (in_pattern_ ? claim_.given_accesses : claim_.new_accesses).push_back(id);
    claim_.terms.push_back(std::move(term));
    return id;
  }

  TermId term(Frame& frame, ExprId id) {
    if (++steps_ > max_steps || claim_.terms.size() > max_terms)
      throw Error("with its ops expanded, it has more than {} operations or takes more than {} steps", max_terms,
                  max_steps);
    const Expr& expr = library_.exprs[id];
    if (expr.kind == ExprKind::Variable) return frame.values[expr.index];
    // Each `undef` operand that a pattern matches is a use of its own.
    const bool is_fresh = frame.is_matched && expr.kind == ExprKind::Apply && expr.op == Undef;
    if (const auto known = frame.terms.find(id); known != frame.terms.end() && !is_fresh) return known->second;
    if (expr.kind == ExprKind::Literal) {
      const StaticId lanes = size(frame, expr.type.lanes), width = size(frame, expr.type.width);
      for (const StaticId part : {lanes, width})
        check(frame.is_matched, make_(Le, make_.number(1), part), "a constant has a size that is not positive");
      return add({Term::Literal, Constant, times(lanes, width), {lanes, width, size(frame, expr.index), 0}});
    }
    if (expr.kind != ExprKind::Apply) {
      TermId input = frame.values[expr.index];
      if (expr.kind == ExprKind::KnownSigns)
        input = unlike_sign(input, size(frame, expr.type.lanes), size(frame, expr.type.width));
      return frame.terms[id] = add({expr.kind == ExprKind::KnownOne ? Term::KnownOne : Term::KnownZero,
                                    Constant,
                                    bits(input),
                                    {},
                                    {input}});
    }
    return frame.terms[id] = apply(frame, id, expr);
  }

  bool spreads_poison(const Expr& expr) const {
    if (expr.op < primitive_count) return is_float(expr.op) || expr.op == Primitive::Xor;
    const std::string_view name = library_[library_.operations[expr.op].name];
    return library_.operations[expr.op].preconditions.count > 0 || name == "fneg" || name == "fabs";
  }

  TermId apply(Frame& frame, ExprId id, const Expr& expr) {
    // Other users see the bits that an inner `freeze` has fixed.
    const bool fixes = frame.is_matched && expr.op == Freeze && id != refined_;
    frozen_ += fixes;
    // Poison reaches the whole of the result only through operations on one number.
    const bool shields = frame.is_matched && !spreads_poison(expr);
    shielded_ += shields;
    Term node{.code = Primitive(expr.op < primitive_count ? expr.op : 0)};
    for (const ExprId operand : library_[expr.operands]) node.operands.push_back(term(frame, operand));
    frozen_ -= fixes;
    shielded_ -= shields;
    for (unsigned i = 0; i < 4; ++i) node.parameters[i] = size(frame, expr.parameters[i]);
    const bool is_undef_operand = frame.is_matched && expr.op == Undef && refined_ != no_expr && frozen_ == 0;
    node.is_chosen = frame.is_chosen || (frame.is_matched && id == refined_) || is_undef_operand;
    if (expr.op < primitive_count) {
      node.bits = check_primitive(frame.is_matched, node);
      return add(std::move(node));
    }
    // As in Evaluator, the results of one application share its junk.
    const bool has_several = library_.operations[expr.op].results.count > 1;
    auto& results = frame.applications[{expr.op, expr.operands.first}];
    if (results.empty() || !has_several)
      results = expand(expr.op, node.parameters, node.operands, frame.is_matched, node.is_chosen);
    return results[expr.index];
  }

  std::vector<TermId> expand(Opcode code, std::span<const StaticId> parameters, std::span<const TermId> operands,
                             bool is_matched, bool is_chosen) {
    const Operation& operation = library_.operations[code];
    const std::string_view name = library_[operation.name];
    Frame inner{{parameters.begin(), parameters.end()}, {operands.begin(), operands.end()}, false, is_chosen};
    for (unsigned i = 0; const StaticVariable& variable : library_[operation.scope.statics])
      check(is_matched, make_.within(parameters[i++], library_[variable.values]),
            fmt::format("is not declared for this {}", library_[variable.name]), name);
    if (operation.requirement != no_static)
      check(is_matched, size(inner, operation.requirement), "is used where its `if` is false", name);
    for (unsigned i = 0; const ValueVariable& variable : library_[operation.scope.values])
      check_operand(is_matched, operands[i++], bits(inner, variable.type), name);
    check_equal_sizes(inner, operation.scope);
    if (operation.kind == Operation::Proposal)
      return {add_input(name, bits(inner, library_[operation.results][0].type))};

    for (const ExprId condition : library_[operation.preconditions]) {
      const TermId holds = term(inner, condition);
      if (!in_pattern_)
        claim_.preconditions.push_back({holds, fmt::format("what '{}' requires may be false", name)});
      else if (operation.kind == Operation::Instruction || (refined_ != no_expr && shielded_ == 0))
        claim_.guards.push_back(holds);
    }
    std::vector<TermId> results;
    for (const Result& result : library_[operation.results]) {
      results.push_back(term(inner, result.meaning));
      check(false, same(bits(results.back()), bits(inner, result.type)), "has a result of the wrong size", name);
    }
    return results;
  }

  const Library& library_;
  Claim claim_;
  StaticBuilder make_;
  Frame outer_;
  std::map<std::tuple<Term::Kind, Primitive, decltype(Term::parameters), decltype(Term::operands)>, TermId> term_ids_;
  std::vector<TermId> bound_;
  ExprId refined_ = no_expr;
  bool in_pattern_ = true;
  unsigned frozen_ = 0, shielded_ = 0, steps_ = 0;
};

} // namespace

Claim rule_claim(const Library& library, const Rule& rule) {
  return ClaimBuilder(library, rule.scope, rule.requirement).of_rule(rule);
}

Claim commutativity_claim(const Library& library, Opcode operation, unsigned result) {
  return ClaimBuilder(library, library.operations[operation].scope, no_static).of_commutativity(operation, result);
}

} // namespace egc::prove
