#include "targets/evergreen/queue.h"
#include "isel/splice.h"

#include <numeric>

namespace egc::evergreen {

namespace {

/// Lets the only user of a popped word take it from the queue itself. The queue is read in the first cycle, as
/// operand 0, and the other operands must be immediates so that the user can follow the read at once.
void fold_pops(MachineFunction& code, const Isa& isa) {
  const std::vector<std::uint32_t> uses = count_uses(code);
  std::vector<std::uint32_t> pop_of(code.words.size());
  for (std::uint32_t i = 0, entry = 0; i < code.instructions.size(); ++i) {
    MachineInstruction& user = code.instructions[i];
    if (user.role == MachineInstruction::Entry) entry = i;
    if (isa.unit(user) > Unit::VectorSlot || !is_in(user.results[0], isa.gpr)) continue;
    if (is_in(user.inputs[0], isa.queue)) pop_of[user.results[0].words[0]] = i;
    if (!is_in(user.inputs[0], isa.gpr)) continue;
    const Word word = user.inputs[0].words[0];
    const bool rest_is_immediate = std::all_of(user.inputs.begin() + 1, user.inputs.end(), [](const auto& input) {
      return input.kind == MachineOperand::Immediate;
    });
    if (pop_of[word] <= entry || uses[word] != 1 || !rest_is_immediate) continue;
    MachineInstruction& pop = code.instructions[pop_of[word]];
    user.inputs[0] = std::move(pop.inputs[0]);
    pop.inputs.clear();
  }
  std::erase_if(code.instructions, [&](const auto& pop) { return isa.is_move(pop) && pop.inputs.empty(); });
}

} // namespace

void settle_queue(MachineFunction& code, const Isa& isa) {
  std::vector<Word> renamed(code.words.size());
  std::iota(renamed.begin(), renamed.end(), 0);
  Splice splice(code);
  const MachineOperand zero = immediate_operand({32, 0});
  bool has_pops = false;
  for (MachineInstruction& instruction : code.instructions) {
    for (MachineOperand& input : instruction.inputs) {
      for (Word& word : input.words)
        if (word != no_word) word = renamed[word];
      if (is_in(input, isa.queue)) input.location = isa.gpr;
      if (input.words.size() != 1 || input.words[0] != no_word) continue;
      if (is_alu(isa.unit(instruction))) input = zero;
      if (isa.unit(instruction) == Unit::Alone)
        splice.insert_before(instruction, isa.make_move(input.words[0] = code.add_word(isa.gpr), zero));
    }
    if (isa.is_move(instruction) && is_in(instruction.inputs[0], isa.gpr)) {
      renamed[instruction.results[0].words[0]] = instruction.inputs[0].words[0];
      splice.erase(instruction);
      continue;
    }
    if (instruction.results.empty() || !is_in(instruction.results.back(), isa.queue)) continue;
    const Word queued = instruction.results.back().words[0];
    renamed[queued] = code.add_word(isa.gpr);
    splice.insert_after(instruction, isa.make_move(renamed[queued], word_operand(isa.queue, queued)));
    has_pops = true;
  }
  splice.apply();
  for_each_argument(code, [&](Word& word) { word = renamed[word]; });
  if (has_pops) fold_pops(code, isa);
}

} // namespace egc::evergreen
