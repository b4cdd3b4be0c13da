// Strength reduction where an address is a base, plus an index times 1, 2, 4 or 8, plus a constant.

#include "isel/prepare/affine.h"
#include "isel/prepare/counter_choice.h"
#include "isel/prepare/frequencies.h"
#include "isel/prepare/memory/objects.h"
#include "isel/prepare/passes.h"
#include "isel/prepare/uses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace egc {

namespace {

constexpr unsigned word = 64;
constexpr std::size_t most_uses = 128;
// Beside the 1 of an instruction in each round.
constexpr float plain_register = 0.25F, register_across_calls = 1, setup = 0.3F, indexing = 0.05F, product = 1.5F;

/// An operand that a loop defines.
struct Place {
  ValueId user;
  unsigned index;
  BlockId block; // For a phi, the predecessor.
};

/// Without a constant that an instruction can hold.
Sum in_register(Sum sum) {
  if (llvm::isInt<32>(constant_part(sum))) sum.erase(one);
  return sum;
}

class CounterChooser {
public:
  CounterChooser(Editor& editor, const Loops& loops, std::vector<BlockId>& block_of, BlockId header,
                 const Target& target)
      : editor_(editor), loops_(loops), header_(header), affine_(editor, loops, block_of, header, target) {}

  void run(std::span<const Place> places, const Frequencies& frequencies) {
    for (const Place& place : places) add_use(place, frequencies);
    if (uses_.empty() || uses_.size() > most_uses) return;
    survey_loop();
    for (const ValueId phi : editor_.phis(header_))
      if (const auto affine = moving(phi)) add_counter(affine->start, affine->step, phi);
    const std::uint32_t existing = (1U << counters_.size()) - 1;
    for (const Use& use : uses_)
      if (use.kind != Use::Test && use.weight > 0)
        add_counter(use.kind == Use::Plain ? use.start : in_register(use.start), use.step, one);
    for (const Use& use : uses_)
      if (use.kind == Use::Address) add_counter({}, use.step, one);

    std::erase_if(uses_, [&](Use& use) { return !add_options(use); });
    for (const auto [use, choice] : llvm::zip(uses_, choose_options(problem_, existing)))
      rewrite(use, use.forms[choice]);
  }

private:
  struct Counter {
    Sum start, step;
    ValueId phi, next = one; // These are `one` until they exist.
  };

  /// A use's value is the counter times `factor`, plus `rest`. A test instead compares the counter with `rest`.
  struct Form {
    unsigned counter;
    Sum factor, rest;
  };

  struct Use {
    /// An Index is added to a pointer that the loop computes. A Test compares for equality with an invariant.
    enum Kind : std::uint8_t { Plain, Address, Index, Test };
    Kind kind;
    Place place;
    Sum start, step;
    float weight; // Its runs for each round; 0 after the loop.
    llvm::SmallVector<Form, 4> forms{};
  };

  void survey_loop() {
    for (BlockId id = header_; id < loops_.end(header_); ++id) {
      const ir::Block& block = editor_.block(id);
      has_calls_ |= llvm::any_of(block.instructions, [&](ValueId value) { return editor_[value].op.code == Call; });
      has_other_exits_ |= id != affine_.latch &&
                          llvm::any_of(block.successors, [&](BlockId to) { return !loops_.contains(header_, to); });
    }
  }

  std::optional<Affine> moving(ValueId id) {
    if (editor_[id].bits != word || affine_.is_invariant(id)) return std::nullopt;
    auto affine = affine_.find(id);
    return affine && !affine->step.empty() ? affine : std::nullopt;
  }

  void add_use(const Place& place, const Frequencies& frequencies) {
    const ValueId value = editor_[place.user].operands[place.index];
    const auto affine = moving(value);
    if (!affine || moving(place.user)) return;
    const ir::Instruction& user = editor_[place.user];
    const bool is_inside = !affine_.is_invariant(place.user);
    Use::Kind kind = Use::Plain;
    if (user.effect != ir::Effect::None && has_address(user) && place.index == 0) kind = Use::Address;
    if ((user.promises & ir::KeepsObject) != 0) kind = Use::Index;
    if (is_inside && (user.op == Operator(Eq, 1, word) || user.op == Operator(Ne, 1, word)) &&
        affine_.is_invariant(user.operands[1 - place.index]))
      kind = Use::Test;
    // A narrow counter that is only extended is as cheap as a wide one beside it.
    if (kind != Use::Address && (editor_[value].op.code == SExt || editor_[value].op.code == ZExt)) return;
    if (kind == Use::Address && is_inside && is_number(affine->step) &&
        loops_.dominators.dominates(place.block, affine_.latch))
      longest_stride_ = std::max(longest_stride_, llvm::AbsoluteValue(constant_part(affine->step)));
    const float weight = is_inside ? frequencies.of(place.block) / frequencies.of(header_) : 0;
    uses_.push_back({kind, place, affine->start, affine->step, weight});
  }

