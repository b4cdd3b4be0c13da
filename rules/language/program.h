#pragma once

#include "rules/language/inference.h"
#include "rules/language/names.h"

#include <map>

namespace egc::language {

/// What the users of an op or an instruction need to know of it.
struct Signature {
  struct Result {
    std::string_view name;
    Type type;
    bool unspecified = false;
  };
  enum State : std::uint8_t { Unseen, Busy, Done };
  State state = Unseen;
  StaticVariables variables;
  std::vector<Type> operands;
  std::vector<Result> results; // Empty if its heading has a fault.
};

/// All the files while they are compiled. A declaration is compiled when it is first needed.
class Program {
public:
  Program(Diagnostics& diagnostics, const Names& names, const std::deque<Declaration>& declarations);
  void compile();

  const Signature& signature(Opcode code, Site use);
  /// Sorted and merged.
  std::vector<Interval> integers(const SyntaxList& members);
  std::vector<const Symbol*> operations(const SyntaxList& members);
  /// A number that depends on no variable.
  std::int64_t number(const Syntax& syntax, std::int64_t low, std::int64_t high);
  /// The `cost NAME` declarations for an instruction.
  std::span<const Declaration* const> cost_overrides(std::string_view name);

  Text text(std::string_view text);
  Range<Interval> intervals(const std::vector<Interval>& set);
  std::uint64_t tag(const Word& name);
  void add_rule(const Declaration& source, Rule rule);

  Diagnostics& diagnostics;
  const Names& names;
  Terms terms;
  LibraryDraft draft;
  std::map<const Declaration*, OperandForm> operand_lists; // Those resolved so far.

private:
  void compile(const Declaration& declaration);
  const SyntaxList& open_collection(const Declaration& collection, Declaration::Kind kind, Site use) const;

  const std::deque<Declaration>& declarations_;
  std::vector<Signature> signatures_;
  std::multimap<std::uint32_t, Rule> rules_; // By the order of their declarations.
  std::vector<Text> tags_;
  std::map<const Declaration*, std::vector<Interval>> named_sets_;
  llvm::StringMap<Text> texts_;
  llvm::StringMap<Range<Interval>> sets_;
  llvm::StringMap<std::vector<const Declaration*>> cost_overrides_;
  unsigned depth_ = 0;
};

// One for each kind of declaration that leaves something in the library.
void compile_rule(Program& program, const Declaration& declaration);
void compile_operation(Program& program, const Declaration& declaration, Opcode code, Signature& signature);
Location compile_location(Program& program, const Declaration& declaration);
Immediate compile_immediate(Program& program, const Declaration& declaration);

} // namespace egc::language
