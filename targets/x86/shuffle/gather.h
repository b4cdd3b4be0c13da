#pragma once

#include "targets/x86/shuffle/planner.h"
#include "targets/x86/shuffle/tracing.h"

namespace egc::x86 {

/// Up to a register's worth of a value.
struct Source {
  ValueId value;
  std::uint16_t offset, size; // In bytes.
  Use use = Use::Spare;
  bool is_shared = false; // Something else may read it.

  bool holds(Byte byte) const { return byte.value == value && byte.index >= offset && byte.index < offset + size; }
};

/// One register of a shuffle's result.
struct Gathering {
  Bytes bytes;
  llvm::SmallVector<Source, 2> sources;
};

/// Writes the operations that bring bytes together, choosing between shuffles and insertions by their costs.
class Gatherer {
public:
  Gatherer(Editor& editor, Builder& builder, const ByteTracer& tracer, ShufflePlanner& planner, const Library& library);

  /// Gives a whole register.
  ValueId gather(const Gathering& gathering);

private:
  /// A scalar that goes into a lane.
  struct Insertion {
    unsigned at, size;
  };
  /// Shuffles, then a constant that is or-ed in, then insertions.
  struct Recipe {
    Picks picks;
    Uses uses{};
    llvm::SmallVector<Source, 2> sources;
    Bytes constant, ones;
    llvm::SmallVector<Insertion, 4> insertions;
    const Plan* plan = nullptr;
    unsigned cost = ~0U;
  };

  bool is_load(ValueId id) const;
  unsigned entry_cost(const Source& source) const;
  std::optional<unsigned> insertion_cost(const Source& source, Insertion insertion) const;
  Recipe by_shuffles(Bytes bytes, llvm::ArrayRef<Source> sources);
  Recipe by_insertions(const Gathering& gathering);
  Gathering with_narrow_loads(Gathering gathering) const;

  ValueId shuffle(ValueId a, ValueId b, const Picks& picks, Use first = Use::Spare, Use second = Use::Spare);
  ValueId write_step(const Step& step, ValueId x, ValueId y);
  ValueId write_shuffles(const Recipe& recipe);

  Editor& editor_;
  Builder& builder_;
  const ByteTracer& tracer_;
  ShufflePlanner& planner_;
  const Opcode shuffle_, with_lane_, narrow_;
};

} // namespace egc::x86
