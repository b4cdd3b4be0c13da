#include "isel/allocate.h"

#include "isel/allocate/arguments.h"
#include "isel/allocate/boundaries.h"
#include "isel/allocate/constants.h"
#include "isel/allocate/groups.h"
#include "isel/allocate/parking.h"
#include "isel/allocate/regions.h"
#include "isel/allocate/spills.h"
#include "isel/parameters.h"
#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

// What a block of moves on an edge costs, in moves: each time that it runs, and for being there.
constexpr float jump_cost = 2, jump_bytes_cost = 0.3F;

/// For the moves of an edge that fit in neither its source nor its target.
struct EdgeBlock {
  BlockId source;
  unsigned edge;
};

/// Puts each edge's block after its source.
void insert_blocks(std::span<const EdgeBlock> added, std::vector<MachineBlock>& blocks) {
  std::vector<BlockId> renumbered(blocks.size());
  for (BlockId id = 0, before = 0; id < blocks.size(); ++id) {
    while (before < added.size() && added[before].source < id) ++before;
    renumbered[id] = id + before;
  }
  std::vector<MachineBlock> all(blocks.size() + added.size());
  for (BlockId id = 0; id < blocks.size(); ++id) {
    for (MachineEdge& edge : blocks[id].edges) edge.target = renumbered[edge.target];
    all[renumbered[id]] = std::move(blocks[id]);
  }
  for (const auto [before, block] : llvm::enumerate(added)) {
    const BlockId id = block.source + before + 1;
    MachineBlock& source = all[renumbered[block.source]];
    MachineEdge& edge = source.edges[block.edge];
    all[id].exit = BlockExit::Jump;
    all[id].loop_depth = std::min(source.loop_depth, all[edge.target].loop_depth);
    all[id].frequency = source.frequency * edge.probability;
    all[id].edges.push_back({std::exchange(edge.target, id), std::exchange(edge.arguments, {})});
  }
  blocks = std::move(all);
}

/// Walks the groups of all blocks once, in order.
class Allocator {
public:
  Allocator(MachineFunction& function, const Library& library, const RegisterFiles& files, const Liveness& liveness)
      : function_(function), library_(library), files_(files), lives_(function, library, liveness),
        homes_(find_homes(liveness)),
        registers_(files, function.words.size() + 1, homes_ ? homes_->webs.all.size() : 0),
        placer_(function, library, files, lives_, registers_, homes_.get()),
        groups_(function, library, files, lives_, registers_, placer_),
        has_channels_(llvm::any_of(files, [](const RegisterFile& file) { return file.channels > 1; })) {
    if (function.blocks.size() == 1) return;
    boundaries_.emplace(function, liveness, lives_, registers_, placer_);
    if (!homes_) regions_.emplace(function, library, files, liveness, lives_, registers_, placer_);
  }

