#include "targets/gcn/isa.h"

namespace egc::gcn {

Isa::Isa(const Library& library) : library(library) {
  for (unsigned kind = 0; kind < library.immediates.size(); ++kind)
    if (library[library.immediates[kind].name].starts_with("inline_")) float_immediates |= 1ULL << kind;
}

} // namespace egc::gcn
