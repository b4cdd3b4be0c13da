#include "verify/gcn/wave_memory.h"

namespace egc::gcn::simulator {

/// Resolves the flat apertures, and gives each lane its own bytes for an address in its wave's scratch memory.
void WaveMemory::translate(Access& access, std::uint64_t& address, unsigned lane) const {
  const Instruction& instruction = *issuer.instruction;
  if (instruction.unit != Instruction::VectorMemory) return;
  access.space = run::flat_space;
  if (instruction.is_flat_access()) run::resolve_aperture(access.space, address);
  if (access.space == run::private_space) {
    // Before GFX9, its upper register holds the wave's offset, in units of 256 bytes.
    const std::uint64_t start =
        cpu_.generation >= 9 ? issuer.flat_scratch - scratch_address : issuer.flat_scratch >> 32 << 8;
    if (start != std::uint64_t(issuer.wave) * wave_size * config_.scratch_bytes) throw Error("{}", stray_flat_scratch);
    access.space = run::global_space;
    address += scratch_address + start / wave_size;
  } else if (access.space == run::local_space || address - scratch_address >= run::system_bytes) {
    return;
  }
  const std::uint64_t size = config_.scratch_bytes, offset = address - scratch_address - issuer.wave * size;
  if (offset >= size || offset + access.bits / 8 > size)
    throw Error("the offset {} is outside the lane's {} bytes of scratch memory", std::int64_t(offset), size);
  address = scratch_address + (issuer.wave * wave_size + issuer.lanes[lane]) * size + offset;
}

llvm::APInt WaveMemory::read(const Access& stated, std::uint64_t address, unsigned lane) {
  Access access = stated;
  translate(access, address, lane);
  llvm::APInt value = memory.load(access, address);
  if (issuer.instruction->unit != Instruction::ScalarMemory) return value;
  // The scalar cache does not see the kernel's stores.
  const run::Buffer& buffer = *memory.find(access.space, address);
  for (unsigned i = 0; i < access.bits / 8; ++i)
    if ((buffer.uses[address - buffer.address + i] & run::Buffer::Written) != 0)
      value.insertBits(random.below(256), 8 * i, 8);
  return value;
}

void WaveMemory::write(const Access& stated, std::uint64_t address, const llvm::APInt& value, const llvm::APInt& mask,
                       unsigned lane) {
  Access access = stated;
  translate(access, address, lane);
  memory.store(access, address, value, mask);
}

} // namespace egc::gcn::simulator
