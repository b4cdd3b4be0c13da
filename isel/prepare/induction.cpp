#include "isel/prepare/affine.h"
#include "isel/prepare/builder.h"
#include "isel/prepare/divergence.h"
#include "isel/prepare/memory/objects.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

// Each takes registers for the whole loop.
constexpr std::size_t max_counters = 6;

/// What is to stand before each instruction.
using Additions = llvm::DenseMap<ValueId, llvm::SmallVector<ValueId, 2>>;

/// Gives the addresses and products of one loop counters of their own.
class StrengthReducer {
public:
  StrengthReducer(Editor& editor, const Loops& loops, Divergence& divergence, Additions& additions, BlockId header,
                  const Target& target)
      : editor_(editor), loops_(loops), divergence_(divergence), additions_(additions), header_(header),
        affine_(editor, loops, divergence.block_of, header, target) {}

  void run() {
    for (BlockId block = header_; block < loops_.end(header_); ++block) {
      if (block != header_ && loops_.is_header(block)) block = loops_.end(block) - 1;
      // A counter grows in every round, so it would not pay for what a round may skip.
      if (loops_.loop_of(block) != header_ || !loops_.dominators.dominates(block, affine_.latch)) continue;
      for (const ValueId id : std::vector(editor_.block(block).instructions))
        if (editor_[id].effect != ir::Effect::None && has_address(editor_[id])) reduce(id, 0, 0);
    }
  }

private:
  struct Counter {
    Sum start, step;
    ValueId object; // The pointer that it stays within, or `no_value`.
    ValueId phi;
  };

  /// Replaces an operand, or else the parts of it that can be.
  void reduce(ValueId user, unsigned index, unsigned depth) {
    const ValueId id = editor_[user].operands[index];
    if (affine_.is_invariant(id) || editor_[id].op.code == Phi || editor_[id].effect != ir::Effect::None || depth == 6)
      return;
    const Affine* affine = affine_.find(id);
    if (affine == nullptr) {
      for (unsigned i = 0; i < editor_[id].operands.size(); ++i) reduce(id, i, depth + 1);
      return;
    }
    const unsigned bits = editor_[id].bits;
    if (affine->step.is_zero() || affine->cost <= affine_.words(bits)) return;
    editor_.origin = editor_[id].origin;
    const Counter* counter = counter_for(*affine, affine_.object_of(id), bits);
    if (counter == nullptr) return;
    const Sum distance = affine->start - counter->start;
    ValueId value = counter->phi;
    for (const Sum& part : {distance.without_constant(), Sum(distance.constant)}) {
      if (part.is_zero()) continue;
      value = affine_.add_to_loop(offset(value, affine_.compute(part, bits), *counter), divergence_.block_of[user]);
      additions_[user].push_back(value);
    }
    editor_[user].operands[index] = value;
  }

  /// One that is a uniform distance away serves as well, since that takes no register in each lane.
  const Counter* counter_for(const Affine& affine, ValueId object, unsigned bits) {
    const auto is_divergent = [&](const Sum::Term& term) { return may_diverge(term.value); };
    for (const Counter& counter : counters_)
      if (editor_[counter.phi].bits == bits && counter.step == affine.step && counter.object == object &&
          llvm::none_of((affine.start - counter.start).terms(), is_divergent))
        return &counter;
    if (counters_.size() == max_counters) return nullptr;

    Counter& counter = counters_.emplace_back(affine.start, affine.step, object);
    const bool starts_from_object = counter.start.factor_of(object) == 1;
    ValueId start = affine_.compute(starts_from_object ? counter.start - Sum::of(object) : counter.start, bits);
    if (starts_from_object)
      start = editor_.block(affine_.preheader).instructions.emplace_back(offset(object, start, counter));
    counter.phi = affine_.add_to_loop(editor_.phi(header_, editor_.type_of(start), {start, start}), header_);
    const ValueId next = offset(counter.phi, affine_.compute(counter.step, bits), counter);
    editor_.block(affine_.latch).instructions.push_back(affine_.add_to_loop(next, affine_.latch));
    editor_[counter.phi].operands[editor_.edge(affine_.latch, header_)] = next;
    return &counter;
  }

  bool may_diverge(ValueId id) const {
    if (id < divergence_.values.size()) return divergence_.values[id];
    return editor_[id].op.code == Phi ||
           llvm::any_of(editor_[id].operands, [&](ValueId operand) { return may_diverge(operand); });
  }

  ValueId offset(ValueId base, ValueId distance, const Counter& counter) {
    const ValueId sum = editor_.make(Operator(Add, 1, editor_[base].bits), {base, distance});
    if (counter.object != no_value) editor_[sum].promises = ir::KeepsObject;
    return sum;
  }

  Editor& editor_;
  const Loops& loops_;
  const Divergence& divergence_;
  Additions& additions_;
  const BlockId header_;
  AffineValues affine_;
  std::vector<Counter> counters_;
};

} // namespace

void reduce_strength(Editor& editor, const Target& target) {
  const Loops& loops = editor.loops();
  if (loops.empty()) return;
  Divergence divergence(editor.function, loops, target);
  Additions additions;
  for (BlockId header = 0; header < editor.function.blocks.size(); ++header)
    if (loops.is_header(header) && editor.block(header).predecessors.size() == 2)
      StrengthReducer(editor, loops, divergence, additions, header, target).run();
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    llvm::append_range(editor.block(builder.block()).instructions, additions.lookup(id));
    return false;
  });
}

} // namespace egc
