#pragma once

#include "verify/validate/memory.h"

#include <set>

namespace egc::validate {

/// The symbolic arguments of a call and, for a kernel, the grid and one work-item's place in it.
struct Inputs {
  using Extent = std::array<Word, 3>;

  Inputs(const ir::Function& function, WordDomain& words);

  std::vector<Word> arguments;
  Extent groups, group_size, global_size, group, item;
  unsigned gates = 0; // All of the above are below this, and have the same numbers in every circuit.
};

/// What the IR does. Making one assumes that it has no undefined behaviour, and that its addresses are real ones.
class Source {
public:
  struct Access {
    Place start;
    unsigned bytes, alignment;
    bool is_store, is_constant, is_volatile;
    std::optional<unsigned> argument; // The pointer that it is an offset from.
  };

  Source(const ir::Function& function, const Library& library, const Inputs& inputs, WordDomain& words,
         Decider& decider);

  Addresses addresses;
  Stores stores;
  std::vector<Access> accesses;
  std::set<Place> constant_bytes; // Loaded from constant memory, so never written.
  std::vector<run::Tracked<Word>> results;

private:
  using Operand = run::Tracked<Word>;

  /// The words, as PoisonSemantics needs them.
  struct Checked : WordDomain {
    Decider& decider;
    void undefined_if(const Word& condition, std::string_view) { decider.assume(negated(condition[0])); }
  };

  void assume_launch();
  void assume_in_space(const Word& pointer, unsigned space);
  /// Gives the argument that the address is an offset from, if there is one.
  std::optional<unsigned> assume_valid(const ir::Instruction& access);
  void assume_apart();
  Operand execute(const ir::Instruction& instruction);
  Word environment(const std::string& intrinsic) const;
  Operand access(const ir::Instruction& instruction);

  const ir::Function& function_;
  const Library& library_;
  const Inputs& inputs_;
  Checked words_;
  std::vector<Operand> values_;
};

} // namespace egc::validate
