#include "bench/inputs.h"

#include "core/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SHA256.h>

#include <set>

namespace egc::bench {

namespace {

namespace fs = llvm::sys::fs;

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder, failure, false), end; entry != end && !failure;
       entry.increment(failure))
    if ((entry->path().ends_with(".ll") || entry->path().ends_with(".bc")) && !fs::is_directory(entry->path()))
      files.push_back(entry->path());
  if (failure) throw Error("cannot read {}: {}", folder, failure.message());
  if (files.empty()) throw Error("{} has no .ll or .bc file", folder);
  llvm::sort(files);
  return files;
}

} // namespace

std::vector<std::string> find_files(std::span<const std::string> inputs) {
  std::vector<std::string> files;
  std::set<fs::UniqueID> seen;
  for (const std::string& input : inputs)
    for (const std::string& file : fs::is_directory(input) ? files_in(input) : std::vector{input}) {
      fs::UniqueID identity{};
      if (const std::error_code failure = fs::getUniqueID(file == "-" ? "/dev/stdin" : file, identity))
        throw Error("cannot read {}: {}", file, failure.message());
      if (seen.insert(identity).second) files.push_back(file);
    }
  return files;
}

std::string sha256_of(std::string_view bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

} // namespace egc::bench
