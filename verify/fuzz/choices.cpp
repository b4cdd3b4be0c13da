#include "verify/fuzz/choices.h"

#include <numeric>

namespace egc::fuzz {

namespace {

class Shrinker {
public:
  Shrinker(Tape failing, llvm::function_ref<bool(Choices&)> fails, unsigned budget)
      : best_(std::move(failing)), fails_(fails), budget_(budget) {}

  Tape run() && {
    // Dropping parts gains most for each attempt, so single choices wait until that is done.
    for (bool lowers = false; budget_ > 0;) {
      improved_ = false;
      for (std::vector<Path> paths{{}}; !paths.empty();) paths = shrink_level(paths, lowers);
      if (!improved_ && std::exchange(lowers, true)) break;
    }
    return std::move(best_);
  }

private:
  using Path = std::vector<unsigned>;

  /// An empty tape, if an earlier edit has removed it.
  Tape& find(Tape& root, const Path& path) {
    Tape* tape = &root;
    for (const unsigned index : path) {
      if (index >= tape->parts.size()) return nowhere_ = {};
      tape = &tape->parts[index];
    }
    return *tape;
  }

  bool attempt(const Path& path, llvm::function_ref<void(Tape&)> edit) {
    Tape candidate = best_;
    edit(find(candidate, path));
    if (budget_ == 0 || candidate.weight() >= best_.weight()) return false;
    --budget_;
    Choices choices(std::move(candidate));
    if (!fails_(choices) || choices.tape.weight() >= best_.weight()) return false;
    best_ = std::move(choices.tape);
    return improved_ = true;
  }

  /// Gives the paths of the next level down.
  std::vector<Path> shrink_level(const std::vector<Path>& paths, bool lowers) {
    std::vector<Path> below;
    for (const Path& path : paths) {
      for (unsigned i = 0; i < find(best_, path).parts.size(); ++i) {
        // A part that only stops a list, or makes a leaf, has nothing to lose.
        if (find(best_, path).parts[i].choices.size() <= 1 && find(best_, path).parts[i].parts.empty()) continue;
        if (attempt(path, [&](Tape& tape) { tape.parts[i] = {}; })) continue;
        if (attempt(path, [&](Tape& tape) { tape.parts.erase(tape.parts.begin() + i); }))
          --i;
        else if (!path.empty() && attempt(path, [&](Tape& tape) { tape = Tape(tape.parts[i]); }))
          break;
      }
      for (unsigned i = 0; (lowers || path.empty()) && i < find(best_, path).choices.size(); ++i)
        if (!attempt(path, [&](Tape& tape) { tape.choices[i] = 0; }) && lowers)
          attempt(path, [&](Tape& tape) { tape.choices[i] /= 2; });
      for (unsigned i = 0; i < find(best_, path).parts.size(); ++i) below.emplace_back(path).push_back(i);
    }
    return below;
  }

  Tape best_, nowhere_;
  llvm::function_ref<bool(Choices&)> fails_;
  unsigned budget_;
  bool improved_ = false;
};

} // namespace

std::pair<std::size_t, std::uint64_t> Tape::weight() const {
  std::pair total(choices.size(), std::accumulate(choices.begin(), choices.end(), std::uint64_t(0)));
  for (const Tape& part : parts) {
    const auto [count, sum] = part.weight();
    total = {total.first + count, total.second + sum};
  }
  return total;
}

unsigned Choices::below(unsigned limit) {
  const std::size_t position = tape.choices.size();
  const unsigned replayed = position < replayed_.choices.size() ? replayed_.choices[position] % limit : 0;
  return tape.choices.emplace_back(random_ ? random_->below(limit) : replayed);
}

void Choices::list(unsigned limit, unsigned chance, llvm::function_ref<void()> make) {
  unsigned next_chance = 90;
  auto item = [&] {
    if (!percent(std::exchange(next_chance, chance))) return false;
    make();
    return true;
  };
  part([&] {
    while (tape.parts.size() < limit && part(item)) continue;
    return true;
  });
}

Tape shrink(Tape failing, llvm::function_ref<bool(Choices&)> fails, unsigned budget) {
  return Shrinker(std::move(failing), fails, budget).run();
}

} // namespace egc::fuzz
