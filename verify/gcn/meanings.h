#pragma once

#include "verify/gcn/program.h"
#include "verify/run/word_program.h"

namespace egc::gcn::simulator {

/// What a declared instruction computes, with its constants folded in.
struct Meaning {
  run::WordProgram program;
  llvm::SmallVector<run::WordProgram::Value, 2> inputs, results;
  run::WordProgram::Value m0;
};

/// Makes each Meaning when it is first wanted. Instructions that differ only in their registers share one.
class Meanings {
public:
  Meanings(const Library& library, const Cpu& cpu) : library_(library), cpu_(cpu) {}
  const Meaning& of(const Instruction& instruction, FloatMode mode);

  /// Working space, large enough for all that `of` has given.
  std::vector<run::WordProgram::Row> rows;

private:
  const Library& library_;
  const Cpu& cpu_;
  llvm::StringMap<Meaning> by_shape_;
};

} // namespace egc::gcn::simulator
