// Shares no logic with the scheduler, and states the hardware's numbers again, so that one mistake cannot fool both.

#include "verify/evergreen/checker.h"

#include "core/error.h"
#include "verify/evergreen/flow.h"

#include <algorithm>
#include <map>
#include <set>

namespace egc::evergreen {

namespace {

void require(bool holds, std::string_view place, std::string_view complaint) {
  if (!holds) throw Error("'{}': {}", place, complaint);
}

std::vector<Operand> sources(const Instruction& instruction) {
  std::vector<Operand> operands = instruction.inputs;
  std::erase_if(operands, [](const Operand& operand) { return operand.kind == Operand::State; });
  return operands;
}

void check_rows(const Instruction& instruction, const Kernel& kernel) {
  for (const auto* operands : {&instruction.inputs, &instruction.results})
    for (const Operand& operand : *operands)
      require(operand.kind != Operand::Register || operand.index / 4 < kernel.declared.rows, instruction.text,
              "uses more registers than the config section declares");
}

void check_memory_instruction(const Instruction& instruction, const Kernel& kernel) {
  check_rows(instruction, kernel);
  for (const auto* operands : {&instruction.inputs, &instruction.results})
    for (const Operand& operand : *operands)
      require(operand.kind != Operand::Register || operand.index % 4 == 0, instruction.text,
              "its registers must start at channel X");
}

/// Follows what one ALU group leaves to the next.
class AluChecker {
public:
  AluChecker(const Control& control, const Kernel& kernel) : control_(control), kernel_(kernel) {}

  void check(const Clause& clause) {
    unsigned size = 0;
    for (const AluGroup& group : clause.groups) {
      const std::vector<unsigned> slots = assign_slots(group);
      if (!group.is_barrier) {
        check_slots(group, slots);
        check_constants(group);
      }
      check_ports(group, slots);
      check_queue(group);
      check_forwarding(group, slots);
      check_tests(group, &group == &clause.groups.back());
      check_index(group);
      size += group.slots();
    }
    require(queued_ == 0, control_.text, "the clause ends with results in the LDS queue");
    require(size == control_.size && clause.fetches.empty(), control_.text, "the count is not that of the clause");
    require(size <= 128, control_.text, "an ALU clause holds at most 128 slots");
    for (const Window& window : control_.windows)
      require(window.first_row % 16 == 0 && (window.rows == 0 || window.rows == 16 || window.rows == 32), control_.text,
              "a constant window is one or two whole lines of 16");
  }

private:
  void check_slots(const AluGroup& group, std::span<const unsigned> slots) const {
    require(group.is_closed, group.instructions.back().text, "the clause ends inside a group");
    std::set<unsigned> written;
    for (unsigned i = 0; i < slots.size(); ++i) {
      const Instruction& instruction = group.instructions[i];
      check_rows(instruction, kernel_);
      require(i == 0 || slots[i - 1] != trans_slot, instruction.text, "the group has no slot left for it");
      require(slots[i] != trans_slot || instruction.unit == Unit::AnySlot || instruction.unit == Unit::TransSlot,
              instruction.text, "it cannot run in slot T");
      if (instruction.results[0].kind == Operand::Register)
        require(written.insert(instruction.results[0].index).second, instruction.text,
                "the group writes that register twice");
    }
  }

  void check_constants(const AluGroup& group) const {
    std::set<unsigned> halves;
    unsigned literals = 0;
    for (const Instruction& instruction : group.instructions) {
      for (const Operand& source : sources(instruction)) {
        if (source.kind == Operand::Literal) literals = std::max(literals, source.index + 1);
        if (source.kind != Operand::Constant) continue;
        const Window& window = control_.windows[source.window];
        require(source.index / 4 < window.rows, instruction.text, "the clause has not locked that constant");
        halves.insert(window.first_row * 2 + source.index / 2);
        require(halves.size() <= 2, instruction.text, "a group reads at most two halves of constant vectors");
      }
    }
    // The hardware finds the next group from the highest literal that this one names.
    require(group.literals.size() == literals + literals % 2, group.instructions.back().text,
            "the literals after the group are not those that it uses");
  }

  static void check_ports(const AluGroup& group, std::span<const unsigned> slots) {
    static constexpr std::string_view vector_cycles[] = {"012", "021", "120", "102", "201", "210"};
    static constexpr std::string_view trans_cycles[] = {"210", "122", "212", "221"};
    std::map<std::pair<int, unsigned>, unsigned> ports; // By cycle and channel.
    for (unsigned i = 0; i < slots.size(); ++i) {
      const Instruction& instruction = group.instructions[i];
      const std::vector<Operand> operands = sources(instruction);
      const bool in_trans = slots[i] == trans_slot;
      require(!in_trans || instruction.swizzle < 4, instruction.text, "slot T has no such bank swizzle");
      const auto constants = std::ranges::count_if(operands, [&](const Operand& operand) {
        return in_trans && operand.kind >= Operand::Constant && operand.kind <= Operand::Number;
      });
      require(constants <= 2, instruction.text, "slot T reads at most two constants");
      for (unsigned n = 0; n < operands.size(); ++n) {
        const Operand& operand = operands[n];
        const int cycle = (in_trans ? trans_cycles : vector_cycles)[instruction.swizzle][n] - '0';
        if (operand.kind == Operand::Queue)
          require(!in_trans && cycle == 0, instruction.text, "only a vector slot's first cycle can read the LDS queue");
        const bool takes_port = operand.kind == Operand::Register || operand.kind == Operand::Relative;
        const unsigned reg = operand.kind == Operand::Relative ? ~operand.index : operand.index;
        if (takes_port || operand.kind == Operand::PreviousVector || operand.kind == Operand::PreviousScalar)
          require(cycle >= constants, instruction.text, "slot T reads its constants in that cycle");
        const bool repeats_first =
            !in_trans && n == 1 && operands[0].kind == operand.kind && operands[0].index == operand.index;
        if (takes_port && !repeats_first)
          require(ports.try_emplace({cycle, operand.index % 4}, reg).first->second == reg, instruction.text,
                  "another register has that channel's read port in that cycle");
      }
    }
  }

