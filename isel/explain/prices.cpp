#include "isel/explain/prices.h"

#include "isel/explain/provenance.h"

namespace egc {

Prices::Prices(const Selection& selection) : selection_(selection), choices_(selection.cover->choices) {
  Estimator().run(choices_, estimate_);
  for (const SlotId slot : used_slots(*selection.cover)) estimate_.choice[slot] = selection.cover->chosen[slot];
  improver_.adopt(choices_, estimate_);
}

std::optional<Prices::Offer> Prices::best_other(SlotId slot, llvm::function_ref<bool(OptionId)> is_wanted) {
  std::optional<Offer> best;
  for (OptionId option = choices_.slots[slot].first_option; option < choices_.slots[slot].end_option; ++option) {
    if (option == estimate_.choice[slot] || !is_wanted(option)) continue;
    if (const auto extra = improver_.price(slot, option); extra && (!best || *extra < best->extra))
      best = {option, *extra};
  }
  return best;
}

std::string Prices::describe(SlotId slot, OptionId option) const {
  const Library& library = selection_.graph.library;
  std::string text;
  for (const auto [i, code] : llvm::enumerate(instructions_of(selection_, slot, option)))
    text.append(i == 0 ? "" : i == 1 ? " with " : " and ").append(library[library.operations[code].name]);
  return text.empty() ? "its operands' registers as they are" : text;
}

double Prices::own_cost(OptionId option) const {
  const bool is_result = choices_.ways[option].kind == Way::Result;
  return choices_.options[is_result ? estimate_.choice[choices_.operands_of(option)[0]] : option].cost;
}

} // namespace egc
