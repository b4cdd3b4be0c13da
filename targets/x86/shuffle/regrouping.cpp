#include "targets/x86/shuffle/regrouping.h"

#include "isel/prepare/operations.h"
#include "targets/x86/shuffle/picks.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

/// A lane-wise operation on two operands that cannot trap. A float difference is a sum with the second negated.
struct Arithmetic {
  Opcode code;
  unsigned size; // Of a lane, in bytes.
  ValueId x, y;
  bool negates = false;

  bool operator==(const Arithmetic&) const = default;

  Operator at(unsigned bytes) const {
    return is_bitwise(code) ? Operator(code, 8 * bytes) : Operator(code, bytes / size, 8 * size);
  }
};

class Regrouper {
public:
  Regrouper(Editor& editor, Builder& builder, const ByteTracer& tracer, const Library& library)
      : editor_(editor), tracer_(tracer), library_(library), builder_(builder), fneg_(*library.find_operation("fneg")) {
  }

  std::optional<ValueId> regrouped(ValueId id, const Cpu& cpu) {
    if (editor_[id].op.code == SExt || editor_[id].op.code == ZExt) return as_extended_truncation(id);
    if (editor_[id].op.code == Concat) return as_one_sum(id);
    const std::optional<Arithmetic> operation = arithmetic(id);
    if (!operation || !tracer_.holds_shuffle(operation->x, id) || !tracer_.holds_shuffle(operation->y, id))
      return std::nullopt;
    const std::optional<Lanes> lanes = lanes_of(*operation, id);
    if (!lanes) return std::nullopt;
    if (const auto result = before_shuffles(*operation, *lanes)) return result;
    return as_horizontal(*operation, *lanes, cpu);
  }

private:
  /// The first bytes of both operands of each lane.
  using Lanes = llvm::SmallVector<std::pair<Byte, Byte>, 16>;

  ValueId join(llvm::ArrayRef<Byte> bytes) { return join_bytes(editor_, builder_, bytes); }

  std::optional<Arithmetic> arithmetic(ValueId id) const {
    const auto& [op, operands] = std::tie(editor_[id].op, editor_[id].operands);
    if (is_bitwise(op.code))
      return op[0] % 8 == 0 ? std::optional<Arithmetic>({op.code, 1, operands[0], operands[1]}) : std::nullopt;
    if (!llvm::is_contained({Add, Sub, Mul, FAdd, FMul, FDiv}, op.code) ||
        !llvm::is_contained({8U, 16U, 32U, 64U}, op[1]))
      return std::nullopt;
    const ir::Instruction& second = editor_[operands[1]];
    const bool negates = op.code == FAdd && second.op.code == fneg_ && second.op[1] == op[1];
    return Arithmetic{op.code, op[1] / 8, operands[0], negates ? second.operands[0] : operands[1], negates};
  }

  /// For a blend of the sum and the difference of two vectors.
  std::optional<ValueId> as_one_sum(ValueId id) {
    const llvm::ArrayRef<Byte> bytes = tracer_.moved(id);
    if (!tracer_.is_read_whole(id)) return std::nullopt;
    std::array<std::optional<Arithmetic>, 2> both; // The sum, then the difference.
    llvm::APInt signs(builder_.bits(id), 0), possible = signs;
    for (unsigned at = 0, size = 1; at < bytes.size(); at += size) {
      if (bytes[at].is_open()) continue;
      const std::optional<Arithmetic> own = bytes[at].is_copy() ? arithmetic(bytes[at].value) : std::nullopt;
      if (!own || own->code != FAdd || bytes[at].index != at || at % own->size != 0 ||
          run_length(bytes.drop_front(at)) < own->size || builder_.bits(bytes[at].value) != builder_.bits(id) ||
          !tracer_.is_private(bytes[at].value, id) || both[own->negates].value_or(*own) != *own)
        return std::nullopt;
      both[own->negates] = own;
      size = own->size;
      possible.setBit(8 * (at + size) - 1);
      signs.setBitVal(8 * (at + size) - 1, own->negates);
    }
    const auto& [sum, difference] = both;
    if (!sum || !difference || sum->size != difference->size ||
        std::minmax(sum->x, sum->y) != std::minmax(difference->x, difference->y))
      return std::nullopt;
    return builder_.add(sum->at(bytes.size()), {difference->x, flip_signs(editor_, builder_, fneg_, difference->y,
                                                                          sum->size, signs, possible)});
  }

