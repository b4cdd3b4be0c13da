#include "verify/validate/rewrites.h"

#include "core/error.h"
#include "verify/prove/instance_proof.h"
#include "verify/prove/report/explain.h"

#include <llvm/ADT/StringExtras.h>

#include <z3++.h>

namespace egc::validate {

using namespace prove;

namespace {

std::string identity_of(const Rewrite& rewrite) {
  std::string text = std::to_string(rewrite.rule);
  for (const std::int64_t value : rewrite.statics) text += fmt::format(" {}", value);
  for (const auto& constant : rewrite.constants)
    if (constant) text += ' ' + llvm::toString(*constant, 16, false);
  return text;
}

/// Adds guards that an input is a constant, 64 bits at a time, which is what a literal holds.
void fix_input(Claim& claim, TermId input, const llvm::APInt& value) {
  for (unsigned offset = 0; offset < value.getBitWidth(); offset += 64) {
    const unsigned size = std::min(64U, value.getBitWidth() - offset);
    claim.assume_bits(input, offset, size, value.extractBits(size, offset).getSExtValue());
  }
}

Verdict prove_rewrite(z3::context& context, const Library& library, const Rewrite& rewrite, Claim& claim) {
  const Rule& rule = library.rules[rewrite.rule];
  // A claim's first terms are its rule's value variables.
  for (TermId input = 0; input < rewrite.constants.size(); ++input)
    if (rewrite.constants[input]) fix_input(claim, input, *rewrite.constants[input]);
  std::vector<std::int64_t> values;
  const auto declared = library[rule.scope.statics];
  for (const Claim::Variable& variable : claim.variables) {
    const auto named =
        std::ranges::find(declared, variable.name, [&](const StaticVariable& own) { return library[own.name]; });
    values.push_back(rewrite.statics[named - declared.begin()]);
  }

  InstanceCursor cursor(claim);
  if (!cursor.move_to(values)) return failure("it fired outside its types", {{values}});
  if (const Claim::Demand* fault = cursor.typing_fault()) return failure(fault->fault, {{values}});
  const Instance instance = cursor.instance();
  if (rule.guards.count != 0 && !can_apply(context, claim, instance, default_budget))
    return failure("it fired on constants that its guard refuses", {instance});
  return claim.is_identity() ? Verdict() : prove_instance(context, claim, instance, default_budget);
}

} // namespace

void RewriteValidator::operator()(std::span<const Rewrite> rewrites) {
  z3::context context;
  for (const Rewrite& rewrite : rewrites) {
    std::string identity = identity_of(rewrite);
    if (proved_.contains(identity)) continue;
    const Rule& rule = library_.rules[rewrite.rule];
    Claim claim = rule_claim(library_, rule);
    const Verdict verdict = prove_rewrite(context, library_, rewrite, claim);
    if (verdict.status == Status::Failed)
      throw Error("the rewrite '{}' ({}) is not proved: {}", library_[rule.name], library_.describe(rule.place),
                  describe_failure(library_, &rule, claim, verdict).text());
    proved_.insert(std::move(identity));
  }
}

} // namespace egc::validate
