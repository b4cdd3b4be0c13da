#include "targets/x86/shuffle/gather.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

constexpr unsigned register_bits = 8 * register_bytes;
constexpr unsigned load_cost = logic_cost, transfer_cost = shuffle_cost;

const Source& source_of(Byte byte, llvm::ArrayRef<Source> sources) {
  return *llvm::find_if(sources, [&](const Source& source) { return source.holds(byte); });
}

bool is_set(Byte byte) {
  return byte.is_constant() && byte != zero_byte;
}

} // namespace

Gatherer::Gatherer(Editor& editor, Builder& builder, const ByteTracer& tracer, ShufflePlanner& planner,
                   const Library& library)
    : editor_(editor), builder_(builder), tracer_(tracer), planner_(planner),
      shuffle_(*library.find_operation("shuffle")), with_lane_(*library.find_operation("with_lane")),
      narrow_(*library.find_operation("narrow")) {}

bool Gatherer::is_load(ValueId id) const {
  return editor_[id].op.code == Load && !editor_[id].is_volatile;
}

/// Of getting a source into a register, where that is not part of a shuffle.
unsigned Gatherer::entry_cost(const Source& source) const {
  if (is_load(source.value)) return source.use == Use::InMemory ? 0 : load_cost + (source.size < 4 ? transfer_cost : 0);
  return tracer_.is_in_xmm(source.value) ? 0 : transfer_cost;
}

std::optional<unsigned> Gatherer::insertion_cost(const Source& source, Insertion insertion) const {
  const auto [at, size] = insertion;
  if (!std::has_single_bit(size) || at % size != 0 || source.size > 8) return std::nullopt;
  // Scalar arithmetic may leave its result in the low lane by itself.
  if (tracer_.is_in_xmm(source.value)) {
    const bool is_computed = editor_[source.value].op.code != Argument && size == source.size;
    return at == 0 && size >= 4 && is_computed ? std::optional(copy_cost) : std::nullopt;
  }
  if (is_load(source.value) && (size == 2 || size == 8 || planner_.cpu.sse41)) return shuffle_cost + 2;
  return size == 2 || planner_.cpu.sse41 ? std::optional(shuffle_cost + logic_cost) : std::nullopt;
}

Gatherer::Recipe Gatherer::by_shuffles(Bytes bytes, llvm::ArrayRef<Source> sources) {
  Recipe recipe;
  unsigned cost = 0;
  // Setting bytes needs no mask for what they held.
  if (has_copy(bytes) && llvm::is_contained(bytes, ones_byte) &&
      llvm::all_of(bytes, [](Byte byte) { return !is_set(byte) || byte == ones_byte; })) {
    for (Byte& byte : bytes) recipe.ones.push_back(is_set(byte) ? std::exchange(byte, {}) : zero_byte);
    cost = logic_cost + pool_cost;
  }
  const bool has_zero = llvm::is_contained(bytes, zero_byte), has_constant = llvm::any_of(bytes, is_set);
  for (const Source& source : sources)
    if (llvm::any_of(bytes, [&](Byte byte) { return source.holds(byte); })) recipe.sources.push_back(source);
  if (recipe.sources.size() + unsigned(has_constant) > max_sources) return recipe;

  for (const auto [number, source] : llvm::enumerate(recipe.sources)) {
    const bool can_clear = (has_zero || has_constant) && !tracer_.is_in_xmm(source.value);
    recipe.uses[number] = can_clear && source.size == 4   ? Use::Dword
                          : can_clear && source.size == 8 ? Use::Quadword
                                                          : source.use;
    cost += entry_cost(source);
  }
  // The copies that a large tree needs depend on what it shares with others.
  if (recipe.sources.size() > 3) recipe.uses = {};
  if (has_constant) {
    recipe.uses[recipe.sources.size()] = Use::Constant;
    recipe.constant = bytes;
  }
  recipe.picks = make_picks([&](unsigned i) -> unsigned {
    if (bytes[i].is_open()) return open_pick;
    if (bytes[i].is_constant()) return has_constant ? recipe.sources.size() * register_bytes + i : zero_pick;
    const Source& source = source_of(bytes[i], recipe.sources);
    return (&source - recipe.sources.data()) * register_bytes + bytes[i].index - source.offset;
  });
  recipe.plan = &planner_.plan(recipe.picks, recipe.uses);
  recipe.cost = cost + recipe.plan->cost;
  return recipe;
}

