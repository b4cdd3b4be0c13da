#include "verify/gcn/config.h"

#include "isel/assembly.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::gcn::simulator {

Configs::Configs(std::string_view assembly) {
  Entries entries;
  bool in_config = false;
  llvm::StringRef key;
  for (const llvm::StringRef raw : llvm::split(assembly, '\n')) {
    llvm::StringRef line = raw.substr(0, raw.find(';', raw.starts_with('"') ? raw.rfind("\":") : 0)).trim();
    if (line.starts_with(".section") || line == ".text") {
      in_config = line.contains(".AMDGPU.config");
    } else if (in_config && line.consume_front(".long")) {
      if (!key.empty()) entries[std::to_string(std::stoul(key.str(), nullptr, 0))] = line.trim().str();
      key = key.empty() ? line.trim() : "";
    } else if (line.ends_with(":")) {
      sections_[line.drop_back()] = entries;
    }
  }
}

Config Configs::find(const ir::Function& kernel, const Cpu&) const {
  const Entries entries = sections_.lookup(symbol_name(kernel.name));
  auto field = [&](unsigned key, unsigned offset, unsigned bits) {
    unsigned word = 0;
    if (llvm::StringRef(entries.lookup(std::to_string(key))).getAsInteger(0, word))
      throw Error("the kernel's .AMDGPU.config section does not set register {:#x}", key);
    return word >> offset & ((1U << bits) - 1);
  };
  constexpr unsigned resource1 = 0xb848, resource2 = 0xb84c, scratch_size = 0xb860;
  const unsigned count = field(resource2, 1, 5);
  if (count != 2 && count != 8)
    throw run::Unsupported("cannot tell what the kernel expects in its {} user SGPRs", count);
  std::vector<std::uint32_t> user_words(count);
  user_words[count == 8 ? 4 : 0] = run::system_address;
  return {.sgprs = (field(resource1, 6, 4) + 1) * 8,
          .vgprs = (field(resource1, 0, 6) + 1) * 4,
          .user_words = user_words,
          .group_ids = field(resource2, 7, 3),
          .last_item_id = field(resource2, 11, 2),
          .has_group_info = field(resource2, 10, 1) != 0,
          .has_scratch = field(resource2, 0, 1) != 0,
          .scratch_bytes = field(scratch_size, 12, 13) * 16,
          .lds_bytes = field(resource2, 15, 9) * 512,
          .float_mode = field(resource1, 12, 8),
          .segment_bytes = run::kernel_argument_offsets(kernel).back() + (count == 8 ? 256 : 0)};
}

} // namespace egc::gcn::simulator
