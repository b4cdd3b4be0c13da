#include "verify/validate/conditions.h"

namespace egc::validate {

namespace {

constexpr unsigned max_nodes = 200'000;
/// More gates than this between comparisons and a condition are arithmetic, whose diagram may be huge.
constexpr unsigned max_logic_gates = 40;

Guard flipped(Guard guard, std::uint32_t parity) {
  return {guard.id ^ (parity % 2)};
}

} // namespace

std::pair<Guard, Guard> Conditions::split(Guard guard, unsigned test) const {
  const Node& root = nodes_[guard.id / 2];
  if (root.test != test) return {guard, guard};
  return {flipped(root.high, guard.id), flipped(root.low, guard.id)};
}

Guard Conditions::node(unsigned test, Guard high, Guard low) {
  if (high == low) return low;
  if (low.id % 2 != 0) return !node(test, !high, !low);
  if (nodes_.size() >= max_nodes) throw TooLarge();
  const auto [entry, is_new] = known_nodes_.try_emplace({test, high.id, low.id}, Guard{2 * unsigned(nodes_.size())});
  if (is_new) nodes_.push_back({test, high, low});
  return entry->second;
}

Guard Conditions::both(Guard a, Guard b) {
  if (a.id > b.id) std::swap(a, b);
  if (a == nowhere || a == !b) return nowhere;
  if (a == everywhere || a == b) return b;
  if (const auto known = conjunctions_.find({a.id, b.id}); known != conjunctions_.end()) return known->second;
  const unsigned test = std::max(test_of(a), test_of(b));
  const auto [a_high, a_low] = split(a, test);
  const auto [b_high, b_low] = split(b, test);
  const Guard high = both(a_high, b_high), result = node(test, high, both(a_low, b_low));
  return conjunctions_[{a.id, b.id}] = result;
}

/// Coudert and Madre's `restrict`.
Guard Conditions::given(Guard condition, Guard known) {
  if (test_of(known) == 0 || test_of(condition) == 0) return condition;
  if (condition.id / 2 == known.id / 2) return condition == known ? everywhere : nowhere;
  const std::pair key(condition.id, known.id);
  if (const auto found = restrictions_.find(key); found != restrictions_.end()) return found->second;
  const unsigned test = std::max(test_of(condition), test_of(known));
  const auto [high, low] = split(condition, test);
  const auto [known_high, known_low] = split(known, test);
  Guard result;
  if (high == low) {
    result = given(condition, either(known_high, known_low));
  } else if (known_high == nowhere || known_low == nowhere) {
    result = known_high == nowhere ? given(low, known_low) : given(high, known_high);
  } else {
    const Guard passed = given(high, known_high);
    result = node(test, passed, given(low, known_low));
  }
  return restrictions_[key] = result;
}

Word Conditions::given(Word word, Guard known) {
  llvm::DenseMap<unsigned, Bit> changed;
  const auto now = [&](Bit bit) { return changed.lookup_or(gate_of(bit), bit & ~1U) ^ (bit % 2); };
  for (const unsigned number : circuit_.cone(word, [&](unsigned gate) { return comparisons_.contains(gate); })) {
    if (const auto found = by_gate_.find(number); found != by_gate_.end())
      if (const Guard holds = both(known, found->second); holds == known || holds == nowhere) {
        changed[number] = holds == nowhere ? never : always;
        continue;
      }
    const Gate gate = circuit_.gate(number);
    if (gate.kind == Gate::Input || gate.kind == Gate::Output) continue;
    if (const std::array in{now(gate.in[0]), now(gate.in[1]), now(gate.in[2])}; in != gate.in)
      changed[number] = circuit_.like(gate, in[0], in[1], in[2]);
  }
  for (Bit& bit : word) bit = now(bit);
  return word;
}

bool Conditions::is_logic(unsigned gate) const {
  const Gate& own = circuit_.gate(gate);
  const bool is_boolean =
      own.kind == Gate::Xor || own.kind == Gate::Choice || (own.kind == Gate::Majority && own.in[0] <= always);
  return is_boolean && !comparisons_.contains(gate) && !by_gate_.contains(gate);
}

Guard Conditions::guard(Bit bit) {
  unsigned gates = 0;
  circuit_.cone({bit}, [&](unsigned gate) { return !is_logic(gate) || ++gates > max_logic_gates; });
  return convert(bit, gates <= max_logic_gates);
}

Guard Conditions::convert(Bit bit, bool looks_inside) {
  bit = circuit_.resolve(bit);
  if (bit <= always) return {bit};
  const unsigned number = gate_of(bit);
  if (const auto known = by_gate_.find(number); known != by_gate_.end()) return flipped(known->second, bit);
  Guard result;
  if (const Gate gate = circuit_.gate(number); looks_inside && is_logic(number)) {
    const Guard a = convert(gate.in[0], true), b = convert(gate.in[1], true), c = convert(gate.in[2], true);
    result = gate.kind == Gate::Choice ? choose(a, b, c)
             : gate.kind == Gate::Xor  ? choose(a, !b, b)
                                       : choose(a, either(b, c), both(b, c));
  } else {
    tests_.push_back(2 * number);
    result = node(tests_.size() - 1, everywhere, nowhere);
  }
  if (Node& root = nodes_[result.id / 2]; root.test != 0 && root.bit == never) root.bit = 2 * number + result.id % 2;
  by_gate_[number] = result;
  return flipped(result, bit);
}

Bit Conditions::bit(Guard guard) {
  const Node root = nodes_[guard.id / 2];
  if (root.test != 0 && root.bit == never) {
    const Bit high = bit(root.high), made = circuit_.choose(tests_[root.test], high, bit(root.low));
    nodes_[guard.id / 2].bit = made;
    by_gate_.try_emplace(gate_of(made), flipped({guard.id & ~1U}, made));
  }
  return nodes_[guard.id / 2].bit ^ (guard.id % 2);
}

std::optional<Guard> Conditions::uniform_test(Guard guard) {
  llvm::SmallDenseSet<unsigned, 16> seen{0};
  for (llvm::SmallVector<Guard> pending{guard}; !pending.empty();) {
    const unsigned next = pending.pop_back_val().id / 2;
    if (!seen.insert(next).second) continue;
    const Node root = nodes_[next];
    if (!circuit_.varies({tests_[root.test]})) return first_test({2 * next});
    pending.append({root.high, root.low});
  }
  return std::nullopt;
}

} // namespace egc::validate
