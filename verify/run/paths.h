#pragma once

// Control flow on symbolic inputs, for the IR and for every target. All paths run as one: each step has a guard, which
// says on what inputs it is reached, and each variable remembers the guards of its writes. So no state is ever copied
// or merged, and a lane that `exec` turns off is only one more guard.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <optional>
#include <vector>

namespace egc::run {

/// A condition on the inputs. Those that are the same function of the same comparisons are equal.
struct Guard {
  std::uint32_t id = 0;
  Guard operator!() const { return {id ^ 1}; }
  bool operator==(const Guard&) const = default;
};
constexpr Guard nowhere{0}, everywhere{1};

/// A path that comes back to the header of a loop.
struct Repetition {
  Guard guard;
  unsigned count = 0;      // Since the loop was entered.
  unsigned narrowings = 0; // How many of those came after some inputs had left.
};

class Guards {
public:
  virtual Guard both(Guard a, Guard b) = 0;
  Guard either(Guard a, Guard b) { return !both(!a, !b); }
  bool implies(Guard a, Guard b) { return both(a, !b) == nowhere; }
  /// A guard that is the same as `condition` wherever `known` holds, and is usually simpler.
  virtual Guard given(Guard condition, Guard known) = 0;
  /// Whether to unroll a loop once more. It may throw instead of leaving out the inputs that need that.
  virtual bool unrolls(const Repetition& repetition) = 0;

protected:
  ~Guards() = default;
};

/// A variable that is written and read under guards.
template <class Value>
class Guarded {
public:
  void write(Guards& guards, Guard guard, Value value) {
    while (!writes_.empty() && guards.implies(writes_.back().first, guard)) writes_.pop_back();
    writes_.emplace_back(guard, std::move(value));
  }

  /// Its value wherever `guard` holds. `select(guard, a, b)` picks one of two, and `initial()` is asked only if some
  /// of those inputs may have seen no write.
  Value read(Guards& guards, Guard guard, auto select, auto initial) const {
    llvm::SmallVector<std::pair<Guard, const Value*>, 4> partial;
    const Value* last = nullptr;
    for (auto write = writes_.rbegin(); write != writes_.rend() && !last; ++write) {
      const Guard applies = guards.given(write->first, guard);
      if (applies == everywhere) {
        last = &write->second;
      } else if (applies != nowhere) {
        partial.emplace_back(applies, &write->second);
        guard = guards.both(guard, !write->first);
      }
    }
    Value value = last ? *last : initial();
    for (const auto& [applies, written] : llvm::reverse(partial)) value = select(applies, *written, value);
    return value;
  }

private:
  llvm::SmallVector<std::pair<Guard, Value>, 1> writes_; // Oldest first.
};

/// Gives the nodes of a graph in an order in which paths meet as early as they can. Loops are unrolled.
class Paths {
public:
  using Graph = std::vector<llvm::SmallVector<unsigned, 2>>; // The successors of each node. The first is the entry.
  struct Step {
    unsigned node;
    Guard guard;
  };

  Paths(Guards& guards, const Graph& graph, Guard entry);

  /// Nothing, once all paths have ended.
  std::optional<Step> next();
  /// The inputs under `guard` go on from the last step to a node.
  void go(unsigned node, Guard guard);

private:
  Guards& guards_;
  std::vector<unsigned> ranks_;
  std::vector<Repetition> repetitions_; // The last of each node.
  std::map<unsigned, Step> waiting_;    // By rank.
  unsigned current_rank_ = 0, steps_ = 0;
};

} // namespace egc::run