  float register_cost() const { return has_calls_ ? register_across_calls : plain_register; }

  /// Of keeping an invariant in a register, and of computing it if it is new.
  float holding_cost(const Sum& sum) const {
    const bool exists = sum.size() == 1 && (sum.begin()->second == 1 || is_number(sum));
    return register_cost() + (exists ? 0 : setup);
  }

  void add_counter(const Sum& start, const Sum& step, ValueId phi) {
    const auto is_same = [&](const Counter& other) { return other.start == start && other.step == step; };
    if (counters_.size() == CounterProblem::most_counters || llvm::any_of(counters_, is_same)) return;
    counters_.push_back({start, step, phi});
    problem_.counter_costs.push_back(1 + register_cost() + (phi == one ? setup : 0) +
                                     (is_number(step) ? 0 : register_cost()));
  }

  /// Multiples of a counter, sums of these, and invariants are each paid for once.
  void need(CounterProblem::Option& option, unsigned counter, const Sum& factor, const Sum& rest, float cost) {
    const auto [entry, is_new] = shared_.try_emplace({counter, factor, rest}, problem_.shared_costs.size());
    if (is_new) problem_.shared_costs.push_back(0);
    problem_.shared_costs[entry->second] = std::max(problem_.shared_costs[entry->second], cost);
    option.shared.push_back(entry->second);
  }

  void hold(CounterProblem::Option& option, const Sum& invariant) {
    if (const Sum held = in_register(invariant); !held.empty()) need(option, 0, {}, held, holding_cost(held));
  }

  /// A multiple of a counter meets its limit early if it wraps. An address that moves as fast would have wrapped too,
  /// had the loop no other way out.
  std::optional<Form> test_form(const Use& use, unsigned index) {
    const Counter& counter = counters_[index];
    const auto times = ratio(counter.step, use.step);
    const bool cannot_wrap = !has_calls_ && !has_other_exits_ && ends_round(use) && is_number(counter.step) &&
                             llvm::AbsoluteValue(constant_part(counter.step)) <= longest_stride_;
    if (!times || (*times % 2 == 0 && !cannot_wrap)) return std::nullopt;
    const Sum limit = affine_.find(editor_[use.place.user].operands[1 - use.place.index])->start;
    return Form{index, {}, counter.start + (limit - use.start) * *times + (ends_round(use) ? counter.step : Sum())};
  }

  bool ends_round(const Use& use) const {
    const ir::Block& latch = editor_.block(affine_.latch);
    return use.place.block == affine_.latch && latch.exit == ir::Block::Branch && latch.condition == use.place.user;
  }

  std::optional<Form> value_form(const Use& use, unsigned index) const {
    const Counter& counter = counters_[index];
    if (const auto times = ratio(use.step, counter.step))
      return Form{index, as_sum(*times), use.start - counter.start * *times};
    if (counter.step != as_sum(1) || !is_number(counter.start)) return std::nullopt;
    return Form{index, use.step, use.start - use.step * constant_part(counter.start)};
  }

  bool add_options(Use& use) {
    llvm::SmallVector<CounterProblem::Option, 4> options;
    for (unsigned index = 0; index < counters_.size(); ++index) {
      std::optional<Form> form = use.kind == Use::Test ? test_form(use, index) : std::nullopt;
      if (!form) form = value_form(use, index);
      if (!form) continue;
      options.push_back(price(use, *form));
      use.forms.push_back(std::move(*form));
    }
    if (!options.empty()) problem_.uses.push_back(std::move(options));
    return !use.forms.empty();
  }

  CounterProblem::Option price(const Use& use, const Form& form) {
    CounterProblem::Option option{form.counter};
    hold(option, form.rest);
    if (form.factor.empty()) return option;
    const std::int64_t factor = is_number(form.factor) ? constant_part(form.factor) : 0;
    const bool is_scale = factor == 1 || factor == 2 || factor == 4 || factor == 8;
    const bool has_base = !in_register(form.rest).empty();
    const float weight = std::max(use.weight, indexing);
    hold(option, form.factor);
    if (!is_scale) need(option, form.counter, form.factor, {{one, 0}}, product * weight);
    const bool is_folded = use.kind == Use::Address || (use.kind == Use::Index && !has_base);
    const bool is_counter = factor == 1 && (form.rest.empty() || form.rest == counters_[form.counter].step);
    if (is_folded)
      option.cost = has_base || factor != 1 ? indexing * weight : 0;
    else if (!is_counter && (is_scale || !form.rest.empty()))
      need(option, form.counter, form.factor, form.rest, weight);
    return option;
  }

