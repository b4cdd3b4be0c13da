#include "isel/prepare/builder.h"
#include "isel/prepare/memory/passes.h"
#include "isel/prepare/operations.h"

namespace egc {

namespace {

constexpr unsigned word_bits = 32, fetches_parameter = 2;
constexpr std::string_view old_name = "atomic.old", exchange_name = "atomic.cmpxchg";

class AtomicExpander {
public:
  AtomicExpander(Editor& editor, const Target& target)
      : editor_(editor), function_(editor.function), target_(target), builder_(editor) {}

  bool run() {
    if (std::ranges::none_of(function_.body, [&](const ir::Instruction& entry) { return is_atomic(entry); }))
      return false;
    // Whether an `atomic.old` stays depends on the operation after it.
    std::optional<ValueId> old;
    bool has_expanded = false;
    builder_.rewrite([&](ValueId id) {
      if (name_of(editor_[id]) == old_name) old = id;
      if (!is_atomic(editor_[id])) return old == id;
      const std::optional<ValueId> fetch = std::exchange(old, {});
      // Its result may have lost its users since it was read.
      editor_[id].op.parameters[fetches_parameter] = fetch.has_value();
      if (!needs_expansion(editor_[id])) {
        if (fetch) editor_.block(builder_.block()).instructions.push_back(*fetch);
        return false;
      }
      const ValueId fetched = expand(id);
      if (fetch) editor_.replace(*fetch, fetched);
      return has_expanded = true;
    });
    return has_expanded;
  }

private:
  std::string_view name_of(const ir::Instruction& instruction) const {
    return egc::name_of(target_.library, instruction);
  }
  Opcode code_of(std::string_view name) const { return target_.library.find_operation(name).value(); }

  /// No other thread reaches a lane's own memory.
  bool is_private(const ir::Instruction& atomic) const {
    const MemoryKind memory = target_.memory_kind(Access(atomic.op).space);
    return memory.is_per_lane && !memory.is_generic;
  }

  bool is_atomic(const ir::Instruction& instruction) const {
    return instruction.effect == ir::Effect::Writes && name_of(instruction).starts_with("atomic.");
  }

  bool needs_expansion(const ir::Instruction& atomic) const {
    return is_private(atomic) || !target_.has_atomic(name_of(atomic), Access(atomic.op));
  }

  /// What an operation writes in place of `old`.
  ValueId updated(const ir::Instruction& atomic, ValueId old) {
    const unsigned bits = builder_.bits(old);
    auto operands = atomic.operands;
    operands[0] = old;
    return builder_.add(Operator(code_of(std::string(name_of(atomic)) + ".value"), bits), operands, bits);
  }

  /// Gives the old value.
  ValueId expand(ValueId id) {
    const ir::Instruction atomic = editor_[id];
    const Access access(atomic.op);
    const ValueId pointer = atomic.operands[0];
    ir::Instruction like{.op = atomic.op};
    if (is_private(atomic)) {
      const ValueId old = builder_.load(like, pointer, access.bits, access.bits / 8);
      builder_.store(like, pointer, updated(atomic, old), access.bits / 8);
      return old;
    }

    // An operation that is too narrow to exchange works on the word that holds it.
    const unsigned bits = target_.has_atomic(exchange_name, access) ? access.bits : std::max(access.bits, word_bits);
    const ValueId within = builder_.binary_with(And, pointer, (bits - access.bits) / 8);
    const ValueId address =
        builder_.advance(pointer, builder_.binary(Sub, builder_.constant(access.pointer_bits, 0), within));
    const ValueId shift = builder_.binary_with(Shl, builder_.resize(within, bits), 3);
    const Parameters parameters = Operator(0, bits, access.pointer_bits, true, access.space).parameters;
    ValueId old = 0;
    like.is_volatile = true;
    builder_.repeat(builder_.load(like, address, bits, bits / 8), [&](ValueId seen) {
      old = builder_.resize(builder_.binary(LShr, seen, shift), access.bits);
      ValueId wanted = updated(atomic, old);
      if (bits != access.bits) {
        const ValueId change = builder_.resize(builder_.binary(Xor, old, wanted), bits);
        wanted = builder_.binary(Xor, seen, builder_.binary(Shl, change, shift));
      }
      const ValueId found = builder_.add({.op = {code_of(old_name), parameters},
                                          .operands = {address},
                                          .bits = std::uint16_t(bits),
                                          .effect = ir::Effect::Reads});
      builder_.add({.op = {code_of(exchange_name), parameters},
                    .operands = {address, seen, wanted},
                    .effect = ir::Effect::Writes});
      return Builder::Step{found, builder_.binary(Ne, found, seen)};
    });
    return old;
  }

  Editor& editor_;
  ir::Function& function_;
  const Target& target_;
  Builder builder_;
};

} // namespace

bool expand_atomics(Editor& editor, const Target& target) {
  return AtomicExpander(editor, target).run();
}

} // namespace egc
