#include "bench/flags.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/TargetParser/TargetParser.h>

namespace egc::bench {

namespace {

using llvm::StringRef;

constexpr StringRef scalarize = "amdgpu-scalarize-global-loads";

/// The names and values of the flags with one dash or two, whether written NAME=VALUE or NAME VALUE.
std::vector<std::pair<StringRef, StringRef>> settings_in(std::span<const std::string> words) {
  std::vector<std::pair<StringRef, StringRef>> settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with('-')) continue;
    auto [name, value] = StringRef(words[i]).ltrim('-').split('=');
    if (name == scalarize && value.empty())
      value = "true";
    else if (!StringRef(words[i]).contains('=') && i + 1 < words.size())
      value = words[i + 1];
    settings.emplace_back(name, value);
  }
  return settings;
}

/// With continued lines joined.
std::vector<std::string> run_lines(StringRef text) {
  std::vector<std::string> lines;
  bool continues = false;
  for (StringRef line : llvm::split(text, '\n')) {
    if (!line.ltrim().starts_with(';') || !line.contains("RUN:")) continue;
    line = line.split("RUN:").second.rtrim();
    if (!continues) lines.emplace_back();
    continues = line.consume_back("\\");
    lines.back() += line;
  }
  return lines;
}

} // namespace

std::vector<Flags> targets_in_run_lines(std::string_view text) {
  constexpr StringRef kept[] = {"mtriple", "march", "mcpu", "mattr", "relocation-model", scalarize};
  std::vector<Flags> targets;
  for (const std::string& line : run_lines(text))
    for (const StringRef command : llvm::split(line, '|')) {
      const Flags words = split_words(command);
      if (words.empty() || words[0] != "llc") continue;
      const auto settings = settings_in(words);
      Flags flags;
      for (const StringRef wanted : kept)
        for (const auto& [name, value] : settings)
          if (name == wanted) flags.push_back(fmt::format("-{}={}", name.str(), value.str()));
      if (!llvm::is_contained(targets, flags)) targets.push_back(flags);
    }
  return targets;
}

Flags target_for_cpu(const std::string& cpu, Flags common) {
  if (const TargetRequest request = request_in(common);
      request.architecture.empty() && request.options.triple.empty()) {
    if (llvm::AMDGPU::parseArchAMDGCN(cpu) != llvm::AMDGPU::GK_NONE) common.emplace_back("-march=amdgcn");
    if (llvm::AMDGPU::parseArchR600(cpu) != llvm::AMDGPU::GK_NONE) common.emplace_back("-march=r600");
  }
  common.insert(common.begin(), "-mcpu=" + cpu);
  return common;
}

TargetRequest request_in(const Flags& flags) {
  TargetRequest request;
  for (const auto& [name, value] : settings_in(flags)) {
    if (name == "march") request.architecture = value;
    if (name == "mtriple") request.options.triple = value;
    if (name == "mcpu") request.options.cpu = value;
    if (name == "relocation-model") request.relocation_model = value;
    if (name == "address-spaces") request.address_spaces = value;
    if (name == "rules") request.rule_files.push_back(value.str());
    if (name == "mattr")
      for (const StringRef feature : llvm::split(value, ','))
        if (!feature.empty()) request.options.features.push_back(feature.str());
  }
  return request;
}

Flags split_words(std::string_view line) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) { return llvm::isAlnum(c) || StringRef("-+=_.,/:@%").contains(c); };
  if (!word.empty() && llvm::all_of(word, is_plain)) return std::string(word);
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string join_words(const Flags& words) {
  return llvm::join(llvm::map_range(words, shell_word), " ");
}

} // namespace egc::bench
