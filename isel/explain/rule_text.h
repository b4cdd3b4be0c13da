#pragma once

// Rules as their authors read them, from the text that a library keeps.

#include "rules/library.h"

namespace egc {

/// The declaration at a place, with the comment above it. For a template's use, the templates follow.
std::string declaration_text(const Library& library, SourcePlace place);
/// Where the files declare a name in the open, as anything but a rule.
std::vector<SourcePlace> find_declarations(const Library& library, std::string_view name);
/// "FILE:LINE:COLUMN: note: MESSAGE", then the line and a caret.
std::string note_at(const Library& library, SourcePlace place, std::string_view message);

} // namespace egc