Gatherer::Recipe Gatherer::by_insertions(const Gathering& gathering) {
  const llvm::ArrayRef<Byte> bytes = gathering.bytes;
  const auto is_scalar = [&](Byte byte) { return !byte.is_copy() || !tracer_.is_vector(byte.value); };
  Bytes rest(bytes);
  llvm::SmallVector<Insertion, 4> insertions;
  unsigned cost = 0, first_cost = 0;
  for (unsigned at = 0, size = 0; at < register_bytes; at += size) {
    size = run_length(bytes.drop_front(at));
    if (!bytes[at].is_copy()) continue;
    // Without pinsrb, a byte goes in together with its neighbour.
    const bool is_paired = size == 1 && !planner_.cpu.sse41 && is_scalar(bytes[at]) && is_scalar(bytes[at ^ 1]);
    const Insertion insertion = is_paired ? Insertion{at & ~1U, 2} : Insertion{at, size};
    const auto own = insertion_cost(source_of(bytes[at], gathering.sources), insertion);
    if (!own) continue;
    const unsigned packing = !is_paired ? 0 : logic_cost * (bytes[at ^ 1].is_copy() ? 3 : 1);
    cost += *own + packing;
    if (insertion.at == 0 && !is_paired) first_cost = *own;
    insertions.push_back(insertion);
    std::fill_n(rest.begin() + insertion.at, insertion.size, Byte());
    size = insertion.at + insertion.size - at;
  }
  // With nothing to insert it into, the first scalar starts the register.
  if (first_cost != 0 && !has_copy(rest) && llvm::none_of(rest, is_set) &&
      (insertions[0].size >= 4 || !llvm::is_contained(rest, zero_byte))) {
    std::copy_n(bytes.begin(), insertions[0].size, rest.begin());
    insertions.erase(insertions.begin());
    cost -= first_cost;
  }
  if (insertions.empty()) return {};
  Recipe recipe = by_shuffles(rest, gathering.sources);
  if (recipe.plan == nullptr) return {};
  recipe.insertions = insertions;
  const bool is_copied = recipe.plan->nodes.size() == 1 && recipe.uses[0] != Use::Spare &&
                         recipe.uses[0] != Use::AtResult && recipe.uses[0] < Use::Dword;
  recipe.cost += cost + (is_copied ? copy_cost : 0);
  return recipe;
}

/// Of a load that nothing else needs, only the smallest lane that has all that is read.
Gathering Gatherer::with_narrow_loads(Gathering gathering) const {
  for (Source& source : gathering.sources) {
    if (!is_load(source.value) || source.is_shared) continue;
    unsigned first = ~0U, last = 0;
    for (const Byte byte : gathering.bytes)
      if (source.holds(byte))
        first = std::min<unsigned>(first, byte.index), last = std::max<unsigned>(last, byte.index);
    const std::uint16_t size = std::bit_ceil((first ^ last) + 1), offset = first - first % size;
    if (size < source.size && offset + size <= source.offset + source.size) source = {source.value, offset, size};
  }
  return gathering;
}

ValueId Gatherer::shuffle(ValueId a, ValueId b, const Picks& picks, Use first, Use second) {
  const ValueId fixed = editor_.constant(as_constant(picks)), hints = editor_.constant(as_hints(first, second));
  return builder_.add(Operator(shuffle_), {a, b, fixed, hints}, register_bits);
}

