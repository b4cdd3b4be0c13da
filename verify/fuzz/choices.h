#pragma once

#include "verify/run/random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

namespace egc::fuzz {

/// Every decision that made one program. A smaller number is a simpler choice, and any tape gives a valid program, so
/// shrinking needs to know nothing of programs.
struct Tape {
  struct Span {
    std::size_t begin, end;
  };
  std::vector<unsigned> choices;
  std::vector<Span> spans; // The choices of each part, outer parts first.
};

/// Makes decisions, at random or from a tape, and records them.
class Choices {
public:
  explicit Choices(std::uint64_t seed) : random_(seed) {}
  /// After the last of these, every choice is 0.
  explicit Choices(std::vector<unsigned> replayed) : replayed_(std::move(replayed)) {}

  unsigned below(unsigned limit);
  bool percent(unsigned chance) { return below(100) >= 100 - chance; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }
  /// Calls `make`, and marks its choices as one part.
  template <class Make>
  auto part(const Make& make) {
    const std::size_t span = tape.spans.size();
    tape.spans.push_back({tape.choices.size(), 0});
    auto result = make();
    tape.spans[span].end = tape.choices.size();
    return result;
  }

  Tape tape;

private:
  std::optional<run::Random> random_;
  std::vector<unsigned> replayed_;
};

/// The simplest tape found, in at most `budget` calls, that still fails. `fails` makes a program and tries it.
Tape shrink(Tape failing, llvm::function_ref<bool(Choices&)> fails, unsigned budget);

} // namespace egc::fuzz
