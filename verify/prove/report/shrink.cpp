// Each candidate is proved afresh under one more guard. Running it would not do: the other inputs may have to follow,
// and a refinement is wrong only where every choice of its open bits is.

#include "verify/prove/report/shrink.h"

#include "verify/prove/instance_proof.h"
#include "verify/prove/report/stopwatch.h"

#include <deque>

namespace egc::prove {

namespace {

constexpr double max_seconds = 0.4;

class Shrinker {
public:
  Shrinker(const Claim& claim, Verdict refutation, unsigned budget)
      : claim_(claim), best_(std::move(refutation)), budget_(budget), term_count_(claim.terms.size()) {}

  Verdict run() {
    if (best_.evidence->instance.parts > 1 && !adopt(claim_)) return best_;
    std::deque<Field> fields;
    for (TermId id = 0; id < term_count_; ++id) {
      const Term& term = claim_.terms[id];
      if (term.is_state() || term.kind == Term::Literal || term.kind == Term::Apply) continue;
      const Field whole{id, 0, best_.evidence->values[id].getBitWidth()};
      if (!fix(whole, 0) && !fix(whole, 1) && !fix(whole, -1)) fields.push_back(whole);
    }
    for (; !fields.empty(); fields.pop_front()) {
      const auto [term, offset, size] = fields.front();
      if (size == 1) continue;
      for (const Field half : {Field{term, offset + size / 2, size - size / 2}, Field{term, offset, size / 2}})
        if (!fix(half, 0) && has_time()) fields.push_back(half);
    }
    Evidence evidence = *best_.evidence;
    evidence.values.resize(term_count_);
    evidence.instance.terms.resize(term_count_);
    return failure(best_.reason, std::move(evidence));
  }

private:
  struct Field {
    TermId term;
    unsigned offset, size;
  };

  /// Keeps a field at a value from now on, if the fault remains.
  bool fix(Field field, std::int64_t value) {
    Claim narrower = claim_;
    narrower.assume_bits(field.term, field.offset, field.size, value);
    const llvm::APInt present = best_.evidence->values[field.term].extractBits(field.size, field.offset);
    if (present != llvm::APInt(64, value).sextOrTrunc(field.size) && !adopt(narrower)) return false;
    claim_ = std::move(narrower);
    return true;
  }

  bool has_time() const { return watch_.seconds() < max_seconds; }

  bool adopt(const Claim& claim) {
    if (!has_time()) return false;
    InstanceCursor cursor(claim);
    if (!cursor.move_to(best_.evidence->instance.variables)) return false;
    Verdict verdict = prove_instance(context_, claim, cursor.whole_instance(), budget_);
    if (!is_refutation(verdict) || verdict.reason != best_.reason ||
        verdict.evidence->instance.mode != best_.evidence->instance.mode)
      return false;
    best_ = std::move(verdict);
    return true;
  }

  Claim claim_;
  Verdict best_;
  unsigned budget_;
  TermId term_count_;
  z3::context context_;
  Stopwatch watch_;
};

} // namespace

Verdict shrink_inputs(const Claim& claim, Verdict refutation, unsigned budget) {
  const bool has_inputs = refutation.evidence && !refutation.evidence->values.empty();
  return has_inputs && !claim.is_assumed ? Shrinker(claim, std::move(refutation), budget).run() : refutation;
}

} // namespace egc::prove
