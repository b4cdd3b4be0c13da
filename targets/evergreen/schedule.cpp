#include "targets/evergreen/schedule.h"

#include "core/error.h"
#include "isel/schedule/dependences.h"
#include "targets/evergreen/group.h"
#include "targets/evergreen/pressure.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

/// Below this many rows anything may run early; more would leave room for too few waves to hide the fetches.
constexpr unsigned comfortable_rows = 40;
/// Up to this many rows, only what the low-pressure order has within `lookahead` may run; past it, only its next.
/// What frees registers may always run.
constexpr unsigned crowded_rows = 96, lookahead = 24;
/// Bounds on the candidates looked at, and on those tried in earnest, for one group.
constexpr unsigned scan_limit = 192, attempt_limit = 20;
/// A pop and a pair of literals, which must follow an LDS read in the same clause.
constexpr unsigned pop_slots = 2;

constexpr std::uint32_t never = ~0U;

/// A list scheduler. An ALU clause does what the next fetches need, and fills its spare slots with other work.
class Scheduler {
public:
  Scheduler(MachineFunction& code, const Target& target, const Isa& isa, Rows rows)
      : code_(code), isa_(isa), dependences_(code),
        order_(low_pressure_order(code, dependences_, target.register_files())),
        constant_dwords_(constant_dwords(code, isa)), pressure_(code, isa, std::move(rows)),
        nodes_(code.instructions.size()), defining_group_(code.words.size()) {
    measure();
  }

  void run() {
    issued_.reserve(nodes_.size());
    issue(0);
    for (InstructionId id = 1; id < nodes_.size(); ++id)
      if (nodes_[id].waiting == 0) make_ready(id);
    complete(0);
    while (next_ + 1 < order_.size()) {
      const std::size_t before = issued_.size();
      alu_clause();
      fetch_clause();
      while (!ready_stores_.empty()) retire(ready_stores_.pop_back_val());
      if (issued_.size() == before) throw Error("internal error: no instruction fits an empty clause");
    }
    issue(order_.back());

    std::vector<MachineInstruction> scheduled;
    scheduled.reserve(issued_.size());
    for (const InstructionId id : issued_) scheduled.push_back(std::move(code_.instructions[id]));
    code_.instructions = std::move(scheduled);
  }

private:
  struct Node {
    Unit unit = Unit::None;
    std::int8_t channel = -1;
    bool is_issued = false, pops = false;
    std::uint32_t position = 0;     // In the low-pressure order.
    std::uint32_t waiting = 0;      // For this many predecessors.
    std::uint32_t stage = 0;        // The fetches on the longest path to it, itself included.
    std::uint32_t deadline = never; // The earliest stage of a fetch that needs it.
    std::uint32_t height = 0;       // The groups on the longest path from it.
  };

  void measure() {
    for (const auto [position, id] : llvm::enumerate(order_)) {
      const MachineInstruction& instruction = code_.instructions[id];
      Node& node = nodes_[id];
      node.unit = isa_.unit(instruction);
      node.position = position;
      node.waiting = dependences_.predecessors(id).size();
      for (const InstructionId earlier : dependences_.predecessors(id))
        node.stage = std::max(node.stage, nodes_[earlier].stage);
      if (node.unit == Unit::Fetch) {
        fetches_left_.resize(std::max<std::size_t>(fetches_left_.size(), ++node.stage + 1));
        ++fetches_left_[node.stage];
      } else if (is_alu(node.unit)) {
        node.channel = node.unit == Unit::Lds ? std::int8_t(0) : code_.words[result(id)].channel;
        node.pops =
            instruction.inputs[0].kind == MachineOperand::Registers && instruction.inputs[0].location == isa_.queue;
        last_alu_stage_ = std::max(last_alu_stage_, node.stage);
      }
    }
    for (const InstructionId id : llvm::reverse(order_)) {
      Node& node = nodes_[id];
      for (const InstructionId later : dependences_.successors(id)) {
        node.deadline = std::min(node.deadline, nodes_[later].deadline);
        node.height = std::max(node.height, nodes_[later].height);
      }
      node.height += is_alu(node.unit);
      if (node.unit == Unit::Fetch) node.deadline = node.stage;
    }
  }

