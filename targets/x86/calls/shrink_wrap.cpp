#include "targets/x86/calls/shrink_wrap.h"

#include "isel/lists.h"
#include "targets/x86/address.h"
#include "targets/x86/calls/stand_ins.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace egc::x86 {

namespace {

constexpr unsigned most_tries = 4, longest_copied_exit = 3;
/// The share of runs that must leave early, to pay for one prologue's place and for a second prologue.
constexpr float least_share = 0.05F, least_share_for_two = 0.3F;

/// A block is *light* if it runs before the frame is built.
class Wrapper {
public:
  Wrapper(Drafts& blocks, const ir::Function& function, const Locations& locations,
          std::span<const MachineOperand> arguments)
      : blocks_(blocks), function_(function), locations_(locations), arguments_(arguments) {
    for (const Draft& block : blocks)
      needs_frame_.push_back(
          block.exit == BlockExit::Indirect || needs_frame(block.last) ||
          llvm::any_of(block.code, [&](const MachineInstruction& each) { return needs_frame(each); }));
  }

  /// Each failure gives the frame to the coldest block that leads to a prologue.
  bool plan() {
    for (unsigned tries = 0; tries < most_tries; ++tries) {
      find_light_blocks();
      const float share = find_borders();
      if (!is_light_[0] || share < least_share) return false;
      const std::size_t most_prologues = share >= least_share_for_two && !function_.is_for_size() ? 2 : 1;
      const auto keeps_flags = [&](BlockId entry) { return is_live({locations_.eflags, 0}, blocks_, entry); };
      if (entries_.size() <= most_prologues && llvm::none_of(entries_, keeps_flags) && find_stand_ins()) return true;
      needs_frame_[coldest_border_] = true;
    }
    return false;
  }

  std::vector<FrameState> apply() {
    const BlockId count = blocks_.size();
    std::vector<FrameState> states;
    std::vector<BlockId> positions; // Twice a block's number, and less for what stands before it.
    for (BlockId id = 0; id < count; ++id) {
      states.push_back(is_light_[id] ? FrameState::Absent : FrameState::Present);
      positions.push_back(2 * id + 1);
    }
    const Lists<BlockId> sources = light_sources();
    const auto divert = [&](BlockId target, Draft added, FrameState state) {
      bool is_reached = false;
      for (const BlockId id : sources[target])
        for (MachineEdge& edge : blocks_[id].edges)
          if (edge.target == target) {
            edge.target = blocks_.size();
            is_reached = true;
          }
      if (!is_reached) return;
      const bool is_fallen_into =
          llvm::is_contained(llvm::map_range(blocks_[target - 1].edges, std::mem_fn(&MachineEdge::target)), target);
      positions.push_back(2 * (is_fallen_into ? count : target));
      states.push_back(state);
      added.is_aligned = false;
      blocks_.push_back(std::move(added));
    };
    for (const BlockId exit : exits_) {
      for (const BlockId id : sources[exit])
        if (blocks_[id].exit == BlockExit::Jump) absorb(blocks_[id], blocks_[exit]);
      divert(exit, blocks_[exit], FrameState::Absent);
    }
    for (const BlockId entry : entries_) divert(entry, prologue_for(entry), FrameState::Built);
    for (const auto [block, state] : llvm::zip(blocks_, states))
      if (state == FrameState::Absent) stand_ins_.rename(block);

    std::vector<BlockId> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](BlockId id) { return std::pair(positions[id], id); });
    renumber(blocks_, order);
    std::vector<FrameState> ordered;
    for (const BlockId id : order) ordered.push_back(states[id]);
    return ordered;
  }

