#pragma once

#include "verify/run/random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

namespace egc::fuzz {

/// Every decision that made one program. A smaller number is a simpler choice, and any tape gives a valid program, so
/// shrinking needs to know nothing of programs. Each part has a tape of its own, so a change in it moves no other's.
struct Tape {
  std::vector<unsigned> choices;
  std::vector<Tape> parts;

  /// The number of choices, then their sum.
  std::pair<std::size_t, std::uint64_t> weight() const;
};

/// Makes decisions, at random or from a tape, and records them.
class Choices {
public:
  explicit Choices(std::uint64_t seed) : random_(seed) {}
  /// Every choice that the tape lacks is 0.
  explicit Choices(Tape replayed) : replayed_(std::move(replayed)) {}

  unsigned below(unsigned limit);
  bool percent(unsigned chance) { return below(100) >= 100 - chance; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }
  /// Calls `make`, and keeps its choices as one part.
  template <class Make>
  auto part(const Make& make) {
    const std::size_t index = tape.parts.size();
    Tape inner = index < replayed_.parts.size() ? std::move(replayed_.parts[index]) : Tape();
    Tape outer = std::exchange(tape, {}), outer_replayed = std::exchange(replayed_, std::move(inner));
    auto result = make();
    outer.parts.push_back(std::move(tape));
    tape = std::move(outer);
    replayed_ = std::move(outer_replayed);
    return result;
  }

  /// Calls `make` up to `limit` times, each as a part: mostly once, and then again with the given chance.
  void list(unsigned limit, unsigned chance, llvm::function_ref<void()> make);

  Tape tape;

private:
  std::optional<run::Random> random_;
  Tape replayed_;
};

/// The simplest tape found, in at most `budget` calls, that still fails. `fails` makes a program and tries it.
Tape shrink(Tape failing, llvm::function_ref<bool(Choices&)> fails, unsigned budget);

} // namespace egc::fuzz
