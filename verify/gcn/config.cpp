#include "verify/gcn/config.h"

#include "core/ir/kernel.h"
#include "isel/assembly.h"
#include "verify/run/assembly_text.h"
#include "verify/run/kernel_arguments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gcn::simulator {

using llvm::StringRef;

namespace {

unsigned number(const llvm::StringMap<std::string>& entries, StringRef key, std::optional<unsigned> otherwise = {}) {
  const auto entry = entries.find(key);
  if (entry == entries.end() && otherwise) return *otherwise;
  if (entry == entries.end()) throw Error("the kernel's configuration does not set {}", key.str());
  unsigned value = 0;
  if (StringRef(entry->second).getAsInteger(0, value))
    throw run::Unsupported("cannot read the value '{}' in the kernel's configuration", entry->second);
  return value;
}

void add_pair(Config& config, std::uint64_t value) {
  config.user_words.insert(config.user_words.end(), {llvm::Lo_32(value), llvm::Hi_32(value)});
}

/// A config section gives only their number. Two are the segment's address. Any more are llc's, which passes those
/// that no attribute declines, though no driver fills them.
void add_user_words(Config& config, unsigned count, const ir::Function& kernel) {
  auto add_unless = [&](std::string_view declined, std::uint64_t value) {
    if (count > 2 && kernel.attribute(declined) == nullptr) add_pair(config, value);
  };
  add_unless("amdgpu-no-dispatch-ptr", run::packet_address);
  add_unless("amdgpu-no-queue-ptr", run::queue_address);
  if (count > 0) add_pair(config, run::segment_address);
  add_unless("amdgpu-no-dispatch-id", 0);
  if (config.user_words.size() != count)
    throw run::Unsupported("cannot tell what the kernel expects in its {} user SGPRs", count);
}

Config read_section(const llvm::StringMap<std::string>& entries, const ir::Function& kernel, const Cpu& cpu) {
  constexpr unsigned resource1 = 0xb848, resource2 = 0xb84c, scratch_size = 0xb860, llc_implicit_bytes = 256;
  auto field = [&](unsigned key, unsigned offset, unsigned bits) {
    return number(entries, std::to_string(key)) >> offset & ((1U << bits) - 1);
  };
  const unsigned user_sgprs = field(resource2, 1, 5);
  Config config{.sgprs = (field(resource1, 6, 4) + 1) * 8,
                .vgprs = (field(resource1, 0, 6) + 1) * 4,
                .group_ids = field(resource2, 7, 3),
                .last_item_id = field(resource2, 11, 2),
                .has_group_info = field(resource2, 10, 1) != 0,
                .has_scratch = field(resource2, 0, 1) != 0,
                .scratch_bytes = field(scratch_size, 12, 13) * 16,
                .lds_bytes = field(resource2, 15, 9) * (cpu.generation == 6 ? 256 : 512),
                .float_mode = field(resource1, 12, 8),
                .segment_bytes = run::segment_layout(kernel).bytes + (user_sgprs > 2 ? llc_implicit_bytes : 0),
                .spills = number(entries, "4", 0) + number(entries, "8", 0)};
  add_user_words(config, user_sgprs, kernel);
  return config;
}

Config read_descriptor(const llvm::StringMap<std::string>& entries, const Cpu& cpu) {
  auto field = [&](StringRef key, unsigned otherwise = 0) { return number(entries, key, otherwise); };
  const std::pair<StringRef, unsigned> limits[] = {{"next_free_vgpr", 256},
                                                   {"next_free_sgpr", 104},
                                                   {"group_segment_fixed_size", cpu.lds_bytes()},
                                                   {"private_segment_fixed_size", 1 << 17},
                                                   {"kernarg_size", 1 << 17}};
  for (const auto& [key, limit] : limits)
    if (field(key) > limit) throw Error("the descriptor's {} is more than the limit of {}", key.str(), limit);
  const unsigned extra_sgprs = field("reserve_flat_scratch", 1) ? 6 : cpu.xnack ? 4 : field("reserve_vcc", 1) ? 2 : 0;
  const unsigned sgprs = cpu.fixed_sgpr_count ? 96 : number(entries, "next_free_sgpr") + extra_sgprs;
  Config config{.sgprs = unsigned(llvm::alignTo(std::max(sgprs, 1U), 8)),
                .vgprs = unsigned(llvm::alignTo(std::max(number(entries, "next_free_vgpr"), 1U), 4)),
                .group_ids = field("system_sgpr_workgroup_id_x", 1) | field("system_sgpr_workgroup_id_y") << 1 |
                             field("system_sgpr_workgroup_id_z") << 2,
                .last_item_id = field("system_vgpr_workitem_id"),
                .has_group_info = field("system_sgpr_workgroup_info") != 0,
                .has_scratch = field("system_sgpr_private_segment_wavefront_offset") != 0,
                .scratch_bytes = unsigned(llvm::alignTo(field("private_segment_fixed_size"), 16)),
                .lds_bytes = field("group_segment_fixed_size"),
                .float_mode = field("float_round_mode_32") | field("float_round_mode_16_64") << 2 |
                              field("float_denorm_mode_32") << 4 | field("float_denorm_mode_16_64", 3) << 6,
                .segment_bytes = field("kernarg_size"),
                .spills = field("sgpr_spill_count") + field("vgpr_spill_count")};

  // The descriptor has the greatest size, and interleaves the words of 64 lanes.
  constexpr std::uint64_t size_and_format = std::uint64_t(0xe00000) << 32 | 0xffffffff;
  if (field("user_sgpr_private_segment_buffer") != 0) {
    add_pair(config, scratch_address);
    add_pair(config, size_and_format);
  }
  // Before GFX9, flat scratch starts from an offset and a lane's size.
  const std::uint64_t flat_scratch = cpu.generation >= 9 ? scratch_address : std::uint64_t(config.scratch_bytes) << 32;
  const std::pair<StringRef, std::uint64_t> pairs[] = {{"user_sgpr_dispatch_ptr", run::packet_address},
                                                       {"user_sgpr_queue_ptr", run::queue_address},
                                                       {"user_sgpr_kernarg_segment_ptr", run::segment_address},
                                                       {"user_sgpr_dispatch_id", 0},
                                                       {"user_sgpr_flat_scratch_init", flat_scratch}};
  for (const auto& [key, value] : pairs)
    if (field(key) != 0) add_pair(config, value);
  if (field("user_sgpr_private_segment_size") != 0) config.user_words.push_back(config.scratch_bytes);
  if (field("user_sgpr_count", config.user_words.size()) != config.user_words.size())
    throw Error("the descriptor's count of user SGPRs is not that of those it enables");
  return config;
}

} // namespace

