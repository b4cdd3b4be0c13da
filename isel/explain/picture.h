#pragma once

#include "isel/explain/selection.h"

namespace egc {

/// An e-graph as other tools take it.
struct Picture {
  struct Node {
    std::string op;
    std::vector<std::uint32_t> children; // Classes.
    double cost;
    bool is_chosen;
    std::string_view rule; // That made it, if any.
  };
  struct Class {
    std::string label;
    std::vector<Node> nodes; // If it has none, it is left out.
  };

  std::string title;
  std::vector<Class> classes;
  std::vector<std::uint32_t> roots;

  /// For Graphviz.
  std::string dot() const;
  /// In the format of the egraph-serialize crate.
  std::string json() const;
};

/// The e-graph itself. An instruction has the cost of its cheapest form, and what must be lowered a prohibitive one.
Picture picture_graph(const Selection& selection);
/// The problem that extraction solves: each class is a slot, and each node an option. There must be a cover.
Picture picture_choices(const Selection& selection);

} // namespace egc
