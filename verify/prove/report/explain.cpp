#include "verify/prove/report/explain.h"

#include "rules/statics.h"
#include "verify/prove/replay.h"
#include "verify/prove/report/shrink.h"
#include "verify/prove/report/survey.h"
#include "verify/prove/strategy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::prove {

using llvm::APInt;

namespace {

std::string hexadecimal(const APInt& value) {
  return llvm::toString(value, 16, false, true, false);
}

/// "0x10: 01 02, 0x20: ff"
std::string dump(const Bytes& bytes) {
  std::string text;
  for (const auto& [address, byte] : bytes) {
    if (address == 0 || !bytes.contains(address - 1))
      text += fmt::format("{}{:#x}:", text.empty() ? "" : ", ", address);
    text += fmt::format(" {:02x}", byte);
  }
  return "{" + text + "}";
}

/// Lists the values of a counterexample as the expressions of its rule, with ops and instructions left whole.
class Listing {
public:
  Listing(const Library& library, const Rule* rule, const Claim& claim, const Evidence& evidence)
      : library_(library), rule_(rule), claim_(claim), evidence_(evidence), replay_(replay(claim, evidence)) {
    InstanceCursor cursor(claim);
    cursor.move_to(evidence.instance.variables);
    for (const StaticId variable : claim.rule_statics) statics_.push_back(cursor.value(variable));
  }

  void fill(Failure& failure) {
    for (TermId id = 0; id < claim_.terms.size(); ++id) {
      const Term& term = claim_.terms[id];
      const bool is_variable = rule_ && id < rule_->scope.values.count;
      if (term.kind == Term::Input)
        failure.inputs.push_back(show(term.name, id, is_variable ? &library_[rule_->scope.values][id].type : nullptr));
      else if (term.is_known_bits())
        failure.inputs.push_back(show(known_name(term), id));
    }
    failure.pattern = side(claim_.pattern, rule_ ? rule_->pattern : no_expr, claim_.pattern_terms);
    failure.replacement = side(claim_.replacement, rule_ ? rule_->replacement : no_expr, claim_.other_terms);
    failure.is_replayed = is_repeatable(claim_, evidence_);
  }

private:
  using Terms = std::map<ExprId, TermId>;
  using Values = std::vector<Failure::Value>;

  std::int64_t number(StaticId id) const { return StaticContext{library_, statics_}(id); }

  std::string known_name(const Term& term) const {
    const Term& subject = claim_.terms[term.operands[0]];
    if (subject.kind != Term::Input) return fmt::format("known_signs({})", claim_.terms[subject.operands[0]].name);
    return fmt::format("known_{}({})", term.kind == Term::KnownZero ? "zero" : "one", subject.name);
  }

  bool is_float(TermId id, unsigned width) const {
    const Term& term = claim_.terms[id];
    if (width != 16 && width != 32 && width != 64) return false;
    if (makes_nan(term.code) || term.code == UIToFP || term.code == SIToFP) return true;
    return llvm::any_of(claim_.terms, [&](const Term& user) {
      return reads_floats(user.code) && llvm::is_contained(user.operands, id);
    });
  }

  Failure::Value show(std::string name, TermId id, const TypeExpr* type = nullptr) const {
    if (claim_.terms[id].is_state()) return {std::move(name), "", "mem", dump(replay_.memories.at(id))};
    const APInt& value = evidence_.values[id];
    const unsigned lanes = type && evidence_.instance.parts == 1 ? number(type->lanes) : 1;
    const unsigned width = value.getBitWidth() / lanes;
    std::vector<std::string> digits, readings;
    bool is_plain = true; // Its digits say it all.
    for (unsigned i = 0; i < lanes; ++i) {
      const APInt lane = value.extractBits(width, i * width);
      digits.push_back(hexadecimal(lane));
      readings.push_back(is_float(id, width) ? fmt::format("{:#}", decode_float(lane))
                                             : llvm::toString(lane, 10, width > 1));
      is_plain &= !is_float(id, width) && (readings.back().size() == 1 || width > max_width);
    }
    const std::string reading = is_plain ? "" : llvm::join(readings, ", ");
    if (lanes == 1) return {std::move(name), "", fmt::format("i{}", width), digits[0], reading};
    return {std::move(name), "", fmt::format("<{} x i{}>", lanes, width), "<" + llvm::join(digits, ", ") + ">",
            reading};
  }

