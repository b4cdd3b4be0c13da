#pragma once

#include "core/ir/function.h"

namespace egc::ir {

/// What a Call calls, for those who follow it into its callee. Throws unless it is a plain call of a named function.
const Symbol& plain_callee(const Function& function, const Instruction& call);

} // namespace egc::ir
