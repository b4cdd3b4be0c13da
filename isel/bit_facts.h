#pragma once

#include "core/known_bits.h"
#include "rules/library.h"

#include <llvm/ADT/APInt.h>

namespace egc {

KnownBits bit_facts(const llvm::APInt& constant);
/// For any operator. An `op` is followed through its meaning, if that is short.
KnownBits bit_facts(const Library& library, const Operator& op, std::span<const KnownBits> operands);

} // namespace egc
