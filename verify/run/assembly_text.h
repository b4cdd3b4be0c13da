#pragma once

// The syntax that the targets' assemblers share.

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <vector>

namespace egc::run {

/// Of the quoted string that the text starts with.
std::size_t quoted_length(llvm::StringRef text);
/// It is trimmed too.
llvm::StringRef without_comment(llvm::StringRef line, char sign);
/// The size of each operand of a directive such as `.long`; otherwise 0.
unsigned bytes_of_datum(llvm::StringRef directive);
/// Takes a symbol, quoted or not, off the front of the text. It is empty if there is none.
llvm::StringRef take_symbol(llvm::StringRef& text);
/// Likewise a label, with its colon and the space after it. It gives the symbol.
llvm::StringRef take_label(llvm::StringRef& text);
/// Likewise a signed or unsigned 64-bit number.
std::optional<std::int64_t> take_number(llvm::StringRef& text);

/// Whether a directive only describes a symbol or the source.
bool emits_nothing(llvm::StringRef directive);
/// Whether it may change what any other line means, as a macro or a condition does.
bool changes_reading(llvm::StringRef directive);
/// Appends what a directive emits, if that is a string, numbers or a fill. Otherwise it gives false.
bool add_data(llvm::StringRef directive, llvm::StringRef operands, std::vector<std::uint8_t>& bytes);

} // namespace egc::run
