#pragma once

#include "isel/prepare/builder.h"
#include "rules/library.h"

#include <optional>
#include <string_view>

namespace egc {

/// A Builder that also knows the lane-wise operations of the rule files by name.
class LaneBuilder : public Builder {
public:
  using Replacement = std::optional<ValueId>;

  LaneBuilder(Editor& editor, const Library& library) : Builder(editor), editor_(editor), library_(library) {}

  /// Empty for a primitive.
  std::string_view name_of(const ir::Instruction& one) const {
    return one.op.code < primitive_count ? std::string_view() : library_[library_.operations[one.op.code].name];
  }
  bool is_open_shift(const ir::Instruction& one) const {
    return name_of(one) == "shl.any" || name_of(one) == "lshr.any" || name_of(one) == "ashr.any";
  }
  ValueId add_named(std::string_view name, unsigned lanes, unsigned width, llvm::ArrayRef<ValueId> operands) {
    return add(Operator(library_.find_operation(name).value(), lanes, width), operands, lanes * width);
  }

  /// Replaces each instruction for which `improve` gives a value. It gets a copy, which adding others does not move.
  void replace_each(llvm::function_ref<Replacement(const ir::Instruction&)> improve) {
    rewrite([&](ValueId id) {
      const Replacement better = improve(ir::Instruction(editor_[id]));
      if (better) editor_.replace(id, *better);
      return better.has_value();
    });
  }

private:
  Editor& editor_;
  const Library& library_;
};

} // namespace egc
