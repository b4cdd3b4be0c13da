#include "targets/evergreen/isa.h"

#include "core/error.h"

namespace egc::evergreen {

void refuse_space(unsigned space) {
  throw Error(
      "address space {} is not supported on Evergreen, which has global (1), local (3), constant (4) and private (5)",
      space);
}

Isa::Isa(const Library& library)
    : library(library), gpr(library.location("gpr")), kcache(library.location("kcache")),
      queue(library.location("queue")), predicate(library.location("predicate")), index(library.location("index")),
      move(first_form(library, "MOV")), end_flag(library.tag("end_flag")), waits(library.tag("waits")),
      names_symbol(library.tag("names_symbol")),
      unit_tags_{library.tag("any_slot"), library.tag("vector_slot"), library.tag("trans_slot"), library.tag("lds"),
                 library.tag("alone"),    library.tag("fetch"),       library.tag("rat")} {}

Unit Isa::unit(FormId form) const {
  const auto is_tagged = [&](std::uint64_t tag) { return (library.forms[form].tags & tag) != 0; };
  return Unit(std::ranges::find_if(unit_tags_, is_tagged) - unit_tags_.begin());
}

unsigned Isa::slots_alone(const MachineInstruction& instruction) const {
  constexpr unsigned slot_bytes = 8;
  return unsigned(library[library.forms[instruction.form].costs][0].bytes) / slot_bytes;
}

MachineInstruction Isa::make_move(Word result, MachineOperand source) const {
  return {.form = move, .inputs = {std::move(source)}, .results = {word_operand(gpr, result)}};
}

std::vector<std::uint16_t> constant_dwords(const MachineFunction& code, const Isa& isa) {
  std::vector<std::uint16_t> dwords(code.words.size());
  for (const MachineOperand& result : code.instructions.front().results)
    if (is_in(result, isa.kcache))
      for (unsigned i = 0; i < result.words.size(); ++i) dwords[result.words[i]] = result.fixed + i;
  return dwords;
}

} // namespace egc::evergreen
