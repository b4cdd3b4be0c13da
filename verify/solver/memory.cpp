// The memory of BitVectorDomain.

#include "verify/solver/domain.h"

#include <algorithm>

namespace egc::solver {

namespace {

z3::expr same(const Address& a, const Address& b) {
  z3::context& context = a.base.ctx();
  if (a.space != b.space) return context.bool_val(false);
  if (z3::eq(a.base, b.base)) return context.bool_val(a.offset == b.offset);
  // One subtraction serves all the bytes of two accesses.
  if (a.base.id() > b.base.id()) return same(b, a);
  return a.base - b.base == numeral(context, b.offset - a.offset);
}

z3::expr choose(const z3::expr& condition, const z3::expr& a, const z3::expr& b) {
  return condition.is_true() ? a : condition.is_false() ? b : z3::ite(condition, a, b);
}

} // namespace

Address::Address(const z3::expr& pointer, unsigned space)
    : base(pointer.simplify()), offset(llvm::APInt::getZero(pointer.get_sort().bv_size())), space(space) {
  // The simplifier puts the constant of a sum first.
  const bool is_sum = base.is_app() && base.decl().decl_kind() == Z3_OP_BADD;
  const z3::expr first = is_sum ? base.arg(0) : z3::expr(base);
  if (!first.is_numeral()) return;
  offset = first.get_numeral_uint64();
  base = (base - first).simplify();
}

Address Address::plus(unsigned bytes) const {
  Address result = *this;
  result.offset += bytes;
  return result;
}

z3::expr Address::pointer() const {
  return base + numeral(base.ctx(), offset);
}

Formula BitVectorDomain::add_state(State state) {
  states_.push_back(std::move(state));
  return context_.int_val(unsigned(states_.size() - 1));
}

Formula BitVectorDomain::any_memory() {
  return add_state({});
}

Formula BitVectorDomain::load(Access access, const Formula& state, const Formula& address) {
  const Address start(address, access.space);
  std::vector<Formula> bytes;
  for (unsigned i = 0; i < access.bits / 8; ++i) bytes.push_back(read_byte(state, start.plus(i)));
  return join_lanes<BitVectorDomain>(*this, bytes);
}

Formula BitVectorDomain::store(Access access, const Formula& state, const Formula& address, const Formula& value,
                               const Formula& mask) {
  const Address start(address, access.space);
  State next{state.get_numeral_uint()};
  for (unsigned i = 0; i < access.bits / 8; ++i)
    next.bytes.push_back({start.plus(i), slice(value, 8 * i, 8), slice(mask, 8 * i, 8)});
  return add_state(std::move(next));
}

unsigned BitVectorDomain::origin(const Formula& state) const {
  unsigned at = state.get_numeral_uint();
  while (states_[at].before) at = *states_[at].before;
  return at;
}

std::vector<const BitVectorDomain::Byte*> BitVectorDomain::history(const Formula& state) const {
  std::vector<const Byte*> bytes;
  for (const State* at = &states_[state.get_numeral_uint()]; at->before; at = &states_[*at->before])
    for (const Byte& byte : at->bytes) bytes.push_back(&byte);
  std::ranges::reverse(bytes);
  return bytes;
}

/// A byte is that of any earlier read of its address.
Formula BitVectorDomain::read_unknown(State& memory, const Address& address) const {
  Formula value = junk(8);
  for (const Byte& earlier : memory.bytes) {
    const z3::expr hit = same(address, earlier.address);
    if (hit.is_true()) return earlier.value;
    value = choose(hit, earlier.value, value);
  }
  memory.bytes.push_back({address, value, context_.bv_val(0, 8)});
  return value;
}

Formula BitVectorDomain::read_byte(const Formula& state, const Address& address) {
  Formula value = read_unknown(states_[origin(state)], address);
  for (const Byte* byte : history(state))
    value = choose(same(address, byte->address), (byte->value & byte->mask) | (value & ~byte->mask), value);
  return value;
}

Formula BitVectorDomain::written_bits(const Formula& state, const Address& address) const {
  Formula mask = context_.bv_val(0, 8);
  for (const Byte* byte : history(state)) mask = choose(same(address, byte->address), mask | byte->mask, mask);
  return mask;
}

std::vector<Address> BitVectorDomain::written_bytes(const Formula& state) const {
  std::vector<Address> addresses;
  for (const Byte* byte : history(state)) addresses.push_back(byte->address);
  return addresses;
}

} // namespace egc::solver
