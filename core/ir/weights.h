#pragma once

// What the source says, or suggests, of how its conditions go.

#include "core/ir/function.h"

namespace llvm {
class BasicBlock;
class Instruction;
} // namespace llvm

namespace egc::ir {

/// The block has its exit and successors.
void read_weights(const llvm::BasicBlock& source, Block& block);
void read_bias(const llvm::Instruction& source, Instruction& select);

} // namespace egc::ir
