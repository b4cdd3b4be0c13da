#pragma once

#include "isel/explain/catalogue.h"
#include "isel/explain/selection.h"

#include <map>
#include <set>

namespace egc {

/// What each rule did over many functions, of any targets. The libraries must outlive it.
class Coverage {
public:
  struct Row {
    std::string_view name;
    std::string place;
    RuleKind kind;
    Trace::Work work;
    std::uint64_t selected = 0; // In how many functions.
  };

  /// Gives each of its rules a row. A generic rule has one for all targets.
  void add_library(const Library& library);
  void add(const Selection& selection);

  /// In the order of the files.
  std::vector<Row> rows() const;

private:
  using Key = std::tuple<std::string_view, std::uint32_t, std::string_view>;
  static Key key_of(const Library& library, const Declared& declared);

  std::set<const Library*> libraries_;
  std::map<Key, Row> rows_;
};

} // namespace egc
