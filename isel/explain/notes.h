#pragma once

// The values of MachineInstruction::note, and how they travel through a target's printer.

#include <cstdint>
#include <string>

namespace egc {

enum Note : std::uint32_t {
  no_note,
  move_note,
  spill_note,
  reload_note,
  added_note,      // Of an instruction made after extraction.
  first_slot_note, // From here up, for each slot of the cover.
};

/// It stands on both sides of a note's number. No other text of a function can hold a control character.
constexpr char note_mark = '\1';

/// Marks the line that is being printed, or has just been, for a comment.
inline void mark_line(std::uint32_t note, std::string& out) {
  if (note != no_note)
    out.insert(out.size() - (out.ends_with('\n') ? 1 : 0), note_mark + std::to_string(note) + note_mark);
}

} // namespace egc
