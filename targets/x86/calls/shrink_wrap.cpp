#include "targets/x86/calls/shrink_wrap.h"

#include "isel/arrange/draft.h"
#include "targets/x86/address.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <bit>
#include <numeric>

namespace egc::x86 {

namespace {

constexpr unsigned most_tries = 4, longest_copied_exit = 3;
/// The share of runs that must leave early, to pay for one prologue's place and for a second prologue.
constexpr float least_share = 0.05F, least_share_for_two = 0.3F;

/// A register or a spill slot.
using Place = std::pair<LocationId, std::int16_t>;

bool covers(const MachineOperand& operand, Place place) {
  return operand.kind == MachineOperand::Registers && operand.location == place.first && operand.reg <= place.second &&
         place.second < operand.reg + int(operand.words.size());
}

bool any_covers(std::span<const MachineOperand> operands, Place place) {
  return llvm::any_of(operands, [&](const MachineOperand& operand) { return covers(operand, place); });
}

Place place_of(const MachineOperand& operand) {
  return {operand.location, operand.reg};
}

MachineInstruction move(Place from, Place to) {
  const auto at = [](Place place) {
    return MachineOperand{.kind = MachineOperand::Registers, .location = place.first, .reg = place.second, .words = {no_word}};
  };
  return {.role = MachineInstruction::Move, .inputs = {at(from)}, .results = {at(to)}};
}

/// A block is *light* if it runs before the frame is built.
class Wrapper {
public:
  Wrapper(Drafts& blocks, const ir::Function& function, const Locations& locations, std::span<const MachineOperand> arguments)
      : blocks_(blocks), function_(function), locations_(locations), arguments_(arguments) {
    for (const Draft& block : blocks)
      needs_frame_.push_back(block.exit == BlockExit::Indirect || needs_frame(block.last) ||
                             llvm::any_of(block.code, [&](const MachineInstruction& each) { return needs_frame(each); }));
  }

  /// Each failure gives the frame to the coldest block that leads to a prologue.
  bool plan() {
    for (unsigned tries = 0; tries < most_tries; ++tries) {
      find_light_blocks();
      const float share = find_borders();
      if (!is_light_[0] || share < least_share) return false;
      const std::size_t most_prologues = share >= least_share_for_two && !function_.is_for_size() ? 2 : 1;
      const auto keeps_flags = [&](BlockId entry) { return is_live({locations_.eflags, 0}, entry); };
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
    const auto divert = [&](BlockId target, Draft added, FrameState state) {
      bool is_reached = false;
      for (BlockId id = 0; id < count; ++id)
        for (MachineEdge& edge : blocks_[id].edges)
          if (is_light_[id] && edge.target == target) {
            edge.target = blocks_.size();
            is_reached = true;
          }
      if (!is_reached) return;
      const bool is_fallen_into = llvm::is_contained(llvm::map_range(blocks_[target - 1].edges, std::mem_fn(&MachineEdge::target)), target);
      positions.push_back(2 * (is_fallen_into ? count : target));
      states.push_back(state);
      added.is_aligned = false;
      blocks_.push_back(std::move(added));
    };
    for (const BlockId exit : exits_) {
      for (BlockId id = 0; id < count; ++id)
        if (is_light_[id] && blocks_[id].exit == BlockExit::Jump && blocks_[id].edges[0].target == exit) absorb(blocks_[id], blocks_[exit]);
      divert(exit, blocks_[exit], FrameState::Absent);
    }
    for (const BlockId entry : entries_) divert(entry, prologue_for(entry), FrameState::Built);
    for (const auto [block, state] : llvm::zip(blocks_, states))
      if (state == FrameState::Absent) rename(block);

    std::vector<BlockId> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](BlockId id) { return std::pair(positions[id], id); });
    renumber(blocks_, order);
    std::vector<FrameState> ordered;
    for (const BlockId id : order) ordered.push_back(states[id]);
    return ordered;
  }

private:
  /// Whether only the frame makes a place usable.
  bool is_saved(Place place) const {
    return place.first == locations_.spill || (place.first == locations_.gpr && llvm::is_contained(callee_saved, place.second));
  }

  bool needs_frame(const MachineInstruction& instruction) const {
    const bool is_move = instruction.role == MachineInstruction::Move;
    if (instruction.role == MachineInstruction::Call ? !function_.calls[instruction.site].is_tail || function_.calls[instruction.site].must_be_tail
                                                     : instruction.clobbers)
      return true;
    if (instruction.role == MachineInstruction::Real && std::bit_cast<AddressMode>(instruction.annotation).base == AddressMode::InFrame)
      return true;
    return llvm::any_of(llvm::concat<const MachineOperand>(instruction.inputs, instruction.results), [&](const MachineOperand& operand) {
      if (operand.kind != MachineOperand::Registers || operand.location == locations_.xmm) return false;
      if (operand.location == locations_.eflags) return is_move;
      if (operand.location != locations_.gpr) return !is_move || operand.location != locations_.spill;
      return (!is_move && operand.words.size() > 1) || (operand.fixed >= 0 && is_saved(place_of(operand)));
    });
  }

  bool is_exit(BlockId id) const {
    return !needs_frame_[id] && (blocks_[id].exit == BlockExit::Return || (!blocks_[id].code.empty() && blocks_[id].code.back().clobbers));
  }
  bool may_copy(BlockId id) const { return is_exit(id) && blocks_[id].code.size() <= longest_copied_exit; }

