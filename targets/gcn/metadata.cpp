// What an HSA code object tells the runtime of a kernel. The layout is that of code object versions 5 and 6.

#include "core/error.h"
#include "core/ir/kernel.h"
#include "targets/gcn/print.h"
#include "targets/gcn/segment.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/YAMLParser.h>

namespace egc::gcn {

namespace {

/// A mapping that is an item of a list.
class Item {
public:
  Item(unsigned depth, std::string& out) : indent_(depth * 4, ' '), out_(out) {}

  void add(std::string_view key, const auto& value) {
    out_ += fmt::format("{}  {} .{}: {}\n", indent_, std::exchange(marker_, ' '), key, value);
  }
  /// The tag keeps a name such as `n` from being read as a boolean.
  void add_text(std::string_view key, llvm::StringRef text) {
    if (!text.empty()) add(key, "!str \"" + llvm::yaml::escape(text) + '"');
  }
  void add_list(std::string_view key, std::span<const unsigned> numbers) {
    if (!numbers.empty()) add(key, fmt::format("[{}]", fmt::join(numbers, ", ")));
  }

private:
  std::string indent_;
  std::string& out_;
  char marker_ = '-';
};

std::string_view value_kind(const ir::KernelArgument& argument) {
  const std::string& type = argument.base_type_name;
  if (llvm::StringRef(argument.qualifiers).contains("pipe")) return "pipe";
  if (type.starts_with("image") && type.ends_with("_t") && type[6] == 'd') return "image";
  if (type == "sampler_t") return "sampler";
  if (type == "queue_t") return "queue";
  if (!argument.address_space) return "by_value";
  return argument.address_space == local_space ? "dynamic_shared_pointer" : "global_buffer";
}

Item begin_argument(std::string_view kind, unsigned offset, unsigned bytes, std::string& out) {
  Item item(1, out);
  item.add("offset", offset);
  item.add("size", bytes);
  item.add("value_kind", kind);
  return item;
}

void describe_argument(const ir::KernelArgument& argument, std::string& out) {
  constexpr std::string_view spaces[] = {"generic", "global", "region", "local", "constant", "private"};
  const std::string_view kind = value_kind(argument);
  Item item = begin_argument(kind, argument.offset, argument.bytes, out);
  item.add_text("name", argument.name);
  item.add_text("type_name", argument.type_name);
  if ((kind == "global_buffer" || kind == "dynamic_shared_pointer") && *argument.address_space < std::size(spaces))
    item.add("address_space", spaces[*argument.address_space]);
  if (argument.address_space == local_space) item.add("pointee_align", argument.pointee_alignment);
  if (llvm::is_contained({"read_only", "write_only", "read_write"}, argument.access))
    item.add("access", argument.access);
  if (!argument.actual_access.empty()) item.add("actual_access", argument.actual_access);
  for (const std::string_view qualifier : {"const", "restrict", "volatile", "pipe"})
    if (llvm::is_contained(llvm::split(argument.qualifiers, ' '), llvm::StringRef(qualifier)))
      item.add(fmt::format("is_{}", qualifier), true);
}

bool has_dynamic_lds(const ir::Function& kernel) {
  auto is_local = [](const ir::KernelArgument& argument) { return argument.address_space == local_space; };
  auto is_unsized = [](const ir::Symbol& symbol) { return symbol.address_space == local_space && symbol.bytes == 0; };
  return llvm::any_of(kernel.kernel->arguments, is_local) || llvm::any_of(kernel.symbols, is_unsized);
}

void describe_hidden_arguments(const ir::Function& kernel, unsigned start, const Cpu& cpu, std::string& out) {
  struct Hidden {
    std::string_view name;
    unsigned offset, bytes;
    bool is_present = true;
  };
  for (const Hidden& family :
       {Hidden{"block_count", 0, 4}, {"group_size", 12, 2}, {"remainder", 18, 2}, {"global_offset", 40, 8}})
    for (unsigned axis = 0; axis < 3; ++axis)
      begin_argument(fmt::format("hidden_{}_{}", family.name, "xyz"[axis]), start + family.offset + axis * family.bytes,
                     family.bytes, out);

  auto unless = [&](std::string_view attribute) { return kernel.attribute(attribute) == nullptr; };
  const Hidden others[] = {{"grid_dims", 64, 2},
                           {"hostcall_buffer", 80, 8, unless("amdgpu-no-hostcall-ptr")},
                           {"multigrid_sync_arg", 88, 8, unless("amdgpu-no-multigrid-sync-arg")},
                           {"heap_v1", 96, 8, unless("amdgpu-no-heap-ptr")},
                           {"default_queue", 104, 8, unless("amdgpu-no-default-queue")},
                           {"completion_action", 112, 8, unless("amdgpu-no-completion-action")},
                           {"dynamic_lds_size", 120, 4, has_dynamic_lds(kernel)},
                           {"private_base", private_aperture_offset, 4, cpu.generation < 9},
                           {"shared_base", local_aperture_offset, 4, cpu.generation < 9},
                           {"queue_ptr", 200, 8, unless("amdgpu-no-queue-ptr")}};
  for (const Hidden& hidden : others)
    if (hidden.is_present)
      begin_argument(fmt::format("hidden_{}", hidden.name), start + hidden.offset, hidden.bytes, out);
}

} // namespace

std::string describe_kernel(const ir::Function& kernel, const Frame& frame, const Cpu& cpu) {
  const ir::Kernel& source = *kernel.kernel;
  if (source.code_object_version != 5 && source.code_object_version != 6)
    throw Error("code object version {} is not supported; egc has 5 and 6", source.code_object_version);
  const SegmentLayout segment(kernel, cpu);
  const std::string name = llvm::StringRef(kernel.name).ltrim('\1').str();
  std::string out;
  Item item(0, out);
  item.add_text("name", name);
  item.add_text("symbol", name + ".kd");
  if (source.opencl_version.size() >= 2) {
    item.add("language", "OpenCL C");
    item.add_list("language_version", std::span(source.opencl_version).first(2));
  }
  if (source.has_required_size()) item.add_list("reqd_workgroup_size", source.required_group_size);
  if (source.group_size_hint.size() == 3) item.add_list("workgroup_size_hint", source.group_size_hint);
  item.add_text("vec_type_hint", source.vector_type_hint);
  if (const std::string* uniform = kernel.attribute("uniform-work-group-size"); uniform && *uniform == "true")
    item.add("uniform_work_group_size", 1);
  if (kernel.attribute("device-init") != nullptr) item.add("kind", "init");
  if (kernel.attribute("device-fini") != nullptr) item.add("kind", "fini");

  item.add("max_flat_workgroup_size", source.max_group_size);
  item.add("wavefront_size", wave_lanes);
  item.add("kernarg_segment_size", segment.bytes);
  item.add("kernarg_segment_align", std::max(source.argument_alignment, segment.has_implicit ? 8U : 4U));
  item.add("group_segment_fixed_size", frame.lds_bytes);
  item.add("private_segment_fixed_size", frame.scratch_bytes);
  item.add("uses_dynamic_stack", false);
  item.add("sgpr_count", frame.declared_sgprs(cpu));
  item.add("vgpr_count", frame.vgprs);
  item.add("sgpr_spill_count", frame.spills.scalar);
  item.add("vgpr_spill_count", frame.spills.vector);

  item.add("args", source.arguments.empty() && !segment.has_implicit ? "[]" : "");
  for (const ir::KernelArgument& argument : source.arguments) describe_argument(argument, out);
  if (segment.has_implicit) describe_hidden_arguments(kernel, segment.implicit, cpu, out);
  return out;
}

} // namespace egc::gcn
