#pragma once

#include "isel/explain/selection.h"

namespace egc {

/// Speaks of a function's e-graph in the names of its IR.
class ValueNames {
public:
  explicit ValueNames(const Selection& selection);

  /// A constant's value, the name of an IR value that the class equals, or else "vCLASS".
  std::string of_class(ClassId value) const;
  std::string of_node(NodeId node) const;
  /// The text of an IR instruction.
  std::string_view of_origin(std::uint32_t origin) const;

private:
  const ValueGraph& graph_;
  std::vector<std::string> ir_;
  llvm::DenseMap<ClassId, std::string> names_;
};

} // namespace egc