  Word result(InstructionId id) const { return code_.instructions[id].results[0].words[0]; }

  void add_by_urgency(std::vector<InstructionId>& ready, InstructionId id) const {
    // The most urgent is last, where it is cheap to remove.
    const auto urgency = [&](InstructionId other) {
      const Node& node = nodes_[other];
      return std::tuple(~node.deadline, is_alu(node.unit) ? node.height : 0, ~node.position);
    };
    ready.insert(std::ranges::upper_bound(ready, urgency(id), {}, urgency), id);
  }

  void make_ready(InstructionId id) {
    const Node& node = nodes_[id];
    if (node.pops)
      pop_ = id;
    else if (is_alu(node.unit))
      add_by_urgency(ready_alu_, id);
    else if (node.unit == Unit::Fetch)
      add_by_urgency(ready_fetches_, id);
    else if (node.unit == Unit::Store)
      ready_stores_.push_back(id);
    else if (id != order_.back())
      ready_marks_.push_back(id);
  }

  void issue(InstructionId id) {
    nodes_[id].is_issued = true;
    issued_.push_back(id);
    pressure_.issue(code_.instructions[id]);
    while (next_ < order_.size() && nodes_[order_[next_]].is_issued) ++next_;
  }

  /// Lets its successors go, and passes the instructions that only order others.
  void complete(InstructionId id) {
    while (true) {
      for (const InstructionId later : dependences_.successors(id))
        if (--nodes_[later].waiting == 0) make_ready(later);
      if (ready_marks_.empty()) return;
      issue(id = ready_marks_.pop_back_val());
    }
  }

  void retire(InstructionId id) {
    issue(id);
    complete(id);
  }

  /// The last position in the low-pressure order that the registers allow to run now.
  std::uint32_t horizon() const {
    const unsigned rows = pressure_.rows();
    return rows < comfortable_rows ? never : next_ + (rows < crowded_rows ? lookahead : 0);
  }

  void fetch_clause() {
    llvm::SmallVector<InstructionId, fetch_clause_size> clause;
    for (std::size_t i = ready_fetches_.size(); i-- > 0 && clause.size() < fetch_clause_size;) {
      const InstructionId id = ready_fetches_[i];
      if (nodes_[id].position > horizon()) continue;
      ready_fetches_.erase(ready_fetches_.begin() + i);
      code_.instructions[id].annotation = clause.empty() ? StartsClause : 0;
      --fetches_left_[nodes_[id].stage];
      clause.push_back(id);
      issue(id);
    }
    // A fetch cannot take its address from another of its clause.
    for (const InstructionId id : clause) complete(id);
  }

  /// Whether to end the ALU clause, since what is left of its work fits as well after the next fetches.
  bool should_fetch() {
    while (stage_ < fetches_left_.size() && fetches_left_[stage_] == 0) ++stage_;
    if (stage_ >= fetches_left_.size() || stage_ > last_alu_stage_ || horizon() != never) return false;
    if (!ready_alu_.empty() && nodes_[ready_alu_.back()].deadline <= stage_) return false;
    return !ready_fetches_.empty() || !ready_stores_.empty();
  }

  void alu_clause() {
    ClauseRoom room;
    ++group_number_; // PV and PS do not outlive a clause.
    while (pop_ != no_instruction || !should_fetch()) {
      Group group(room);
      const auto chosen = fill(group);
      if (chosen.empty()) return;
      issue_group(group, chosen, room.slots == 0);
      room = group.clause();
    }
  }

  using Chosen = llvm::SmallVector<InstructionId, group_slots>;

