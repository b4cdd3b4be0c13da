#include "isel/prepare/builder.h"
#include "isel/prepare/memory/passes.h"

#include <llvm/Support/MathExtras.h>

namespace egc {

namespace {

constexpr unsigned word_bytes = 4, widest_bytes = 16;
/// A range that takes no more accesses than this needs no loop.
constexpr unsigned max_unrolled = 16;

/// One CopyMemory or FillMemory.
class ByteRange {
public:
  ByteRange(Editor& editor, const Target& target, Builder& builder, ValueId id)
      : builder_(builder), range_(editor[id]), copies_(range_.op.code == CopyMemory),
        alignment_(copies_ ? std::min<unsigned>(range_.alignment, range_.op[1]) : range_.alignment),
        unit_(alignment_ >= word_bytes ? widest_bytes : alignment_) {
    if (const llvm::APInt* bytes = editor.constant_of(range_.operands[2])) bytes_ = bytes->getZExtValue();
    if (copies_ && range_.index == 1) {
      const MemoryKind from = target.memory_kind(range_.op[2]), to = target.memory_kind(range_.op[3]);
      may_overlap_ = from.space == to.space || from.is_generic || to.is_generic;
    }
  }

  void expand() {
    const ValueId length = range_.operands[2];
    const ValueId zero = builder_.constant(builder_.bits(length), 0);
    if (bytes_ && *bytes_ <= max_unrolled * unit_) {
      if (*bytes_ != 0) move(zero, *bytes_, max_alignment);
    } else if (may_overlap_) {
      unit_ = bytes_ ? llvm::MinAlign(unit_, *bytes_) : 1;
      loop(zero, length, unit_);
    } else {
      const ValueId whole_units = builder_.binary_with(And, length, -std::uint64_t(unit_));
      loop(zero, whole_units, unit_);
      if (!bytes_ && unit_ > 1) loop(whole_units, length, 1);
      if (bytes_ && *bytes_ % unit_ != 0) move(whole_units, *bytes_ % unit_, unit_);
    }
  }

private:
  static constexpr unsigned max_alignment = 64;

  /// All the bytes are read before any is written. The offset is a multiple of `stride`.
  void move(ValueId offset, unsigned bytes, unsigned stride) {
    const auto in_space = [&](unsigned space) { return Builder::in_space(space, range_.is_volatile); };
    const ValueId value = copies_ ? builder_.load(in_space(range_.op[2]), builder_.advance(range_.operands[1], offset),
                                                  8 * bytes, std::min(range_.op[1], stride))
                                  : filling(bytes);
    builder_.store(in_space(range_.op[3]), builder_.advance(range_.operands[0], offset), value,
                   std::min<unsigned>(range_.alignment, stride));
  }

  ValueId filling(unsigned bytes) {
    if (bytes == 1) return range_.operands[1];
    const ValueId word = builder_.binary_with(Mul, builder_.resize(range_.operands[1], 32), 0x01010101);
    const std::vector<ValueId> words(llvm::divideCeil(bytes, word_bytes), word);
    return builder_.slice(builder_.concat(words), 0, 8 * bytes);
  }

  void loop(ValueId start, ValueId end, unsigned step) {
    const auto run = [&] {
      const ValueId backward = may_overlap_ ? runs_backward() : 0;
      builder_.repeat(start, [&](ValueId done) {
        const ValueId next = builder_.binary_with(Add, done, step);
        move(may_overlap_ ? builder_.select(backward, builder_.binary(Sub, end, next), done) : done, step, step);
        return Builder::Step{next, builder_.binary(Ne, next, end)};
      });
    };
    if (bytes_)
      run();
    else
      builder_.run_if(builder_.binary(Ne, start, end), run);
  }

  /// A generic pointer into a window has the short pointer as its low bits.
  ValueId runs_backward() {
    const ValueId target = range_.operands[0], source = range_.operands[1];
    const unsigned bits = std::min(builder_.bits(target), builder_.bits(source));
    const ValueId from = builder_.resize(source, bits);
    return builder_.binary(Ult, from, builder_.resize(target, bits));
  }

  Builder& builder_;
  const ir::Instruction range_;
  bool copies_, may_overlap_ = false;
  unsigned alignment_, unit_;
  std::optional<std::uint64_t> bytes_;
};

} // namespace

void expand_ranges(Editor& editor, const Target& target) {
  ir::Function& function = editor.function;
  const auto is_range = [](const ir::Instruction& instruction) {
    return instruction.op.code == CopyMemory || instruction.op.code == FillMemory;
  };
  if (std::ranges::none_of(function.body, is_range)) return;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    if (!is_range(function.body[id])) return false;
    ByteRange(editor, target, builder, id).expand();
    return true;
  });
}

} // namespace egc
