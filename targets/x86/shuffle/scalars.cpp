#include "isel/prepare/operations.h"
#include "targets/x86/shuffle/picks.h"
#include "targets/x86/shuffle/regrouping.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

constexpr Opcode lane_wise[] = {Add, Sub, FAdd, FMul, FDiv, FSqrt, SExt, FPExt, FPTrunc};

class ScalarJoiner {
public:
  ScalarJoiner(Editor& editor, Builder& builder, const ByteTracer& tracer, const Library& library, const Cpu& cpu)
      : editor_(editor), builder_(builder), tracer_(tracer), library_(library), cpu_(cpu) {}

  std::optional<ValueId> improve(ValueId id) {
    if (editor_[id].op.code != Concat || !tracer_.is_read_whole(id)) return std::nullopt;
    Bytes bytes(tracer_.moved(id));
    const Scalars scalars = find_scalars(bytes, id);
    if (scalars.size() < 2) return std::nullopt;
    const Operator op = editor_[scalars.front().first].op;
    const unsigned size = builder_.bits(scalars.front().first) / 8, lanes = std::bit_ceil(scalars.back().second + 1);
    const auto whole =
        is_named(op, "extractelement") ? look_up(scalars, size, id) : compute(op, scalars, lanes, size, id);
    if (!whole) return std::nullopt;
    for (Byte& byte : bytes)
      if (byte.is_copy()) byte = {*whole, std::uint16_t(scalars.lookup(byte.value) * size + byte.index)};
    return join_bytes(editor_, builder_, bytes);
  }

private:
  /// Each with its lane, in rising order.
  using Scalars = llvm::SmallMapVector<ValueId, unsigned, 16>;

  bool is_named(const Operator& op, std::string_view name) const {
    return library_[library_.operations[op.code].name] == name;
  }

  /// Empty unless one operator makes them all, for this user alone. Where they can, they keep their places.
  Scalars find_scalars(llvm::ArrayRef<Byte> bytes, ValueId user) const {
    Scalars scalars;
    for (const auto [at, byte] : llvm::enumerate(bytes)) {
      if (!byte.is_copy() || scalars.contains(byte.value)) continue;
      const ir::Instruction& maker = editor_[byte.value];
      if (!llvm::is_contained({8, 16, 32, 64}, maker.bits) || !tracer_.is_private(byte.value, user) ||
          (!scalars.empty() && maker.op != editor_[scalars.front().first].op))
        return {};
      const unsigned lane = std::max<unsigned>(8 * at / maker.bits, scalars.empty() ? 0 : scalars.back().second + 1);
      if (lane >= max_lanes) return {};
      scalars.insert({byte.value, lane});
    }
    return scalars;
  }

  /// The bytes of a scalar, if it is a constant or a lane of a vector.
  std::optional<Bytes> lane_bytes(ValueId scalar, ValueId user) const {
    const Bytes bytes = tracer_.deepened(tracer_.bytes_of(scalar, user), user);
    const auto is_in_vector = [&](Byte byte) {
      return !byte.is_copy() || (tracer_.is_vector(byte.value) && builder_.bits(byte.value) > builder_.bits(scalar));
    };
    return builder_.bits(scalar) % 8 == 0 && llvm::all_of(bytes, is_in_vector) ? std::optional(bytes) : std::nullopt;
  }

  /// Only what SSE has an instruction for, or a few.
  bool suits_vectors(const Operator& op, unsigned size) const {
    if (is_bitwise(op.code)) return true;
    if (op[0] != 1) return false;
    if (op.code == SIToFP) return op[1] == 32 && size >= 4;
    if (is_named(op, "fptosi")) return op[1] >= 32 && size <= 4;
    if (op.code == Mul) return size == 2 || size == 4;
    return llvm::is_contained(lane_wise, op.code);
  }

  /// The negated operands of float sums get their signs flipped together.
  std::optional<ValueId> compute(Operator op, const Scalars& scalars, unsigned lanes, unsigned size, ValueId user) {
    if (!suits_vectors(op, size)) return std::nullopt;
    llvm::SmallVector<Bytes, 2> operands(editor_[scalars.front().first].operands.size());
    llvm::APInt signs(8 * size * lanes, 0);
    for (const auto& [scalar, lane] : scalars)
      for (const auto [position, whole] : llvm::enumerate(operands)) {
        ValueId operand = editor_[scalar].operands[position];
        if (op.code == FAdd && position == 1 && is_named(editor_[operand].op, "fneg") && editor_[operand].op[0] == 1) {
          operand = editor_[operand].operands[0];
          signs.setBit(8 * size * (lane + 1) - 1);
        }
        const std::optional<Bytes> bytes = lane_bytes(operand, user);
        if (!bytes) return std::nullopt;
        whole.resize(lanes * bytes->size());
        llvm::copy(*bytes, whole.begin() + lane * bytes->size());
      }
    llvm::SmallVector<ValueId, 2> joined;
    for (const Bytes& bytes : operands) joined.push_back(join_bytes(editor_, builder_, bytes));
    llvm::APInt possible(signs.getBitWidth(), 0);
    for (const auto& [scalar, lane] : scalars) possible.setBit(8 * size * (lane + 1) - 1);
    if (!signs.isZero())
      joined[1] = flip_signs(editor_, builder_, *library_.find_operation("fneg"), joined[1], size, signs, possible);
    op.parameters[0] *= lanes;
    return builder_.add(op, joined, signs.getBitWidth());
  }

  /// Lanes of one register at indices from another are a pshufb. An index that is out of range gives poison, so only
  /// its low byte matters.
  std::optional<ValueId> look_up(const Scalars& scalars, unsigned size, ValueId user) {
    constexpr unsigned bits = 8 * register_bytes;
    const ValueId table = editor_[scalars.front().first].operands[0];
    if (!cpu_.ssse3 || builder_.bits(table) != bits) return std::nullopt;
    std::vector<Bytes> indices(scalars.back().second * size / register_bytes + 1, Bytes(register_bytes));
    for (const auto& [scalar, lane] : scalars) {
      const std::optional<Bytes> index = lane_bytes(editor_[scalar].operands[1], user);
      if (!index || editor_[scalar].operands[0] != table) return std::nullopt;
      std::fill_n(indices[lane * size / register_bytes].begin() + lane * size % register_bytes, size, index->front());
    }
    Bytes offsets;
    for (unsigned i = 0; i < register_bytes; ++i) offsets.push_back({Byte::constant, std::uint16_t(i % size)});
    llvm::SmallVector<ValueId, 4> parts;
    for (const Bytes& bytes : indices) {
      const ValueId scale = editor_.constant(llvm::APInt::getSplat(bits, llvm::APInt(16, std::countr_zero(size))));
      const ValueId starts = builder_.add(Operator(Shl, 8, 16), {join_bytes(editor_, builder_, bytes), scale});
      const ValueId order = builder_.add(Operator(Add, 16, 8), {starts, constant_of_bytes(editor_, offsets)});
      parts.push_back(builder_.add(Operator(*library_.find_operation("look_up_bytes")), {table, order}, bits));
    }
    return builder_.concat(parts);
  }

  Editor& editor_;
  Builder& builder_;
  const ByteTracer& tracer_;
  const Library& library_;
  const Cpu& cpu_;
};

} // namespace

bool join_scalar_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu) {
  Builder builder(editor);
  ScalarJoiner joiner(editor, builder, tracer, library, cpu);
  return improve_values(editor, builder, [&](ValueId id) { return joiner.improve(id); });
}

} // namespace egc::x86