  Chosen fill(Group& group) {
    Chosen chosen;
    const auto attempt = [&](InstructionId id) {
      const MachineInstruction& instruction = code_.instructions[id];
      Member member = describe_member(instruction, code_, isa_, constant_dwords_);
      for (Source& source : member.sources)
        if (source.kind == Source::Register && defining_group_[source.id] == group_number_)
          source.kind = Source::Forwarded;
      const bool reads_lds = member.unit == Unit::Lds && instruction.writes_state == no_state;
      if (!group.add(member, reads_lds ? pop_slots : 0)) return false;
      chosen.push_back(id);
      return true;
    };
    if (pop_ != no_instruction && !attempt(std::exchange(pop_, no_instruction)))
      throw Error("internal error: no room to pop the LDS queue");

    const std::uint32_t last_position = horizon();
    const std::size_t end = ready_alu_.size() - std::min<std::size_t>(ready_alu_.size(), scan_limit);
    unsigned attempts = 0;
    for (std::size_t i = ready_alu_.size(); i-- > end && chosen.size() < group_slots && attempts < attempt_limit;) {
      const Node& node = nodes_[ready_alu_[i]];
      if (!group.has_slot_for(node.unit, node.channel)) continue;
      if (node.position > last_position && !pressure_.is_relief(code_.instructions[ready_alu_[i]])) continue;
      ++attempts;
      if (attempt(ready_alu_[i])) ready_alu_.erase(ready_alu_.begin() + i);
    }
    // The scan is bounded, but the low-pressure order can always go on.
    if (end > 0 && chosen.size() < group_slots)
      if (const auto next = std::ranges::find(ready_alu_, order_[next_]); next != ready_alu_.end() && attempt(*next))
        ready_alu_.erase(next);
    return chosen;
  }

  /// The least used of a set of channels. X comes last, since addresses must be there.
  std::int8_t emptiest(unsigned allowed) const {
    int best = -1;
    for (int channel = channels - 1; channel >= 0; --channel)
      if ((allowed >> channel & 1) && (best < 0 || pressure_.live(channel) < pressure_.live(best))) best = channel;
    return std::int8_t(best);
  }

  void issue_group(const Group& group, const Chosen& chosen, bool starts_clause) {
    std::array<InstructionId, group_slots> slots;
    slots.fill(no_instruction);
    unsigned taken = 0;
    for (const bool is_settled : {true, false}) {
      for (int i = 0; i < int(chosen.size()); ++i) {
        Node& node = nodes_[chosen[i]];
        if (i == group.trans() || (group.members()[i].channel >= 0) != is_settled) continue;
        if (!is_settled) node.channel = emptiest(~taken);
        taken |= 1U << node.channel;
        slots[node.channel] = chosen[i];
      }
    }
    if (group.trans() != no_trans) {
      Node& node = nodes_[slots.back() = chosen[group.trans()]];
      if (node.channel < 0) node.channel = emptiest(~0U);
    }

    ++group_number_;
    bool is_first = true;
    for (const InstructionId id : slots) {
      if (id == no_instruction) continue;
      MachineInstruction& instruction = code_.instructions[id];
      instruction.joins_previous = !is_first;
      instruction.annotation = (is_first && starts_clause ? StartsClause : 0) | (id == slots.back() ? InTransSlot : 0);
      is_first = false;
      if (nodes_[id].unit != Unit::Lds) {
        code_.words[result(id)].channel = nodes_[id].channel;
        defining_group_[result(id)] = group_number_;
      }
      issue(id);
    }
    for (const InstructionId id : chosen) complete(id);
  }

  MachineFunction& code_;
  const Isa& isa_;
  const Dependences dependences_;
  const std::vector<InstructionId> order_;
  const std::vector<std::uint16_t> constant_dwords_;
  Pressure pressure_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> defining_group_; // By word.
  std::vector<std::uint32_t> fetches_left_;   // By stage.
  std::uint32_t last_alu_stage_ = 0;

  std::vector<InstructionId> issued_, ready_alu_, ready_fetches_;
  llvm::SmallVector<InstructionId, 2> ready_stores_, ready_marks_;
  InstructionId pop_ = no_instruction; // The reader of the LDS queue, which goes in the next group.
  std::uint32_t next_ = 0;             // The first position of `order_` not yet issued.
  std::uint32_t stage_ = 0, group_number_ = 0;
};

} // namespace

void form_clauses(MachineFunction& code, const Target& target, const Isa& isa) {
  settle_queue(code, isa);
  spread_fetched_words(code, isa);
  Rows rows = settle_rows(code, isa);
  Scheduler(code, target, isa, std::move(rows)).run();
}

} // namespace egc::evergreen
