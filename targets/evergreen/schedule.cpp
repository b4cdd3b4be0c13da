#include "targets/evergreen/schedule.h"

#include "core/error.h"
#include "isel/schedule/flags.h"
#include "isel/schedule/pressure.h"
#include "targets/evergreen/edges.h"
#include "targets/evergreen/group.h"
#include "targets/evergreen/pressure.h"
#include "targets/evergreen/queue.h"

#include <llvm/ADT/DenseMap.h>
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
/// Nothing runs further ahead of the low-pressure order, which keeps the lists of ready instructions short.
constexpr unsigned window = 1024;

constexpr std::uint32_t never = ~0U;

std::vector<InstructionId> first_order(LoneBlock& block, const Dependences& dependences, const Target& target,
                                       const Isa& isa) {
  constexpr unsigned comfortable_words = comfortable_rows * channels;
  block.order = low_pressure_order(dependences, target.register_files());
  if (block.code.words.size() > window) {
    RegisterFiles files = target.register_files();
    files[isa.gpr].comfortable = comfortable_words;
    lower_pressure(block, dependences, files);
  }
  return std::move(block.order);
}

/// A list scheduler. An ALU clause does what the next fetches need, and fills its spare slots with other work.
class Scheduler {
public:
  Scheduler(LoneBlock& block, const Target& target, const Isa& isa, std::span<const std::uint16_t> constant_dwords,
            unsigned reserved)
      : code_(block.code), isa_(isa), dependences_(block), order_(first_order(block, dependences_, target, isa)),
        constant_dwords_(constant_dwords), pressure_(code_, isa, block.passing[isa.gpr], reserved),
        nodes_(code_.instructions.size()), defining_group_(code_.words.size()),
        has_successions_(!block.successions.empty()), width_(reserved > 0 ? channels - 1 : group_slots) {
    measure();
    find_tail();
  }

  /// Gives the new order.
  std::vector<InstructionId> run() {
    issued_.reserve(nodes_.size());
    issue(0);
    for (InstructionId id = 1; id < nodes_.size(); ++id)
      if (nodes_[id].waiting == 0) make_ready(id);
    complete(0);
    while (work_left_ > 0) {
      const std::size_t before = issued_.size();
      advance_window();
      alu_clause();
      fetch_clause();
      while (!ready_stores_.empty()) retire(ready_stores_.pop_back_val());
      if (issued_.size() == before) throw Error("internal error: no instruction fits an empty clause");
    }
    issue(order_.back());
    return std::move(issued_);
  }

private:
  struct Node {
    Unit unit = Unit::None;
    std::int8_t channel = -1;
    bool is_issued = false, pops = false, is_in_tail = false;
    bool is_held = false;           // It is ready, but beyond the window.
    std::uint32_t position = 0;     // In the low-pressure order.
    std::uint32_t waiting = 0;      // For this many predecessors.
    std::uint32_t stage = 0;        // The fetch clauses on the longest path to it, its own included.
    std::uint32_t next_stage = 0;   // The earliest of a fetch that follows it.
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
      std::uint32_t next_stage = 1;
      for (const InstructionId earlier : dependences_.predecessors(id)) {
        const Node& before = nodes_[earlier];
        node.stage = std::max(node.stage, before.stage);
        next_stage = std::max(next_stage, passes_in_clause(earlier, id) ? before.stage : before.next_stage);
      }
      if (node.unit == Unit::Fetch) node.stage = next_stage;
      node.next_stage = node.unit == Unit::None ? next_stage : node.stage + 1;
      if (node.unit == Unit::Fetch) {
        fetches_left_.resize(std::max<std::size_t>(fetches_left_.size(), node.stage + 1));
        ++fetches_left_[node.stage];
      } else if (is_alu(node.unit)) {
        node.channel = result_channel(instruction, code_, isa_);
        node.pops = is_in(instruction.inputs[0], isa_.queue);
        if (is_in(instruction.results[0], isa_.predicate)) tail_.push_back(id);
        last_alu_stage_ = std::max(last_alu_stage_, node.stage);
      }
      work_left_ += node.unit != Unit::None;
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

  /// The fetches of a clause run in order, so what only orders them need not end it.
  bool passes_in_clause(InstructionId earlier, InstructionId later) const {
    return nodes_[earlier].unit == Unit::Fetch && nodes_[later].unit == Unit::None;
  }

  /// Whether an edge only says that a register is read before it is written again, which one group can do.
  bool may_share_group(InstructionId earlier, InstructionId later) const {
    if (!has_successions_ || !is_alu(nodes_[earlier].unit) || nodes_[later].unit > Unit::TransSlot) return false;
    bool uses_it = false;
    for_each_word(code_.instructions[later].inputs,
                  [&](Word word) { uses_it |= dependences_.definition(word) == earlier; });
    return !uses_it;
  }

