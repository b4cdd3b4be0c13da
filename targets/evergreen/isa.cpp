#include "targets/evergreen/isa.h"

namespace egc::evergreen {

Isa::Isa(const Library& library)
    : library(library), gpr(library.location("gpr")), kcache(library.location("kcache")),
      queue(library.location("queue")), move(library.operations[library.find_operation("MOV").value()].forms.first),
      end_flag(library.tag("end_flag")), vector_(library.tag("vector_slot")), trans_(library.tag("trans_slot")),
      lds_(library.tag("lds")), fetch_(library.tag("fetch")), store_(library.tag("rat")) {}

Unit Isa::unit(FormId form) const {
  const std::uint64_t tags = library.forms[form].tags;
  if (tags & vector_) return Unit::VectorSlot;
  if (tags & trans_) return Unit::TransSlot;
  if (tags & lds_) return Unit::Lds;
  if (tags & fetch_) return Unit::Fetch;
  return tags & store_ ? Unit::Store : Unit::AnySlot;
}

std::vector<std::uint16_t> constant_dwords(const MachineFunction& code, const Isa& isa) {
  std::vector<std::uint16_t> dwords(code.words.size());
  for (const MachineOperand& result : code.instructions.front().results)
    if (result.kind == MachineOperand::Registers && result.location == isa.kcache)
      for (unsigned i = 0; i < result.words.size(); ++i) dwords[result.words[i]] = result.fixed + i;
  return dwords;
}

std::string_view inline_name(std::uint32_t value) {
  switch (value) {
  case 0: return "0.0";
  case 1: return "1";
  case 0xffffffff: return "-1";
  case 0x3f000000: return "0.5";
  case 0x3f800000: return "1.0";
  default: return {};
  }
}

} // namespace egc::evergreen
