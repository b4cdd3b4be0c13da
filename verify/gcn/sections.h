#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace egc::gcn::simulator {

/// What an assembly text defines, each by its symbol as the text spells it.
struct Sections {
  struct Code {
    std::vector<std::string> lines;
    llvm::StringMap<unsigned> labels; // The line that follows each.
  };

  struct Object {
    /// The address of a symbol is added to these bytes.
    struct Relocation {
      std::size_t offset;
      unsigned bytes;
      std::string symbol;
    };
    std::vector<std::uint8_t> bytes;
    std::vector<Relocation> relocations;
    std::string unread; // A line of it that could not be read. That matters only if a kernel uses it.
    bool is_read_only = false;
    bool is_local = false; // It is in the LDS, and has only a size.
  };

  explicit Sections(std::string_view assembly);

  llvm::StringMap<Code> functions;
  llvm::StringMap<Object> objects;
};

} // namespace egc::gcn::simulator
