#include "isel/target.h"

#include "core/concrete.h"
#include "core/error.h"
#include "isel/prepare/passes.h"
#include "isel/schedule.h"
#include "rules/evaluator.h"

namespace egc {

AbiBuilder::Value Target::environment(const ir::Function&, std::string_view name, AbiBuilder&) const {
  throw Error("the intrinsic '{}' is not supported on this target", name);
}

void Target::prepare_calls(Editor& editor) const {
  inline_calls(editor);
}

void Target::return_results(const ir::Function&, std::span<const AbiBuilder::Value> results, AbiBuilder&) const {
  if (!results.empty()) throw Error("returning a value is not supported on this target");
}

AbiBuilder::Value Target::address(const ir::Function& function, const ir::Instruction& instruction, AbiBuilder&) const {
  if (instruction.op.code == StackAddress) throw Error("'alloca' is not supported on this target");
  throw Error("the address of the global '{}' is not supported on this target",
              function.symbols[instruction.index].name);
}

LocationId Target::condition_location(BlockExit) const {
  throw Error("control flow is not supported on this target");
}

PhiPlace Target::phi_place(const ir::Type&, bool) const {
  throw Error("control flow is not supported on this target");
}

void Target::schedule(MachineFunction& code) const {
  egc::schedule(code, *this);
}

unsigned Target::register_budget(LocationId file, unsigned) const {
  return register_files()[file].comfortable;
}

std::string Target::object(std::string_view, std::span<const FinishedFunction>) const {
  throw Error("object files are not supported on this target");
}

std::span<const std::int64_t> Target::settings() const {
  if (settings_.empty())
    for (const Text name : library[library.directory.settings]) settings_.push_back(setting(library[name]));
  return settings_;
}

bool Target::has(const Form& form, const Parameters& parameters) const {
  if (form.when == no_static) return true;
  const auto variables = static_variables({form.instruction, parameters});
  return StaticContext{library, variables, settings()}.holds(form.when);
}

const Cost& Target::cost(const Form& form, const Parameters& parameters) const {
  const auto variables = static_variables({form.instruction, parameters});
  const StaticContext context{library, variables, settings()};
  const auto costs = library[form.costs];
  std::size_t last = costs.size() - 1;
  while (last > 0 && !context.holds(costs[last].when)) --last;
  return costs[last];
}

bool Target::accepts(const Immediate& immediate, const llvm::APInt& value) const {
  const std::int64_t width = value.getBitWidth();
  const StaticContext statics{library, {&width, 1}, settings()};
  if (immediate.scope.statics.count != 0 && !contains(library[library[immediate.scope.statics][0].values], width))
    return false;
  if (statics.bits(library[immediate.scope.values][0].type) != width || !statics.holds(immediate.when)) return false;
  ConcreteDomain domain;
  return Evaluator(domain, statics, immediate.scope, {&value, 1})(immediate.accepts).isAllOnes();
}

} // namespace egc