Configs::Configs(std::string_view assembly) {
  Entries section, *descriptor = nullptr;
  bool in_section = false;
  std::vector<Entries*> in_order; // The metadata lists the kernels in the order of their descriptors.
  std::size_t described = 0;
  std::string key;
  for (const StringRef raw : llvm::split(assembly, '\n')) {
    StringRef line = run::without_comment(raw, ';');
    if (line.starts_with(".section") || line == ".text") {
      in_section = line.contains(".AMDGPU.config");
    } else if (line.consume_front(".amdhsa_kernel")) {
      descriptor = in_order.emplace_back(&descriptors_[line.trim()]);
    } else if (line.contains("gpr_spill_count:") && described < 2 * in_order.size()) {
      const auto [name, value] = line.split('.').second.split(':');
      (*in_order[described++ / 2])[name] = value.trim();
    } else if (descriptor != nullptr && line.consume_front(".amdhsa_")) {
      const auto [name, value] = llvm::getToken(line);
      (*descriptor)[name] = value.trim();
    } else if (in_section && line.consume_front(".long")) {
      line = line.ltrim();
      if (key.empty())
        key = std::to_string(run::take_number(line).value_or(0));
      else
        section[std::exchange(key, "")] = line;
    } else if (const StringRef label = run::take_label(line); !label.empty() && !section.empty()) {
      sections_[label] = std::exchange(section, {});
    }
  }
}

Config Configs::find(const ir::Function& kernel, const Cpu& cpu) const {
  const std::string symbol = symbol_name(kernel.name);
  const auto& declared = kernel.kernel->is_hsa ? descriptors_ : sections_;
  const auto found = declared.find(symbol);
  if (found == declared.end())
    throw Error("the assembly has no {} for the kernel",
                kernel.kernel->is_hsa ? "descriptor" : ".AMDGPU.config section");
  return kernel.kernel->is_hsa ? read_descriptor(found->second, cpu) : read_section(found->second, kernel, cpu);
}

} // namespace egc::gcn::simulator
