#pragma once

#include "core/known_bits.h"
#include "rules/library.h"

#include <llvm/ADT/APInt.h>

namespace egc {

/// What the known-bits and sign-bits analyses say of a value.
struct BitFacts {
  KnownBits known;
  unsigned bits = 0;
  unsigned magnitude = ~0U; // See core/magnitude.h.
};

BitFacts bit_facts(const llvm::APInt& constant);
/// For any operator. An `op` is followed through its meaning, if that is short.
BitFacts bit_facts(const Library& library, const Operator& op, std::span<const BitFacts> operands);

/// The bits known to equal the top one.
llvm::APInt known_signs(const BitFacts& facts);

} // namespace egc
