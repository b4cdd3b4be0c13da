#pragma once

#include "isel/explain/provenance.h"

namespace egc {

/// One function's assembly, with each note's mark replaced by comments that explain its instruction.
std::string explain_assembly(const Selection& selection, const Provenance& provenance, std::string_view assembly);

} // namespace egc