  /// Those that follow none that needs the frame, and from which such blocks lead out.
  void find_light_blocks() {
    std::vector<bool> is_framed(blocks_.size());
    std::vector<BlockId> work, open;
    for (BlockId id = 0; id < blocks_.size(); ++id)
      if (needs_frame_[id]) work.push_back(id);
    while (!work.empty()) {
      const BlockId id = work.back();
      work.pop_back();
      if (is_framed[id]) continue;
      is_framed[id] = true;
      for (const MachineEdge& edge : blocks_[id].edges) work.push_back(edge.target);
    }
    for (BlockId id = blocks_.size(); id-- > 0;)
      if (!is_framed[id]) open.push_back(id);
    is_light_.assign(blocks_.size(), false);
    const auto leads_out = [&](const MachineEdge& edge) { return is_light_[edge.target] || may_copy(edge.target); };
    while (std::erase_if(open, [&](BlockId id) { return is_light_[id] = is_exit(id) || llvm::any_of(blocks_[id].edges, leads_out); }) != 0) {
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

  bool is_live(Place place, BlockId start) const {
    llvm::SetVector<BlockId> reached;
    reached.insert(start);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const Draft& block = blocks_[reached[next]];
      const auto first = llvm::find_if(block.code, [&](const MachineInstruction& each) {
        return any_covers(each.inputs, place) || any_covers(each.results, place);
      });
      if (any_covers((first != block.code.end() ? *first : block.last).inputs, place)) return true;
      if (first != block.code.end()) continue;
      if (block.exit == BlockExit::Indirect && block.edges.empty()) return true;
      for (const MachineEdge& edge : block.edges) reached.insert(edge.target);
    }
    return false;
  }

  /// What the light blocks do to one place.
  struct History {
    unsigned writes = 0, last_write = 0; // The first block's instructions are numbered; all others come later.
    std::optional<Place> source{};       // If the last write is a move.
  };

  llvm::MapVector<Place, History> find_histories() {
    llvm::MapVector<Place, History> histories;
    const auto note = [&](std::span<const MachineOperand> operands, auto visit) {
      for (const MachineOperand& operand : operands)
        for (int i = 0; operand.kind == MachineOperand::Registers && i < int(operand.words.size()); ++i)
          visit(histories[{operand.location, operand.reg + i}], i);
    };
    const auto mention = [](History&, int) {};
    note(arguments_, mention);
    for (const auto [id, block] : llvm::enumerate(blocks_)) {
      if (!is_light_[id] && !exits_.contains(id)) continue;
      note(block.last.inputs, mention);
      for (const MachineInstruction& instruction : block.code) {
        const unsigned time = id == 0 ? &instruction - block.code.data() + 1 : ~0U;
        note(instruction.inputs, mention);
        note(instruction.results, [&](History& history, int i) {
          history = {history.writes + 1, time};
          if (instruction.role == MachineInstruction::Move) history.source = {instruction.inputs[0].location, instruction.inputs[0].reg + i};
        });
      }
    }
    return histories;
  }

  /// A place that only copies a register which then stays as it is needs no other.
  bool find_stand_ins() {
    const llvm::MapVector<Place, History> histories = find_histories();
    stand_ins_.clear();
    Place spare{locations_.gpr, Rax};
    for (const auto& [place, history] : histories) {
      if (!is_saved(place)) continue;
      if (history.writes == 1 && history.source && !is_saved(*history.source) && histories.lookup(*history.source).last_write < history.last_write) {
        stand_ins_[place] = *history.source;
        continue;
      }
      while (spare.second <= R11 && (spare.second == Rsp || is_saved(spare) || histories.contains(spare))) ++spare.second;
      if (spare.second > R11) return false;
      stand_ins_[place] = spare;
      ++spare.second;
    }
    return true;
  }

  Draft prologue_for(BlockId entry) const {
    Draft block;
    block.exit = BlockExit::Jump;
    block.edges = {{entry}};
    for (const auto& [place, stand_in] : stand_ins_)
      if (is_live(place, entry)) block.code.push_back(move(stand_in, place));
    return block;
  }

  static void absorb(Draft& block, const Draft& exit) {
    llvm::append_range(block.code, exit.code);
    block.last = exit.last;
    block.exit = exit.exit;
    block.edges.clear();
  }

  void rename(Draft& block) const {
    const auto renamed = [&](Place place) { return stand_ins_.contains(place) ? stand_ins_.lookup(place) : place; };
    for (MachineInstruction& instruction : std::exchange(block.code, {})) {
      if (instruction.role != MachineInstruction::Move) {
        for (MachineOperand& operand : llvm::concat<MachineOperand>(instruction.inputs, instruction.results))
          if (operand.kind == MachineOperand::Registers) operand.reg = renamed(place_of(operand)).second;
        block.code.push_back(std::move(instruction));
        continue;
      }
      Place from = place_of(instruction.inputs[0]), to = place_of(instruction.results[0]);
      for (std::size_t left = instruction.inputs[0].words.size(); left > 0; --left, ++from.second, ++to.second)
        if (renamed(from) != renamed(to)) block.code.push_back(move(renamed(from), renamed(to)));
    }
  }

  Drafts& blocks_;
  const ir::Function& function_;
  const Locations& locations_;
  const std::span<const MachineOperand> arguments_;
  std::vector<bool> needs_frame_, is_light_;
  llvm::SmallSetVector<BlockId, 4> entries_, exits_; // Of the other blocks: those that get a prologue, and a copy.
  BlockId coldest_border_ = 0;
  llvm::MapVector<Place, Place> stand_ins_;
};

} // namespace

std::vector<FrameState> defer_frame(MachineFunction& code, const ir::Function& function, const Locations& locations) {
  Drafts blocks = take_apart(code);
  Wrapper wrapper(blocks, function, locations, code.instructions[0].results);
  std::vector<FrameState> states = wrapper.plan() ? wrapper.apply() : std::vector<FrameState>();
  put_together(blocks, code);
  return states;
}

} // namespace egc::x86
