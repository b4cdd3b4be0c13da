#include "verify/fuzz/fuzz.h"

#include <doctest/doctest.h>

#include <algorithm>

using namespace egc;

TEST_CASE("random programs run correctly on every CPU") {
  unsigned seed = 0, compared = 0;
  for (const TargetOptions& cpu : fuzz::all_cpus())
    for (unsigned i = 0; i < 100; ++i) {
      fuzz::Choices choices(++seed);
      const std::string ir = fuzz::generate_function("f", fuzz::vocabulary_for(cpu), choices);
      const std::string failure = fuzz::try_program(ir, cpu, 4);
      compared += failure != fuzz::no_trial;
      CHECK_MESSAGE((failure.empty() || failure == fuzz::no_trial), "./dev fuzz --cpu=", cpu.cpu, " --seed=", seed,
                    " --count=1");
    }
  CHECK(compared > seed * 0.95);
}

TEST_CASE("shrinking leaves little but what fails") {
  auto generate = [](fuzz::Choices& choices) { return fuzz::generate_function("f", {}, choices); };
  auto lines = [](const std::string& text) { return std::ranges::count(text, '\n'); };
  auto multiplies = [&](fuzz::Choices& choices) { return generate(choices).find("= mul ") != std::string::npos; };
  for (unsigned seed = 1, shrunk = 0; shrunk < 5; ++seed) {
    fuzz::Choices choices(seed);
    if (!multiplies(choices) || choices.tape.weight().first < 100) continue;
    fuzz::Choices smallest(fuzz::shrink(choices.tape, multiplies, 2000));
    const std::string text = generate(smallest);
    CHECK(text.find("= mul ") != std::string::npos);
    CHECK_MESSAGE(lines(text) <= 7, text);
    ++shrunk;
  }
}
