#include "isel/prepare/frequencies.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace egc {

namespace {

// The weights of edges, where a plain one has 1.
constexpr float to_dead_end = 1e-6F, to_cold = 1.F / 16, out_of_loop = 1.F / 31;
constexpr float most_rounds = 4096;
// Deep nests must neither overflow nor vanish.
constexpr float least_frequency = 1e-12F, most_frequency = 1e18F;

} // namespace

Frequencies::Frequencies(const ir::Function& function, const Loops& loops)
    : function_(function), loops_(loops), probabilities_(function.blocks.size()), frequencies_(function.blocks.size()),
      rounds_(function.blocks.size(), 1) {
  find_probabilities();
  for (BlockId header = function.blocks.size(); header-- > 0;)
    if (loops.is_header(header)) rounds_[header] = spread(header, loops.end(header));
  spread(0, function.blocks.size());
}

void Frequencies::find_probabilities() {
  // A block is no warmer than the warmest that it leads to.
  std::vector<float> warmth(function_.blocks.size(), 1);
  for (BlockId id = function_.blocks.size(); id-- > 0;) {
    const ir::Block& block = function_.blocks[id];
    const BlockId loop = loops_.loop_of(id);
    auto& weights = probabilities_[id];
    float warmest = block.exit == ir::Block::Return || block.is_tail_call ? 1 : to_dead_end;
    for (const BlockId to : block.successors) {
      warmest = std::max(warmest, warmth[to]);
      weights.push_back(warmth[to] * (loop == no_block || loops_.contains(loop, to) ? 1 : out_of_loop));
    }
    warmth[id] = block.is_cold ? std::min(warmest, to_cold) : warmest;
    if (block.weights.size() == weights.size() && (block.are_weights_stated || llvm::all_equal(weights))) {
      weights = block.weights;
    } else if (block.weights.size() == weights.size() && block.exit != ir::Block::Branch) {
      for (const auto [weight, share] : llvm::zip(weights, block.weights)) weight *= share;
    }
    const float total = std::accumulate(weights.begin(), weights.end(), 0.F);
    for (float& weight : weights) weight /= total;
  }
}

/// Wu and Larus's method: sends one run from a block through a loop whose inner loops are known, or through the whole
/// function. Gives how many rounds the loop makes for each entry.
float Frequencies::spread(BlockId first, BlockId end) {
  std::fill(frequencies_.begin() + first, frequencies_.begin() + end, 0);
  frequencies_[first] = 1;
  float repeating = 0, leaving = 0;
  for (BlockId id = first; id < end; ++id) {
    frequencies_[id] = std::clamp(frequencies_[id] * rounds_[id], least_frequency, most_frequency);
    for (const auto [to, probability] : llvm::zip(function_.blocks[id].successors, probabilities_[id])) {
      const float share = frequencies_[id] * probability;
      if (to == first)
        repeating += share;
      else if (to < first || to >= end)
        leaving += share;
      else if (to > id)
        frequencies_[to] += share;
    }
  }
  return leaving == 0 ? most_rounds : std::min((repeating + leaving) / leaving, most_rounds);
}

} // namespace egc
