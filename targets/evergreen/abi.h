#pragma once

#include "isel/target.h"
#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Also supplies every load of the inputs that the constant cache can serve.
std::vector<AbiBuilder::Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Isa& isa,
                                              AbiBuilder& builder);
/// The value of an intrinsic, if `name` is one that gives an id or a size.
std::optional<AbiBuilder::Value> read_environment(std::string_view name, const Isa& isa, AbiBuilder& builder);

} // namespace egc::evergreen
