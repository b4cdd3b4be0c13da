#pragma once

#include "isel/target.h"

namespace egc::evergreen {

/// The generic rules and this folder's, compiled by the build.
const Library& library();

const Backend& backend();

} // namespace egc::evergreen
