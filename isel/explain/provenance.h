#pragma once

#include "isel/explain/catalogue.h"
#include "isel/explain/selection.h"

#include <set>

namespace egc {

/// The instruction that an option runs, if any, and then its modifiers.
llvm::SmallVector<Opcode, 2> instructions_of(const Selection& selection, SlotId slot, OptionId option);
/// The node that gives a used slot its value, if there is one.
NodeId top_node(const Selection& selection, SlotId slot);

/// The rules that led from the IR to each part of a cover.
class Provenance {
public:
  struct Chain {
    std::set<std::uint32_t> origins; // The IR instructions.
    std::vector<Declared> rules;     // In the order of their first firing.
    bool is_cut_short = false;
  };

  /// The selection must have a cover.
  explicit Provenance(const Selection& selection);

  /// Those that the cover uses.
  std::span<const SlotId> slots() const { return slots_; }
  bool is_selected(FiringId firing) const { return selected_[firing]; }
  /// Every rule of a chain, and every instruction, modifier and copy of the cover.
  std::set<Declared> selected() const;
  Chain chain(std::span<const SlotId> slots) const;

private:
  using Link = Trace::Link;

  bool is_copied(SlotId slot) const;
  TermId served_by(SlotId slot, TermId term) const;
  void reach(SlotId slot, TermId term);
  void reach_operands(SlotId slot);
  void read(SlotId user, SlotId source, TermId term);
  void link_operands(TermId term, TermId other, std::vector<Link>& links) const;
  void select_firings();
  std::vector<egraph::Explanations::Step> path(Link link) const;

  const Selection& selection_;
  const Trace& trace_;
  const Choices& choices_;
  std::span<const OptionId> chosen_;
  std::vector<SlotId> slots_;
  std::vector<llvm::SmallVector<Link, 2>> links_; // By slot: from what was asked for, to what the cover has.
  std::vector<llvm::SmallVector<Link, 1>> reads_; // By slot: from its operands, to values of the IR that they equal.
  std::vector<bool> selected_;
};

} // namespace egc
