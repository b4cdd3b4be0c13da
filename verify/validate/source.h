#pragma once

#include "verify/validate/implementations.h"
#include "verify/validate/inputs.h"
#include "verify/validate/source_memory.h"

namespace egc::validate {

/// What the IR does, on all its paths. Making one assumes that it has no undefined behaviour.
class Source {
public:
  using Operand = run::Tracked<Word>;
  struct Context {
    const Library& library;
    const Inputs& inputs;
    WordDomain& words;
    Addresses& addresses;
    Decider& decider;
    Implementations* implementations = nullptr; // Without them, each operation is what its meaning says.
  };

  Source(const ir::Function& function, const Context& context);

  SourceMemory memory;
  std::vector<Operand> results;

private:
  class Call;

  const ir::Function& function_;
  const Context context_;
  unsigned depth_ = 0;
};

} // namespace egc::validate
