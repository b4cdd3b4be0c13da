#pragma once

#include "isel/target.h"
#include "targets/x86/convention.h"
#include "targets/x86/registers.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc::x86 {

/// Moves values to and from their *containers*: the contents of the registers and stack slots that hold their parts.
class Marshaller {
public:
  using Value = AbiBuilder::Value;
  enum Direction : std::uint8_t { AsArgument, AsResult };

  Marshaller(const Locations& locations, AbiBuilder& builder) : locations(locations), builder(builder) {}

  static unsigned container_bits(const ir::Parameter& parameter, const Part& part, Direction direction);
  /// A lone bit in a register is left as it is, so that all the forms of a condition stay open to choice.
  Value pack(const ir::Parameter& parameter, Value whole, const Part& part, Direction direction);
  /// `fetch` gives the container of a part, at a size.
  Value unpack(const ir::Parameter& parameter, std::span<const Part> parts, Direction direction,
               llvm::function_ref<Value(const Part&, unsigned)> fetch);

  LocationId file(const Part& part) const { return part.home == Part::InGpr ? locations.gpr : locations.xmm; }
  static std::int16_t reg(const Part& part);

  /// The address of a FrameObject.
  Value frame_object(unsigned object, std::uint64_t alignment = 16);
  Value number(std::int64_t value, unsigned bits = 64) { return builder.constant(llvm::APInt(bits, value, true)); }
  Value displace(Value base, std::int64_t offset);
  Value round_up(Value address, std::uint64_t alignment);
  Value slice(Value value, unsigned size, unsigned offset, unsigned bits);
  Value extend(Primitive kind, Value value, unsigned from, unsigned to);
  Value load(Value address, unsigned bits, unsigned alignment = 1);
  void store(Value address, Value value, unsigned bits, unsigned alignment = 1);

  const Locations& locations;
  AbiBuilder& builder;
};

} // namespace egc::x86
