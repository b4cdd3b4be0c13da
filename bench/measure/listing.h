#pragma once

// Cuts any compiler's assembly into functions.

#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace egc::bench {

struct Listing {
  /// Labels, indented instructions, and then the constants and jump tables that they name. It has no comments.
  std::string text;
  unsigned constant_bytes = 0;
  unsigned marked_spills = 0; // Instructions that llc's comments call spills.
};

/// By symbol, without quotes.
llvm::StringMap<Listing> split_assembly(llvm::StringRef assembly, char comment_sign);

/// One instruction of a listing.
struct Statement {
  explicit Statement(llvm::StringRef line);
  llvm::StringRef text, mnemonic, operands;
  bool is_in_clause; // On Evergreen, it is no control-flow instruction.
};

std::vector<Statement> statements_in(llvm::StringRef listing);

/// Whether control can come back to an instruction, other than through a jump table.
bool has_loop(llvm::StringRef listing);

} // namespace egc::bench
