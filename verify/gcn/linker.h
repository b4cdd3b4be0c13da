#pragma once

#include "verify/gcn/sections.h"
#include "verify/run/simulator.h"
#include "verify/run/variables.h"

namespace egc::gcn::simulator {

/// What `s_getpc_b64` gives, wherever it stands.
constexpr std::uint64_t program_counter = run::system_address + 0xf00000;

/// Gives addresses to the symbols that one kernel uses. A variable that the IR knows has the interpreter's.
class Linker {
public:
  Linker(const Sections& sections, const ir::Function& kernel, unsigned lds_bytes);

  /// A line with a number for its reference to a symbol, if it has one. It must be given the lines in order.
  std::string resolve(llvm::StringRef line);

  std::vector<run::Buffer> data; // The objects reached so far.
  unsigned lds_bytes;            // With the local symbols among them.

private:
  std::uint64_t address(llvm::StringRef symbol);
  std::uint64_t table_entry(llvm::StringRef symbol);
  std::uint64_t reserve(std::size_t bytes);

  const Sections& sections_;
  run::Variables variables_;
  llvm::StringMap<std::uint64_t> addresses_, table_entries_;
  std::uint64_t next_address_;
  unsigned distance_ = 0; // In bytes, from the last s_getpc_b64's result to the line.
};

} // namespace egc::gcn::simulator
