#include "isel/allocate/spills.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// The registers of all files with homes, each file in its own bits.
using Live = std::uint64_t;

class Sweeper {
public:
  Sweeper(MachineFunction& function, const Library& library, const RegisterFiles& files)
      : function_(function), code_(code_by_block(function)), live_in_(code_.size()) {
    for (LocationId file = 0, shift = 0; file < max_locations; ++file) {
      shifts_[file] = files[file].has_homes ? std::exchange(shift, shift + max_homes) : -1;
      if (files[file].has_homes) clobbered_ |= files[file].clobbered << shifts_[file];
    }
    for (const auto [id, location] : llvm::enumerate(library.locations)) shifts_[id] = shifts_[location.file];
    steps_.reserve(function.instructions.size());
    for (const MachineInstruction& instruction : function.instructions) {
      const Live written = registers_of(instruction.results);
      const bool is_optional = instruction.role == MachineInstruction::Move ||
                               instruction.role == MachineInstruction::Rename || is_repeatable(instruction, function);
      steps_.push_back({registers_of(instruction.inputs), written | (instruction.clobbers ? clobbered_ : 0),
                        is_optional && written != 0});
    }
  }

  void run() {
    for (bool has_grown = true; std::exchange(has_grown, false);)
      for (BlockId block = code_.size(); block-- > 0;) {
        const Live live = sweep(block);
        has_grown |= std::exchange(live_in_[block], live) != live;
      }
    std::erase_if(function_.instructions, [&](const MachineInstruction& instruction) {
      return steps_[&instruction - function_.instructions.data()].is_dead;
    });
  }

private:
  struct Step {
    Live reads, writes;
    bool is_optional, is_dead = false;
  };

  Live registers_of(std::span<const MachineOperand> operands) const {
    Live all = 0;
    for (const MachineOperand& operand : operands)
      if (operand.kind == MachineOperand::Registers && shifts_[operand.location] >= 0)
        all |= ((Live(1) << operand.words.size()) - 1) << (shifts_[operand.location] + operand.reg);
    return all;
  }

  Live sweep(BlockId block) {
    Live live = 0;
    for (const MachineEdge& edge : function_.blocks[block].edges) live |= live_in_[edge.target];
    const std::size_t first = code_[block].data() - function_.instructions.data();
    for (Step& step : llvm::reverse(std::span(steps_).subspan(first, code_[block].size()))) {
      step.is_dead = step.is_optional && (live & step.writes) == 0;
      if (!step.is_dead) live = (live & ~step.writes) | step.reads;
    }
    return live;
  }

  MachineFunction& function_;
  const std::vector<std::span<MachineInstruction>> code_;
  std::array<int, max_locations> shifts_{};
  Live clobbered_ = 0;
  std::vector<Step> steps_;
  std::vector<Live> live_in_;
};

} // namespace

void remove_dead_moves(MachineFunction& function, const Library& library, const RegisterFiles& files) {
  Sweeper(function, library, files).run();
}

} // namespace egc
