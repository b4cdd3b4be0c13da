#pragma once

#include "isel/target.h"

namespace egc::x86 {

/// The generic rules and this folder's, compiled by the build.
const Library& library();

const Backend& backend();

} // namespace egc::x86