private:
  bool needs_frame(const MachineInstruction& instruction) const {
    const bool is_move = instruction.role == MachineInstruction::Move;
    if (instruction.role == MachineInstruction::Call
            ? !function_.calls[instruction.site].is_tail || function_.calls[instruction.site].must_be_tail
            : instruction.clobbers)
      return true;
    if (instruction.role == MachineInstruction::Real && address_mode(instruction).base == AddressMode::InFrame)
      return true;
    return llvm::any_of(llvm::concat<const MachineOperand>(instruction.inputs, instruction.results),
                        [&](const MachineOperand& operand) {
                          if (operand.kind != MachineOperand::Registers || operand.location == locations_.xmm)
                            return false;
                          if (operand.location == locations_.eflags) return is_move;
                          if (operand.location != locations_.gpr)
                            return !is_move || operand.location != locations_.spill;
                          return (!is_move && operand.words.size() > 1) ||
                                 (operand.fixed >= 0 && llvm::is_contained(callee_saved, operand.reg));
                        });
  }

  /// For each block, the light ones that lead to it.
  Lists<BlockId> light_sources() const {
    std::vector<Lists<BlockId>::Entry> edges;
    for (BlockId id = 0; id < blocks_.size(); ++id)
      for (const MachineEdge& edge : blocks_[id].edges)
        if (is_light_[id]) edges.push_back({edge.target, id});
    return {blocks_.size(), edges};
  }

  bool is_exit(BlockId id) const {
    return !needs_frame_[id] &&
           (blocks_[id].exit == BlockExit::Return || (!blocks_[id].code.empty() && blocks_[id].code.back().clobbers));
  }
  bool may_copy(BlockId id) const { return is_exit(id) && blocks_[id].code.size() <= longest_copied_exit; }

  /// Those that follow none that needs the frame, and from which such blocks lead out.
  void find_light_blocks() {
    std::vector<bool> is_framed(blocks_.size());
    llvm::SmallVector<BlockId> work;
    for (BlockId id = 0; id < blocks_.size(); ++id)
      if (needs_frame_[id]) work.push_back(id);
    while (!work.empty()) {
      const BlockId id = work.pop_back_val();
      if (is_framed[id]) continue;
      is_framed[id] = true;
      for (const MachineEdge& edge : blocks_[id].edges) work.push_back(edge.target);
    }
    is_light_ = is_framed;
    is_light_.flip();
    const Lists<BlockId> sources = light_sources();
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      if (is_exit(id) && !is_framed[id]) work.push_back(id);
      if (may_copy(id)) llvm::append_range(work, sources[id]);
    }
    is_light_.assign(blocks_.size(), false);
    while (!work.empty()) {
      const BlockId id = work.pop_back_val();
      if (!is_light_[id]) llvm::append_range(work, sources[id]);
      is_light_[id] = true;
    }
  }

  /// Gives the share of runs that never build the frame.
  float find_borders() {
    entries_.clear();
    exits_.clear();
    float share = 0, coldest = std::numeric_limits<float>::infinity();
    coldest_border_ = 0;
    for (const auto [id, block] : llvm::enumerate(blocks_)) {
      if (!is_light_[id]) continue;
      if (block.edges.empty()) share += block.frequency;
      for (const MachineEdge& edge : block.edges) {
        if (is_light_[edge.target]) continue;
        const bool leaves = may_copy(edge.target);
        (leaves ? exits_ : entries_).insert(edge.target);
        share += leaves ? block.frequency * edge.probability : 0;
        if (leaves || block.frequency > coldest) continue;
        coldest = block.frequency;
        coldest_border_ = id;
      }
    }
    return share;
  }

  bool find_stand_ins() {
    llvm::SmallVector<const Draft*> light;
    for (const auto [id, block] : llvm::enumerate(blocks_))
      if (is_light_[id] || exits_.contains(id)) light.push_back(&block);
    return stand_ins_.choose(arguments_, light);
  }

  Draft prologue_for(BlockId entry) const {
    Draft block;
    block.exit = BlockExit::Jump;
    block.edges = {{entry}};
    block.code = stand_ins_.moves_for(blocks_, entry);
    return block;
  }

  static void absorb(Draft& block, const Draft& exit) {
    llvm::append_range(block.code, exit.code);
    block.last = exit.last;
    block.exit = exit.exit;
    block.edges.clear();
  }

  Drafts& blocks_;
  const ir::Function& function_;
  const Locations& locations_;
  const std::span<const MachineOperand> arguments_;
  std::vector<bool> needs_frame_, is_light_;
  llvm::SmallSetVector<BlockId, 4> entries_, exits_; // Of the other blocks: those that get a prologue, and a copy.
  BlockId coldest_border_ = 0;
  StandIns stand_ins_{locations_};
};

} // namespace

std::vector<FrameState> defer_frame(Drafts& blocks, std::span<const MachineOperand> arguments,
                                    const ir::Function& function, const Locations& locations) {
  Wrapper wrapper(blocks, function, locations, arguments);
  return wrapper.plan() ? wrapper.apply() : std::vector<FrameState>();
}

} // namespace egc::x86
