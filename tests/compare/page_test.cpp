#include "bench/output/formats.h"
#include "tests/compare/support.h"

#include <fmt/core.h>

#include <unistd.h>

using namespace egc::bench;
using namespace egc::test;

namespace {

/// Of each five functions, egc wins two, ties one, loses one and crashes on one. driver.js relies on these.
Report large_report() {
  const auto result = [](double instructions, const std::string& listing) {
    return Result{.figures = {{Figure::Instructions, instructions}, {Figure::Bytes, 32}}, .listing = listing};
  };
  Report report{.compilers = {{"egc", true}, {"llc"}, {"other <llc>"}}};
  for (const char* target : {"tahiti", "penryn"}) {
    Unit& unit = report.units.emplace_back(Unit{"a.ll", "hash-of-a", target, {}, "", {{}, {}, {}}});
    for (unsigned i = 0; i < 2500; ++i) {
      const Result own =
          i % 5 == 4 ? Result{Status::Crashed, {"the cause"}} : result(std::array{2, 2, 8, 16}[i % 5], "own");
      unit.functions.push_back(
          {fmt::format("{}_{}", target, i), "define", {own, result(8, "theirs"), result(1, "third")}});
    }
  }
  Function& odd = report.units[1].functions[3];
  odd.name = "</script><img src=x onerror='window.ran=1'><!--";
  odd.ir = odd.results[1].listing = "<b>&amp;</b>";
  odd.results[0].figures[Figure::Instructions] = 800;
  odd.results[0].rules = {"rare_rule file.egr:7"};
  report.units.push_back({"b.ll", "hash-of-b", "", {}, "is no IR", {{}, {}, {}}});
  return report;
}

} // namespace

TEST_CASE("the page works in a browser") {
  const TempDirectory folder;
  const std::string driver = read_file(EGC_SOURCE_DIR "/tests/compare/driver.js");
  const std::string page =
      folder.write("page.html", html_report(large_report(), Figure::Instructions) + "<script>" + driver + "</script>");
  // The browser gets no bus and no host names: the page needs neither.
  Flags command{"env",
                "DBUS_SYSTEM_BUS_ADDRESS=disabled:",
                "DBUS_SESSION_BUS_ADDRESS=disabled:",
                "chromium",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + folder.path("profile"),
                "--dump-dom",
                "file://" + page};
  if (geteuid() == 0) command.emplace_back("--no-sandbox"); // Chromium refuses root otherwise.
  const ProcessResult browser = run_process(command, "", 120);
  CHECK_MESSAGE(has(browser.output, "<body>All checks passed</body>"), browser.output.substr(0, 2000), browser.errors);
}
