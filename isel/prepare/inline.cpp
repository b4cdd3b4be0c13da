#include "core/error.h"
#include "core/ir/call_site.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

constexpr std::size_t max_instructions = 2'000'000, max_blocks = 500'000, max_call_depth = 200;

using Values = llvm::SmallVector<ValueId, 4>;

void refuse_labels(const ir::Function& function) {
  const auto is_indirect = [](const ir::Block& block) { return block.exit == ir::Block::Indirect; };
  if (!function.labels.empty() || llvm::any_of(function.blocks, is_indirect))
    throw Error("'indirectbr' and 'blockaddress' are not supported on this target");
}

/// Builds a function anew from copies of its old body and of its callees'.
class Inliner {
public:
  explicit Inliner(Editor& editor) : editor_(editor), function_(editor.function) {}

  void run() {
    const ir::Function source{.body = std::exchange(function_.body, {}),
                              .blocks = std::exchange(function_.blocks, {}),
                              .returned = std::exchange(function_.returned, {}),
                              .symbols = function_.symbols,
                              .stack_slots = std::exchange(function_.stack_slots, {}),
                              .calls = std::exchange(function_.calls, {}),
                              .constants = std::exchange(function_.constants, {}),
                              .environment = function_.environment};
    for (const auto [index, symbol] : llvm::enumerate(source.symbols)) symbols_.try_emplace(symbol.id, index);
    function_.body.reserve(source.body.capacity());
    current_ = editor_.add_block();
    llvm::append_range(function_.returned, copy(source, {}));
    editor_.block(current_).exit = ir::Block::Return;
    editor_.tidy();
  }

private:
  /// One copy of a function.
  struct Frame {
    const ir::Function& source;
    std::span<const ValueId> arguments;
    std::uint32_t first_constant, first_slot;
    std::vector<ValueId> values;
    Values results; // Of the last call.
  };

  /// Continues the current block with a function's body, and makes current the block that follows its return.
  Values copy(const ir::Function& source, std::span<const ValueId> arguments) {
    refuse_labels(source);
    Frame frame{source, arguments, std::uint32_t(function_.constants.size()),
                std::uint32_t(function_.stack_slots.size()), std::vector<ValueId>(source.body.size())};
    llvm::append_range(function_.constants, source.constants);
    llvm::append_range(function_.stack_slots, source.stack_slots);
    std::vector<BlockId> firsts{current_}, lasts;
    while (firsts.size() < source.blocks.size()) firsts.push_back(editor_.add_block());
    for (const ir::Block& block : source.blocks) {
      current_ = firsts[lasts.size()];
      for (const ValueId id : block.instructions) frame.values[id] = copy(frame, source.body[id]);
      lasts.push_back(current_);
    }

    current_ = editor_.add_block();
    for (BlockId id = 0; id < source.blocks.size(); ++id) {
      const ir::Block& block = source.blocks[id];
      for (const BlockId from : block.predecessors) editor_.block(firsts[id]).predecessors.push_back(lasts[from]);
      for (const ValueId phi : block.instructions)
        if (source.body[phi].op.code == Phi)
          for (ValueId& operand : editor_[frame.values[phi]].operands) operand = frame.values[operand];
      ir::Block& last = editor_.block(lasts[id]);
      last.origin = calls_.empty() ? block.origin : editor_.origin;
      last.exit = block.exit;
      if (block.has_condition()) last.condition = frame.values[block.condition];
      for (const BlockId to : block.successors) last.successors.push_back(firsts[to]);
      for (const std::uint32_t constant : block.cases) last.cases.push_back(frame.first_constant + constant);
      if (block.exit == ir::Block::Return) editor_.jump(lasts[id], current_);
    }
    Values results;
    for (const ValueId result : source.returned) results.push_back(frame.values[result]);
    return results;
  }

  ValueId copy(Frame& frame, ir::Instruction instruction) {
    if (calls_.empty()) editor_.origin = instruction.origin;
    instruction.origin = editor_.origin;
    if (instruction.op.code != Phi)
      for (ValueId& operand : instruction.operands) operand = frame.values[operand];
    switch (instruction.op.code) {
    case Argument:
      if (!calls_.empty()) return frame.arguments[instruction.index];
      break;
    case Call: frame.results = call(ir::plain_callee(frame.source, instruction), instruction.operands); return 0;
    case CallResult: // A function that never returns has none.
      return frame.results.empty() ? editor_.undefined(instruction.bits) : frame.results[instruction.index];
    case Constant: instruction.index += frame.first_constant; break;
    case StackAddress: instruction.index += frame.first_slot; break;
    case SymbolAddress: instruction.index = index_of(frame.source.symbols[instruction.index]); break;
    case Environment: instruction.index = index_of(frame.source.environment[instruction.index]); break;
    default: break;
    }
    if (function_.body.size() == max_instructions)
      throw Error("inlining gives more than the limit of {} operations", max_instructions);
    function_.body.push_back(std::move(instruction));
    return editor_.block(current_).instructions.emplace_back(function_.body.size() - 1);
  }

  std::uint32_t index_of(const ir::Symbol& symbol) {
    const auto [entry, is_new] = symbols_.try_emplace(symbol.id, function_.symbols.size());
    if (is_new) function_.symbols.push_back(symbol);
    return entry->second;
  }

  std::uint32_t index_of(const std::string& input) {
    if (!llvm::is_contained(function_.environment, input)) function_.environment.push_back(input);
    return llvm::find(function_.environment, input) - function_.environment.begin();
  }

  Values call(const ir::Symbol& callee, std::span<const ValueId> arguments) {
    if (callee.name == function_.name || llvm::is_contained(calls_, callee.id))
      throw Error("'{}' calls itself, and recursion is not supported on this target", callee.name);
    if (function_.blocks.size() > max_blocks)
      throw Error("inlining gives more than the limit of {} blocks", max_blocks);
    if (calls_.size() == max_call_depth) throw Error("calls nest deeper than the limit of {}", max_call_depth);
    calls_.push_back(callee.id);
    const Values results = copy(function_.definitions->function(callee), arguments);
    calls_.pop_back();
    return results;
  }

  Editor& editor_;
  ir::Function& function_;
  BlockId current_ = 0;
  std::vector<std::uint32_t> calls_;                     // The symbols being inlined.
  llvm::DenseMap<std::uint32_t, std::uint32_t> symbols_; // The function's, by id.
};

} // namespace

void inline_calls(Editor& editor) {
  refuse_labels(editor.function);
  if (!editor.function.calls.empty()) Inliner(editor).run();
}

} // namespace egc
