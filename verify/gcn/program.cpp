#include "verify/gcn/program.h"

#include "core/error.h"
#include "isel/assembly.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::gcn::simulator {

using llvm::StringRef;

namespace {

Config decode_config(std::span<const std::uint32_t> words) {
  auto field = [&](unsigned key, unsigned offset, unsigned bits) {
    for (std::size_t i = 0; i + 1 < words.size(); i += 2)
      if (words[i] == key) return words[i + 1] >> offset & ((1U << bits) - 1);
    throw Error("the kernel's .AMDGPU.config section does not set register {:#x}", key);
  };
  constexpr unsigned resource1 = 0xb848, resource2 = 0xb84c, scratch_size = 0xb860;
  return {.sgprs = (field(resource1, 6, 4) + 1) * 8,
          .vgprs = (field(resource1, 0, 6) + 1) * 4,
          .user_sgprs = field(resource2, 1, 5),
          .group_ids = field(resource2, 7, 3),
          .last_item_id = field(resource2, 11, 2),
          .has_group_info = field(resource2, 10, 1) != 0,
          .has_scratch = field(resource2, 0, 1) != 0,
          .scratch_bytes = field(scratch_size, 12, 13) * 16};
}

/// A quoted symbol may hold a semicolon.
StringRef without_comment(StringRef line) {
  line = line.ltrim();
  return line.substr(0, line.find(';', line.starts_with('"') ? line.rfind("\":") : 0)).rtrim();
}

} // namespace

void Instruction::naming_faults(llvm::function_ref<void()> work) const {
  try {
    work();
  } catch (const run::Unsupported& error) {
    throw run::Unsupported("at '{}': {}", text, error.what());
  } catch (const Error& error) {
    throw Error("at '{}': {}", text, error.what());
  }
}

Program::Program(const Target& target, std::string_view assembly) : isa_(target.library), matcher_(target) {
  std::vector<std::uint32_t> config;
  bool in_config = false;
  Source* current = nullptr;
  for (const StringRef raw : llvm::split(assembly, '\n')) {
    StringRef line = without_comment(raw);
    if (line.starts_with(".section") || line == ".text") {
      in_config = line.contains(".AMDGPU.config");
      if (in_config) config.clear();
    } else if (in_config && line.consume_front(".long")) {
      if (line.trim().getAsInteger(0, config.emplace_back())) throw Error("cannot read '{}'", raw.trim().str());
    } else if (line.ends_with(":")) {
      if (!line.starts_with(".L")) (current = &sources_[line.drop_back().str()])->config = config;
    } else if (current && !line.empty() && line[0] != '.') {
      current->lines.push_back(line.str());
    }
  }
}

const Kernel& Program::kernel(const std::string& name) {
  const auto found = sources_.find(symbol_name(name));
  if (found == sources_.end()) throw run::Unsupported("the assembly has no kernel '{}'", name);
  Source& source = found->second;
  if (!source.decoded) {
    Kernel kernel{decode_config(source.config), {}};
    if (const unsigned count = kernel.config.user_sgprs;
        count != Config::bare_user_sgprs && count != Config::full_user_sgprs)
      throw run::Unsupported("cannot tell what the kernel expects in its {} user SGPRs", count);
    for (const std::string& line : source.lines) kernel.code.push_back(decode(line));
    source.decoded = std::move(kernel);
  }
  return *source.decoded;
}

} // namespace egc::gcn::simulator