  void run() {
    BlockId block = 0;
    for_each_group(function_.instructions, [&](std::span<MachineInstruction> group, Time time) {
      if (group[0].role == MachineInstruction::Entry && boundaries_) {
        lives_.enter(block);
        boundaries_->enter(block);
      }
      if (group[0].role == MachineInstruction::Exit) {
        leave(block++, group, time);
      } else {
        groups_.place_operands(group, time);
        finish(group, time, group[0]);
      }
    });
    const auto first_registers = homes_ ? boundaries_->first_registers() : std::vector<std::int16_t>();
    splice_.apply();
    if (!edge_blocks_.empty()) insert_blocks(edge_blocks_, function_.blocks);
    if (!homes_) return;
    remove_dead_moves(function_, library_, files_);
    tidy_spills(function_, files_, *homes_, first_registers);
  }

private:
  std::unique_ptr<Homes> find_homes(const Liveness& liveness) const {
    if (function_.blocks.size() == 1 || std::ranges::none_of(files_, &RegisterFile::has_homes)) return nullptr;
    return std::make_unique<Homes>(function_, library_, files_, liveness, lives_);
  }
  void leave(BlockId id, std::span<MachineInstruction> exit, Time time) {
    const MachineBlock& block = function_.blocks[id];
    std::vector<Slot> lists;
    for (const MachineEdge& edge : block.edges)
      if (homes_)
        boundaries_->dictate(edge);
      else if (block.exit != BlockExit::Else && !boundaries_->is_settled(edge.target) &&
               (edge.target > id + 1 || lives_.is_header(edge.target)))
        llvm::append_range(lists, prepare_region(edge, time - 1, exit[0]));

    groups_.place_operands(exit, time);
    for (const MachineEdge& edge : block.edges)
      if (moves_before_exit(block, edge, time)) {
        boundaries_->conform(edge);
        break;
      }
    finish(exit, time, exit[0]);

    llvm::SmallVector<std::pair<unsigned, RegisterState>, 2> astray;
    for (const auto [index, edge] : llvm::enumerate(block.edges)) {
      if (boundaries_->count_moves(edge) == 0)
        boundaries_->settle(edge, lists, time);
      else
        astray.emplace_back(index, boundaries_->capture(edge));
    }
    for (const auto& [index, state] : astray) {
      registers_.clear();
      for (const Holding& holding : state) registers_.hold(holding.slot, holding.word);
      boundaries_->conform(block.edges[index]);
      edge_blocks_.push_back({id, index});
      splice_.insert_after(exit.back(), {.role = MachineInstruction::Entry, .writes_state = function_.state_count++});
      groups_.finish({}, time, moves_);
      for (MachineInstruction& move : std::exchange(moves_, {})) splice_.insert_after(exit.back(), std::move(move));
      splice_.insert_after(exit.back(), {.role = MachineInstruction::Exit});
      boundaries_->settle(block.edges[index], {}, time);
    }
  }

  std::vector<Slot> prepare_region(const MachineEdge& edge, Time time, const MachineInstruction& exit) {
    regions_->open(edge, time);
    regions_->spill();
    finish({}, time, exit);
    regions_->reload();
    finish({}, time, exit);
    std::vector<Slot> lists = regions_->build_lists();
    finish({}, time, exit);
    return lists;
  }

  /// Moves before a branch save a jump, but run for the other edge too: on every turn, if their own leaves a loop.
  bool moves_before_exit(const MachineBlock& block, const MachineEdge& edge, Time time) {
    const unsigned moves = boundaries_->count_moves(edge);
    if (moves == 0) return false;
    if (block.edges.size() == 1) return true;
    if (homes_ && float(moves) * (1 - edge.probability) > jump_cost * edge.probability + jump_bytes_cost) return false;
    if (block.exit == BlockExit::Indirect) return false;
    if (has_channels_) return false; // The branch's test is in a group, and must end its clause.
    return function_.blocks[edge.target].loop_depth >= block.loop_depth && boundaries_->can_conform(edge, time);
  }

  /// Ends the present group, and puts the moves that it takes before `place`.
  void finish(std::span<const MachineInstruction> group, Time time, const MachineInstruction& place) {
    groups_.finish(group, time, moves_);
    for (MachineInstruction& move : moves_) splice_.insert_before(place, std::move(move));
    moves_.clear();
  }

  MachineFunction& function_;
  const Library& library_;
  const RegisterFiles& files_;
  Lifetimes lives_;
  const std::unique_ptr<Homes> homes_;
  Registers registers_;
  Placer placer_;
  GroupAllocator groups_;
  const bool has_channels_;
  std::optional<Boundaries> boundaries_; // A single block needs neither of these.
  std::optional<Regions> regions_;
  std::vector<MachineInstruction> moves_;
  Splice splice_{function_};
  std::vector<EdgeBlock> edge_blocks_;
};

} // namespace

void allocate(MachineFunction& function, const Library& library, const RegisterFiles& files) {
  const bool has_edges = function.blocks.size() > 1;
  if (has_edges) {
    remove_unused_parameters(function, UnusedCode::Stays);
    repeat_constants(function, files);
  }
  const Liveness liveness(function, files);
  std::optional<Parking> parking;
  if (!liveness.parked().empty()) parking.emplace(function, files, liveness.parked());
  if (has_edges) separate_arguments(function, liveness, files);
  Allocator(function, library, files, liveness).run();
  if (parking) parking->reveal(library);
}

} // namespace egc
