#include "targets/gcn/segment_reads.h"

#include "core/error.h"

#include <llvm/ADT/DenseMap.h>

namespace egc::gcn {

namespace {

/// Some bytes of the dispatch packet, and where the segment's header has the same.
struct PacketField {
  unsigned start, end, in_header;
  std::optional<unsigned> group_size_axis;
};
constexpr PacketField packet_fields[] = {{4, 6, group_sizes_offset, 0},
                                         {6, 8, group_sizes_offset + 4, 1},
                                         {8, 12, group_sizes_offset + 8, 2},
                                         {12, 24, global_sizes_offset}};

class ReadFinder {
public:
  ReadFinder(const ir::Function& kernel, const SegmentLayout& layout, const Cpu& cpu)
      : kernel_(kernel), layout_(layout), cpu_(cpu) {}

  std::vector<SegmentRead> run() && {
    for (const ir::Block& block : kernel_.blocks)
      for (const ir::ValueId id : block.instructions) visit(id, kernel_.body[id]);
    if (!pointers_.empty())
      for (const ir::Block& block : kernel_.blocks)
        for (const ir::ValueId id : block.instructions) refuse_escape(kernel_.body[id]);
    return std::move(reads_);
  }

private:
  struct Pointer {
    std::optional<std::uint64_t> offset; // Unless it varies.
    bool is_into_packet = false;
  };

  void visit(ir::ValueId id, const ir::Instruction& instruction) {
    if (instruction.op.code == Argument && kernel_.arguments[instruction.index].by_reference_bytes)
      pointers_[id] = {layout_.arguments + kernel_.arguments[instruction.index].offset};
    else if (instruction.op.code == Environment)
      visit_intrinsic(id, kernel_.environment[instruction.index]);
    else if (instruction.op.code == Add)
      visit_sum(id, instruction.operands[0], instruction.operands[1]);
    else if (instruction.op.code == Load && pointers_.contains(instruction.operands[0]))
      visit_load(id, instruction, pointers_[instruction.operands[0]]);
  }

  void visit_intrinsic(ir::ValueId id, std::string_view name) {
    if (name == "llvm.amdgcn.kernarg.segment.ptr") pointers_[id] = {0};
    if (name == "llvm.amdgcn.implicitarg.ptr") pointers_[id] = {layout_.implicit};
    if (cpu_.generation == 8) {
      if (name == "egc.aperture.local") reads_.push_back({id, layout_.implicit + local_aperture_offset, 32});
      if (name == "egc.aperture.private") reads_.push_back({id, layout_.implicit + private_aperture_offset, 32});
    }
    if (cpu_.is_hsa) return;
    if (name == "llvm.amdgcn.dispatch.ptr") pointers_[id] = {0, true};
    if (const auto field = header_field(name)) reads_.push_back({id, field->offset, 32, field->group_size_axis});
  }

  void visit_sum(ir::ValueId id, ir::ValueId base, ir::ValueId step) {
    if (!pointers_.contains(base)) std::swap(base, step);
    if (!pointers_.contains(base)) return;
    Pointer sum = pointers_[base];
    if (const ir::Instruction& added = kernel_.body[step]; sum.offset && added.op.code == Constant)
      *sum.offset += kernel_.constants[added.index].getZExtValue();
    else
      sum.offset.reset();
    pointers_[id] = sum;
  }

  void visit_load(ir::ValueId id, const ir::Instruction& load, Pointer from) {
    const unsigned bytes = load.bits / 8;
    if (from.is_into_packet && from.offset) return visit_packet_load(id, *from.offset, bytes);
    // An index can only be one into the global sizes, the packet's one array of dwords. The header has it there too.
    if (from.is_into_packet && bytes != 4) refuse_packet();
    if (!load.is_volatile && from.offset && *from.offset < layout_.bytes && *from.offset + bytes <= layout_.bytes)
      reads_.push_back({id, unsigned(*from.offset), load.bits});
  }

  void visit_packet_load(ir::ValueId id, std::uint64_t at, unsigned bytes) {
    for (const PacketField& field : packet_fields) {
      if (bytes == 0 || at < field.start || at >= field.end) continue;
      const unsigned skipped = at - field.start, taken = std::min<unsigned>(bytes, field.end - at);
      const bool has_whole_size = skipped == 0 && taken >= 2;
      reads_.push_back(
          {id, field.in_header + skipped, 8 * taken, has_whole_size ? field.group_size_axis : std::nullopt});
      at += taken;
      bytes -= taken;
    }
    if (bytes != 0) refuse_packet();
  }

  void refuse_escape(const ir::Instruction& user) const {
    if (user.op.code == Add || user.op.code == Load) return;
    for (const ir::ValueId operand : user.operands)
      if (pointers_.lookup(operand).is_into_packet) refuse_packet();
  }

  [[noreturn]] static void refuse_packet() {
    throw Error("amdgcn-- has no dispatch packet, so 'llvm.amdgcn.dispatch.ptr' can only be used to load a group size "
                "or global size; use the triple amdgcn-amd-amdhsa");
  }

  const ir::Function& kernel_;
  const SegmentLayout& layout_;
  const Cpu& cpu_;
  llvm::DenseMap<ir::ValueId, Pointer> pointers_;
  std::vector<SegmentRead> reads_;
};

} // namespace

std::vector<SegmentRead> find_segment_reads(const ir::Function& kernel, const SegmentLayout& layout, const Cpu& cpu) {
  return ReadFinder(kernel, layout, cpu).run();
}

} // namespace egc::gcn
