#include "isel/ties.h"

namespace egc {

void TiePlanner::clear() {
  steps.clear();
  orders.clear();
  before_.clear();
  values_.clear();
  wishes_.clear();
  flags_.clear();
}

TiePlanner::Id TiePlanner::add_step() {
  steps.emplace_back();
  before_.emplace_back();
  return steps.size() - 1;
}

TiePlanner::Id TiePlanner::define(Id step, LocationId file, int reg, bool is_tied, bool is_flag) {
  if (is_flag) flags_.push_back(values_.size());
  values_.push_back({step, {file, reg}, is_tied, is_flag});
  return values_.size() - 1;
}

void TiePlanner::read(Id step, Id value, int reg) {
  Value& read = values_[value];
  read.readers.set(step);
  if (read.step != none) follow(step, read.step);
  if (reg >= 0) wishes_.push_back({value, {read.start.file, reg}});
}

unsigned TiePlanner::plan() {
  copies_ = 0;
  settled_.reset();
  const Id last = steps.size() - 1;
  for (Id step = 0; step < last; ++step) before_[last].set(step);
  for (const Wish& wish : wishes_) grant(wish);
  for (Id step = last; step-- > 0;) {
    const auto [first, second] = steps[step].tied;
    if (first == none || settled_[step]) continue;
    // A value that others read too is left for them to overwrite, and a fixed register is given up early.
    const auto merit = [&](Id value) {
      if (value == none || !can_be_last(step, value)) return 0;
      return 1 + 2 * int(values_[value].readers.count() == 1) + int(values_[value].start.number < 0);
    };
    overwrite(step, merit(second) > merit(first));
  }
  return copies_;
}

/// The steps that must run before one that overwrites a value. Flags must be read before it too, if it writes them.
TiePlanner::Steps TiePlanner::rivals(Id step, Id value) const {
  Steps others = values_[value].readers;
  others.reset(step);
  if (steps[step].writes_flags && others.any())
    for (const Id flag : flags_)
      if (values_[flag].step != none && others[values_[flag].step]) others |= values_[flag].readers;
  return others.reset(step);
}

bool TiePlanner::can_be_last(Id step, Id value) const {
  if (values_[value].is_overwritten) return false;
  const Steps others = rivals(step, value);
  for (Id other = others.none() ? steps.size() : 0; other < steps.size(); ++other)
    if (others[other] && (before_[other][step] || would_split_flags(other, step))) return false;
  return true;
}

/// Whether running one step before another would put it between a flag's producer and a reader, as in a carry chain.
bool TiePlanner::would_split_flags(Id earlier, Id step) const {
  if (!steps[earlier].writes_flags) return false;
  for (const Id flag : flags_) {
    const Value& value = values_[flag];
    if (value.step == none || value.readers.none() || !before_[earlier][value.step]) continue;
    for (Id reader = 0; reader < steps.size(); ++reader)
      if (value.readers[reader] && reader != earlier && (reader == step || before_[reader][step])) return true;
  }
  return false;
}

/// The steps that read what a register holds on entry, or what is computed in it for want of a choice.
TiePlanner::Steps TiePlanner::occupation(Register reg) const {
  Steps readers;
  Id held = none;
  for (Id id = 0; id < values_.size(); ++id) {
    const Value& value = values_[id];
    if (held == none ? value.step != none || value.start != reg : !value.is_tied) continue;
    if (held != none) {
      const auto [first, second] = steps[value.step].tied;
      const Id other = first == held ? second : second == held ? first : id;
      if (other == id || (other != none && can_be_last(value.step, other)) || !can_be_last(value.step, held)) continue;
    }
    held = id;
    readers |= value.readers;
  }
  return readers;
}

TiePlanner::Route TiePlanner::route(Id id, Register reg, const Steps& occupied) const {
  const Value& value = values_[id];
  if (value.start.number >= 0 || value.step == none) return {value.start.number < 0 || value.start == reg ? 0U : 1U};
  bool is_in_the_way = false;
  for (Id reader = occupied.none() ? steps.size() : 0; reader < steps.size() && !is_in_the_way; ++reader)
    is_in_the_way = occupied[reader] && (before_[reader][value.step] || would_split_flags(reader, value.step));
  if (!value.is_tied) return {is_in_the_way};

  Route best{~0U};
  for (const bool swaps : {false, true}) {
    const Id operand = steps[value.step].tied[swaps];
    if (operand == none) continue;
    const bool is_last = can_be_last(value.step, operand);
    // Where a copy is needed anyway, either it or the original may be overwritten. Shared values are not followed far.
    const bool may_continue = !values_[operand].is_placed && (is_last || !values_[operand].is_tied);
    const unsigned in_place = may_continue ? route(operand, reg, occupied).copies + !is_last : ~0U;
    const unsigned in_copy = 1 + is_in_the_way;
    // Of two equal ways, the longer line may have a copy that was needed anyway.
    const bool continues = in_place < in_copy || (in_place == in_copy && values_[operand].is_tied);
    if (std::min(in_place, in_copy) < best.copies) best = {std::min(in_place, in_copy), swaps, continues};
  }
  return best;
}

/// Plans the line of tied values that ends in a fixed register.
void TiePlanner::grant(const Wish& wish) {
  const Steps occupied = occupation(wish.reg);
  for (Id id = wish.value;;) {
    Value& value = values_[id];
    if (std::exchange(value.is_placed, true) || (value.is_tied && settled_[value.step])) {
      copies_ += value.start != wish.reg;
      return;
    }
    const Route found = route(id, wish.reg, occupied);
    const bool is_movable = value.start.number < 0 && value.step != none;
    if (is_movable && value.is_tied && found.continues) {
      overwrite(value.step, found.swaps);
      id = steps[value.step].tied[found.swaps];
    } else {
      const bool is_copied = is_movable && value.is_tied;
      copies_ += found.copies;
      if (is_copied) steps[value.step].swaps = found.swaps, settled_.set(value.step);
      if (is_movable && found.copies == unsigned(is_copied)) run_before(occupied, value.step);
      if (is_movable) value.start = wish.reg;
      return;
    }
    value.start = wish.reg;
  }
}

void TiePlanner::overwrite(Id step, bool swaps) {
  settled_.set(step);
  steps[step].swaps = swaps;
  const Id value = steps[step].tied[swaps];
  if (!can_be_last(step, value)) {
    ++copies_;
    return;
  }
  values_[value].is_overwritten = true;
  run_before(rivals(step, value), step);
}

/// None of them may need the step.
void TiePlanner::run_before(Steps earlier, Id step) {
  earlier &= ~before_[step];
  if (earlier.reset(step).none()) return;
  for (Id other = 0; other < steps.size(); ++other) {
    if (!earlier[other]) continue;
    orders.emplace_back(other, step);
    follow(step, other);
  }
  for (Steps& ancestors : before_)
    if (ancestors[step]) ancestors |= before_[step];
}

} // namespace egc
