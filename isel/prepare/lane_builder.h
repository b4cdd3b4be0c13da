#pragma once

#include "isel/prepare/builder.h"
#include "isel/prepare/operations.h"

#include <string_view>

namespace egc {

/// A Builder that also knows the lane-wise operations of the rule files by name.
class LaneBuilder : public Builder {
public:
  LaneBuilder(Editor& editor, const Library& library) : Builder(editor), library_(library) {}

  std::string_view name_of(const ir::Instruction& one) const { return egc::name_of(library_, one); }
  bool is_open_shift(const ir::Instruction& one) const {
    const std::string_view name = name_of(one);
    return name == "shl.any" || name == "lshr.any" || name == "ashr.any";
  }
  ValueId add_named(std::string_view name, unsigned lanes, unsigned width, llvm::ArrayRef<ValueId> operands) {
    return add(Operator(library_.find_operation(name).value(), lanes, width), operands, lanes * width);
  }

private:
  const Library& library_;
};

} // namespace egc
