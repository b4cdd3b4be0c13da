#pragma once

#include "core/ir/function.h"

namespace egc::x86 {

/// An ELF section, as `.section` takes it.
struct Section {
  std::string name;
  std::string_view flags, type = "progbits";
  unsigned entry_bytes = 0; // Where the linker merges equal entries.

  /// The operands of the directive, for a definition with this group and retention.
  std::string operands(const ir::Placement& placement) const;
};

Section section_of(const ir::Function& function);
/// That of a function's tables, which the linker drops with it.
std::string table_section_of(const ir::Function& function);
/// A section that the module names must be writable for all its variables if it is for one.
Section section_of(const ir::Symbol& variable, const ir::Data& data, bool is_written);

/// Whether the program or its loader writes a variable.
bool is_written(const ir::Symbol& variable, const ir::Data& data);

} // namespace egc::x86
