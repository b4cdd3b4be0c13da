#include "rules/compile.h"
#include "tests/support/process.h"
#include "tests/support/text.h"
#include "verify/prove/claim.h"
#include "verify/prove/prover.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

#include <atomic>
#include <filesystem>
#include <thread>

namespace egc::prove {
namespace {

using test::has;

std::vector<Outcome> prove_text(const std::string& text, const Options& options, const std::string& path = "a.egr") {
  Prover prover(options);
  prover.add_library(Library::own(compile_rules({{{path, text}}})));
  return prover.run();
}

/// What the comments `; NAME fails: TEXT` expect.
std::map<std::string, std::string> expected_failures(llvm::StringRef text) {
  std::map<std::string, std::string> expected;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("; ") && line.contains(" fails: ")) expected.emplace(line.split(" fails: "));
  return expected;
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) paths.push_back(entry.path());
  return paths;
}

TEST_CASE("each wrong rule fails for its stated reason, and the right ones beside it are proved") {
  const auto paths = files_in(EGC_SOURCE_DIR "/tests/prove/wrong");
  REQUIRE(!paths.empty());
  for (const std::string& path : paths) {
    const std::string text = test::read_file(path);
    auto expected = expected_failures(text);
    CHECK(!expected.empty());
    for (const Outcome& outcome : prove_text(text, {.cache_folder = ""}, path)) {
      INFO(outcome.place, ": ", outcome.name, ": ", outcome.verdict.reason);
      const auto failure = expected.extract(outcome.name);
      CHECK(outcome.verdict.status == (failure ? Status::Failed : Status::Proved));
      if (failure) CHECK(has(outcome.verdict.reason, failure.mapped()));
      CHECK(outcome.failure.is_replayed.value_or(true));
    }
    CHECK_MESSAGE(expected.empty(), path, " expects a failure of something that it does not declare");
  }
}

TEST_CASE("past the solver's budget, few inputs are all run and many are a failure") {
  auto verdict = [](const std::string& type, const std::string& replacement) {
    const std::string rule = "rule r cttz " + type + " %x => " + replacement;
    return prove_text(rule, {.cache_folder = "", .budget = 1}).at(0).verdict;
  };
  const std::string by_counting = "ctpop (and (xor %x, -1), (add %x, -1))";
  CHECK(verdict("i12", by_counting).status == Status::Exhaustive);
  CHECK(has(verdict("i12", "select (icmp eq %x, -1), 1, (" + by_counting + ")").reason, "%x = i12 0xfff"));
  CHECK(verdict("i64", by_counting).status == Status::Failed);
  CHECK(has(verdict("i64", by_counting).reason, "ran out of budget"));
}

TEST_CASE("running every input does not pass a rule that holds only where an estimate is nearest") {
  const char* rule = "rule r icmp ult ((estimate i16 %a, 4) - %a + 8), 17 => 1";
  for (const unsigned budget : {1U, default_budget})
    CHECK(prove_text(rule, {.cache_folder = "", .budget = budget}).at(0).failure.is_replayed == true);
}

