#include "verify/validate/alignment.h"

namespace egc::validate {

void Alignment::align(Word& lane) {
  if (lane.size() < 8 || lane.size() > 64) return;
  const auto is_in_code = [&](Bit bit) { return bit <= always || code_.has(gate_of(bit)); };
  if (!llvm::all_of(lane, is_in_code)) {
    const auto [entry, is_new] = aligned_.try_emplace(lane, lane);
    if (is_new) {
      // Only the nearest are left free, since the code may rely on how others follow from them.
      const auto is_shared = [&](unsigned gate) { return shared_.contains(gate); };
      std::vector<unsigned> nearest = circuit_.cone(lane, is_shared);
      llvm::erase_if(nearest, std::not_fn(is_shared));
      for (const Word& like : code_.lanes_like(lane))
        if (decider_.locally_equal(lane, like, [&](unsigned gate) { return llvm::binary_search(nearest, gate); })) {
          entry->second = like;
          break;
        }
    }
    lane = entry->second;
  }
  if (llvm::all_of(lane, is_in_code))
    for (const Bit bit : lane) shared_.insert(gate_of(bit));
}

} // namespace egc::validate
