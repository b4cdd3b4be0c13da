#pragma once

#include "verify/validate/machine.h"

namespace egc::validate {

/// Adds goals, each for a few bytes, that `actual` is `expected` wherever that is not open.
void add_equality_goals(std::vector<Goal>& goals, Circuit& circuit, const run::Tracked<Word>& expected,
                        const Word& actual, const std::string& fault);

/// Small goals that are enough for the code to leave memory as the IR does, if both store to the same bases in the same
/// order.
std::optional<std::vector<Goal>> matched_store_goals(Circuit& circuit, const Stores& expected, const Stores& actual);

/// Goals that hold exactly if the code leaves memory as the IR does, and writes no byte that the IR does not.
std::vector<Goal> any_byte_goals(Circuit& circuit, Source& source, Stores& actual);

/// A goal that fails always, or never if the code keeps the IR's volatile accesses.
Goal volatile_goal(const Source& source, const Machine& machine, bool whole);

} // namespace egc::validate
