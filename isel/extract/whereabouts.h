#pragma once

#include "isel/cost_model.h"

namespace egc {

/// The locations in which each class is worth looking for. Most are made in one, and slots in the others would only
/// lead back to it.
///
/// An instruction with the tag `portable` does in one file what others do in another, as a load of a word into a
/// vector register does. It counts only for a class that something else makes or wants in that file.
class Whereabouts {
public:
  Whereabouts(const ValueGraph& graph, const CostModel& costs);

  void find();
  /// Has every class be anywhere.
  void forget() { made_.clear(); }

  /// Whether a class could get to a location without passing through another.
  bool can_reach(ClassId value, LocationId location, LocationId avoided = max_locations) const {
    return value >= made_.size() || (closures_[avoided][made_[value]] >> location & 1) != 0;
  }
  /// Whether a portable instruction would take its operands to a file where nothing else wants them.
  bool is_detour(NodeId instruction) const;

private:
  using Set = std::uint8_t;

  const Form& form_of(const egraph::Node& instruction) const {
    return graph_.library.forms[graph_.library.operations[instruction.op].forms.first];
  }
  Set made_by(NodeId id) const;
  void note_wishes(const egraph::Node& instruction);

  const ValueGraph& graph_;
  std::uint64_t portable_ = 0;
  Set divisible_ = 0; // The locations that are not opaque.
  /// Where copies lead from each set of locations, if they avoid one, or none.
  std::array<std::array<Set, 1 << max_locations>, max_locations + 1> closures_{};
  std::vector<Set> made_, wanted_; // By class.
};

} // namespace egc
