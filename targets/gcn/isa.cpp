#include "targets/gcn/isa.h"

namespace egc::gcn {

namespace {

FormId first_form(const Library& library, std::string_view instruction) {
  return library.operations[library.find_operation(instruction).value()].forms.first;
}

} // namespace

Isa::Isa(const Library& library)
    : library(library), sgpr(library.location("sgpr")), vgpr(library.location("vgpr")), scc(library.location("scc")),
      mask(library.location("mask")), scratch(library.location("scratch")), valu(library.tag("valu")),
      smem(library.tag("smem")), vmem(library.tag("vmem")), lds(library.tag("lds")),
      s_mov_b32(first_form(library, "S_MOV_B32")), s_mov_b64(first_form(library, "S_MOV_B64")),
      v_mov_b32(first_form(library, "V_MOV_B32")), v_readfirstlane_b32(first_form(library, "V_READFIRSTLANE_B32")) {
  for (unsigned kind = 0; kind < library.immediates.size(); ++kind)
    if (library[library.immediates[kind].name].starts_with("inline_")) float_immediates |= 1ULL << kind;
}

} // namespace egc::gcn
