#pragma once

#include "verify/run/assembly_text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace egc::x86::simulator {

/// An entry of a jump table: the address of a label or, in 4 bytes, its distance from the table.
struct TableEntry {
  std::size_t offset;
  unsigned bytes;
  llvm::StringRef label;
};

/// Read-only data, from its label to the next.
struct Constant {
  llvm::ArrayRef<std::uint8_t> bytes;
  unsigned alignment = 1;
  std::vector<TableEntry> entries;
};

/// The statements and constants of AT&T assembly text, by label. The text must outlive it.
class Listing {
public:
  explicit Listing(llvm::StringRef assembly);

  /// From the label to the end of its section, without comments, labels, and directives that emit nothing.
  llvm::ArrayRef<llvm::StringRef> code(llvm::StringRef label) const;
  bool has_constant(llvm::StringRef label) const;
  Constant constant(llvm::StringRef label) const;
  /// The simulator takes a label of code to lie this far from each table that lists it.
  std::int64_t distance_from_table(llvm::StringRef label) const { return (1 << 28) + code(label).size(); }

private:
  struct Section {
    bool is_constant = false;
    std::vector<llvm::StringRef> statements; // In a constant section, those that could not be read as data.
    std::vector<std::uint8_t> bytes;
    std::vector<std::size_t> label_offsets;
    llvm::StringRef last_label;
    std::vector<TableEntry> entries;
    unsigned alignment = 1;

    bool add_data(llvm::StringRef directive, llvm::StringRef operands);
    bool add_entry(llvm::StringRef directive, llvm::StringRef operands);
  };
  struct Label {
    const Section* section;
    std::size_t statement, offset;
  };

  void add(llvm::StringRef statement);
  void enter(llvm::StringRef section);

  llvm::StringMap<Section> sections_;
  llvm::StringMap<Label> labels_;
  Section* current_ = nullptr;
  llvm::StringRef obstacle_; // A statement that may change how any other is read.
};

using run::take_number, run::take_symbol;

} // namespace egc::x86::simulator
