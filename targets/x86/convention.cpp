#include "targets/x86/convention.h"

#include "core/error.h"
#include "targets/x86/registers.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

Part part(Part::Kind kind, unsigned offset, unsigned bits, unsigned spread_width = 0) {
  return {kind, std::uint16_t(offset), std::uint16_t(bits), std::uint16_t(spread_width)};
}

/// Nothing if the lanes travel one by one.
Parts vector_parts(const ir::Type& type, unsigned vector_bits) {
  const unsigned lanes = type.lanes, width = type.width;
  if (type.kind == ir::Type::Float && width == 16 && lanes < 8) return {part(Part::Vector, 0, type.bits())};
  if (lanes == 1 || width > 64) return {};

  const bool is_machine_width = width >= 8 && std::has_single_bit(width);
  if (!std::has_single_bit(lanes)) {
    // Padded only if the next power of two fills a register exactly.
    const unsigned padded = std::bit_ceil(lanes) * width;
    if (is_machine_width && padded >= 128 && padded <= vector_bits) return {part(Part::Vector, 0, type.bits())};
    return {};
  }
  Parts parts;
  if (is_machine_width) {
    for (unsigned offset = 0; offset < type.bits(); offset += vector_bits)
      parts.push_back(part(Part::Vector, offset, std::min(type.bits(), vector_bits)));
  } else if (const unsigned spread = std::max({std::bit_ceil(width), 128 / lanes, 8U}); lanes * spread <= vector_bits) {
    parts.push_back(part(Part::Vector, 0, type.bits(), spread));
  }
  return parts;
}

/// Hands out the registers of one file in order.
struct Supply {
  Part::Home home;
  std::span<const std::int16_t> registers;
  unsigned used = 0;

  unsigned left() const { return registers.size() - used; }
  /// Only the first `limit` registers will do.
  bool give(Part& part, unsigned limit = ~0U) {
    if (left() == 0 || used >= limit) return false;
    part.home = home;
    part.position = registers[used++];
    return true;
  }
};

constexpr std::int16_t integer_arguments[] = {Rdi, Rsi, Rdx, Rcx, R8, R9}, integer_results[] = {Rax, Rdx, Rcx};
constexpr std::array<std::int16_t, 8> in_order{0, 1, 2, 3, 4, 5, 6, 7};

} // namespace

Parts split_into_parts(const ir::Type& type, unsigned vector_bits) {
  if (type.kind == ir::Type::Float && type.width > 64 && !type.is_vector)
    return {part(type.width == 80 ? Part::Float : Part::Vector, 0, type.width)};
  Parts parts = type.is_vector ? vector_parts(type, vector_bits) : Parts();
  if (!parts.empty()) return parts;
  const Part::Kind kind = type.kind == ir::Type::Float ? Part::Float : Part::Integer;
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    for (unsigned low = 0; low < type.width; low += 64)
      parts.push_back(part(kind, lane * type.width + low, std::min(type.width - low, 64U)));
  return parts;
}

void check_passed_as_with_sse(const Signature& signature, unsigned vector_bits) {
  for (unsigned bits = 256; bits <= vector_bits; bits *= 2)
    for (const auto& parameters : {signature.arguments, signature.results})
      for (const ir::Parameter& parameter : parameters)
        if (const ir::Type& type = parameter.type; split_into_parts(type, bits) != split_into_parts(type))
          throw Error("with AVX, a vector of {} lanes of {} bits is passed in registers that egc does not use; "
                      "try -mattr=-avx",
                      type.lanes, type.width);
}

std::optional<std::vector<Parts>> place_results(const Signature& signature) {
  Supply gprs{Part::InGpr, integer_results}, xmms{Part::InXmm, std::span(in_order).first(4)},
      x87{Part::InX87, std::span(in_order).first(2)};
  const auto place = [&](Part& part) {
    switch (part.kind) {
    case Part::Integer: return gprs.give(part);
    case Part::Vector: return xmms.give(part);
    // Past two floats, LLVM falls back on the 32-bit convention's registers.
    default: return part.bits == 16 ? xmms.give(part, 3) : (part.bits != 80 && xmms.give(part, 2)) || x87.give(part);
    }
  };
  std::vector<Parts> results;
  for (const ir::Parameter& result : signature.results)
    if (!std::ranges::all_of(results.emplace_back(split_into_parts(result.type)), place)) return std::nullopt;
  return results;
}

llvm::SmallVector<unsigned, 2> x87_result_bits(const Signature& signature) {
  llvm::SmallVector<unsigned, 2> sizes;
  for (const Parts& parts : place_results(signature).value_or(std::vector<Parts>()))
    for (const Part& part : parts)
      if (part.home == Part::InX87) sizes.push_back(part.bits);
  return sizes;
}

std::vector<unsigned> result_offsets(const Signature& signature) {
  std::vector<unsigned> offsets{0};
  for (const ir::Parameter& field : signature.results) {
    offsets.back() = llvm::alignTo(offsets.back(), field.alignment);
    offsets.push_back(offsets.back() + field.allocated_bytes);
  }
  return offsets;
}

ArgumentPlaces place_arguments(const Signature& signature) {
  Supply gprs{Part::InGpr, integer_arguments, place_results(signature) ? 0U : 1U}, xmms{Part::InXmm, in_order};
  ArgumentPlaces places;
  const auto put_on_stack = [&](Part& part, unsigned bytes, unsigned alignment) {
    part.home = Part::OnStack;
    part.position = llvm::alignTo(places.stack_bytes, alignment);
    places.stack_bytes = part.position + bytes;
    places.stack_alignment = std::max(places.stack_alignment, alignment);
  };
  places.parts.reserve(signature.arguments.size());
  for (const ir::Parameter& argument : signature.arguments) {
    Parts& parts = places.parts.emplace_back(split_into_parts(argument.type));
    if (argument.by_value_bytes) {
      parts[0].kind = Part::Object;
      put_on_stack(parts[0], llvm::alignTo(std::max(*argument.by_value_bytes, 1U), 8),
                   std::max(argument.pointee_alignment, 8U));
      continue;
    }
    // Only a plain i128 keeps its halves together.
    const bool whole_on_stack = !argument.type.is_vector && argument.type.kind == ir::Type::Integer &&
                                argument.type.width == 128 && gprs.left() < 2;
    if (whole_on_stack) places.stack_bytes = llvm::alignTo(places.stack_bytes, 16);
    for (Part& part : parts) {
      const bool is_extended_float = part.kind == Part::Float && part.bits == 80;
      if (!whole_on_stack && !is_extended_float && (part.kind == Part::Integer ? gprs : xmms).give(part)) continue;
      const unsigned bytes = part.kind == Part::Vector || is_extended_float ? 16 : 8;
      put_on_stack(part, bytes, bytes);
    }
  }
  places.gprs = gprs.used;
  places.xmms = xmms.used;
  return places;
}

OutgoingArea::OutgoingArea(const ir::CallSite& site) {
  if (!is_to_function(site)) return;
  const ArgumentPlaces places = place_arguments(site);
  alignment = places.stack_alignment;
  bytes = results = llvm::alignTo(places.stack_bytes, 16);
  if (!place_results(site)) bytes += llvm::alignTo(result_offsets(site).back(), 16);
}

std::int16_t gpr_argument(unsigned index) {
  return integer_arguments[index];
}

std::int16_t tail_callee_register(const ir::CallSite& site) {
  return site.is_variadic ? R11 : Rax;
}

} // namespace egc::x86
