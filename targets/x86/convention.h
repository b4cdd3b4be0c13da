#pragma once

// Where the System V convention, as LLVM extends it to every IR type, puts arguments and results.

#include "core/ir/function.h"

#include <optional>
#include <span>

namespace egc::x86 {

/// The bits of an argument or result that travel in one register or stack slot.
struct Part {
  /// An Object is what a `byval` pointer points to.
  enum Kind : std::uint8_t { Integer, Float, Vector, Object };
  enum Home : std::uint8_t { InGpr, InXmm, InX87, OnStack };
  Kind kind = Integer;
  std::uint16_t offset = 0, bits = 0; // Within the value.
  std::uint16_t spread_width = 0;     // If not 0, each lane is at the bottom of one this wide.
  Home home = InGpr;
  unsigned position = 0; // A register, or the bytes from the first stack argument.

  bool operator==(const Part&) const = default;
};
using Parts = llvm::SmallVector<Part, 2>;

constexpr unsigned gpr_argument_count = 6, xmm_argument_count = 8;
/// The register of an integer argument.
std::int16_t gpr_argument(unsigned index);

/// What a function and a call of it agree on.
struct Signature {
  Signature(const ir::Function& function) : arguments(function.arguments), results(function.results) {}
  Signature(const ir::CallSite& site) : arguments(site.arguments), results(site.results) {}
  std::span<const ir::Parameter> arguments, results;
};

/// The parts of a type, not yet placed, where vector registers have up to `vector_bits`.
Parts split_into_parts(const ir::Type& type, unsigned vector_bits = 128);

/// Throws if a CPU whose vector registers have up to `vector_bits` would pass something otherwise than SSE does.
void check_passed_as_with_sse(const Signature& signature, unsigned vector_bits);

/// The parts of each result, or nothing if they do not fit in registers. Then the caller passes the address of memory
/// for them as a first argument, which is also returned.
std::optional<std::vector<Parts>> place_results(const Signature& signature);

/// The sizes of the results on the x87 stack, from its top.
llvm::SmallVector<unsigned, 2> x87_result_bits(const Signature& signature);
/// The last letter of an x87 load or store.
constexpr char x87_suffix(unsigned bits) {
  return bits == 32 ? 's' : bits == 64 ? 'l' : 't';
}

/// Where results in memory lie, as the fields of a struct. The last offset is their end.
std::vector<unsigned> result_offsets(const Signature& signature);

struct ArgumentPlaces {
  std::vector<Parts> parts;
  unsigned gprs = 0, xmms = 0; // How many are taken.
  unsigned stack_bytes = 0, stack_alignment = 16;
};
ArgumentPlaces place_arguments(const Signature& signature);

/// What a call needs at the bottom of its caller's frame: the stack arguments, then any results in memory.
struct OutgoingArea {
  explicit OutgoingArea(const ir::CallSite& site);
  unsigned results = 0, bytes = 0, alignment = 16;
};

/// The register for the address that a tail call jumps to, which the epilogue and the arguments leave alone.
std::int16_t tail_callee_register(const ir::CallSite& site);

/// Whether a call goes to a function, and so follows the convention.
inline bool is_to_function(const ir::CallSite& site) {
  return site.kind != ir::CallSite::Assembly && site.kind != ir::CallSite::Builtin;
}

} // namespace egc::x86
