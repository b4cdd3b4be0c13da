#include "verify/run/interpreter/effects.h"

#include "core/concrete.h"
#include "verify/run/bytes.h"

namespace egc::run {

using llvm::APInt;

namespace {

constexpr std::uint64_t max_block_bytes = 1 << 26;

std::uint64_t defined(const IrValue& operand, std::string_view what) {
  if (!operand.open.isZero()) throw Error("the {} is poison", what);
  return operand.bits.getLimitedValue();
}

/// The updates of one family give the same memory in any order.
unsigned commuting_family(std::string_view name) {
  constexpr std::string_view families[] = {"atomic.add", "atomic.and",  "atomic.or",  "atomic.xor",
                                           "atomic.min", "atomic.umin", "atomic.max", "atomic.umax"};
  const auto* found = std::ranges::find(families, name == "atomic.sub" ? "atomic.add" : name);
  return found == std::end(families) ? 0 : found - families + 1;
}

/// One instruction's accesses. As a domain, it serves the meaning of an atomic operation.
class Accessor : public ConcreteDomain {
public:
  Accessor(IrMemory& memory, const ir::Function& function, ir::ValueId id)
      : ConcreteDomain{.float_mode = function.float_mode}, memory_(memory), function_(function), id_(id),
        instruction_(function.body[id]) {}

  IrValue plain_access(std::span<const IrValue> in) {
    const Access access(instruction_.op);
    const IrAccess where = at(access.space, defined(in[0], "address"), access.bits / 8, instruction_.alignment,
                              instruction_.op.code == Store);
    const APInt padding = APInt::getHighBitsSet(access.bits, instruction_.padding);
    // The reader makes atomic loads and stores volatile.
    const IrMemory::Sharing sharing{.is_atomic = instruction_.is_volatile};
    if (where.is_store) {
      memory_.store(where, sharing, {bytes_of(in[1].bits), bytes_of(in[1].open | padding)});
      return {in[1].bits, in[1].open & ~padding};
    }
    const auto [bits, open] = memory_.load(where, sharing);
    IrValue value{value_of(bits), value_of(open)};
    if (value.bits.intersects(padding)) throw Error("the padding bits of a loaded value are not zero");
    return value;
  }

  void copy_or_fill(std::span<const IrValue> in) {
    const Operator& op = instruction_.op;
    const std::uint64_t size = defined(in[2], "length");
    if (size == 0) return;
    if (size > max_block_bytes) throw Error("{} bytes are more than any buffer has", size);
    const std::uint64_t target = defined(in[0], "address");
    std::vector<std::uint8_t> bits, open;
    if (op.code == FillMemory) {
      bits.assign(size, in[1].bits.getZExtValue());
      open.assign(size, in[1].open.getZExtValue());
    } else {
      const std::uint64_t source = defined(in[1], "address"),
                          distance = std::max(source, target) - std::min(source, target);
      if (instruction_.index == 0 && backing_space(op[2]) == backing_space(op[3]) && distance != 0 && distance < size)
        throw Error("the source and target of a copy overlap");
      const IrMemory::Bytes copied = memory_.load(at(op[2], source, size, op[1], false), {});
      bits = copied.bits;
      open = copied.open;
    }
    memory_.store(at(op[3], target, size, instruction_.alignment, true), {}, {bits, open});
  }

  IrValue operation(const Library& library, std::span<const IrValue> in) {
    if (!in.empty()) defined(in[0], "address");
    commutes_ = commuting_family(library[library.operations[instruction_.op.code].name]);
    llvm::SmallVector<APInt, 4> operands{APInt::getZeroWidth()};
    for (const IrValue& operand : in) {
      operands.push_back(operand.bits);
      is_open_ |= !operand.open.isZero();
    }
    const APInt result = apply_operation(library, *this, instruction_.op, operands)[0];
    return {result, mask_for(result)};
  }

  APInt load(Access access, const APInt&, const APInt& address) {
    const auto [bits, open] =
        memory_.load(at(access, address, false), {true, instruction_.effect == ir::Effect::Reads});
    is_open_ |= !value_of(open).isZero();
    return value_of(bits);
  }

  APInt store(Access access, const APInt& state, const APInt& address, const APInt& value, const APInt& mask) {
    const APInt stored = mask.isAllOnes() ? value : (value & mask) | (load(access, state, address) & ~mask);
    memory_.store(at(access, address, true), {true, true, commutes_}, {bytes_of(stored), bytes_of(mask_for(stored))});
    return state;
  }

private:
  IrAccess at(unsigned space, std::uint64_t address, unsigned bytes, unsigned alignment, bool is_store) const {
    return {function_, id_, space, address, bytes, std::max(alignment, 1U), is_store};
  }
  IrAccess at(Access access, const APInt& address, bool is_store) const {
    return at(access.space, address.getZExtValue(), access.bits / 8, access.alignment, is_store);
  }
  APInt mask_for(const APInt& value) const {
    return is_open_ ? APInt::getAllOnes(value.getBitWidth()) : APInt::getZero(value.getBitWidth());
  }

  IrMemory& memory_;
  const ir::Function& function_;
  ir::ValueId id_;
  const ir::Instruction& instruction_;
  bool is_open_ = false; // Something that an atomic operation has read is.
  unsigned commutes_ = 0;
};

} // namespace

IrValue apply_effect(const Library& library, IrMemory& memory, const ir::Function& function, ir::ValueId id,
                     std::span<const IrValue> operands) {
  Accessor accessor(memory, function, id);
  switch (function.body[id].op.code) {
  case Load:
  case Store: return accessor.plain_access(operands);
  case CopyMemory:
  case FillMemory: accessor.copy_or_fill(operands); return {APInt::getZeroWidth(), APInt::getZeroWidth()};
  default: return accessor.operation(library, operands);
  }
}

} // namespace egc::run
