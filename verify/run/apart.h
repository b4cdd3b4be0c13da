#pragma once

// Work that may crash or never end, done in copies of this process. Only a process with one thread may ask for it.

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace egc::run {

struct ApartOptions {
  unsigned jobs = 1;    // Processes at once; 0 for one a core.
  unsigned seconds = 0; // Of processor time, for each piece of work; 0 for no limit.
  llvm::function_ref<void(std::size_t done)> progress = nullptr; // Is called in the copies.
};

struct Attempt {
  std::string report; // What the work returned, or else why it did not.
  bool has_returned = false;
};

/// Does each numbered piece of work once. A copy takes one piece after another, and a new one replaces it if it dies.
std::vector<Attempt> each_apart(std::size_t count, const ApartOptions& options,
                                llvm::function_ref<std::string(std::size_t)> work);

/// The report of one piece of work.
std::string apart(unsigned seconds, llvm::function_ref<std::string()> work);

} // namespace egc::run
