#include "verify/prove/nans.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::prove {

using solver::Formula;

bool shows_payload(const Claim& claim, TermId id) {
  const Term& term = claim.terms[id];
  if (term.kind != Term::Apply || !makes_nan(term.code)) return false;
  if (id == claim.pattern || id == claim.replacement) return true;
  const StaticId width = term.parameters[describe(term.code).shape == Shape::Cast ? 2 : 1];
  return llvm::any_of(claim.terms, [&](const Term& user) {
    const bool is_blind = user.kind == Term::Apply && reads_floats(user.code) && user.parameters[1] == width;
    return !is_blind && llvm::is_contained(user.operands, id);
  });
}

Formula NanPayloads::of(TermId id) {
  return payloads_.try_emplace(id, solver::fresh_constant(context_.bv_sort(instance_.terms[id].bits))).first->second;
}

std::vector<bool> NanPayloads::reached_from(TermId root) const {
  std::vector<bool> reached(claim_.terms.size());
  reached[root] = true;
  for (TermId id = root + 1; id-- > 0;)
    if (reached[id])
      for (const TermId operand : claim_.terms[id].operands) reached[operand] = true;
  return reached;
}

/// Follows the bits of a side that should change back through the operations that only move or mask them.
NanPayloads::Changes NanPayloads::route(TermId root, const z3::expr& change) const {
  Changes changes{{root, change}};
  for (TermId id = root + 1; id-- > 0;) {
    const Term& term = claim_.terms[id];
    if (!changes.contains(id) || term.kind != Term::Apply) continue;
    const Formula wanted = changes.at(id);
    const Operator op = instance_.operation(claim_, id);
    auto pass = [&](unsigned operand, const z3::expr& bits) {
      const auto [entry, is_new] = changes.try_emplace(term.operands[operand], bits);
      if (!is_new) entry->second = entry->second | bits;
    };
    if (term.code == Concat) {
      pass(0, wanted.extract(op[0] - 1, 0));
      pass(1, wanted.extract(op[0] + op[1] - 1, op[0]));
    } else if (term.code >= Slice && term.code <= AnyExt) {
      z3::expr_vector lanes(context_);
      for (unsigned lane = op[0]; lane-- > 0;) {
        const z3::expr own = z3::zext(wanted.extract(lane * op[2] + op[2] - 1, lane * op[2]), op[1]);
        lanes.push_back(z3::shl(own, int(op[3])).extract(op[1] - 1, 0));
      }
      pass(0, z3::concat(lanes));
    } else if ((term.code >= And && term.code <= Xor) || term.code == Select || term.code == Freeze) {
      for (unsigned i = term.code == Select ? 1 : 0; i < term.operands.size(); ++i) pass(i, wanted);
    }
  }
  return changes;
}

z3::expr NanPayloads::can_equal(TermId own, const z3::expr& own_value, TermId other,
                                const z3::expr& other_value) const {
  const std::vector<bool> is_fixed = reached_from(other);
  auto with = [&](const Changes& changes) {
    z3::expr_vector variables(context_), values(context_);
    for (const auto& [id, payload] : payloads_) {
      if (is_fixed[id]) continue;
      variables.push_back(payload);
      values.push_back(changes.contains(id) ? z3::expr(changes.at(id)) : context_.bv_val(0, solver::size_of(payload)));
    }
    return z3::expr(own_value).substitute(variables, values);
  };
  return with(route(own, with({}) ^ other_value)) == other_value;
}

} // namespace egc::prove