  Values side(TermId root, ExprId expr, const Terms& terms) {
    Values values;
    const std::string name = expr == no_expr ? "result" : operand(expr, terms, values);
    if (values.empty())
      values.push_back(show(name[0] == '%' || name[0] == '#' ? name : "result", root,
                            expr == no_expr ? nullptr : &library_.exprs[expr].type));
    return values;
  }

  /// Lists what an expression needs that is not listed yet, and gives its name.
  std::string operand(ExprId id, const Terms& terms, Values& values) {
    const Expr& expr = library_.exprs[id];
    if (expr.kind == ExprKind::Variable) return claim_.terms[expr.index].name;
    if (expr.kind == ExprKind::Literal) return std::to_string(number(expr.index));
    const TermId term = terms.at(id);
    if (expr.kind != ExprKind::Apply) return known_name(claim_.terms[term]);
    if (const auto listed = names_.find({id, term}); listed != names_.end()) return listed->second;

    std::vector<std::string> operands;
    for (const ExprId inner : library_[expr.operands]) operands.push_back(operand(inner, terms, values));
    const Operation& operation = library_.operations[expr.op];
    std::string text =
        fmt::format("{}{}{}", library_[operation.name], operands.empty() ? "" : " ", llvm::join(operands, ", "));
    if (expr.op == Slice)
      text = number(expr.parameters[3]) == 0 ? "trunc " + operands[0]
                                             : fmt::format("{} at {}", text, number(expr.parameters[3]));
    if (expr.index > 0)
      text = fmt::format("({}).{}", text, library_[library_[operation.results][expr.index].name].substr(1));
    values.push_back(show(fmt::format("%{}", names_.size() + 1), term, &expr.type));
    values.back().operation = text;
    return names_[{id, term}] = values.back().name;
  }

  const Library& library_;
  const Rule* rule_;
  const Claim& claim_;
  const Evidence& evidence_;
  Replay replay_;
  std::vector<std::int64_t> statics_;
  std::map<std::pair<ExprId, TermId>, std::string> names_;
};

bool holds_as_refinement(const Library& library, Rule rule, unsigned budget) {
  if (std::exchange(rule.refines, true)) return false;
  const Claim claim = rule_claim(library, rule);
  if (!claim.has_choices() && !claim.has(&Term::may_make_nan)) return false;
  // Where only NaNs are open the proof is quick, and a refutation may be slow.
  const Status status = prove_claim(claim, budget / (claim.has_choices() ? 10 : 100) + 1).status;
  return status != Status::Failed && status != Status::Vacuous;
}

} // namespace

Failure describe_failure(const Library& library, const Rule* rule, const Claim& claim, const Verdict& verdict) {
  Failure failure{verdict.reason};
  if (!verdict.evidence) return failure;
  const Instance& instance = verdict.evidence->instance;
  failure.types = instance.describe(claim);
  if (verdict.evidence->values.empty()) return failure;
  Listing(library, rule, claim, *verdict.evidence).fill(failure);
  if (instance.parts > 1) failure.notes.push_back(fmt::format("these are one of {} like parts", instance.parts));
  return failure;
}

Failure explain_failure(const Library& library, const Rule* rule, const Claim& claim, Verdict verdict,
                        unsigned budget) {
  const unsigned share = budget / 100 + 1;
  const Survey survey = survey_types(claim, share);
  verdict = shrink_inputs(claim, survey.smallest_refutation.value_or(verdict), share);
  Failure failure = describe_failure(library, rule, claim, verdict);
  if (!survey.summary.empty()) failure.notes.push_back(survey.summary);
  if (rule && is_refutation(verdict) && holds_as_refinement(library, *rule, budget))
    failure.notes.emplace_back("only '~>' holds: the replacement is one of the values that the pattern leaves open");
  return failure;
}

} // namespace egc::prove
