#include "tests/isel/hash_machine.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <map>

namespace egc::test {
namespace {

class HashMachine {
public:
  HashMachine(const MachineFunction& function, const Library& library, bool is_allocated, unsigned lanes)
      : function_(function), library_(library), is_allocated_(is_allocated), memory_(lanes), all_((1U << lanes) - 1) {
    for (const MachineInstruction& instruction : function.instructions)
      if (instruction.role == MachineInstruction::Entry) entries_.push_back(&instruction);
  }

  std::size_t run() {
    run_until(0, no_block, all_);
    return llvm::hash_combine_range(memory_);
  }

private:
  using Lanes = unsigned;
  static constexpr BlockId no_block = ~0U;

  void for_each_lane(Lanes lanes, auto visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
  }

  bool is_per_lane(LocationId file) const { return !library_.locations[file].uniform; }
  std::size_t& cell(LocationId file, unsigned number, unsigned lane) {
    return cells_[{file, number, is_per_lane(file) ? lane : 0}];
  }
  std::size_t& cell(const MachineOperand& operand, unsigned i, unsigned lane) {
    return cell(operand.location, is_allocated_ ? operand.reg + i : operand.words[i], lane);
  }

  void execute(const MachineInstruction& instruction, unsigned lane, bool is_return) {
    std::vector<std::size_t> inputs, moved;
    for (const MachineOperand& input : instruction.inputs) {
      std::size_t value = input.kind == MachineOperand::Immediate ? input.value.getZExtValue() : 0;
      for (unsigned i = 0; i < input.words.size(); ++i)
        value = llvm::hash_combine(value, moved.emplace_back(input.words[i] == no_word ? 0 : cell(input, i, lane)));
      inputs.push_back(value);
    }
    const bool is_real = instruction.role == MachineInstruction::Real;
    if (is_real && library_.operations[library_.forms[instruction.form].instruction].commutative)
      std::ranges::sort(inputs);
    const std::size_t memory = instruction.reads_state == no_state ? 0 : memory_[lane];
    const std::size_t hash = llvm::hash_combine(instruction.form, memory, llvm::hash_combine_range(inputs));
    if (is_return || (is_real && instruction.writes_state != no_state)) memory_[lane] = hash;
    if (instruction.role == MachineInstruction::Rename) return;
    for (unsigned reg = 0; is_allocated_ && instruction.clobbers && reg < toy_clobbered_count; ++reg)
      for (const char* file : {"scalar", "vector"}) cell(library_.location(file), reg, lane) = 0;
    unsigned index = 0;
    for (const MachineOperand& result : instruction.results) {
      const bool differs = instruction.role == MachineInstruction::Entry && is_per_lane(result.location);
      for (unsigned i = 0; i < result.words.size(); ++i)
        cell(result, i, lane) =
            instruction.role == MachineInstruction::Move ? moved[i] : hash + ++index + (differs ? 100 * lane : 0);
    }
  }

  /// Gives the lanes whose condition is 1.
  Lanes run_block(BlockId block, Lanes lanes) {
    for (const MachineInstruction* at = entries_[block];; ++at) {
      const bool is_exit = at->role == MachineInstruction::Exit;
      // The scalar unit runs once, whichever lanes are active.
      if (!at->results.empty() && at->results[0].kind == MachineOperand::Registers &&
          llvm::none_of(at->results, [&](const MachineOperand& result) { return is_per_lane(result.location); }))
        execute(*at, 0, false);
      else
        for_each_lane(lanes, [&](unsigned lane) {
          execute(*at, lane, is_exit && function_.blocks[block].exit == BlockExit::Return);
        });
      if (!is_exit) continue;
      Lanes ones = 0;
      if (function_.blocks[block].edges.size() < 2 || at->inputs.empty()) return ones;
      ++decisions_;
      for_each_lane(lanes, [&](unsigned lane) {
        ones |= Lanes(llvm::hash_combine(cell(at->inputs[0], 0, lane), decisions_) >> 7 & 1) << lane;
      });
      return ones;
    }
  }

  BlockId follow(const MachineEdge& edge, Lanes lanes) {
    if (is_allocated_) return edge.target;
    std::vector<std::pair<std::size_t*, std::size_t>> writes;
    for (const auto [argument, parameter] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters)) {
      const LocationId file = function_.words[parameter].file;
      for_each_lane(is_per_lane(file) ? lanes : 1, [&, from = argument, to = parameter](unsigned lane) {
        if (from != no_word) writes.emplace_back(&cell(file, to, lane), cell(file, from, lane));
      });
    }
    for (const auto& [place, value] : writes) *place = value;
    return edge.target;
  }

  /// Sees through a block that the allocator may have added, which has no state to read.
  bool leads_back(BlockId source, const MachineEdge& edge) const {
    const MachineInstruction* exit = entries_[edge.target];
    while (exit->role != MachineInstruction::Exit) ++exit;
    return (exit->reads_state == no_state ? function_.blocks[edge.target].edges[0] : edge).target <= source;
  }

  void run_until(BlockId id, BlockId end, Lanes lanes) {
    std::map<BlockId, Lanes> finished; // By Repeat.
    Lanes skipped = 0;                 // The last If's arm.
    while (id != end) {
      const MachineBlock& block = function_.blocks[id];
      Lanes ones = run_block(id, block.exit == BlockExit::Else ? lanes & ~skipped : lanes);
      if (block.edges.empty()) return;
      if (block.exit == BlockExit::Else) ones = skipped;
      for (unsigned i = 0; i < block.edges.size() && block.edges.size() == 2 && decisions_ > 100; ++i)
        if (leads_back(id, block.edges[i])) ones = i == 0 ? 0 : lanes;

      if (block.exit == BlockExit::If || block.exit == BlockExit::Else) {
        id = follow(block.edges[1], skipped = lanes & ~ones);
        if (ones != 0) run_until(follow(block.edges[0], ones), id, ones);
      } else if (block.exit == BlockExit::Repeat) {
        finished[id] |= lanes & ~ones;
        lanes = ones != 0 ? ones : std::exchange(finished[id], 0);
        id = follow(block.edges[ones == 0], lanes);
      } else {
        id = follow(block.edges[block.exit == BlockExit::Branch && ones == 0], lanes);
      }
    }
  }

  const MachineFunction& function_;
  const Library& library_;
  const bool is_allocated_;
  std::vector<const MachineInstruction*> entries_;
  std::map<std::tuple<LocationId, unsigned, unsigned>, std::size_t> cells_;
  std::vector<std::size_t> memory_; // Each lane has its own.
  const Lanes all_;
  unsigned decisions_ = 0;
};

} // namespace

std::size_t run_hashed(const MachineFunction& function, const Library& library, bool is_allocated, unsigned lanes) {
  return HashMachine(function, library, is_allocated, lanes).run();
}

} // namespace egc::test
