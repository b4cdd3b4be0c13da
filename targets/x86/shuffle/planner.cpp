#include "targets/x86/shuffle/planner.h"

#include <llvm/ADT/ArrayRef.h>

#include <bit>

namespace egc::x86 {

using llvm::APInt;

namespace {

/// How the rules name a node of a plan. They read only the first two fields.
struct NodeName {
  Step::Kind kind;
  std::uint8_t immediate;
  std::uint16_t node;
  std::uint32_t plan;
};

Picks read_picks(const APInt& constant) {
  return make_picks([&](unsigned i) {
    const Pick pick = constant.extractBitsAsZExtValue(8, 8 * i);
    return is_byte(pick) ? pick % (2 * register_bytes) : pick == open_pick ? pick : zero_pick;
  });
}

/// A rule's operands are whole registers, of which nothing is known to be clear.
Use read_use(unsigned hint) {
  return hint <= unsigned(Use::Constant) ? Use(hint) : Use::Spare;
}

} // namespace

APInt as_constant(const Picks& picks) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(picks);
  return {8 * register_bytes, words};
}

APInt as_hints(Use first, Use second) {
  return {8, unsigned(first) | unsigned(second) << 4};
}

ShufflePlanner::ShufflePlanner(const Library& library, const Cpu& cpu)
    : cpu(cpu), plan_for_(*library.find_operation("plan_for")),
      plan_of_operand_(*library.find_operation("plan_of_operand")),
      picks_of_plan_(*library.find_operation("picks_of_plan")),
      picks_of_step_(*library.find_operation("picks_of_step")) {}

const ShufflePlanner::Numbered& ShufflePlanner::number(const Picks& wanted, const Uses& uses) {
  const auto [entry, is_new] = known_.try_emplace({wanted, uses});
  if (is_new) {
    entry->second = {find_plan(wanted, uses, cpu), std::uint32_t(plans_.size())};
    plans_.push_back(&entry->second.plan);
  }
  return entry->second;
}

APInt ShufflePlanner::name(std::uint32_t plan, unsigned node) const {
  const Step& step = plans_[plan]->nodes[node].step;
  return {64, std::bit_cast<std::uint64_t>(NodeName{step.kind, step.immediate, std::uint16_t(node), plan})};
}

std::optional<APInt> ShufflePlanner::propose(const Operator& proposal, std::span<const APInt> operands) {
  if (proposal.code == plan_for_) {
    const unsigned hints = operands[1].getZExtValue();
    const Numbered& found = number(read_picks(operands[0]), {read_use(hints % 16), read_use(hints / 16)});
    return name(found.number, found.plan.nodes.size() - 1);
  }
  if (proposal.code != plan_of_operand_ && proposal.code != picks_of_plan_ && proposal.code != picks_of_step_)
    return std::nullopt;
  const auto named = std::bit_cast<NodeName>(operands[0].getZExtValue());
  if (named.plan >= plans_.size() || named.node >= plans_[named.plan]->nodes.size()) return std::nullopt;
  const Plan::Node& node = plans_[named.plan]->nodes[named.node];
  if (proposal.code == plan_of_operand_) return name(named.plan, proposal[0] == 0 ? node.x : node.y);
  return as_constant(proposal.code == picks_of_plan_ ? node.picks : node.step.picks);
}

} // namespace egc::x86