  /// Nothing unless the operands' lanes move whole. A lane is open if either is poison, or both are undefined.
  std::optional<Lanes> lanes_of(const Arithmetic& operation, ValueId id) const {
    const Bytes x = tracer_.bytes_of(operation.x, id), y = tracer_.bytes_of(operation.y, id);
    const bool has_undef = tracer_.has_undef(operation.x) || tracer_.has_undef(operation.y);
    Lanes lanes;
    for (unsigned at = 0; at < x.size(); at += operation.size) {
      for (const llvm::ArrayRef<Byte> bytes : {llvm::ArrayRef<Byte>(x), llvm::ArrayRef<Byte>(y)})
        if (run_length(bytes.slice(at, operation.size)) < operation.size ||
            (bytes[at].is_copy() && bytes[at].index % operation.size != 0))
          return std::nullopt;
      const bool is_open = has_undef ? x[at].is_open() && y[at].is_open() : x[at].is_open() || y[at].is_open();
      lanes.push_back(is_open ? std::pair(Byte(), Byte()) : std::pair(x[at], y[at]));
    }
    return lanes;
  }

  static void append_lane(Bytes& bytes, Byte first, unsigned size) {
    for (unsigned i = 0; i < size; ++i)
      bytes.push_back({first.value, std::uint16_t(first.index + (first.is_copy() ? i : 0))});
  }

  /// Logic may also pair a value with itself, or zeros, since that leaves nothing to compute.
  std::optional<ValueId> before_shuffles(const Arithmetic& operation, Lanes lanes) {
    std::optional<std::pair<ValueId, ValueId>> sources;
    const auto is_trivial = [&](Byte x, Byte y) { return x == y && (x.is_open() || is_bitwise(operation.code)); };
    for (const auto& [x, y] : lanes) {
      if (is_trivial(x, y)) continue;
      if (!x.is_copy() || !y.is_copy() || x.index != y.index) return std::nullopt;
      if (const std::pair own(x.value, y.value); std::exchange(sources, own).value_or(own) != own) return std::nullopt;
    }
    if (!sources) return std::nullopt;
    const auto [first, second] = *sources;
    if (first == second || builder_.bits(first) / 8 > std::max<unsigned>(register_bytes, lanes.size() * operation.size))
      return std::nullopt;
    const unsigned bytes = builder_.bits(first) / 8;
    if (builder_.bits(second) != 8 * bytes || bytes % operation.size != 0 ||
        (!is_bitwise(operation.code) && bytes / operation.size > max_lanes))
      return std::nullopt;
    const ValueId right = operation.negates ? builder_.add(Operator(fneg_, bytes / operation.size, 8 * operation.size),
                                                           {second}, 8 * bytes)
                                            : second;
    const ValueId computed = builder_.add(operation.at(bytes), {first, right});
    Bytes result;
    for (const auto& [x, y] : lanes)
      append_lane(result,
                  !is_trivial(x, y)                       ? Byte{computed, x.index}
                  : operation.code == Xor && !x.is_open() ? zero_byte
                                                          : x,
                  operation.size);
    return join(result);
  }

  /// Without the instruction, only sums of products gain, by pmaddwd.
  std::optional<Operator> horizontal_operator(const Arithmetic& operation, ValueId source, const Cpu& cpu) const {
    const auto named = [&](std::string_view name) {
      return Operator(*library_.find_operation(name), 8 * operation.size);
    };
    if (operation.code == FAdd && operation.size >= 4 && cpu.sse3)
      return named(operation.negates ? "pair_fsub" : "pair_fadd");
    const bool sums_products = operation.code == Add && operation.size == 4 && editor_[source].op.code == Mul;
    if ((operation.code != Add && operation.code != Sub) || (operation.size != 2 && operation.size != 4) ||
        !(cpu.ssse3 || sums_products))
      return std::nullopt;
    return named(operation.code == Add ? "pair_sums" : "pair_differences");
  }

