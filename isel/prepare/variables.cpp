#include "isel/prepare/variables.h"

#include "isel/prepare/passes.h"
#include "isel/prepare/uses.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc {

namespace {

/// Fewer words than this still fit the registers when they are multiplied. They are better off in phis of their own.
constexpr unsigned many_words = 64;
/// More values than this are live in no kernel that fits the registers, unless they are computed anew where needed.
constexpr unsigned most_values = 512;

using Variable = std::uint32_t;
constexpr std::uint32_t none = ~0U;
using Values = llvm::SetVector<ValueId>;
/// By variable, a value or `none`.
using Contents = std::vector<ValueId>;

class Variables {
public:
  explicit Variables(Editor& editor)
      : editor_(editor), live_in_(editor.function.blocks.size()), variable_of_(editor.function.body.size(), none),
        webs_(editor.function.body.size()) {
    find_live_values();
  }

  bool would_help() const {
    if (are_too_many_) return false;
    for (BlockId id = 0; id < live_in_.size(); ++id) {
      unsigned words = 0;
      for (const ValueId value : on_entry(id)) words += llvm::divideCeil(editor_[value].bits, 32);
      if (words >= many_words) return true;
    }
    return false;
  }

  /// Leaves each block to read its values from variables at its start, and to set all variables at its end.
  void demote() {
    const BlockId count = live_in_.size();
    for (BlockId id = 0; id < count; ++id) {
      assign(on_entry(id));
      assign(on_exit(id));
    }
    for (BlockId id = 0; id < count; ++id)
      if (!contents_on_exit(id)) split_edges(id);
    std::vector<Contents> contents;
    for (BlockId id = 0; id < live_in_.size(); ++id) contents.push_back(*contents_on_exit(id));
    for (BlockId id = 0; id < live_in_.size(); ++id) add_marks(id, std::move(contents[id]));
    editor_.rewrite_uses([&](ValueId value, BlockId user) { return reads_.lookup_or({user, value}, value); });
  }

  void promote() {
    std::vector<const Contents*> at_end(editor_.function.blocks.size());
    for (BlockId id = 0; id < at_end.size(); ++id)
      for (const ValueId mark : std::vector(editor_.block(id).instructions)) {
        if (const auto write = writes_.find(mark); write != writes_.end()) at_end[id] = &write->second;
        if (const auto read = read_variables_.find(mark); read != read_variables_.end())
          editor_.replace(mark, value_of(read->second, id, at_end[id]));
      }
    while (!open_phis_.empty()) {
      const auto [id, variable] = open_phis_.pop_back_val();
      for (const BlockId from : editor_.block(id).predecessors) {
        const ValueId operand = value_of(variable, from, at_end[from]);
        editor_[phis_[{id, variable}]].operands.push_back(operand);
      }
    }
    for (ir::Block& block : editor_.function.blocks)
      std::erase_if(block.instructions, [&](ValueId id) { return writes_.contains(id); });
    editor_.tidy();
  }

private:
  /// Conditions stay as they are, for the branches that repeat them.
  bool needs_variable(ValueId id) const { return !editor_[id].operands.empty() && editor_[id].bits > 1; }

  llvm::SmallVector<ValueId> phis(BlockId id) const {
    return llvm::filter_to_vector(editor_.phis(id), [&](ValueId phi) { return needs_variable(phi); });
  }

  void find_live_values() {
    const std::vector<BlockId> block_of = find_homes(editor_.function);
    for (BlockId id = 0; id < live_in_.size(); ++id)
      for (const ValueId phi : phis(id))
        for (const ValueId operand : editor_[phi].operands)
          if (needs_variable(operand)) webs_.join(phi, operand);
    webs_.compress();
    editor_.rewrite_uses([&](ValueId value, BlockId user) {
      for (llvm::SmallVector<BlockId> work(needs_variable(value), user); !work.empty() && !are_too_many_;)
        if (const BlockId id = work.pop_back_val(); id != block_of[value] && live_in_[id].insert(value)) {
          work.append(editor_.block(id).predecessors);
          are_too_many_ = live_in_[id].size() > most_values;
        }
      return value;
    });
  }

  Values on_entry(BlockId id) const {
    Values values = live_in_[id];
    values.insert_range(phis(id));
    return values;
  }

  Values on_edge(BlockId from, BlockId to) const {
    Values values = live_in_[to];
    for (const ValueId phi : phis(to))
      if (const ValueId operand = editor_[phi].operands[editor_.edge(from, to)]; needs_variable(operand))
        values.insert(operand);
    return values;
  }

  Values on_exit(BlockId id) const {
    Values values;
    for (const BlockId to : editor_.block(id).successors) values.insert_range(on_edge(id, to));
    return values;
  }

  /// Gives different variables to values that are live together. A phi and its operands share one where they can.
  void assign(const Values& values) {
    std::vector<bool> is_taken(bits_.size() + values.size());
    const auto take = [&](ValueId value, Variable variable) {
      is_taken[variable_of_[value] = variable] = true;
      preferred_.try_emplace(webs_[value], variable);
    };
    for (const ValueId value : values)
      if (variable_of_[value] != none) is_taken[variable_of_[value]] = true;
    for (const ValueId value : values)
      if (const Variable wanted = preferred_.lookup_or(webs_[value], none);
          variable_of_[value] == none && wanted != none && !is_taken[wanted])
        take(value, wanted);
    for (const ValueId value : values) {
      if (variable_of_[value] != none) continue;
      Variable free = 0;
      while (free < bits_.size() && (is_taken[free] || bits_[free] != editor_[value].bits)) ++free;
      if (free == bits_.size()) bits_.push_back(editor_[value].bits);
      take(value, free);
    }
  }

