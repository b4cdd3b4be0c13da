#pragma once

#include "rules/library.h"

#include <llvm/ADT/APInt.h>

#include <deque>

namespace egc::witness {

/// A value of a function that is yet to be written as LLVM IR. A memory state has no bits.
struct Term {
  Operator op;
  unsigned lanes = 1, width = 0;
  std::vector<const Term*> operands{};
  llvm::APInt value{};       // Of a Constant.
  bool is_divergent = false; // Of an Argument: it differs between the work-items of a kernel.

  unsigned bits() const { return lanes * width; }
};

class Terms {
public:
  const Term* add(Term term) { return &terms_.emplace_back(std::move(term)); }
  const Term* argument(unsigned lanes, unsigned width) {
    return add({Operator(Argument), lanes, width, {}, llvm::APInt(), are_divergent});
  }
  const Term* constant(const llvm::APInt& value) { return add({{}, 1, value.getBitWidth(), {}, value}); }
  std::size_t size() const { return terms_.size(); }

  bool are_divergent = false; // The next arguments.

private:
  std::deque<Term> terms_;
};

} // namespace egc::witness
