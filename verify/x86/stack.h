#pragma once

#include "verify/x86/words.h"

namespace egc::x86::simulator {

/// The stack of one call, and the rules for its use. Offsets count from its lowest byte.
template <Domain D>
class Stack {
public:
  using Value = typename D::Value;

  Stack(Words<D>& words, unsigned argument_bytes, unsigned red_zone)
      : words_(words), domain_(words.domain), size_(arguments_offset + argument_bytes), red_zone_(red_zone),
        base_(words.allocate("the stack", size_, 16)) {}

  Value entry_pointer() const { return words_.plus(base_, entry_offset); }
  Value argument(unsigned position) const { return words_.plus(base_, arguments_offset + position); }

  /// `derived` says that the address was computed from the stack pointer, which decides where its value does not.
  void check_access(const Value& address, unsigned bytes, bool is_write, const Value& pointer, bool derived) {
    const Value start = offset_of(address);
    const auto known = domain_.as_constant(start);
    if (known ? known->uge(size_ + callers_bytes) : !derived) return;
    const auto at_most = [&](const Value& a, const Value& b) { return domain_.binary(Sle, a, b); };
    domain_.require(at_most(words_.plus(offset_of(pointer), -red_zone_), start),
                    red_zone_ ? "the access is below the red zone" : "the access is below the stack pointer");
    if (!is_write) return;
    lowest_written_ = std::min(lowest_written_, known ? known->getSExtValue() : current_ - red_zone_);
    const Value end = words_.plus(start, bytes);
    const Value in_arguments =
        domain_.binary(And, at_most(words_.number(arguments_offset), start), at_most(end, words_.number(size_)));
    domain_.require(domain_.binary(Or, at_most(end, words_.number(entry_offset)), in_arguments),
                    "it writes the return address or the caller's frame");
  }

  /// A signal handler may have overwritten whatever has been below the red zone meanwhile.
  void move_pointer(const Value& pointer) {
    const auto known = domain_.as_constant(offset_of(pointer));
    if (!known) return;
    const std::int64_t now = known->getSExtValue();
    if (now > entry_offset) throw Error("the stack pointer rises into the caller's frame");
    if (now < red_zone_) throw run::Unsupported("the frame has more than {} bytes", entry_offset - red_zone_);
    spoil(now - red_zone_, current_ - red_zone_);
    current_ = now;
  }

  /// The callee needs an aligned stack, and uses what lies below.
  void call(const Value& pointer) {
    const auto known = domain_.as_constant(offset_of(pointer));
    if (!known) throw run::Unsupported("the stack pointer is not known at a call");
    domain_.require(words_.number(known->countr_zero() >= 4, 1), "the stack is not aligned to 16 at a call");
    spoil(current_ - red_zone_, current_);
  }

  void resume(const Value& pointer) {
    if (const auto known = domain_.as_constant(offset_of(pointer))) current_ = known->getSExtValue();
  }

private:
  static constexpr std::int64_t arguments_offset = 1 << 15, entry_offset = arguments_offset - 8, callers_bytes = 4096;

  Value offset_of(const Value& address) const { return domain_.binary(Sub, address, base_); }

  void spoil(std::int64_t from, std::int64_t end) {
    for (std::int64_t at = std::max(from, lowest_written_); at < end; ++at)
      words_.store(words_.plus(base_, at), domain_.junk(8), 8);
  }

  Words<D>& words_;
  D& domain_;
  std::int64_t size_, red_zone_, current_ = entry_offset, lowest_written_ = entry_offset;
  Value base_;
};

} // namespace egc::x86::simulator
