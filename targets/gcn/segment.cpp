#include "targets/gcn/segment.h"

#include "core/ir/kernel.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gcn {

using Value = AbiBuilder::Value;

namespace {

constexpr unsigned widest_load = 16;
/// Without HSA, they are the number of dimensions and the global offsets.
constexpr unsigned plain_implicit_bytes = 16, hsa_implicit_bytes = 256;
/// In dwords, which the scalar cache returns at the rate of 16 for each issue slot.
constexpr unsigned instruction_cost = 16;

bool reads_implicit(const ir::Function& kernel, const Cpu& cpu) {
  return llvm::any_of(kernel.environment, [&](const std::string& name) {
    return name == "llvm.amdgcn.implicitarg.ptr" || (cpu.generation < 9 && name.starts_with("egc.aperture."));
  });
}

/// As with llc, a code object asks for them unless an attribute declines them.
unsigned declared_implicit_bytes(const ir::Function& kernel, const Cpu& cpu) {
  if (kernel.attribute("amdgpu-no-implicitarg-ptr") != nullptr && !reads_implicit(kernel, cpu)) return 0;
  const std::string* stated = kernel.attribute("amdgpu-implicitarg-num-bytes");
  std::uint16_t bytes = 0;
  return stated == nullptr || llvm::StringRef(*stated).getAsInteger(0, bytes) ? hsa_implicit_bytes : bytes;
}

} // namespace

SegmentLayout::SegmentLayout(const ir::Function& kernel, const Cpu& cpu) : arguments(cpu.is_hsa ? 0 : header_bytes) {
  const unsigned explicit_bytes = kernel.kernel->argument_bytes;
  const unsigned implicit_bytes = cpu.is_hsa                    ? declared_implicit_bytes(kernel, cpu)
                                  : reads_implicit(kernel, cpu) ? plain_implicit_bytes
                                                                : 0;
  implicit = arguments + llvm::alignTo(explicit_bytes, cpu.is_hsa ? 8 : 4);
  has_implicit = implicit_bytes != 0;
  bytes = llvm::alignTo(has_implicit ? implicit + implicit_bytes : arguments + explicit_bytes, 4);
}

void SegmentReader::want(unsigned offset, const ir::Type& type) {
  const unsigned first = offset / 4, end = llvm::divideCeil(8 * offset + type.bits(), 32);
  uses_.resize(std::max<unsigned>(uses_.size(), end));
  const bool is_base = type.kind == ir::Type::Pointer && type.address_space == global_space && cpu_.has_buffers();
  for (unsigned i = first; i < end; ++i) {
    const bool begins_pair = type.width >= 64 && (i - first) % 2 == 0 && i + 1 < end;
    uses_[i] = std::max(uses_[i], !begins_pair ? Word : is_base ? BufferBase : Pair);
  }
}

/// Of the load, and of the copies that its dwords from `from` on are likely to need.
unsigned SegmentReader::cost(const Chunk& chunk, unsigned from) const {
  unsigned total = instruction_cost + chunk.count;
  for (unsigned place = from - chunk.first; place < chunk.count; ++place) {
    const Use use = uses_[chunk.first + place];
    // A pair starts at an even register, and a descriptor at a multiple of four.
    if (use >= Pair && (place % 2 != 0 || chunk.count == 1))
      total += 2 * instruction_cost;
    else if (use == BufferBase && place % 4 != 0)
      total += instruction_cost / 2;
  }
  return total;
}

std::vector<SegmentReader::Chunk> SegmentReader::cheapest_chunks() const {
  // For each dword, the best way to cover it and all that follow. A load may start early, but not end late.
  struct Plan {
    unsigned cost = 0;
    Chunk first{};
  };
  const unsigned size = uses_.size();
  std::vector<Plan> plans(size + 1);
  for (unsigned from = size; from-- > 0;) {
    if (uses_[from] == Unused) {
      plans[from] = plans[from + 1];
      continue;
    }
    plans[from].cost = ~0U;
    for (unsigned count = 1; count <= widest_load; count *= 2) {
      for (unsigned early = 0; early < count && early <= from; ++early) {
        const Chunk chunk{from - early, count, 0};
        if (chunk.first + count > size) continue;
        const unsigned total = cost(chunk, from) + plans[chunk.first + count].cost;
        if (total < plans[from].cost) plans[from] = {total, chunk};
      }
    }
  }
  std::vector<Chunk> chunks;
  for (unsigned from = 0; plans[from].cost != 0; from = chunks.back().first + chunks.back().count)
    chunks.push_back(plans[from].first);
  return chunks;
}

void SegmentReader::load(Value segment, AbiBuilder& builder) {
  chunks_ = cheapest_chunks();
  for (Chunk& chunk : chunks_) {
    const Value address = builder.make(Operator(Add, 1, 64), {segment, builder.constant({64, chunk.first * 4})});
    const Operator load(Load, chunk.count * 32, 64, 4, constant_space);
    chunk.value = builder.make(load, {builder.constant_memory(), address});
  }
}

Value SegmentReader::read(unsigned offset, unsigned bits, AbiBuilder& builder) const {
  const unsigned start = 8 * offset, end = start + bits;
  Value value = 0;
  unsigned done = start;
  for (const Chunk& chunk : chunks_) {
    const unsigned chunk_start = chunk.first * 32, chunk_bits = chunk.count * 32;
    if (done == end || chunk_start + chunk_bits <= done) continue;
    const unsigned taken = std::min(end, chunk_start + chunk_bits) - done;
    const Operator slice(Slice, 1, chunk_bits, taken, done - chunk_start);
    const Value part = taken == chunk_bits ? chunk.value : builder.make(slice, {chunk.value});
    value = done == start ? part : builder.make(Operator(Concat, done - start, taken), {value, part});
    done += taken;
  }
  return value;
}

} // namespace egc::gcn