  /// Nothing may follow a branch's test. What is to overwrite its operands joins it, if nothing else needs that.
  void find_tail() {
    if (tail_.empty()) return;
    nodes_[tail_[0]].is_in_tail = true;
    for (const InstructionId later : dependences_.successors(tail_[0])) {
      Node& node = nodes_[later];
      --node.waiting;
      node.is_in_tail = node.unit < Unit::Lds && !node.pops && dependences_.successors(later).size() == 1;
      if (node.is_in_tail) tail_.push_back(later);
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
    Node& node = nodes_[id];
    if (node.is_in_tail) return;
    if (node.pops)
      pop_ = id;
    else if (node.position >= window_end_ && (is_alu(node.unit) || node.unit == Unit::Fetch))
      node.is_held = true;
    else if (is_alu(node.unit))
      add_by_urgency(ready_alu_, id);
    else if (node.unit == Unit::Alone)
      ready_alone_.push_back(id);
    else if (node.unit == Unit::Fetch)
      add_by_urgency(ready_fetches_, id);
    else if (node.unit == Unit::Store)
      ready_stores_.push_back(id);
    else if (id != order_.back())
      ready_marks_.push_back(id);
  }

  void advance_window() {
    while (window_end_ < std::min<std::size_t>(next_ + window, order_.size()))
      if (const InstructionId id = order_[window_end_++]; nodes_[id].is_held) make_ready(id);
  }

  void issue(InstructionId id) {
    nodes_[id].is_issued = true;
    issued_.push_back(id);
    work_left_ -= nodes_[id].unit != Unit::None;
    pressure_.issue(code_.instructions[id]);

    while (next_ + 1 < order_.size() && (nodes_[order_[next_]].is_issued || nodes_[order_[next_]].is_in_tail)) ++next_;
  }

  /// Lets its successors go, and passes the instructions that only order others.
  void complete(InstructionId id) {
    for (const InstructionId later : dependences_.successors(id))
      if (!may_share_group(id, later) && !passes_in_clause(id, later) && !nodes_[id].is_in_tail) release(later);
    pass_marks();
  }

  void release(InstructionId id) {
    if (--nodes_[id].waiting == 0) make_ready(id);
  }

  void pass_marks() {
    while (!ready_marks_.empty()) {
      const InstructionId mark = ready_marks_.pop_back_val();
      issue(mark);
      for (const InstructionId later : dependences_.successors(mark)) release(later);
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
      for (const InstructionId later : dependences_.successors(id))
        if (passes_in_clause(id, later)) release(later);
      if (ready_marks_.empty()) continue;
      pass_marks();
      i = ready_fetches_.size();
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
      advance_window();
      Group group(room);
      if (const auto chosen = fill(group); !chosen.empty()) {
        issue_group(group, chosen, room.slots == 0);
        room = group.clause();
      } else if (!issue_alone(room)) {
        return;
      }
    }
  }

  /// Whether the clause may go on.
  bool issue_alone(ClauseRoom& room) {
    if (ready_alone_.empty()) return false;
    const InstructionId id = ready_alone_.back();
    MachineInstruction& instruction = code_.instructions[id];
    instruction.annotation = room.slots == 0 ? StartsClause : 0;
    room.slots += isa_.slots_alone(instruction);
    if (room.slots > alu_clause_slots) return false;
    ready_alone_.pop_back();
    for_each_word(instruction.results, [&](Word word) {
      if (code_.words[word].channel < 0) code_.words[word].channel = emptiest(~0U);
    });
    ++group_number_;
    retire(id);
    return !isa_.is(instruction, isa_.waits);
  }

  using Chosen = llvm::SmallVector<InstructionId, group_slots>;

  bool add(Group& group, InstructionId id) const {
    const MachineInstruction& instruction = code_.instructions[id];
    Member member = describe_member(instruction, code_, isa_, constant_dwords_);
    for (Source& source : member.sources)
      if (source.kind == Source::Register && defining_group_[source.id] == group_number_)
        source.kind = Source::Forwarded;
    return group.add(member, is_in(instruction.results.back(), isa_.queue) ? pop_slots : 0);
  }

  Chosen fill(Group& group) {
    Chosen chosen;
    if (pop_ != no_instruction && !add(group, chosen.emplace_back(std::exchange(pop_, no_instruction))))
      throw Error("internal error: no room to pop the LDS queue");
    std::size_t released = 0;
    for (bool has_new = true; std::exchange(has_new, false);) {
      add_ready(group, chosen);
      for (; released < chosen.size(); ++released)
        for (const InstructionId later : dependences_.successors(chosen[released]))
          if (may_share_group(chosen[released], later) && --nodes_[later].waiting == 0) {
            make_ready(later);
            has_new = true;
          }
    }
    if (!tail_.empty() && work_left_ == chosen.size() + tail_.size()) add_tail(group, chosen);
    return chosen;
  }

  void add_ready(Group& group, Chosen& chosen) {
    const auto attempt = [&](std::vector<InstructionId>::iterator ready) {
      if (!add(group, *ready)) return;
      chosen.push_back(*ready);
      ready_alu_.erase(ready);
    };
    const std::uint32_t last_position = horizon();
    const std::size_t end = ready_alu_.size() - std::min<std::size_t>(ready_alu_.size(), scan_limit);
    unsigned attempts = 0;
    for (std::size_t i = ready_alu_.size(); i-- > end && chosen.size() < width_ && attempts < attempt_limit;) {
      const Node& node = nodes_[ready_alu_[i]];
      if (!group.has_slot_for(node.unit, node.channel)) continue;
      if (node.position > last_position && !pressure_.is_relief(code_.instructions[ready_alu_[i]])) continue;
      ++attempts;
      attempt(ready_alu_.begin() + i);
    }
    // The scan is bounded, but the low-pressure order can always go on.
    if (end > 0 && chosen.size() < width_)
      if (const auto next = std::ranges::find(ready_alu_, order_[next_]); next != ready_alu_.end()) attempt(next);
  }

  void add_tail(Group& group, Chosen& chosen) {
    Group whole = group;
    if (llvm::all_of(tail_, [&](InstructionId id) { return nodes_[id].waiting == 0 && add(whole, id); })) {
      group = whole;
      chosen.append(std::exchange(tail_, {}));
    } else if (chosen.empty() && tail_.size() > 1) {
      // The allocator will make a copy.
      const InstructionId id = tail_.pop_back_val();
      nodes_[id].is_in_tail = false;
      if (nodes_[id].waiting == 0) make_ready(id);
      chosen = fill(group);
    }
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

    const std::uint32_t previous = group_number_++;
    bool is_first = true;
    for (const InstructionId id : slots) {
      if (id == no_instruction) continue;
      MachineInstruction& instruction = code_.instructions[id];
      instruction.joins_previous = !is_first;
      instruction.annotation = (is_first && starts_clause ? StartsClause : 0) | (id == slots.back() ? InTransSlot : 0);
      is_first = false;
      for (const auto [index, input] : llvm::enumerate(instruction.inputs))
        if (is_in(input, isa_.gpr) && defining_group_[input.words[0]] == previous)
          instruction.annotation |= ForwardsInput << index;
      if (is_in(instruction.results[0], isa_.gpr)) {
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
  const std::span<const std::uint16_t> constant_dwords_;
  ChannelPressure pressure_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> defining_group_; // By word.
  std::vector<std::uint32_t> fetches_left_;   // By stage.
  std::uint32_t last_alu_stage_ = 0;

  std::vector<InstructionId> issued_, ready_alu_, ready_fetches_;
  llvm::SmallVector<InstructionId, 2> ready_stores_, ready_marks_, ready_alone_;
  Chosen tail_; // The last group must hold these, of which the first is the test.
  const bool has_successions_;
  const unsigned width_;               // Of a group. A narrow one can do without the last channel.
  std::uint32_t work_left_ = 0;        // The instructions that have text and are not yet issued.
  InstructionId pop_ = no_instruction; // The reader of the LDS queue, which goes in the next group.
  std::uint32_t next_ = 0;             // The first position of `order_` not yet issued.
  std::uint32_t window_end_ = window;
  std::uint32_t stage_ = 0, group_number_ = 0;
};

/// A pop must follow its read at once, so it is the read that waits for the register to be free.
void keep_pops_prompt(LoneBlock& block, const Isa& isa) {
  if (block.successions.empty()) return;
  llvm::DenseMap<Word, Word> queued;
  for (const MachineInstruction& pop : block.code.instructions)
    if (is_alu(isa.unit(pop)) && is_in(pop.inputs[0], isa.queue))
      queued[pop.results[0].words[0]] = pop.inputs[0].words[0];
  for (Succession& succession : block.successions) succession.next = queued.lookup_or(succession.next, succession.next);
}

/// Whether private arrays leave the last channel too few registers for its share of the words.
bool is_last_channel_scarce(const MachineFunction& code, const Isa& isa, unsigned private_rows) {
  if (private_rows == 0) return false;
  unsigned rows = std::min<unsigned>(code.words.size() / channels, comfortable_rows);
  for (const Pressure& peak : Liveness(code).peaks()) rows = std::max(rows, peak[isa.gpr] / channels);
  return private_rows + rows + lookahead > register_rows;
}

} // namespace

void form_clauses(MachineFunction& code, const Target& target, const Isa& isa, unsigned private_rows) {
  recompute_flags(code, target.register_files());
  settle_queue(code, isa);
  const bool is_scarce = is_last_channel_scarce(code, isa, private_rows);
  settle_rows(code, isa, is_scarce);
  settle_edges(code, isa, is_scarce ? channels - 1 : channels);

  const std::vector<std::uint16_t> dwords = constant_dwords(code, isa);
  for_each_lone_block(code, target.register_files(), [&](LoneBlock& block) {
    std::vector<std::uint16_t> own_dwords;
    for (const Word outer : block.outer_words) own_dwords.push_back(dwords[outer]);
    keep_pops_prompt(block, isa);
    block.order =
        Scheduler(block, target, isa, block.home.empty() ? dwords : own_dwords, is_scarce ? private_rows : 0).run();
    for (const auto [word, outer] : llvm::enumerate(block.outer_words)) code.words[outer] = block.code.words[word];
    reunite(block, code);
  });
}

} // namespace egc::evergreen
