#include "isel/prepare/affine.h"
#include "isel/prepare/divergence.h"
#include "isel/prepare/memory/objects.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

// Each takes registers for the whole loop.
constexpr std::size_t max_counters = 6;

/// Gives the addresses and products of one loop counters of their own.
class StrengthReducer {
public:
  StrengthReducer(Editor& editor, const Loops& loops, Divergence& divergence, BlockId header, const Target& target)
      : editor_(editor), loops_(loops), divergence_(divergence), header_(header),
        affine_(editor, loops, divergence.block_of, header, target) {}

  void run() {
    for (BlockId block = header_; block < loops_.end(header_); ++block) {
      // A counter grows in every round, so it would not pay for what a round may skip.
      if (loops_.loop_of(block) != header_ || !loops_.dominators.dominates(block, affine_.latch)) continue;
      for (const ValueId id : std::vector(editor_.block(block).instructions))
        if (editor_[id].effect != ir::Effect::None && has_address(editor_[id])) reduce(id, 0, 0);
    }
  }

private:
  struct Counter {
    Sum start, step;
    ValueId object; // The pointer that it stays within, or `one`.
    ValueId phi;
  };

  /// Replaces an operand, or else the parts of it that can be.
  void reduce(ValueId user, unsigned index, unsigned depth) {
    const ValueId id = editor_[user].operands[index];
    if (affine_.is_invariant(id) || editor_[id].op.code == Phi || editor_[id].effect != ir::Effect::None || depth == 6)
      return;
    const auto affine = affine_.find(id);
    if (!affine) {
      for (unsigned i = 0; i < editor_[id].operands.size(); ++i) reduce(id, i, depth + 1);
      return;
    }
    const unsigned bits = editor_[id].bits;
    if (affine->step.empty() || affine->cost <= affine_.words(bits)) return;
    editor_.origin = editor_[id].origin;
    const Counter* counter = counter_for(*affine, affine_.object_of(id), bits);
    if (counter == nullptr) return;
    Sum distance = affine->start - counter->start;
    const auto fixed = distance.extract(one);
    ValueId value = counter->phi;
    for (const Sum& part : {distance, fixed ? Sum{{one, fixed.mapped()}} : Sum()})
      if (!part.empty()) value = insert_before(user, offset(value, affine_.compute(part, bits), *counter));
    editor_[user].operands[index] = value;
  }

  /// One that is a uniform distance away serves as well, since that takes no register in each lane.
  const Counter* counter_for(const Affine& affine, ValueId object, unsigned bits) {
    const auto is_divergent = [&](const auto& term) { return term.first != one && may_diverge(term.first); };
    for (const Counter& counter : counters_)
      if (editor_[counter.phi].bits == bits && counter.step == affine.step && counter.object == object &&
          llvm::none_of(affine.start - counter.start, is_divergent))
        return &counter;
    if (counters_.size() == max_counters) return nullptr;

    Counter& counter = counters_.emplace_back(affine.start, affine.step, object);
    const bool starts_from_object = object != one && counter.start.contains(object) && counter.start.at(object) == 1;
    ValueId start = affine_.compute(starts_from_object ? counter.start + Sum{{object, -1}} : counter.start, bits);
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
    if (counter.object != one) editor_[sum].promises = ir::KeepsObject;
    return sum;
  }

  ValueId insert_before(ValueId user, ValueId id) {
    const BlockId block = divergence_.block_of[user];
    auto& instructions = editor_.block(block).instructions;
    return *instructions.insert(llvm::find(instructions, user), affine_.add_to_loop(id, block));
  }

  Editor& editor_;
  const Loops& loops_;
  const Divergence& divergence_;
  const BlockId header_;
  AffineValues affine_;
  std::vector<Counter> counters_;
};

} // namespace

void reduce_strength(Editor& editor, const Target& target) {
  const Loops loops(editor.function);
  Divergence divergence(editor.function, loops, target);
  for (BlockId header = 0; header < editor.function.blocks.size(); ++header)
    if (loops.is_header(header) && editor.block(header).predecessors.size() == 2)
      StrengthReducer(editor, loops, divergence, header, target).run();
  editor.list_constants();
}

} // namespace egc
