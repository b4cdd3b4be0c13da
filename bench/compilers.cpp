#include "bench/compare.h"
#include "bench/flags.h"
#include "bench/inputs.h"
#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>

namespace egc::bench {

namespace {

Compiler describe(std::string_view text, const std::string& default_name, const std::string& default_program) {
  // A path need not be quoted if it stands alone.
  Flags words = llvm::sys::fs::is_regular_file(llvm::StringRef(text)) ? Flags{std::string(text)} : split_words(text);
  const bool has_program = !words.empty() && !words[0].starts_with('-');
  if (!has_program) words.insert(words.begin(), default_name);
  Compiler compiler{.name = join_words(words),
                    .program = find_program(has_program ? words[0] : default_program),
                    .flags = {words.begin() + 1, words.end()}};
  compiler.version = version_of(compiler.program);
  const std::string binary = read_file(compiler.program);
  compiler.program_blake3 = llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(binary)), true);
  return compiler;
}

} // namespace

std::string version_of(const std::string& program) {
  const ProcessResult answer = run_process({program, "--version"});
  for (const llvm::StringRef line : llvm::split(answer.output, '\n'))
    if (llvm::any_of(line, llvm::isDigit)) return line.trim().str();
  return "unknown";
}

Flags Compiler::command(const Flags& target) const {
  Flags words{program};
  if (is_egc) words.insert(words.end(), {"compile", "--keep-going"});
  llvm::append_range(words, target);
  llvm::append_range(words, flags);
  return words;
}

Compiler describe_egc(std::string_view words, const std::string& default_program) {
  Compiler egc = describe(words, "egc", default_program);
  egc.is_egc = true;
  for (const std::string& path : request_in(egc.flags).rule_files) egc.rule_files[path] = sha256_of(read_file(path));
  return egc;
}

Compiler describe_llc(std::string_view words) {
  const std::string name = fmt::format("llc-{}", LLVM_VERSION_MAJOR);
  Compiler llc = describe(words, name, name);
  if (llvm::none_of(llc.flags, [](const std::string& flag) { return flag.starts_with("-O"); })) {
    llc.flags.emplace_back("-O2");
    llc.name += " -O2";
  }
  return llc;
}

} // namespace egc::bench
