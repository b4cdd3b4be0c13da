#include "isel/explain/coverage.h"

#include "isel/explain/provenance.h"

namespace egc {

Coverage::Key Coverage::key_of(const Library& library, const Declared& declared) {
  return {library[library.files[declared.file].path], declared.offset, declared.name};
}

void Coverage::add_library(const Library& library) {
  if (!libraries_.insert(&library).second) return;
  for (const auto& [declared, variants] : list_rules(library))
    rows_.emplace(key_of(library, declared), Row{declared.name, line_of(library, declared), library[variants][0].kind});
}

void Coverage::add(const Selection& selection) {
  const Library& library = selection.graph.library;
  add_library(library);
  for (const auto& [rule, work] : selection.trace.work)
    rows_.at(key_of(library, {library, library.rules[rule]})).work += work;
  if (selection.cover == nullptr) return;
  // An instruction with no pattern of its own is no rule.
  for (const Declared& declared : Provenance(selection).selected())
    if (const auto row = rows_.find(key_of(library, declared)); row != rows_.end()) ++row->second.selected;
}

std::vector<Coverage::Row> Coverage::rows() const {
  std::vector<Row> rows;
  llvm::append_range(rows, llvm::make_second_range(rows_));
  return rows;
}

} // namespace egc