  /// Nothing if the successors want different values in one variable.
  std::optional<Contents> contents_on_exit(BlockId id) const {
    Contents contents(bits_.size(), none);
    bool agree = true;
    const auto pass = [&](ValueId value, ValueId receiver) {
      const ValueId before = std::exchange(contents[variable_of_[receiver]], value);
      agree &= before == none || before == value;
    };
    for (const BlockId to : editor_.block(id).successors) {
      for (const ValueId value : live_in_[to]) pass(value, value);
      for (const ValueId phi : phis(to)) pass(editor_[phi].operands[editor_.edge(id, to)], phi);
    }
    return agree ? std::optional(std::move(contents)) : std::nullopt;
  }

  void split_edges(BlockId id) {
    for (const auto [position, to] : llvm::enumerate(llvm::to_vector(editor_.block(id).successors))) {
      if (phis(to).empty()) continue;
      live_in_.push_back(on_edge(id, to));
      editor_.split_edge(id, position);
    }
  }

  ValueId make_mark(unsigned bits) { return editor_.make(Operator(Freeze, bits), {}); }

  void add_marks(BlockId id, Contents contents) {
    std::vector<ValueId> reads;
    for (const ValueId value : on_entry(id)) {
      reads_[{id, value}] = reads.emplace_back(make_mark(editor_[value].bits));
      read_variables_[reads.back()] = variable_of_[value];
    }
    for (ValueId& value : contents)
      if (value != none) value = reads_.lookup_or({id, value}, value);
    std::vector<ValueId>& instructions = editor_.block(id).instructions;
    std::erase_if(instructions, [&](ValueId value) { return editor_[value].op.code == Phi && needs_variable(value); });
    instructions.insert(instructions.begin() + editor_.phis(id).size(), reads.begin(), reads.end());
    writes_[instructions.emplace_back(make_mark(1))] = std::move(contents);
  }

  /// After a write in a block or, with none, at the block's start.
  ValueId value_of(Variable variable, BlockId id, const Contents* written) {
    if (written != nullptr)
      return (*written)[variable] == none ? editor_.undefined(bits_[variable]) : (*written)[variable];
    const auto [known, is_new] = phis_.try_emplace({id, variable});
    if (is_new) {
      known->second = editor_.phi(id, {.kind = ir::Type::Integer, .width = bits_[variable]}, {});
      open_phis_.emplace_back(id, variable);
    }
    return known->second;
  }

  Editor& editor_;
  std::vector<Values> live_in_; // Without the block's own phis.
  bool are_too_many_ = false;   // Then `live_in_` is unfinished.
  std::vector<Variable> variable_of_;
  std::vector<std::uint16_t> bits_; // By variable.
  llvm::IntEqClasses webs_;         // Of phis and their operands.
  llvm::DenseMap<unsigned, Variable> preferred_;

  llvm::DenseMap<std::pair<BlockId, ValueId>, ValueId> reads_; // The mark that stands for a value in a block.
  llvm::DenseMap<ValueId, Variable> read_variables_;
  llvm::DenseMap<ValueId, Contents> writes_;

  llvm::DenseMap<std::pair<BlockId, Variable>, ValueId> phis_;
  llvm::SmallVector<std::pair<BlockId, Variable>> open_phis_; // Those that lack their operands.
};

/// Where paths meet only at the heads of loops, reshaping just moves each loop's exit to its latch. What leaves by that
/// exit then lives through the rest of the round.
bool may_crowd(Editor& editor) {
  const Loops& loops = editor.loops();
  std::vector<bool> exits_early(editor.function.blocks.size());
  for (const auto [id, block] : llvm::enumerate(editor.function.blocks)) {
    if (block.predecessors.size() > (loops.is_header(id) ? 2U : 1U)) return true;
    if (const BlockId loop = loops.loop_of(id); loop != no_block && block.exit == ir::Block::Branch)
      exits_early[loop] = exits_early[loop] || !llvm::is_contained(block.successors, loop);
  }
  if (loops.empty()) return false;
  std::vector<BlockId> homes = find_homes(editor.function);
  unsigned words = 0;
  editor.rewrite_uses([&](ValueId value, BlockId user) {
    if (llvm::any_of(loops.left(homes[value], user), [&](BlockId loop) { return exits_early[loop]; })) {
      words += llvm::divideCeil(editor[value].bits, 32);
      homes[value] = 0; // So that it counts once.
    }
    return value;
  });
  return words >= many_words;
}

} // namespace

void reshape_without_crowding(Editor& editor, llvm::function_ref<void()> reshape) {
  remove_dead_code(editor.function);
  if (!may_crowd(editor)) return reshape();
  Variables variables(editor);
  if (!variables.would_help()) return reshape();
  variables.demote();
  editor.settle();
  reshape();
  variables.promote();
}

} // namespace egc