TEST_CASE("past the solver's budget, running finds a counterexample that can be replayed") {
  for (const auto& [rule, budget] : std::initializer_list<std::pair<const char*, unsigned>>{
           {"rule r udiv i64 (mul i64 %x, %y), %y => %x", 1},
           {"rule r cttz i64 %x => ctpop (xor %x, (add %x, -1))", 1},
           {"rule r udiv i64 %x, #c => lshr %x, (cttz #c) if #c & 1 == 0, #c > 5", 1},
           {"rule r srem i64 %x, %y => urem %x, %y if known_signs(%x) < 4, known_signs(%y) < 4", 1},
           {"rule r fdiv double (fmul double %x, %y), %y => fmul (fdiv %x, %y), %y", 1},
           {"rule r<W: 32|64> cttz iW %x => (ctpop (and (xor %x, -1), (add %x, -1))) + (W == 64)", 1},
           {"rule r frem float %x, %y => frem %y, %x", default_budget},
           {"rule r anyext (udiv i32 (mul i32 %x, %y), %y) to i64 ~> zext %x to i64", 100'000}}) {
    const Outcome outcome = prove_text(rule, {.cache_folder = "", .budget = budget}).at(0);
    CHECK_MESSAGE(outcome.failure.is_replayed == true, rule, ": ", outcome.verdict.reason);
  }
}

TEST_CASE("a guard that the solver gave up on is not remembered as one that never holds") {
  const test::TempDirectory folder;
  const auto verdict = [&](unsigned budget) {
    const char* rule = "rule r add i16 %x, #c => add %x, #c if #c * #c == 1234 * 1234";
    return prove_text(rule, {.cache_folder = folder.path("cache"), .budget = budget}).at(0).verdict;
  };
  CHECK(has(verdict(1).reason, "ran out of budget on whether any input passes"));
  CHECK(verdict(default_budget).status == Status::Proved);
}

TEST_CASE("an exception on one of the prover's threads reaches its caller") {
  Prover prover({.cache_folder = ""});
  prover.add_library(Library::own(compile_rules({{{"a.egr", "rule r add i8 %x, 0 => %x"}}})));
  CHECK_THROWS_AS(prover.run([](const Outcome&, std::size_t) { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST_CASE("a claim past the limits is refused before the solver sees it") {
  const auto reason = [](const std::string& text) {
    return prove_text(text, {.cache_folder = "", .only = "large"}).at(0).verdict.reason;
  };
  for (const char* first : {"add %x, 1", "%x"}) {
    std::string doubling = fmt::format("op o0(i32 %x) -> i32 = {}\n", first);
    for (unsigned i = 0; i < 40; ++i) doubling += fmt::format("op o{0}(i32 %x) -> i32 = o{1} (o{1} %x)\n", i + 1, i);
    CHECK(reason(doubling + "rule large add i32 %x, 0 => o40 %x").starts_with("with its ops expanded"));
  }
  CHECK(has(reason("rule large udiv i16384 %x, %y => udiv (sub %x, (urem %x, %y)), %y"), "more than 512 bits"));
}

TEST_CASE("an entry that is cut short, or that others are writing, is whole or absent") {
  const test::TempDirectory folder;
  const ProofCache cache(folder.path(""));
  const std::string key = ProofCache::key("a statement"), name = "llvmcache-" + key;
  cache.record(key, Status::Assumed);
  const std::string whole = test::read_file(folder.path(name));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    folder.write(name, whole.substr(0, size));
    CHECK(!cache.find(key));
  }

  cache.record(key, Status::Assumed);
  std::atomic<unsigned> misread = 0;
  auto work = [&] {
    for (unsigned i = 0; i < 100; ++i) {
      cache.record(key, Status::Assumed);
      misread += cache.find(key) != Status::Assumed;
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  CHECK(misread == 0);
}

TEST_CASE("the cache follows what a rule depends on") {
  const test::TempDirectory folder;
  Options options{.cache_folder = folder.path("cache"), .only = "doubling"};
  auto rules = [](const std::string& meaning, const std::string& widths = "8|16") {
    return "op twice<W: 8|16|32>(iW %x) -> iW = " + meaning + "\nrule doubling<W: " + widths +
           "> shl iW %x, 1 => twice %x";
  };
  const std::string right = rules("add %x, %x");
  auto prove = [&](const std::string& text) { return prove_text(text, options).at(0); };
  REQUIRE(!prove(right).is_cached);
  CHECK(prove(right).is_cached);
  CHECK(prove(right).verdict.status == Status::Proved);

  SUBCASE("a change of place keeps the proof") {
    CHECK(prove_text("; moved\n" + right, options, "b.egr").at(0).is_cached);
  }
  SUBCASE("a change to an operation's meaning does not") {
    CHECK(!prove(rules("mul %x, 2")).is_cached);
    CHECK(prove(rules("sub %x, %x")).verdict.status == Status::Failed);
  }
  SUBCASE("a change to the types does not") {
    CHECK(prove(rules("add %x, %x", "8|64")).verdict.status == Status::Failed);
  }
  SUBCASE("a failure is not kept") {
    prove(rules("sub %x, %x"));
    CHECK(!prove(rules("sub %x, %x")).is_cached);
  }
  SUBCASE("a cold run proves again") {
    options.cold = true;
    CHECK(!prove(right).is_cached);
  }
  SUBCASE("a damaged entry is replaced") {
    for (const std::string& path : files_in(options.cache_folder))
      folder.write("cache" + path.substr(path.rfind('/')), "proved\n");
    CHECK(!prove(right).is_cached);
    CHECK(prove(right).is_cached);
  }
  SUBCASE("no damage passes a wrong rule") {
    const std::string wrong = rules("sub %x, %x");
    const Library library = Library::own(compile_rules({{{"a.egr", wrong}}}));
    const std::string name =
        "cache/llvmcache-" + ProofCache::key(rule_claim(library, library.rules.back()).fingerprint());
    std::vector<std::string> contents{"", std::string(33, '\0'), "proved\n"};
    for (const std::string& path : files_in(options.cache_folder)) contents.push_back(test::read_file(path));
    for (const std::string& content : contents) {
      folder.write(name, content);
      CHECK(prove(wrong).verdict.status == Status::Failed);
    }
    // The name is the one that the prover looks for.
    ProofCache(options.cache_folder).record(name.substr(name.find('-') + 1), Status::Proved);
    CHECK(prove(wrong).is_cached);
  }
  SUBCASE("a folder that cannot be made only costs time") {
    options.cache_folder = folder.write("file", "") + "/cache";
    CHECK(prove(right).verdict.status == Status::Proved);
  }
}

} // namespace
} // namespace egc::prove
