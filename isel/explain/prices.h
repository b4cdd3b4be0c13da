#pragma once

#include "isel/explain/selection.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// What a cover would cost with one slot filled in another way.
class Prices {
public:
  struct Offer {
    OptionId option;
    double extra; // For the whole cover, without the copies of two-address code.
  };

  explicit Prices(const Selection& selection);
  Prices(const Prices&) = delete;

  /// The cheapest of some options of a used slot, other than the chosen one.
  std::optional<Offer> best_other(SlotId slot, llvm::function_ref<bool(OptionId)> is_wanted);
  /// "NAME with MODIFIER", or what an option does in place of running an instruction.
  std::string describe(SlotId slot, OptionId option) const;
  /// Without its operands'.
  double own_cost(OptionId option) const;

private:
  const Selection& selection_;
  const Choices& choices_;
  Estimate estimate_;
  Improver improver_;
};

} // namespace egc
