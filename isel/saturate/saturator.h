#pragma once

#include "isel/cost_model.h"
#include "isel/saturate/replacements.h"
#include "isel/saturate/rewrite.h"

namespace egc {

/// Builds nodes through the simplifying rules, and adds their alternatives by the others.
///
/// A node is saturated after its operands, so most are matched once: a parent is matched again only when one of its
/// children gains a node later. Nodes that a replacement builds but does not use are never saturated.
class Saturator {
public:
  Saturator(ValueGraph& graph, CostModel& costs);
  /// Each IR instruction from now on brings this much fuel.
  void clear(unsigned fuel_per_value);
  /// Frees what it knows of the graph's nodes. Only `take_runaways` and `clear` may follow.
  void release() { progress_ = std::vector<Progress>(); }
  /// Appends each rule that fires from now on.
  void record_in(std::vector<Rewrite>* rewrites) { rewrites_ = rewrites; }
  void record_in(Trace* trace) { matcher_.record_in(trace_ = trace); }
  /// Null unless one is kept.
  Trace* trace() const { return trace_; }
  /// Looks out for runaways among the rules of this file and the later ones.
  void watch_files_from(std::uint32_t file) { first_watched_file_ = file; }
  /// The watched rules that have fired again and again for one IR instruction, until they were refused.
  std::vector<std::uint32_t> take_runaways() { return std::exchange(runaways_, {}); }
  /// Keeps a rule from firing. It must be called before anything is made.
  void disable(std::uint32_t rule) { matcher_.tries().disable(rule); }

  /// The class of an operation on these operands, folded and simplified.
  ClassId make(const Operator& op, std::span<const ClassId> operands) {
    return make(matcher_.tries().root_of(op), operands, Goal{});
  }
  ClassId make(const Operator& op, std::initializer_list<ClassId> operands) { return make(op, std::span(operands)); }
  ClassId extract(ClassId whole, unsigned offset, unsigned bits);
  /// The concatenation of parts, lowest first.
  ClassId join(std::span<const ClassId> parts);
  /// Applies rules to a class and to all that it depends on.
  void saturate(ClassId id);
  /// Says that a class will be read from a register. Slices and concatenations are only lowered then, since splitting
  /// makes many that nothing reads.
  void need(ClassId id);
  /// Whether a class has nodes for which some kind of rule was held back.
  bool can_lower_further(ClassId id) const;
  void lower_further(ClassId id);
  /// Gives what an instruction has matched its `lower` rules too, until the graph has doubled. Throws if they run on.
  void lower_selected();
  /// Gives the classes that have no cover the nodes that simplification took from them. False if there are none.
  bool break_circles(const std::vector<bool>& is_uncovered);
  /// The first operation that nothing applied to and that has no alternative, or `no_id`.
  NodeId first_dead_end() const;

private:
  /// The node that a replacement is equal to, and the rule that says so.
  struct Goal {
    NodeId node = no_id;
    egraph::Reason rule = 0;
  };
  struct Progress {
    enum Stage : std::uint8_t { Fresh, Open, Done };
    enum Fate : std::uint8_t { Kept, Replaced, Refined }; // At the hands of a simplification.
    Tries::Root* root = nullptr;                          // Of a listed node that is no constant.
    std::uint16_t descent = 0; // How far the watched rules have gone, one upon another, to make it.
    Stage stage = Fresh;
    RuleKind tried = RuleKind::Simplify; // The last kind tried.
    bool unselected = false;             // It is to be matched with instructions once its class is needed.
    bool postponed = false;              // It is to be lowered once its class is needed.
    bool retried = false;                // It has been matched again for want of a cover.
    Fate fate : 2 = Kept;
    bool simplified : 1 = false; // No simplification has yet to see its operands as they are.
    bool pinned : 1 = false;     // It simplifies to a class that it is there to implement.
  };
  using Operands = llvm::SmallVector<ClassId, egraph::max_arity>;

  static constexpr egraph::Reason constant_folding = egraph::congruence - 1;
  // Only rules that loop take this many steps for one IR instruction.
  static constexpr std::size_t max_steps_per_value = 1'000'000;

  Progress& progress(NodeId id) {
    if (id >= progress_.size()) progress_.resize(graph_.node_limit() + 64);
    return progress_[id];
  }

  // making.cpp
  ClassId make(Tries::Root& root, std::span<const ClassId> operands, Goal goal);
  ClassId find_or_add(Tries::Root& root, std::span<const ClassId> operands, Goal goal);
  ClassId add_listed(std::span<const ClassId> operands, Goal goal, Progress progress);
  ClassId simplify(Tries::Root& root, std::span<const ClassId> operands, bool may_refine, egraph::Reason& reason);
  void note_simplified(NodeId id, egraph::Reason rule);
  ClassId fold(const Operator& op, std::span<const ClassId> operands);
  ClassId settle_constant(ClassId id);
  ClassId equate(Goal goal, ClassId id);

  bool is_watched(std::uint32_t rule) const {
    return first_watched_file_ < library_.files.size() && library_.rules[rule].place.file >= first_watched_file_;
  }

  // firing.cpp
  ClassId build_replacement(const Match& match, Goal goal);
  ClassId build(const Replacement& replacement, const Match& match, Goal goal);
  ClassId add_instruction(const Replacement::Part& part, std::span<const ClassId> operands, Goal goal);
  NodeId add_edge(NodeId node, ClassId implementation, egraph::Reason rule);
  bool apply(const Match& match, NodeId node);
  bool spend_fuel(std::uint32_t rule, NodeId node);
  bool apply_all(RuleKind kind, NodeId node, bool selects = true);

  // saturator.cpp
  void activate(ClassId id);
  void need_viewed(NodeId id);
  void revisit_parents(ClassId id);
  void rebuild();
  void run();
  void reopen_twin(NodeId removed);
  void process(NodeId id);
  bool can_wait(NodeId id) const;
  void lower(NodeId id);

  // retries.cpp and circles.cpp
  bool may_retry(NodeId id) const;
  void work_on(ClassId id);
  void revive(NodeId hidden);
  void rewrite_again(NodeId id);

  ValueGraph& graph_;
  CostModel& costs_;
  const Library& library_;
  RuleMatcher matcher_;
  Replacements replacements_;
  std::vector<Progress> progress_;
  std::vector<NodeId> stack_, newly_needed_, unlowered_;
  unsigned smallest_unit_ = ~0U, vector_bits_;
  std::optional<Opcode> condition_; // A test of the flags. Most are only branched on, and need no register.
  std::vector<Match> matches_;
  std::vector<Rewrite>* rewrites_ = nullptr;
  Trace* trace_ = nullptr;
  std::uint32_t first_watched_file_ = ~0U;
  std::vector<std::uint32_t> watched_firings_, runaways_; // The first are of this IR instruction.
  std::int64_t fuel_ = 0, fuel_per_value_ = 0, fuel_per_lowering_ = 0;
  std::int64_t ration_ = 0; // How many more optional rules may fire in this function, whatever the fuel.
  std::size_t steps_ = 0;
  unsigned depth_ = 0, descent_ = 0;
};

} // namespace egc
