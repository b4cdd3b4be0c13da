#include "isel/prepare/builder.h"
#include "isel/prepare/operations.h"
#include "isel/prepare/passes.h"

#include <bit>

namespace egc {

namespace {

struct Byte {
  static constexpr ValueId zero = ~0U;
  ValueId source = zero;
  int index = 0;

  bool is_zero() const { return source == zero; }
};
using Bytes = llvm::SmallVector<Byte, 8>;

/// Follows each byte of a word back through shifts, masks and joins.
class Gatherer {
public:
  Gatherer(Editor& editor, const Library& library) : editor_(editor), library_(library), builder_(editor) {}

  void run() {
    const std::vector<bool> is_wanted = find_wanted();
    if (is_wanted.empty()) return;
    builder_.replace_each([&](ValueId id) -> Builder::Replacement {
      Bytes bytes = is_wanted[id] ? trace(id) : Bytes();
      if (bytes.empty()) return std::nullopt;
      const Opcode code = editor_[id].op.code;
      const std::optional<ValueId> whole = code == Or || code == Concat ? rebuild(bytes, code == Or) : std::nullopt;
      traced_[whole.value_or(id)] = std::move(bytes);
      return whole;
    });
  }

private:
  bool may_move_bytes(const ir::Instruction& instruction) const {
    if (instruction.bits == 0 || instruction.bits > 64 || instruction.bits % 8 != 0) return false;
    const Primitive code = scalar_code(editor_, library_, instruction);
    const auto has_part_bytes = [&](ValueId operand) { return builder_.bits(operand) % 8 != 0; };
    return (instruction.op.code == Concat || llvm::is_contained({Or, And, Shl, LShr, ZExt, SExt, Slice}, code)) &&
           llvm::none_of(instruction.operands, has_part_bytes);
  }

  /// The joins, and the moves that lead to them. Empty if there are none.
  std::vector<bool> find_wanted() const {
    std::vector<bool> is_wanted;
    llvm::SmallVector<ValueId, 32> work;
    for (const auto [id, instruction] : llvm::enumerate(editor_.function.body))
      if (instruction.op.code == Or || instruction.op.code == Concat) work.push_back(id);
    while (!work.empty()) {
      const ValueId id = work.pop_back_val();
      if (!may_move_bytes(editor_[id])) continue;
      is_wanted.resize(editor_.function.body.size());
      if (!is_wanted[id]) work.append(editor_[id].operands);
      is_wanted[id] = true;
    }
    return is_wanted;
  }

  Bytes bytes_of(ValueId value) const {
    if (const auto found = traced_.find(value); found != traced_.end()) return found->second;
    Bytes own(builder_.bits(value) / 8);
    for (int i = 0; i < int(own.size()); ++i) own[i] = {value, i};
    return own;
  }

  /// Empty unless it only moves whole bytes.
  Bytes trace(ValueId id) const {
    const ir::Instruction& instruction = editor_[id];
    const Primitive code = scalar_code(editor_, library_, instruction);
    Bytes bytes = bytes_of(instruction.operands[0]);
    const llvm::APInt* constant = editor_.constant_of(instruction.operands.back());
    if (instruction.op.code == Concat) {
      bytes.append(bytes_of(instruction.operands[1]));
    } else if (code == Or) {
      for (const auto [mine, other] : llvm::zip(bytes, bytes_of(instruction.operands[1]))) {
        if (!mine.is_zero() && !other.is_zero()) return {};
        if (mine.is_zero()) mine = other;
      }
    } else if (code == And) {
      if (constant == nullptr) return {};
      for (const auto [index, byte] : llvm::enumerate(bytes)) {
        const std::uint64_t mask = constant->extractBitsAsZExtValue(8, 8 * index);
        if (mask != 0 && mask != 0xff) return {};
        if (mask == 0) byte = {};
      }
    } else if (code == SExt) {
      llvm::append_range(bytes, llvm::drop_begin(bytes_of(id), bytes.size()));
    } else if (code != ZExt) {
      if (code != Slice && constant == nullptr) return {};
      const std::uint64_t distance = code == Slice ? instruction.op[3] : constant->getZExtValue();
      if (distance % 8 != 0 || distance / 8 >= bytes.size()) return {};
      if (code == Shl)
        bytes.insert(bytes.begin(), distance / 8, Byte{});
      else
        bytes.erase(bytes.begin(), bytes.begin() + distance / 8);
    }
    bytes.resize(instruction.bits / 8);
    return bytes;
  }

  /// If the bytes are neighbours in one value, reversed or not, with only zeros around them.
  std::optional<ValueId> rebuild(const Bytes& bytes, bool even_in_order) {
    const auto is_zero = [](const Byte& byte) { return byte.is_zero(); };
    const llvm::ArrayRef<Byte> from_first = llvm::ArrayRef(bytes).drop_while(is_zero),
                               run = from_first.take_until(is_zero);
    if (run.size() < 2 || !llvm::all_of(from_first.drop_front(run.size()), is_zero)) return std::nullopt;
    const int step = run[1].index - run[0].index;
    if (step == 1 ? !even_in_order : step != -1 || !std::has_single_bit(run.size())) return std::nullopt;
    for (const auto [position, byte] : llvm::enumerate(run))
      if (byte.source != run[0].source || byte.index != run[0].index + step * int(position)) return std::nullopt;

    const unsigned bits = 8 * run.size(), below = 8 * (bytes.size() - from_first.size());
    ValueId value = builder_.slice(run[0].source, 8 * std::min(run.front().index, run.back().index), bits);
    if (step < 0) value = builder_.add(Operator(library_.find_operation("bswap").value(), 1, bits), {value}, bits);
    value = builder_.resize(value, 8 * bytes.size());
    return below == 0 ? value : builder_.binary_with(Shl, value, below);
  }

  Editor& editor_;
  const Library& library_;
  Builder builder_;
  llvm::SmallDenseMap<ValueId, Bytes, 16> traced_;
};

} // namespace

void gather_bytes(Editor& editor, const Target& target) {
  Gatherer(editor, target.library).run();
}

} // namespace egc
