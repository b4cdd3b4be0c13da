#include "isel/schedule/hide_latency.h"

#include "isel/target.h"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace egc {
namespace {

/// Processors hide shorter latencies by themselves.
constexpr float slow_latency = 20;
/// Other work holds registers, so no more of it is moved before a wait than would fill it, at this time for a step.
constexpr float step_time = 4;
/// It leaves some words of the budget to later loads, which gain more. Constants, which live longest, leave more.
constexpr unsigned words_after_filler = 4, words_after_constant = 8;
/// Where tuples come and go one by one, the free registers are scattered.
constexpr unsigned words_after_tuple = 2;
/// In instructions. It keeps the time linear.
constexpr unsigned longest_hoist = 1024;

/// The latency of a slow load, and 0 for anything else.
float load_latency(const MachineInstruction& instruction, const Target& target) {
  const auto has = [](const auto& operands, MachineOperand::Kind kind) {
    return std::ranges::any_of(operands, [&](const MachineOperand& operand) { return operand.kind == kind; });
  };
  if (instruction.role != MachineInstruction::Real || !has(instruction.inputs, MachineOperand::Memory) ||
      !has(instruction.results, MachineOperand::Registers))
    return 0;
  const float latency = target.cost(target.library.forms[instruction.form], instruction.parameters).latency;
  return latency >= slow_latency ? latency : 0;
}

/// Issues the steps in their order until one would wait for a load, and then looks ahead for others that need not.
class LatencyHider {
public:
  LatencyHider(const LoneBlock& block, const Dependences& dependences, const Target& target, const Pressure& budget,
               std::span<Pressure> profile)
      : function_(block.code), code_(dependences.code), dependences_(dependences), files_(target.register_files()),
        budget_(budget), profile_(profile), is_in_loop_(block.is_in_loop), order_(block.order), step_of_(code_.size()),
        uses_left_(code_.word_count()), readings_(code_.size()) {
    form_steps();
    note_readings();
    for (StepId id = steps_.size(); id-- > 0;) describe(id, target);
  }

  std::vector<InstructionId> run() {
    result_.reserve(order_.size());
    for (StepId id = 0; id < steps_.size(); ++id)
      if (steps_[id].waits_for == 0) offer(id);
    for (StepId id = 0; id < steps_.size(); ++id) {
      if (steps_[id].issued || steps_[id].follows_user) continue;
      if (steps_[id].waits_for > 0) {
        present_ = id;
        const float waited = longest_latency_before(id);
        hoist(LoneConstant, unsigned(waited / step_time));
        finish_loads(waited);
        hoist(Address);
      }
      if (!steps_[id].issued) issue(id);
      // Batches save waits, but a loop gains more from loads that start as soon as registers are free.
      present_ = id + 1;
      if (is_in_loop_) hoist(Load);
    }
    return std::move(result_);
  }

private:
  using StepId = std::uint32_t;
  static constexpr StepId no_step = ~0U;
  enum Urgency : std::uint8_t { Load, Address, Filler, LoneConstant };

  /// One instruction, or a run of them through which a flag is live.
  struct Step {
    std::span<const InstructionId> instructions;
    float latency = 0;
    unsigned waits_for = 0;       // Edges from steps that have not finished.
    StepId loads_after = no_step; // If it is or leads to a load: the earliest effect that lets such a load start.
    bool pinned = false;          // It is an effect, or the function's start or end.
    bool follows_user = false;    // A constant, which need not be issued before its first user is.
    bool issued = false;
  };

  /// How an instruction's results are read.
  struct Reading {
    bool in_tuple = false; // Early, such a constant would keep its register from other words.
    bool by_exit = false;
  };

