#include "bench/blocks.h"
#include "bench/output/formats.h"
#include "core/error.h"
#include "tests/compare/support.h"
#include "tests/support/utf16.h"
#include "verify/run/apart.h"

#include <csignal>

using namespace egc::bench;
using namespace egc::test;

namespace {

/// Never change this file: users have reports like it.
const std::string stored = EGC_SOURCE_DIR "/tests/compare/format-1.json";

} // namespace

TEST_CASE("a report of format 1 opens whole, and renders in every format") {
  const Report report = read_report(stored);
  CHECK(to_json(report) == read_file(stored));
  const Tally tally = summarize(report).at(0).tallies.at(Figure::Instructions);
  CHECK(tally.geometric_mean.value() == doctest::Approx(0.5));
  CHECK(std::tuple(tally.wins, tally.ties, tally.losses) == std::tuple(1, 1, 1));

  const TempDirectory folder;
  const ProcessResult result = compare({stored, "--csv", folder.path("csv"), "--latex", folder.path("tex"), "--svg",
                                        folder.path("svg"), "--html", folder.path("html")});
  REQUIRE(result.status == 0);
  CHECK(has(result.output, "no result after 60 s"));
  CHECK(has(read_file(folder.path("csv")), ",penryn,'=cmd(),egc,compiled,1,"));
  CHECK(has(read_file(folder.path("tex")), "penryn & llc \\& \\textless{}b\\textgreater{} & 3 & 0.500 &"));
  CHECK(has(read_file(folder.path("svg")), "llc &amp; &lt;b&gt;"));
  CHECK(has(read_file(folder.path("html")), "llc & \\u003cb>"));
}

TEST_CASE("what is no report is refused with the cause") {
  const auto complaint = [](const char* text) -> std::string {
    try {
      from_json<Report>(text);
    } catch (const egc::Error& error) {
      return error.what();
    }
    return "";
  };
  CHECK(has(complaint("{\"format\":1"), "invalid JSON"));
  CHECK(has(complaint("[]"), "not a report"));
  CHECK(has(complaint("{\"format\":2}"), "later release"));
  CHECK(has(complaint(R"({"format":1,"units":[{"file":3}]})"), "'file'"));
  CHECK(has(complaint(R"({"format":1,"compilers":[{},{}],"units":[{"functions":[{"name":"f"}]}]})"), "each compiler"));
  CHECK(complaint(R"({"format":1,"compilers":[{},{}],"newer":0})").empty());
}

TEST_CASE("a report opens however it was saved") {
  const TempDirectory folder;
  const std::string text = read_file(stored), expected = compare({stored}).output;
  CHECK(compare({folder.write("A.JSON", "\xef\xbb\xbf" + text + "\r\n")}).output == expected);
  CHECK(compare({folder.write("b.json", utf16(text))}).output == expected);
}

TEST_CASE("cells stay text") {
  const Table table{{"a", "b"}, {{"@SUM(1)", "say \"x\", y"}, {" -1", "\\input{x}_%\x1b"}}};
  CHECK(table.csv() == "a,b\r\n'@SUM(1),\"say \"\"x\"\", y\"\r\n' -1,\\input{x}_%\x1b\r\n");
  CHECK(has(table.latex(), "\\textbackslash{}input\\{x\\}\\_\\%"));
  CHECK_FALSE(has(table.text(), "\x1b"));
}

TEST_CASE("only a block's own lines are rewritten") {
  std::string page = "Text\n<!-- bench a -->\nold\n<!-- end -->\n<!-- bench ab -->\nother\n<!-- end -->\n";
  CHECK(replace_block(page, "a", "new\n"));
  CHECK(page == "Text\n<!-- bench a -->\nnew\n\n<!-- end -->\n<!-- bench ab -->\nother\n<!-- end -->\n");
  CHECK_FALSE(replace_block(page, "b", "new\n"));
  page = "\n<!-- bench a -->\nprose\n<!-- bench b -->\n<!-- end -->\n";
  CHECK_THROWS(replace_block(page, "a", "new\n"));
}

TEST_CASE("work goes on after a piece of it dies") {
  const auto attempts = egc::run::each_apart(9, {.jobs = 2}, [](std::size_t piece) {
    if (piece % 3 == 0) raise(SIGKILL);
    if (piece % 3 == 1) throw egc::Error("refused");
    return std::to_string(piece);
  });
  for (std::size_t piece = 0; piece < 9; ++piece) {
    CHECK(attempts.at(piece).has_returned == (piece % 3 == 2));
    CHECK(attempts[piece].report ==
          std::array<std::string, 3>{"Killed: the process ended", "refused", std::to_string(piece)}[piece % 3]);
  }
}
