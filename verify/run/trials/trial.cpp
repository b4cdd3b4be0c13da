#include "verify/run/trials/trial.h"

#include <llvm/ADT/ArrayRef.h>

namespace egc::run {

void Trial::note(const IrAccess& access) {
  const ir::Instruction& instruction = access.instruction();
  const bool is_plain = instruction.op.code == Load || instruction.op.code == Store;
  if (is_plain && instruction.is_volatile && !is_constant_space(access.space) && launch.is_single())
    volatile_accesses.push_back(
        {{backing_space(access.space), access.address, access.bytes, access.is_store}, access.alignment});
  // A narrow atomic is a compare-and-swap of the word that holds it.
  const bool takes_word = instruction.op.code >= primitive_count && access.bytes < 4;
  Buffer* buffer = access.is_store && !takes_word ? nullptr : readable.find(access.space, access.address);
  if (!buffer) return;
  const std::uint64_t start =
      std::max(takes_word ? llvm::alignDown(access.address, 4) : access.address, buffer->address);
  const auto rest = llvm::MutableArrayRef(buffer->uses).drop_front(start - buffer->address);
  for (std::uint8_t& use : rest.take_front(takes_word ? 4 : llvm::alignTo(access.bytes, access.alignment)))
    use |= takes_word ? Buffer::Read | Buffer::Written : Buffer::Read;
}

void Trial::open_layout(const Library& library, std::uint64_t max_steps) {
  Memory moved = before;
  const Interpretation other = interpret(library, launch, moved, {.max_steps = max_steps, .displacement = 0x11000});
  for (const auto [own, shifted, open] : llvm::zip(after.buffers, moved.buffers, expected.open_memory.buffers))
    for (std::size_t i = 0; i < own.bytes.size(); ++i) {
      if (own.bytes[i] == shifted.bytes[i]) continue;
      const std::size_t word = i - std::min<std::size_t>((own.address + i) % 4, i);
      std::ranges::fill(llvm::MutableArrayRef(open.bytes).drop_front(word).take_front(4), 0xff);
    }
  for (const auto [own, shifted, open] :
       llvm::zip(expected.outcome.results, other.outcome.results, expected.open_results))
    if (own != shifted) open.setAllBits();
}

} // namespace egc::run