  void form_steps() {
    steps_.reserve(order_.size());
    Word flag = no_word;
    StepId flag_step = 0;
    for (const InstructionId& id : order_) {
      steps_.push_back({.instructions = {&id, 1}});
      for (const Word word : code_.inputs(id)) {
        ++uses_left_[word];
        if (word != flag) continue;
        steps_.resize(flag_step + 1);
        steps_.back().instructions = {steps_.back().instructions.data(), &id + 1};
      }
      for (const Word word : code_.results(id)) {
        if (files_[code_.file(word)].kind != RegisterFile::Flags) continue;
        flag = word;
        flag_step = steps_.size() - 1;
      }
    }
    for (StepId step = 0; step < steps_.size(); ++step)
      for (const InstructionId id : steps_[step].instructions) step_of_[id] = step;
  }

  /// Later steps are described first.
  void describe(StepId id, const Target& target) {
    Step& step = steps_[id];
    for (const InstructionId member : step.instructions) {
      step.pinned |= !code_[member].is_pure;
      if (const float latency = load_latency(function_.instructions[member], target); latency > 0) {
        step.latency = std::max(step.latency, latency);
        const InstructionId writer = dependences_.writer(code_[member].reads_state);
        step.loads_after = std::min(step.loads_after, writer == no_instruction ? 0 : step_of_[writer]);
      }
    }
    const InstructionId first = step.instructions[0];
    step.follows_user =
        step.instructions.size() == 1 && code_[first].is_constant && !dependences_.successors(first).empty();
    if (step.follows_user) return;
    for_each_successor(id, [&](StepId later, bool) {
      ++steps_[later].waits_for;
      if (!steps_[later].pinned) step.loads_after = std::min(step.loads_after, steps_[later].loads_after);
    });
  }

  void note_readings() {
    for (const MachineInstruction& user : function_.instructions)
      for (const MachineOperand& input : user.inputs)
        for (const Word word : input.words) {
          if (word == no_word) continue;
          Reading& reading = readings_[dependences_.definition(word)];
          reading.in_tuple |= input.words.size() > 1;
          reading.by_exit |= user.role == MachineInstruction::Exit;
        }
  }

  /// Otherwise the edge only keeps accesses in order, and does not wait for a load to finish.
  bool carries_value(InstructionId earlier, InstructionId later) const {
    if (code_[later].role == MachineInstruction::Exit) return readings_[earlier].by_exit;
    return code_[later].role != MachineInstruction::Order &&
           llvm::any_of(code_.inputs(later), [&](Word word) { return dependences_.definition(word) == earlier; });
  }

  /// Also tells the visitor whether the successor must wait for a load of the step.
  void for_each_successor(StepId id, auto visit) const {
    for (const InstructionId member : steps_[id].instructions)
      for (const InstructionId later : dependences_.successors(member))
        if (step_of_[later] != id) visit(step_of_[later], steps_[id].latency > 0 && carries_value(member, later));
  }

  void for_each_predecessor(StepId id, auto visit) const {
    for (const InstructionId member : steps_[id].instructions)
      for (const InstructionId earlier : dependences_.predecessors(member))
        if (step_of_[earlier] != id) visit(step_of_[earlier]);
  }

  void offer(StepId id) {
    const Step& step = steps_[id];
    if (step.follows_user && !readings_[step.instructions[0]].in_tuple) ready_.emplace(LoneConstant, id);
    if (step.pinned || step.follows_user) return;
    const bool leads_to_load = step.loads_after != no_step && steps_[step.loads_after].issued;
    ready_.emplace(step.latency > 0 ? Load : leads_to_load ? Address : Filler, id);
  }

  void hoist(Urgency least, unsigned most_fillers = 0) {
    for (unsigned fillers = 0; !ready_.empty();) {
      const auto [urgency, id] = ready_.top();
      const bool wanted = !steps_[id].issued;
      if (wanted && (urgency > least || (urgency >= Filler && fillers == most_fillers))) return;
      const bool fits = wanted && make_room(id, urgency);
      if (wanted && !fits && urgency < Filler) return;
      ready_.pop();
      if (!fits) continue;
      fillers += urgency >= Filler;
      urgency == LoneConstant ? append(id) : issue(id);
    }
  }

