#include "bench/tools/suites.h"

#include "bench/inputs.h"
#include "bench/tools/steps.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace egc::bench {

std::vector<Suite> corpus(const Places& places) {
  const auto files = [&](const char* folder) { return find_files(Paths{places.shared + "/corpus/" + folder}); };
  return {{"GCN", files("gcn"), {"tahiti", "tonga", "gfx900"}},
          {"Evergreen", files("evergreen"), {"redwood", "cypress"}},
          {"x86-64", files("x86"), {"penryn", "x86-64"}}};
}

std::vector<Suite> reference(const Places& places) {
  std::vector<Suite> suites = corpus(places);
  for (Suite& suite : suites) {
    suite.files = find_files(Paths{places.shared + "/reference"});
    std::erase_if(suite.files, [&](const std::string& path) {
      return llvm::StringRef(read_file(path)).contains("amdgpu_kernel") == (suite.name == "x86-64");
    });
  }
  return suites;
}

std::string link_into_one(const Paths& files) {
  const TempDirectory folder;
  Flags command{fmt::format("llvm-link-{}", LLVM_VERSION_MAJOR), "-S"};
  for (const auto [number, path] : llvm::enumerate(files)) {
    const std::string text = read_file(path);
    std::string renamed;
    for (const llvm::StringRef line : llvm::split(text, '\n')) {
      const auto [head, rest] = line.split('@');
      renamed +=
          line.starts_with("define ") ? fmt::format("{}@f{}_{}\n", head.str(), number, rest.str()) : line.str() + '\n';
    }
    command.push_back(folder.write(std::to_string(number), renamed));
  }
  return must_run(command).output;
}

} // namespace egc::bench
