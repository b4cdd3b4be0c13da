#include "targets/gcn/isa.h"

namespace egc::gcn {

namespace {

/// No bit, if no instruction has the tag.
std::uint64_t optional_tag(const Library& library, std::string_view name) {
  const auto is_named = [&](Text tag) { return library[tag] == name; };
  return std::ranges::any_of(library[library.directory.tags], is_named) ? library.tag(name) : 0;
}

} // namespace

FormId Isa::form(std::string_view instruction) const {
  return library.operations[library.find_operation(instruction).value()].forms.first;
}

Isa::Isa(const Library& library)
    : library(library), sgpr(library.location("sgpr")), vgpr(library.location("vgpr")), scc(library.location("scc")),
      mask(library.location("mask")), scratch(library.location("scratch")), lanes(library.location("lanes")),
      valu(library.tag("valu")), smem(library.tag("smem")), vmem(library.tag("vmem")), lds(library.tag("lds")),
      flat(optional_tag(library, "flat")), drains_lds(optional_tag(library, "drains_lds")),
      drains_all(optional_tag(library, "drains_all")), uses_wave(optional_tag(library, "uses_wave")),
      late_vcc(optional_tag(library, "late_vcc")), late_m0(optional_tag(library, "late_m0")),
      lane_select(optional_tag(library, "lane_select")), s_mov_b32(form("S_MOV_B32")), s_mov_b64(form("S_MOV_B64")),
      v_mov_b32(form("V_MOV_B32")), v_readfirstlane_b32(form("V_READFIRSTLANE_B32")), narrow_exec(form("NARROW_EXEC")),
      mask_and(form("MASK_AND")), mask_xor(form("MASK_XOR")), spill_to_lane(form("SPILL_TO_LANE")),
      reload_from_lane(form("RELOAD_FROM_LANE")) {
  for (unsigned kind = 0; kind < library.immediates.size(); ++kind)
    if (library[library.immediates[kind].name].starts_with("inline_")) float_immediates |= 1ULL << kind;
}

} // namespace egc::gcn
