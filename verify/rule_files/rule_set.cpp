#include "verify/rule_files/rule_set.h"

#include "verify/backends.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/FileSystem.h>

namespace egc {

namespace {

struct GivenFile {
  RuleSource source;
  std::string real_path;
  const Backend* backend = nullptr; // Whose folder it lies in.
};

bool is_generic(const RuleSource& source) {
  return source.path.starts_with("rules/generic/");
}

/// "/targets/NAME/"
std::string folder_of(const Backend& backend) {
  const Library& library = backend.library();
  const std::string_view path = library[library.files.back().path];
  return fmt::format("/{}/", path.substr(0, path.find('/', path.find('/') + 1)));
}

std::vector<GivenFile> read_files(std::span<const std::string> paths) {
  std::vector<GivenFile> files;
  for (const std::string& path : paths) {
    llvm::SmallString<128> real;
    GivenFile file{read_rule_file(path), llvm::sys::fs::real_path(path, real) ? path : std::string(real)};
    for (const Backend* backend : all_backends())
      if (file.real_path.find(folder_of(*backend)) != std::string::npos) file.backend = backend;
    if (std::ranges::count(files, file.real_path, &GivenFile::real_path) == 0) files.push_back(std::move(file));
  }
  return files;
}

RuleSet compile_with(const Backend* backend, std::span<const GivenFile> files) {
  std::vector<RuleSource> sources = sources_of((backend ? backend : all_backends()[0])->library());
  if (!backend) std::erase_if(sources, std::not_fn(is_generic));
  const std::vector<RuleSource> built_in = sources;
  RuleSet set{backend};
  for (const GivenFile& file : files) {
    // The order of `simplify` rules matters, so an edited file stays where it was.
    const auto twin =
        llvm::find_if(built_in, [&](const RuleSource& own) { return file.real_path.ends_with('/' + own.path); });
    set.files.push_back(twin == built_in.end() ? sources.size() : twin - built_in.begin());
    (twin == built_in.end() ? sources.emplace_back() : sources[set.files.back()]) = file.source;
  }
  set.library = Library::own(compile_rules(sources));
  return set;
}

/// If they compile with no target, the faults shown are those of the one that finds the fewest.
RuleSet compile_with_any(std::span<const GivenFile> files) {
  std::vector<const Backend*> candidates{nullptr};
  llvm::append_range(candidates, llvm::reverse(all_backends()));
  std::vector<std::string> reports;
  for (const Backend* backend : candidates) {
    try {
      return compile_with(backend, files);
    } catch (const RuleError& error) {
      reports.emplace_back(error.what());
    }
  }
  // A name that a target lacks counts against it, and less so if it has one like it.
  throw RuleError("{}", *std::ranges::min_element(reports, {}, [](llvm::StringRef report) {
                    return 2 * (report.count(": error: ") + report.count("there is no ")) -
                           report.count("; did you mean ");
                  }));
}

} // namespace

std::vector<RuleSet> load_rule_sets(std::span<const std::string> paths, const Backend* named) {
  const std::vector<GivenFile> files = read_files(paths);
  if (named && !files.empty()) return {compile_with(named, files)};
  std::vector<RuleSet> sets;
  for (const Backend* backend : all_backends()) {
    if (files.empty() && (!named || backend == named)) {
      const Library& library = backend->library();
      const auto all = llvm::seq<unsigned>(library.files.size());
      sets.push_back({backend, library, {all.begin(), all.end()}});
    } else if (std::ranges::count(files, backend, &GivenFile::backend) != 0) {
      std::vector<GivenFile> own = files;
      std::erase_if(own, [&](const GivenFile& file) { return file.backend && file.backend != backend; });
      sets.push_back(compile_with(backend, own));
    }
  }
  if (sets.empty()) sets.push_back(compile_with_any(files));
  return sets;
}

} // namespace egc
