#pragma once

#include "core/ir/function.h"
#include "rules/library.h"

#include <map>
#include <optional>

namespace egc::run {

/// What a function does with a value, which tells what values would suit it.
struct Role {
  bool feeds_address = false, feeds_branch = false, feeds_data = false;
  bool is_float = false;
  unsigned lane_width = 0; // As some user reads it; 0 if none says.
  /// If its lanes are the bases of addresses.
  std::optional<ir::Type> pointer;
};

/// The roles of the values of a function and of those that it calls.
class InputRoles {
public:
  InputRoles(const Library& library, const ir::Function& function) : library_(library) { analyse(function); }

  const Role& operator()(const ir::Function& function, ir::ValueId id) const { return roles_.at(&function)[id]; }

  /// The types of the pointers that are loaded or made from integers.
  std::vector<ir::Type> made_pointers;
  /// Whether the address of a stack slot or local variable may show in a result.
  bool shows_layout = false;
  /// Whether it asks anything of its environment, may ask about the y or z axis, and may ask about groups.
  bool sees_grid = false, sees_rows = false, sees_groups = false;

private:
  const std::vector<Role>& analyse(const ir::Function& function);

  const Library& library_;
  std::map<const ir::Function*, std::vector<Role>> roles_;
};

} // namespace egc::run