  /// If a step can be issued now, counts its words as live from here to its place in the order.
  bool make_room(StepId id, Urgency urgency) {
    std::array<int, max_locations> growth{};
    for (const InstructionId member : steps_[id].instructions) {
      const bool is_load = steps_[id].latency > 0;
      for (const Word word : code_.results(member)) growth[code_.file(word)] += is_load || uses_left_[word] > 0;
      for (const Word word : code_.inputs(member))
        growth[code_.file(word)] -= uses_left_[word] == 1 && steps_[step_of_[dependences_.definition(word)]].issued;
    }
    const std::size_t first = steps_[present_].instructions.data() - order_.data();
    const std::size_t end = std::max<std::size_t>(steps_[id].instructions.data() - order_.data(), first);
    if (end > first + longest_hoist) return false;
    // The profile gives the words after each instruction.
    const std::span passed(profile_.begin() + first - 1, profile_.begin() + end);
    for (LocationId file = 0; file < max_locations; ++file) {
      const unsigned spare = urgency == LoneConstant           ? words_after_constant
                             : urgency == Filler               ? words_after_filler
                             : is_in_loop_ && growth[file] > 1 ? words_after_tuple
                                                               : 0;
      const auto overflows = [&](const Pressure& live) { return live[file] + growth[file] + spare > budget_[file]; };
      if (growth[file] > 0 && files_[file].kind == RegisterFile::Ordinary && std::ranges::any_of(passed, overflows))
        return false;
    }
    for (Pressure& live : passed)
      for (LocationId file = 0; file < max_locations; ++file) live[file] = std::max(int(live[file]) + growth[file], 0);
    return true;
  }

  void issue(StepId id) {
    for_each_predecessor(id, [&](StepId constant) {
      if (!steps_[constant].issued) append(constant);
    });
    append(id);
    if (steps_[id].latency > 0) in_flight_.push_back(id);
    release_successors(id, false);
  }

  void append(StepId id) {
    steps_[id].issued = true;
    for (const InstructionId member : steps_[id].instructions) {
      result_.push_back(member);
      for (const Word word : code_.inputs(member)) --uses_left_[word];
    }
  }

  void release_successors(StepId id, bool of_loads) {
    for_each_successor(id, [&](StepId later, bool waits_for_load) {
      if (waits_for_load == of_loads && --steps_[later].waits_for == 0) offer(later);
    });
  }

  float longest_latency_before(StepId id) const {
    float waited = 0;
    for_each_predecessor(id, [&](StepId earlier) { waited = std::max(waited, steps_[earlier].latency); });
    return waited;
  }

  /// Loads start nearly together, so the wait for one also serves those that are no slower.
  void finish_loads(float waited) {
    llvm::erase_if(in_flight_, [&](StepId load) {
      if (steps_[load].latency > waited) return false;
      release_successors(load, true);
      steps_[load].latency = 0;
      return true;
    });
  }

  const MachineFunction& function_;
  const Sketch& code_;
  const Dependences& dependences_;
  const RegisterFiles& files_;
  const Pressure& budget_;
  std::span<Pressure> profile_;
  const bool is_in_loop_;
  std::span<const InstructionId> order_;
  llvm::SmallVector<Step, 32> steps_;
  llvm::SmallVector<StepId, 32> step_of_, in_flight_;
  llvm::SmallVector<unsigned, 64> uses_left_;
  llvm::SmallVector<Reading, 32> readings_;
  StepId present_ = 0; // The first step in the order that may not have been issued.
  using Offer = std::pair<Urgency, StepId>;
  std::priority_queue<Offer, llvm::SmallVector<Offer, 16>, std::greater<>> ready_;
  std::vector<InstructionId> result_;
};

} // namespace

bool has_slow_load(const MachineFunction& code, const Target& target) {
  return llvm::any_of(code.instructions, [&](auto& instruction) { return load_latency(instruction, target) > 0; });
}

void hide_latency(LoneBlock& block, const Dependences& dependences, const Target& target, const Pressure& budget,
                  std::span<Pressure> profile) {
  block.order = LatencyHider(block, dependences, target, budget, profile).run();
}

} // namespace egc
