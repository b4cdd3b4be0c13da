#include "verify/prove/report/smtlib.h"

#include "core/system.h"
#include "verify/prove/evidence.h"
#include "verify/solver/solver.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::prove {

using solver::Formula;

namespace {

/// Rewrites a formula without what only Z3 reads, and finds which logic it is in.
class Standardizer {
public:
  explicit Standardizer(z3::context& context) : context_(context), facts_(context) {}

  std::string text(const z3::expr& formula, const char* status) {
    const Formula standard = rewrite(formula, false);
    const z3::array<Z3_ast> facts(facts_);
    return Z3_benchmark_to_smtlib_string(context_, nullptr, has_only_bits_ ? "QF_BV" : "ALL", status, "", facts.size(),
                                         facts.ptr(), standard);
  }

private:
  Formula rewrite(const z3::expr& term, bool is_quantified) {
    if (const auto known = done_.find({term.id(), is_quantified}); known != done_.end()) return known->second;
    has_only_bits_ &= (term.is_bool() || term.is_bv()) && term.is_app();
    z3::expr_vector operands(context_);
    if (term.is_quantifier()) operands.push_back(rewrite(term.body(), true));
    for (unsigned i = 0; term.is_app() && i < term.num_args(); ++i)
      operands.push_back(rewrite(term.arg(i), is_quantified));
    return done_.emplace(std::pair(term.id(), is_quantified), rebuild(term, operands, is_quantified)).first->second;
  }

  z3::expr rebuild(const z3::expr& term, const z3::expr_vector& operands, bool is_quantified) {
    const Z3_decl_kind kind = term.is_app() ? term.decl().decl_kind() : Z3_OP_INTERNAL;
    if (kind == Z3_OP_FPA_TO_IEEE_BV) return bits_of(operands[0], term.get_sort(), is_quantified);
    has_only_bits_ &= kind != Z3_OP_UNINTERPRETED || operands.empty();
    if ((kind == Z3_OP_AND || kind == Z3_OP_OR) && operands.empty()) return context_.bool_val(kind == Z3_OP_AND);
    if (operands.size() == 1 && llvm::is_contained({Z3_OP_AND, Z3_OP_OR, Z3_OP_ADD, Z3_OP_MUL, Z3_OP_CONCAT}, kind))
      return operands[0];
    if (operands.empty()) return term;
    const z3::array<Z3_ast> array(operands);
    return {context_, Z3_update_term(context_, term, array.size(), array.ptr())};
  }

  /// The standard can only say that a float is what some bits stand for.
  z3::expr bits_of(const z3::expr& number, const z3::sort& bits, bool is_quantified) {
    const z3::sort format = number.get_sort();
    const z3::func_decl encode =
        context_.function(fmt::format("bits_of_float{}", bits.bv_size()).c_str(), format, bits);
    auto is_encoded = [&](const z3::expr& value) {
      return z3::expr(context_, Z3_mk_fpa_to_fp_bv(context_, encode(value), format)) == value;
    };
    const z3::expr any = context_.constant("x", format);
    facts_.push_back(is_quantified ? z3::forall(any, is_encoded(any)) : is_encoded(number));
    return encode(number);
  }

  z3::context& context_;
  z3::expr_vector facts_;
  std::map<std::pair<unsigned, bool>, Formula> done_;
  bool has_only_bits_ = true;
};

} // namespace

Verdict prove_and_write(const std::string& stem, const std::string& title, llvm::function_ref<Verdict()> prove) {
  unsigned count = 0;
  auto write = [&](const std::string& query) {
    write_file(fmt::format("{}-{}.smt2", stem, ++count),
               fmt::format("; {}\n(set-info :smt-lib-version 2.6)\n{}", title, query));
  };
  std::string last_possible;
  const solver::Listener listener([&](const z3::expr& formula, z3::check_result result) {
    if (result == z3::unsat) write(Standardizer(formula.ctx()).text(formula, "unsat"));
    if (result == z3::sat) last_possible = Standardizer(formula.ctx()).text(formula, "sat");
  });
  Verdict verdict = prove();
  if (verdict.evidence && !verdict.evidence->values.empty() && !last_possible.empty()) write(last_possible);
  return verdict;
}

} // namespace egc::prove
