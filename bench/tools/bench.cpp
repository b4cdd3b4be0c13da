// Measures the docs' figures again, and rewrites them in place.

#include "bench/blocks.h"
#include "bench/tools/sections.h"
#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <ctime>

namespace {

namespace cl = llvm::cl;
using namespace egc;
using namespace egc::bench;

cl::OptionCategory category("Figures");
cl::list<std::string> names(cl::Positional, cl::desc("[SECTION...]"), cl::cat(category));
cl::opt<std::string> root("root", cl::init(EGC_SOURCE_DIR), cl::desc("The folder with README.md and docs/"),
                          cl::cat(category));
cl::opt<std::string> shared("shared", cl::init(EGC_SOURCE_DIR "/../shared"),
                            cl::desc("The folder with corpus/ and reference/"), cl::cat(category));

struct Section {
  llvm::StringRef name;
  Blocks (*measure)(const Places&);
  bool needs_shared = false;
};

constexpr Section sections[] = {{"corpus", measure_corpus, true},
                                {"reference", measure_reference, true},
                                {"ablation", measure_ablation, true},
                                {"resources", measure_resources, true},
                                {"commands", measure_commands, true},
                                {"opencl", measure_opencl},
                                {"programs", measure_programs},
                                {"growth", measure_growth_shapes},
                                {"saturate", measure_saturate, true},
                                {"verify", measure_verdicts, true},
                                {"verify-llc", measure_llc_verdicts, true},
                                {"native", measure_native, true},
                                {"proofs", measure_proofs},
                                {"mutants", measure_mutants},
                                {"csmith", measure_csmith},
                                {"fuzz", measure_fuzz},
                                {"stress", measure_stress}};

std::vector<std::string> pages() {
  std::vector<std::string> paths{root + "/README.md"};
  std::error_code failure;
  for (llvm::sys::fs::recursive_directory_iterator entry(root + "/docs", failure), end; entry != end && !failure;
       entry.increment(failure))
    if (entry->path().ends_with(".md")) paths.push_back(entry->path());
  return paths;
}

void write_block(const std::string& name, const std::string& text) {
  if (name.find('/') != std::string::npos) return write_file(root + "/" + name, text);
  llvm::outs() << text << '\n';
  bool is_placed = false;
  for (const std::string& path : pages()) {
    std::string page = read_file(path);
    if (!replace_block(page, name, text)) continue;
    write_file(path, page);
    is_placed = true;
  }
  if (!is_placed) throw Error("no page has the block '{}'", name);
}

void regenerate(const Section& section) {
  if (section.needs_shared && !llvm::sys::fs::is_directory(shared + "/corpus"))
    throw Error("it needs LLVM's tests in {}/corpus, which are not part of this repository", shared.getValue());
  for (const auto& [name, text] : section.measure({program_beside_this("."), shared})) write_block(name, text);
}

} // namespace

int main(int argument_count, char** arguments) {
  const std::string known = llvm::join(llvm::map_range(sections, [](const Section& each) { return each.name; }), ", ");
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments,
                              "Rewrites the docs' figures. The sections are " + known + "\n");
  llvm::outs().SetUnbuffered();
  for (const std::string& name : names)
    if (llvm::none_of(sections, [&](const Section& section) { return section.name == name; })) {
      llvm::errs() << "egc-bench: there is no section '" << name << "'; there are " << known << '\n';
      return 2;
    }
  bool has_failed = false;
  for (const Section& section : sections) {
    if (!names.empty() && !llvm::is_contained(names, section.name)) continue;
    llvm::outs() << "# " << section.name << '\n';
    const std::time_t start = std::time(nullptr);
    try {
      regenerate(section);
      llvm::outs() << "That took " << std::time(nullptr) - start << " s.\n\n";
    } catch (const Error& error) {
      llvm::errs() << "egc-bench: '" << section.name << "' was not regenerated: " << error.what() << '\n';
      has_failed = true;
    }
  }
  return has_failed ? 1 : 0;
}