  void check_queue(const AluGroup& group) {
    unsigned accesses = 0;
    for (const Instruction& instruction : group.instructions) {
      const auto pops = std::ranges::count(instruction.inputs, Operand::Queue, &Operand::kind);
      accesses += pops + (instruction.unit == Unit::Lds);
      require(accesses <= 1, instruction.text, "a group makes one access to the LDS or its queue");
      require(pops <= queued_, instruction.text, "the LDS queue is empty");
      queued_ += (instruction.results.back().kind == Operand::Queue) - pops;
    }
  }

  void check_forwarding(const AluGroup& group, std::span<const unsigned> slots) {
    for (const Instruction& instruction : group.instructions)
      for (const Operand& source : instruction.inputs)
        if (source.kind == Operand::PreviousVector || source.kind == Operand::PreviousScalar)
          require(forwarded_.contains(source.kind == Operand::PreviousVector ? source.index : trans_slot),
                  instruction.text, "the clause's previous group left nothing in that PV or PS");
    forwarded_.clear();
    for (unsigned i = 0; i < slots.size(); ++i)
      if (const Operand::Kind kind = group.instructions[i].results[0].kind;
          kind == Operand::Register || kind == Operand::Relative)
        forwarded_.insert(slots[i]);
  }

  void check_tests(const AluGroup& group, bool is_last) {
    const Operand* test = nullptr;
    for (const Instruction& instruction : group.instructions) {
      require(!instruction.predicate || has_predicate_, instruction.text, "the clause has not set the predicate");
      if (instruction.results[0].kind != Operand::Predicate) continue;
      require(test == nullptr, instruction.text, "a group makes one test");
      test = instruction.results.data();
      require(is_last || (test->index & Operand::ExecMask) == 0, instruction.text,
              "a test that sets the exec mask must be in its clause's last group");
    }
    has_predicate_ |= test != nullptr && (test->index & Operand::PredicateBit) != 0;
  }

  void check_index(const AluGroup& group) {
    const auto has = [](const Instruction& instruction, Operand::Kind kind) {
      return instruction.results[0].kind == kind || std::ranges::count(instruction.inputs, kind, &Operand::kind) > 0;
    };
    const bool sets =
        std::ranges::any_of(group.instructions, [&](const Instruction& one) { return has(one, Operand::Index); });
    for (const Instruction& instruction : group.instructions)
      require(!has(instruction, Operand::Relative) || (has_index_ && !sets), instruction.text,
              "AR.x must be set by an earlier group of the clause, and not by this one");
    has_index_ |= sets;
  }

  const Control& control_;
  const Kernel& kernel_;
  std::set<unsigned> forwarded_;
  std::ptrdiff_t queued_ = 0;
  bool has_predicate_ = false, has_index_ = false;
};

void check_fetches(const Control& control, const Clause& clause, const Kernel& kernel) {
  require(clause.fetches.size() == control.size && clause.groups.empty(), control.text,
          "the count is not that of the clause");
  require(control.size <= 16, control.text, "a fetch clause holds at most 16 instructions");
  require(!clause.address || *clause.address % 2 == 0, control.text, "a fetch clause must start at an even address");
  std::set<unsigned> fetched;
  for (const Instruction& fetch : clause.fetches) {
    check_memory_instruction(fetch, kernel);
    require(!fetched.contains(sources(fetch)[0].index), fetch.text, "its address is fetched in the same clause");
    fetched.insert(fetch.results[0].index);
  }
}

void check_layout(const Kernel& kernel) {
  unsigned address = kernel.control.size();
  for (const Clause& clause : kernel.clauses) {
    if (!clause.address) continue;
    if (*clause.address != address) throw Error("the clause said to start at {} lies at {}", *clause.address, address);
    address += 2 * clause.fetches.size();
    for (const AluGroup& group : clause.groups) address += group.slots();
  }
}

} // namespace

void check_kernel(const Kernel& kernel, bool assume_end, bool has_push_erratum) {
  const bool is_unfinished = !kernel.control.empty() && kernel.control.back().kind == Control::Return;
  if (!(is_unfinished && assume_end) && std::ranges::none_of(kernel.control, &Control::ends_program))
    throw Error("the program has no end");
  check_layout(kernel);
  for (const Control& control : kernel.control) {
    require(control.kind != Control::Return || (assume_end && &control == &kernel.control.back()), control.text,
            "a kernel has no caller");
    if (control.kind == Control::Store) check_memory_instruction(control.store, kernel);
    if (control.kind > Control::Fetch) continue;
    require(control.clause && (kernel.clauses[*control.clause].address || (is_unfinished && assume_end)), control.text,
            "no clause starts at that address");
    if (control.kind == Control::Alu)
      AluChecker(control, kernel).check(kernel.clauses[*control.clause]);
    else
      check_fetches(control, kernel.clauses[*control.clause], kernel);
  }
  require(kernel.declared.lds_dwords <= 8192, "the config section", "the LDS has 32 KiB");
  follow_flow(kernel, has_push_erratum);
}

} // namespace egc::evergreen
