#include "targets/gcn/print.h"

#include <fmt/core.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gcn {

namespace {

/// The loader supplies the base of scratch memory, and the hardware this wave's offset.
void print_scratch_descriptor(const Frame& frame, const Cpu& cpu, std::string& out) {
  const unsigned first = frame.scratch_descriptor, base = cpu.is_hsa ? 0 : first;
  if (cpu.is_hsa) {
    out += fmt::format("\ts_mov_b64 s[{}:{}], s[2:3]\n", first + 2, first + 3);
  } else {
    // Each lane gets words of its own, interleaved by 64. The fields for that differ between generations.
    const unsigned format = cpu.generation == 6 ? 0xe8f000 : cpu.generation == 8 ? 0xe80000 : 0xe00000;
    out += fmt::format("\ts_mov_b32 s{}, SCRATCH_RSRC_DWORD0\n\ts_mov_b32 s{}, SCRATCH_RSRC_DWORD1\n"
                       "\ts_mov_b32 s{}, -1\n\ts_mov_b32 s{}, {:#x}\n",
                       first, first + 1, first + 2, first + 3, format);
  }
  out += fmt::format("\ts_add_u32 s{}, s{}, s{}\n\ts_addc_u32 s{}, s{}, 0\n", first, base,
                     frame.received.first_register(Input::WaveOffset), first + 1, base + 1);
}

/// On GFX9 it is this wave's address. Before, it is a lane's size, and the wave's offset in units of 256 bytes.
void print_flat_scratch(const Frame& frame, const Cpu& cpu, std::string& out) {
  const unsigned start = frame.received.first_register(Input::FlatScratch);
  const unsigned offset = frame.received.first_register(Input::WaveOffset);
  if (cpu.generation >= 9 && cpu.is_hsa)
    out += fmt::format("\ts_add_u32 flat_scratch_lo, s{}, s{}\n\ts_addc_u32 flat_scratch_hi, s{}, 0\n", start, offset,
                       start + 1);
  else if (cpu.generation >= 9)
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, s{}\n\ts_and_b32 flat_scratch_hi, s{}, 0xffff\n",
                       frame.scratch_descriptor, frame.scratch_descriptor + 1);
  else if (cpu.is_hsa)
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, s{1}\n\ts_add_u32 s{0}, s{0}, s{2}\n"
                       "\ts_lshr_b32 flat_scratch_hi, s{0}, 8\n",
                       start, start + 1, offset);
  else
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, {}\n\ts_lshr_b32 flat_scratch_hi, s{}, 8\n",
                       llvm::alignTo(frame.scratch_bytes, 16), offset);
}

void print_input(Input input, const Frame& frame, std::string& out) {
  const unsigned to = frame.expected.first_register(input), from = frame.received.first_register(input);
  if (input >= Input::LocalAperture)
    out += fmt::format("\ts_mov_b64 s[{}:{}], src_{}_base\n", to, to + 1,
                       input == Input::LocalAperture ? "shared" : "private");
  else if (to != from && words_of(input) == 1)
    out += fmt::format("\ts_mov_b32 s{}, s{}\n", to, from);
  else if (to != from)
    out += fmt::format("\ts_mov_b64 s[{}:{}], s[{}:{}]\n", to, to + 1, from, from + 1);
}

} // namespace

void print_prologue(const Frame& frame, const Cpu& cpu, std::string& out) {
  if (frame.has_scratch()) print_scratch_descriptor(frame, cpu, out);
  if (frame.has_flat_scratch) print_flat_scratch(frame, cpu, out);
  // Each moves down, so none overwrites a later one.
  for (unsigned input = 0; input < unsigned(Input::End); ++input)
    if (frame.expected.has(Input(input))) print_input(Input(input), frame, out);
}

} // namespace egc::gcn
