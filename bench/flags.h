#pragma once

// The compilers' command lines.

#include "bench/report.h"
#include "verify/backends.h"

namespace egc::bench {

/// The flags that choose a target, from each llc command in a test's RUN lines. None is listed twice.
std::vector<Flags> targets_in_run_lines(std::string_view text);

/// The flags for a CPU. Its name implies the architecture of a GPU, unless `common` names one.
Flags target_for_cpu(const std::string& cpu, Flags common);

/// What some flags for `egc compile` ask for. The others are passed over.
TargetRequest request_in(const Flags& flags);

/// Splits a command line as a shell would, but expands nothing.
Flags split_words(std::string_view line);
/// Quoted, if a shell would act on it.
std::string shell_word(std::string_view word);
/// A command line that a shell would split into these words.
std::string join_words(const Flags& words);

} // namespace egc::bench
