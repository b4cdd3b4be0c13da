#pragma once

#include "rules/language/lexer.h"

namespace egc::language {

/// Takes the templates out of the files' tokens, and replaces each use by what it stands for. Gives their names.
std::vector<std::string_view> expand_templates(std::span<Tokens> files, TextPool& texts, Diagnostics& diagnostics);

} // namespace egc::language