ValueId Gatherer::write_step(const Step& step, ValueId x, ValueId y) {
  if (step.kind == Step::Zero) return builder_.constant(register_bits, 0);
  if (step.kind == Step::Or) return builder_.binary(Or, x, y);
  // As a truncation, a pack sees from the known bits of the masks and shifts below it that it cannot saturate.
  if (const unsigned width = 8 * step.immediate; step.kind == Step::Pack)
    return builder_.add(Operator(narrow_, register_bits / (2 * width), 2 * width, width), {x, y}, register_bits);
  if (const unsigned lane = std::bit_floor(step.immediate); step.kind == Step::ShiftRight && lane < register_bytes) {
    const llvm::APInt amount(8 * lane, 8 * (step.immediate - lane));
    return builder_.add(Operator(LShr, register_bytes / lane, 8 * lane),
                        {x, editor_.constant(llvm::APInt::getSplat(register_bits, amount))});
  }
  if (step.kind == Step::Mask)
    return builder_.binary(
        And, x,
        editor_.constant(as_constant(make_picks([&](unsigned i) { return is_byte(step.picks[i]) ? 0xff : 0; }))));
  const auto of_first = [&](unsigned i) { return is_byte(step.picks[i]) ? place_of(step.picks[i]) : zero_pick; };
  return shuffle(x, y, x == y ? make_picks(of_first) : step.picks);
}

/// A `shuffle` has two sources, so a plan for more becomes one for each step.
ValueId Gatherer::write_shuffles(const Recipe& recipe) {
  const Plan& plan = *recipe.plan;
  if (recipe.picks == all_picks(open_pick)) return editor_.undefined(register_bits);
  llvm::SmallVector<ValueId, max_sources> sources;
  for (const auto [number, source] : llvm::enumerate(recipe.sources))
    sources.push_back(widen(builder_, builder_.slice(editor_.resolve(source.value), 8 * source.offset, 8 * source.size),
                            register_bits, (plan.cleared >> number & 1) != 0 ? ZExt : AnyExt));
  if (!recipe.constant.empty()) sources.push_back(constant_of_bytes(editor_, recipe.constant));
  if (sources.size() <= 2 && plan.cleared == 0 && plan.nodes.size() > 1)
    return shuffle(sources.front(), sources.back(), recipe.picks, recipe.uses[0], recipe.uses[1]);
  llvm::SmallVector<ValueId, 16> values;
  for (const Plan::Node& node : plan.nodes) {
    const auto operand = [&](unsigned index) { return node.step.is_leaf() ? 0 : values[index]; };
    values.push_back(node.step.kind == Step::Source ? sources[node.step.immediate]
                                                    : write_step(node.step, operand(node.x), operand(node.y)));
  }
  return values.back();
}

ValueId Gatherer::gather(const Gathering& gathering) {
  const llvm::ArrayRef<Byte> bytes = gathering.bytes;
  const Gathering narrow = with_narrow_loads(gathering);
  Recipe best = by_shuffles(gathering.bytes, gathering.sources);
  for (Recipe other : {by_shuffles(narrow.bytes, narrow.sources), by_insertions(narrow)})
    if (other.cost < best.cost) best = std::move(other);
  if (best.plan == nullptr) {
    const auto gather_half = [&](unsigned start) {
      Gathering part{Bytes(bytes.slice(start, half)), gathering.sources};
      part.bytes.resize(register_bytes);
      return gather(part);
    };
    const ValueId low = gather_half(0);
    return write_step(Step(Step::UnpackLow, 8), low, gather_half(half));
  }
  ValueId result = write_shuffles(best);
  if (!best.ones.empty()) result = builder_.binary(Or, result, constant_of_bytes(editor_, best.ones));
  for (const auto [at, size] : best.insertions)
    result = builder_.add(Operator(with_lane_, 8 * size, 8 * at),
                          {result, join_bytes(editor_, builder_, bytes.slice(at, size))}, register_bits);
  return result;
}

} // namespace egc::x86
