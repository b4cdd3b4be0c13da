#include "core/error.h"
#include "targets/x86/calls/passes.h"
#include "targets/x86/convention.h"
#include "targets/x86/frame.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

/// The blocks between a call and the return.
constexpr unsigned longest_way = 8;

/// Whether the callee's results may serve as the caller's, if their values do.
bool returns_alike(const ir::Function& function, const ir::CallSite& site) {
  const auto theirs = place_results(site);
  if (!theirs) return false;
  if (function.results.empty()) return x87_result_bits(site).empty();
  const auto is_extended_enough = [](const ir::Parameter& own, const ir::Parameter& other) {
    return own.zero_extend <= other.zero_extend && own.sign_extend <= other.sign_extend;
  };
  return theirs == place_results(function) && std::ranges::equal(function.results, site.results, is_extended_enough);
}

class TailCalls {
public:
  explicit TailCalls(Editor& editor) : editor_(editor), function_(editor.function) {
    const auto is_ordinary = [](const ir::CallSite& site) { return !site.returns_twice; };
    are_allowed_ = !forbids_tail_calls(function_) && llvm::all_of(function_.calls, is_ordinary) &&
                   llvm::none_of(function_.arguments, std::mem_fn(&ir::Parameter::is_result_address));
    has_frame_objects_ = !function_.stack_slots.empty() || function_.is_variadic ||
                         llvm::any_of(function_.arguments, [](auto& argument) { return argument.by_value_bytes; }) ||
                         !llvm::all_of(function_.calls, is_to_function);
  }

  bool form(BlockId id) {
    const std::optional<ValueId> call = last_effect(id);
    if (!call || editor_[*call].op.code != Call) return false;
    ir::CallSite& site = function_.calls[editor_[*call].index];
    if (!may_jump(site) || !only_returns(id, *call)) {
      if (site.must_be_tail)
        throw Error("a 'musttail' call with variable arguments, or with results in memory, is not supported");
      return false;
    }
    ir::Block& block = editor_.block(id);
    for (const BlockId next : std::exchange(block.successors, {})) editor_.detach(id, next);
    block.exit = ir::Block::Unreachable;
    return block.is_tail_call = site.is_tail = true;
  }

private:
  std::optional<ValueId> last_effect(BlockId block) const {
    for (const ValueId id : llvm::reverse(function_.blocks[block].instructions))
      if (function_.body[id].effect != ir::Effect::None) return id;
    return std::nullopt;
  }

  bool may_jump(const ir::CallSite& site) const {
    if (site.must_be_tail) return !site.is_variadic && returns_alike(function_, site);
    const bool spares_frame = site.kind == ir::CallSite::Library ? !has_frame_objects_ : site.may_be_tail;
    return are_allowed_ && spares_frame && OutgoingArea(site).bytes == 0 && returns_alike(function_, site);
  }

  bool only_returns(BlockId from, ValueId call) const {
    llvm::SmallVector<BlockId, longest_way> way{from};
    while (function_.blocks[way.back()].exit != ir::Block::Return) {
      const ir::Block& block = function_.blocks[way.back()];
      if (block.exit != ir::Block::Jump || way.size() == longest_way || last_effect(block.successors[0])) return false;
      way.push_back(block.successors[0]);
    }
    for (std::uint32_t index = 0; ValueId result : function_.returned) {
      for (std::size_t step = way.size(); --step > 0;)
        if (llvm::is_contained(editor_.phis(way[step]), result))
          result = function_.body[result].operands[editor_.edge(way[step - 1], way[step])];
      const ir::Instruction& value = function_.body[result];
      if (value.op.code != Undef && (value.op.code != CallResult || value.operands[0] != call || value.index != index))
        return false;
      ++index;
    }
    return true;
  }

  Editor& editor_;
  ir::Function& function_;
  bool are_allowed_, has_frame_objects_;
};

} // namespace

void form_tail_calls(Editor& editor) {
  if (editor.function.calls.empty()) return;
  TailCalls calls(editor);
  bool changed = false;
  for (BlockId block = 0; block < editor.function.blocks.size(); ++block) changed |= calls.form(block);
  if (changed) editor.tidy();
}

} // namespace egc::x86
