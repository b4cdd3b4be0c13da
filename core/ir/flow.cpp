// Blocks and phis.

#include "core/ir/translator.h"
#include "core/ir/weights.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace egc::ir {

using llvm::dyn_cast;

void Translator::translate_body(const llvm::Function& source) {
  struct Extent {
    std::uint32_t first, size;
  };
  llvm::SmallVector<Extent, 16> extents(source.getMaxBlockNumber());
  std::uint32_t count = 0;
  for (const llvm::BasicBlock& block : source) {
    const std::uint32_t first = count;
    for (const llvm::Instruction& instruction : block) {
      if (function_.unread_promise.empty()) function_.unread_promise = find_unread_promise(instruction);
      ++count;
    }
    extents[block.getNumber()] = {first, count - first};
  }
  function_.body.reserve(2 * (source.arg_size() + count));
  values_.reserve(source.arg_size() + count);

  llvm::SmallVector<const llvm::BasicBlock*, 16> order{&source.front()};
  if (extents.size() > 1) order = llvm::to_vector<16>(llvm::ReversePostOrderTraversal<const llvm::Function*>(&source));
  blocks_.assign(extents.size(), unreachable);
  for (const auto [id, block] : llvm::enumerate(order)) blocks_[block->getNumber()] = id;
  // Passes add blocks, and a growing vector would copy these rather than move them.
  function_.blocks.reserve(2 * order.size() - 1);
  function_.blocks.resize(order.size());
  for (const llvm::BasicBlock* block : order)
    function_.blocks[id_of(block)].instructions.reserve(2 * extents[block->getNumber()].size +
                                                        (block == order[0] ? source.arg_size() : 0));

  for (const llvm::Argument& argument : source.args()) define(argument, arguments(argument.getType()));
  for (const llvm::BasicBlock* block : order) {
    block_ = id_of(block);
    block_values_.clear();
    origin = extents[block->getNumber()].first;
    for (const llvm::Instruction& instruction : *block) {
      if (instruction.isTerminator()) {
        end_block(instruction);
      } else if (!rearrange(instruction)) {
        define(instruction, llvm::isa<llvm::PHINode>(instruction) ? phis(instruction.getType())
                                                                  : translate(llvm::cast<llvm::Operator>(instruction)));
      }
      if (const auto* call = dyn_cast<llvm::CallInst>(&instruction);
          call != nullptr && call->hasFnAttr(llvm::Attribute::Cold))
        function_.blocks[block_].is_cold = true;
      ++*origin;
    }
  }
  for (const auto& [phi, operands] : phi_operands_)
    for (const auto [id, operand] : llvm::zip(fields(phi), operands)) function_.body[id].operands.push_back(operand);
  share_slots(source);
  bind_labels(source);
  join_returns(source.getReturnType());
}

Translator::Fields Translator::arguments(llvm::Type* type) {
  Fields result;
  for (const Field& field : pieces_of(type, layout_)) {
    result.push_back(emit(Operator(Argument, type_of(field.type).bits()), {}));
    function_.body.back().index = result.back();
  }
  return result;
}

Translator::Fields Translator::phis(llvm::Type* type) {
  Fields result;
  for (const Field& field : pieces_of(type, layout_)) {
    const Type carried = type_of(field.type);
    result.push_back(emit(Operator(Phi, carried.bits()), {}));
    function_.body.back().type = carried;
  }
  return result;
}

/// LLVM searches a phi's operands, which for thousands of edges would take quadratic time.
const llvm::Value* Translator::incoming(const llvm::PHINode& phi, const llvm::BasicBlock* from) {
  constexpr unsigned few_operands = 32;
  if (phi.getNumIncomingValues() <= few_operands) return phi.getIncomingValueForBlock(from);
  if (!wide_phis_.contains({&phi, from}))
    for (const auto [block, value] : llvm::zip(phi.blocks(), phi.incoming_values())) wide_phis_[{&phi, block}] = value;
  return wide_phis_.at({&phi, from});
}

void Translator::end_block(const llvm::Instruction& exit) {
  Block& block = function_.blocks[block_];
  block.origin = *origin;
  if (const auto* leaving = dyn_cast<llvm::ReturnInst>(&exit)) {
    returns_.emplace_back(block_, leaving->getReturnValue() ? fields(leaving->getReturnValue()) : Fields());
  } else if (const auto* branch = dyn_cast<llvm::BranchInst>(&exit)) {
    const bool chooses = branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1);
    block.exit = chooses ? Block::Branch : Block::Jump;
    if (chooses) block.condition = value(branch->getCondition());
  } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&exit)) {
    block.exit = Block::Switch;
    block.condition = value(choice->getCondition());
    for (const auto& entry : choice->cases()) {
      block.cases.push_back(function_.constants.size());
      function_.constants.push_back(entry.getCaseValue()->getValue());
    }
  } else if (const auto* jump = dyn_cast<llvm::IndirectBrInst>(&exit);
             jump != nullptr && jump->getNumSuccessors() > 0) {
    block.exit = Block::Indirect;
    block.condition = value(jump->getAddress());
  } else if (llvm::isa<llvm::UnreachableInst, llvm::IndirectBrInst>(exit)) {
    block.exit = Block::Unreachable;
  } else if (llvm::isa<llvm::CallBrInst>(exit)) {
    throw Error("inline assembly that jumps is not supported");
  } else {
    throw Error("exception handling, with '{}', is not supported", exit.getOpcodeName());
  }

  for (const llvm::BasicBlock* successor : llvm::successors(&exit)) {
    auto& predecessors = function_.blocks[id_of(successor)].predecessors;
    const bool is_repeated = !predecessors.empty() && predecessors.back() == block_;
    if (!is_repeated || block.exit == Block::Switch) block.successors.push_back(id_of(successor));
    if (is_repeated) continue;
    predecessors.push_back(block_);
    for (const llvm::PHINode& phi : successor->phis())
      phi_operands_.emplace_back(&phi, fields(incoming(phi, exit.getParent())));
  }
  read_weights(*exit.getParent(), block);
}

void Translator::join_returns(llvm::Type* type) {
  if (returns_.size() == 1) llvm::append_range(function_.returned, returns_[0].second);
  if (returns_.size() <= 1) return;
  origin = function_.blocks[returns_[0].first].origin;
  block_ = function_.blocks.size();
  function_.blocks.push_back({.origin = *origin});
  llvm::append_range(function_.returned, phis(type));
  for (const auto& [from, results] : returns_) {
    function_.blocks[from].exit = Block::Jump;
    function_.blocks[from].successors = {block_};
    function_.blocks[block_].predecessors.push_back(from);
    for (const auto [phi, result] : llvm::zip(function_.returned, results))
      function_.body[phi].operands.push_back(result);
  }
}

} // namespace egc::ir
