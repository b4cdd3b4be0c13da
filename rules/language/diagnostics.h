#pragma once

#include "core/error.h"
#include "rules/compile.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc::language {

/// A place in a file, and the use of a template or `def` through which it was reached.
struct Site {
  SourcePlace place;
  std::uint32_t use = 0; // From Diagnostics::add_use; 0 for none.
};

/// Ends the work on one declaration. One with no message follows from another that was already reported.
struct Fault {
  Site site;
  std::string message;
};

template <class... Args>
[[noreturn]] void fail(Site site, fmt::format_string<Args...> format, Args&&... args) {
  throw Fault{site, fmt::format(format, std::forward<Args>(args)...)};
}

/// Gathers the faults of one run, so that they are all shown together.
class Diagnostics {
public:
  explicit Diagnostics(std::span<const RuleSource> sources) : sources_(sources) {}

  std::uint32_t add_use(std::string_view name, Site site);
  /// Where the first of the uses that lead to `site` is written.
  SourcePlace outermost(Site site) const;
  /// "FILE:LINE:COLUMN"
  std::string describe(SourcePlace place) const;

  void report(const Fault& fault);
  std::size_t count() const { return faults_.size(); }
  /// Whether further faults would not be shown.
  bool is_full() const;
  /// Reports the Fault that `work` throws, or its Error as one at `site`. Says whether it threw neither.
  bool attempt(Site site, llvm::function_ref<void()> work);
  /// Throws a RuleError that shows everything reported, if anything was.
  void finish() const;

private:
  struct Use {
    std::string_view name;
    Site site;
  };
  std::string show(SourcePlace place, std::string_view severity, std::string_view message) const;

  std::span<const RuleSource> sources_;
  std::vector<Use> uses_{1};
  std::vector<Fault> faults_;
};

} // namespace egc::language