  const Counter& realise(unsigned index) {
    Counter& counter = counters_[index];
    if (counter.next != one) return counter;
    if (counter.phi == one) {
      const ValueId start = affine_.compute(counter.start, word);
      counter.phi = affine_.add_to_loop(editor_.phi(header_, editor_.type_of(start), {start, start}), header_);
    }
    counter.next =
        editor_.append(affine_.latch, Operator(Add, 1, word), {counter.phi, affine_.compute(counter.step, word)});
    editor_[counter.phi].operands[editor_.edge(affine_.latch, header_)] =
        affine_.add_to_loop(counter.next, affine_.latch);
    return counter;
  }

  void rewrite(const Use& use, const Form& form) {
    const auto [user, index, block] = use.place;
    editor_.origin = editor_[user].origin;
    const Counter& counter = realise(form.counter);
    if (form.factor.empty()) {
      const ValueId limit = affine_.compute(form.rest, word);
      if (!ends_round(use)) {
        editor_[user].operands = {counter.phi, limit};
        editor_[user].promises = 0;
        return;
      }
      const ValueId test = editor_.append(block, editor_[user].op, {counter.next, limit});
      editor_.block(block).condition = affine_.add_to_loop(test, block);
      return;
    }

    llvm::SmallVector<ValueId, 4> added;
    const auto apply = [&](const Operator& op, llvm::ArrayRef<ValueId> operands) {
      return added.emplace_back(affine_.add_to_loop(editor_.make(op, operands), block));
    };
    ValueId value = counter.phi;
    Sum rest = form.rest;
    // After the step, the counter's old value would need a register of its own. `freeze` keeps the rules from finding
    // it.
    if (use.weight == 0 && loops_.dominators.dominates(affine_.latch, block)) {
      rest = rest - (is_number(form.factor) ? counter.step * constant_part(form.factor) : form.factor);
      value = rest.empty() && form.factor == as_sum(1) ? counter.next : apply(Operator(Freeze, word), {counter.next});
    }
    if (form.factor != as_sum(1)) value = apply(Operator(Mul, 1, word), {value, affine_.compute(form.factor, word)});
    const Sum base = in_register(rest), offset = rest - base;
    if (!base.empty()) value = apply(Operator(Add, 1, word), {affine_.compute(base, word), value});
    const bool keeps_object = base == Sum{{affine_.object_of(editor_[user].operands[index]), 1}} && !is_number(base);
    if (!offset.empty()) value = apply(Operator(Add, 1, word), {value, affine_.compute(offset, word)});
    for (const ValueId id : added)
      if (keeps_object && editor_[id].op.code == Add) editor_[id].promises = ir::KeepsObject;

    auto& instructions = editor_.block(block).instructions;
    instructions.insert(editor_[user].op.code == Phi ? instructions.end() : llvm::find(instructions, user),
                        added.begin(), added.end());
    editor_[user].operands[index] = value;
  }

  Editor& editor_;
  const Loops& loops_;
  const BlockId header_;
  AffineValues affine_;
  bool has_calls_ = false, has_other_exits_ = false;
  std::uint64_t longest_stride_ = 0; // Of the addresses that every round uses.
  std::vector<Use> uses_;
  std::vector<Counter> counters_;
  CounterProblem problem_;
  std::map<std::tuple<unsigned, Sum, Sum>, unsigned> shared_;
};

} // namespace

void choose_counters(Editor& editor, const Target& target) {
  const Loops loops(editor.function);
  if (llvm::none_of(llvm::seq<BlockId>(editor.function.blocks.size()), [&](BlockId id) { return loops.is_header(id); }))
    return editor.list_constants();
  const Frequencies frequencies(editor.function, loops);
  std::vector<BlockId> block_of = Uses(editor.function).blocks();
  std::map<BlockId, std::vector<Place>> places; // By loop.
  for (const auto [id, block] : llvm::enumerate(editor.function.blocks))
    for (const ValueId user : block.instructions)
      for (const auto [index, operand] : llvm::enumerate(editor[user].operands))
        if (const BlockId loop = loops.loop_of(block_of[operand]);
            loop != no_block && loops.is_innermost(loop) && editor[operand].bits == word)
          places[loop].push_back(
              {user, unsigned(index), editor[user].op.code == Phi ? block.predecessors[index] : BlockId(id)});
  for (const auto& [header, operands] : places)
    if (editor.block(header).predecessors.size() == 2)
      CounterChooser(editor, loops, block_of, header, target).run(operands, frequencies);
  editor.list_constants();
}

} // namespace egc
