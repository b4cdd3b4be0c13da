#pragma once

#include "rules/language/elaborator.h"
#include "rules/language/scope_writer.h"

namespace egc::language {

/// The locations, immediates and fixed register of a list of places.
OperandForm resolve_places(Program& program, std::span<const PlaceSyntax> places, unsigned depth = 0);

Range<Form> compile_forms(Graph& graph, Elaborator& elaborator, ScopeWriter& writer, const Declaration& instruction,
                          Opcode code);

} // namespace egc::language
