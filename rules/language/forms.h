#pragma once

#include "rules/language/elaborator.h"
#include "rules/language/scope_writer.h"

namespace egc::language {

/// The locations, immediates and fixed register of a list of places.
OperandForm resolve_places(Program& program, std::span<const PlaceSyntax> places, unsigned depth = 0);

Range<Form> compile_forms(Graph& graph, Elaborator& elaborator, ScopeWriter& writer, const Declaration& instruction,
                          Opcode code);

/// A modifier is known by its places: its result, or else its first input, can only be a wire.
Operation::Modifies modified_operand(std::span<const OperandForm> inputs, std::span<const OperandForm> results);

} // namespace egc::language
