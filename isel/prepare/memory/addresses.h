#pragma once

#include "isel/prepare/editor.h"

#include <llvm/ADT/DenseMap.h>

namespace egc {

/// A scalar operation, with the IR's shifts by a constant in range taken as the primitives. Undef for any other.
Primitive scalar_code(const Editor& editor, const Library& library, const ir::Instruction& instruction);

/// Addresses with equal bases differ by exactly their offsets.
struct Address {
  std::uint32_t base;
  std::int64_t offset;
};

/// Reads addresses as sums of multiples of values, which it compares by how they are computed.
class Addresses {
public:
  Addresses(const Editor& editor, const Library& library) : editor_(editor), library_(library) {}

  Address operator()(ValueId pointer);

private:
  struct Sum {
    llvm::SmallVector<std::pair<std::uint32_t, std::uint64_t>, 4> terms; // A value's number, and its factor.
    std::uint64_t constant = 0;
  };

  void gather(ValueId value, std::uint64_t factor, unsigned depth, Sum& sum);
  std::uint32_t number(ValueId value, unsigned depth);
  std::uint32_t extend(std::uint32_t list, std::uint64_t entry);

  const Editor& editor_;
  const Library& library_;
  llvm::DenseMap<ValueId, std::uint32_t> numbers_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> lists_; // A number for each list of integers.
};

} // namespace egc
