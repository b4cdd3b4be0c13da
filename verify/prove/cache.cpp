#include "verify/prove/cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <z3.h>

namespace egc::prove {

namespace {

/// An entry is a hash of its key and verdict, so that a damaged or misplaced one matches nothing.
std::string entry(const std::string& key, Status status) {
  return ProofCache::key(key + char(status)) + '\n';
}

} // namespace

std::string ProofCache::default_folder() {
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::cache_directory(folder)) return {};
  llvm::sys::path::append(folder, "egc", "proofs");
  return std::string(folder);
}

std::string ProofCache::key(std::string_view statement) {
  llvm::BLAKE3 hash;
  hash.update(EGC_PROVER_DIGEST);
  hash.update(Z3_get_full_version());
  hash.update(llvm::StringRef(statement));
  return llvm::toHex(hash.final<16>(), true);
}

std::string ProofCache::path(const std::string& key) const {
  return folder_ + "/llvmcache-" + key; // The prefix marks what pruneCache may remove.
}

std::optional<Status> ProofCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  if (const auto file = llvm::MemoryBuffer::getFile(path(key)))
    for (const Status status : {Status::Proved, Status::Exhaustive, Status::Assumed, Status::Vacuous})
      if ((*file)->getBuffer() == entry(key, status)) return status;
  return std::nullopt;
}

void ProofCache::record(const std::string& key, Status status) const {
  if (folder_.empty() || status == Status::Failed || llvm::sys::fs::create_directories(folder_)) return;
  llvm::consumeError(llvm::writeToOutput(path(key), [&](llvm::raw_ostream& out) {
    out << entry(key, status);
    return llvm::Error::success();
  }));
}

void ProofCache::prune() const {
  llvm::CachePruningPolicy policy;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  llvm::pruneCache(folder_, policy);
}

} // namespace egc::prove