  std::optional<ValueId> as_horizontal(const Arithmetic& operation, llvm::ArrayRef<std::pair<Byte, Byte>> lanes,
                                       const Cpu& cpu) {
    const unsigned size = operation.size, per_register = register_bytes / size;
    const bool commutes = operation.code != Sub && !operation.negates;
    const auto register_of = [](Byte byte) { return Byte{byte.value, std::uint16_t(byte.index & -register_bytes)}; };
    std::vector<llvm::SmallVector<Byte, 2>> registers((lanes.size() + per_register - 1) / per_register);
    std::optional<Operator> horizontal;
    for (const auto [number, lane] : llvm::enumerate(lanes)) {
      const auto [x, y] = lane;
      if (x.is_open() && y.is_open()) continue;
      if (!x.is_copy() || x.value != y.value || (x.index ^ y.index) != size || (!commutes && x.index > y.index))
        return std::nullopt;
      auto& read = registers[number / per_register];
      if (!llvm::is_contained(read, register_of(x))) read.push_back(register_of(x));
      if (read.size() > 2 || !(horizontal = horizontal_operator(operation, x.value, cpu))) return std::nullopt;
    }
    if (!horizontal) return std::nullopt;

    const auto whole = [&](Byte first) {
      Bytes bytes;
      append_lane(bytes, first, std::min(register_bytes, builder_.bits(first.value) / 8 - first.index));
      bytes.resize(register_bytes);
      return join(bytes);
    };
    Bytes result;
    for (const auto& read : registers) {
      const ValueId low = read.empty() ? 0 : whole(read[0]), high = read.size() == 2 ? whole(read[1]) : low;
      const ValueId computed = read.empty() ? 0 : builder_.add(*horizontal, {low, high}, 8 * register_bytes);
      for (const auto& [x, y] : lanes.drop_front(result.size() / size).take_front(per_register)) {
        const bool is_high = read.size() == 2 ? register_of(x) == read[1] : result.size() % register_bytes >= half;
        const auto index = std::uint16_t(x.index % register_bytes / (2 * size) * size + (is_high ? half : 0));
        append_lane(result, x.is_open() ? x : Byte{computed, index}, size);
      }
    }
    return join(result);
  }

  std::optional<ValueId> as_extended_truncation(ValueId id) {
    const Operator extension = editor_[id].op;
    const llvm::ArrayRef<Byte> bytes = tracer_.moved(editor_[id].operands[0]);
    const unsigned size = extension[1] / 8;
    if (extension[0] == 1 || bytes.empty() || !bytes[0].is_copy() ||
        !llvm::is_contained({8U, 16U, 32U}, extension[1]) || bytes[0].index % size != 0)
      return std::nullopt;
    const unsigned phase = bytes[0].index & size, start = bytes[0].index - phase;
    for (const auto [i, byte] : llvm::enumerate(bytes))
      if (byte != Byte{bytes[0].value, std::uint16_t(bytes[0].index + 2 * i - i % size)}) return std::nullopt;
    if (8 * (start + 2 * bytes.size()) > builder_.bits(bytes[0].value)) return std::nullopt;
    const ValueId pairs = builder_.slice(bytes[0].value, 8 * start, 16 * bytes.size());
    return builder_.add(extension,
                        {builder_.add(Operator(Slice, extension[0], 16 * size, 8 * size, 8 * phase), {pairs})});
  }

  Editor& editor_;
  const ByteTracer& tracer_;
  const Library& library_;
  Builder& builder_;
  const Opcode fneg_;
};

} // namespace

ValueId flip_signs(Editor& editor, Builder& builder, Opcode fneg, ValueId value, unsigned size,
                   const llvm::APInt& signs, const llvm::APInt& possible) {
  const unsigned bits = signs.getBitWidth();
  if (signs == possible) return builder.add(Operator(fneg, bits / (8 * size), 8 * size), {value}, bits);
  const llvm::APInt even = llvm::APInt::getSplat(bits, llvm::APInt::getOneBitSet(16 * size, 8 * size - 1));
  return builder.binary(Xor, value, editor.constant((even & possible) == signs ? even : signs));
}

bool regroup_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu) {
  Builder builder(editor);
  Regrouper regrouper(editor, builder, tracer, library);
  return improve_values(editor, builder, [&](ValueId id) { return regrouper.regrouped(id, cpu); });
}

} // namespace egc::x86
