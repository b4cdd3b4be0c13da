#pragma once

#include "verify/validate/addresses.h"
#include "verify/validate/inputs.h"
#include "verify/validate/proof.h"

namespace egc::validate {

/// Conditions under which an example is easier to run and to read, the strongest first.
std::vector<Word> replay_preferences(const ir::Function& function, const Inputs& inputs, WordDomain& words);

/// Runs the IR and the code on an example's inputs. Gives the difference, which is empty if they agree, or nothing if
/// the example cannot be run.
std::optional<std::string> replay(const Translation& translation, const Inputs& inputs, Addresses& addresses,
                                  const Samples& example);

} // namespace egc::validate
