#include "isel/allocate/lifetimes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// Past this many, a shape is not passed on from parameter to parameter, which bounds the recursion.
constexpr std::size_t most_shapes = 4096;
/// What leaving a loop adds to the distance of a use.
constexpr float loop_exit_distance = 2000;
constexpr std::size_t most_loop_exits = 16;

} // namespace

bool can_swap_inputs(const MachineInstruction& instruction, const Library& library) {
  if (instruction.role != MachineInstruction::Real || instruction.inputs.size() < 2 || !instruction.modifiers.empty())
    return false;
  const MachineOperand &a = instruction.inputs[0], &b = instruction.inputs[1];
  return a.kind == MachineOperand::Registers && b.kind == a.kind && a.location == b.location &&
         a.words.size() == b.words.size() &&
         library.operations[library.forms[instruction.form].instruction].commutative;
}

bool is_repeatable(const MachineInstruction& instruction, const MachineFunction& function) {
  const auto& results = instruction.results;
  return results.size() == 1 && results[0].words.size() == 1 && results[0].words[0] != no_word &&
         results[0].fixed < 0 && function.words[results[0].words[0]].channel < 0 && is_constant(instruction);
}

Lifetimes::Lifetimes(MachineFunction& function, const Library& library, const Liveness& liveness)
    : function_(function), liveness_(liveness), lives_(function.words.size() + 1), blocks_(function.blocks.size()) {
  Notes notes;
  auto& [uses, defined, lists] = notes;
  uses.reserve(2 * function.instructions.size());
  defined.reserve(function.words.size());
  BlockId block = 0;
  for_each_group(function.instructions, [&](std::span<MachineInstruction> group, Time time) {
    if (group[0].role == MachineInstruction::Entry) {
      blocks_[block].entry = time;
      for (const Word word : function.blocks[block].parameters)
        lives_[defined.emplace_back(word)] = {.start = time, .last = time + 1, .founder = word};
    }
    for (MachineInstruction& instruction : group) note_operands(instruction, time, notes);
    if (group[0].clobbers) calls_.push_back(time + 1);
    if (group.back().role == MachineInstruction::Exit) note_edges(block++, time, uses);
  });
  calls_.push_back(never);

  block = 0;
  for_each_group(function.instructions, [&](std::span<MachineInstruction> group, Time time) {
    for (const MachineInstruction& instruction : group) find_heirs(instruction, library, time);
    if (group.back().role == MachineInstruction::Exit) find_heirs(block++);
  });

  if (blocks_.size() > 1) {
    aim_loop_parameters();
    for (const Word word : llvm::reverse(defined)) {
      Life& life = lives_[word];
      life.last_of_all = life.last;
      if (life.destination != no_word || life.heir == no_word) continue;
      life.destination = lives_[life.heir].destination;
      life.handover = lives_[life.heir].handover;
    }
    Uses shapes;
    std::vector<std::size_t> widths(lives_.size(), 1);
    for (const MachineOperand* list : lists) shape_parameters(*list, widths, shapes);
    uses.insert(uses.begin(), shapes.rbegin(), shapes.rend());
  }
  uses_ = {lives_.size(), uses};
  for (const Word word : llvm::reverse(defined)) find_goals(word);
}

void Lifetimes::note_operands(MachineInstruction& instruction, Time time, Notes& notes) {
  for (MachineOperand& result : instruction.results)
    if (result.tied >= 0) {
      MachineOperand& input = instruction.inputs[result.tied];
      input.fixed = result.fixed = std::max(input.fixed, result.fixed);
    }
  for (MachineOperand& input : instruction.inputs) {
    const bool is_list = input.words.size() > 1;
    if (is_list) notes.lists.push_back(&input);
    for (std::uint16_t position = 0; position < input.words.size(); ++position)
      if (const Word word = input.words[position]; word != no_word) {
        notes.uses.push_back(
            {word, {.time = time, .position = position, .is_goal = is_list || input.fixed >= 0, .operand = &input}});
        lives_[word].last = time;
      }
  }
  const bool repeatable = is_repeatable(instruction, function_);
  for (const MachineOperand& result : instruction.results) {
    if (result.words.size() > 1) notes.lists.push_back(&result);
    for (const Word word : result.words)
      if (word != no_word)
        lives_[notes.defined.emplace_back(word)] = {.start = time + !result.early,
                                                    .last = time + 1,
                                                    .founder = word,
                                                    .starts_fixed = result.fixed >= 0,
                                                    .constant = repeatable ? &instruction : nullptr};
  }
}

void Lifetimes::note_edges(BlockId block, Time time, Uses& uses) {
  blocks_[block].exit = time;
  liveness_.for_each_live_out(block, [&](Word word) { lives_[word].last = time + 2; });
  for (const MachineEdge& edge : function_.blocks[block].edges) {
    if (edge.target <= block) blocks_[edge.target].last_in_loop = block;
    for (const auto [argument, parameter] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters)) {
      if (argument == no_word) continue;
      uses.push_back({argument, {.time = time, .position = 0, .operand = &argument_}});
      Life& life = lives_[argument];
      life.constant = nullptr;
      // A copy would cost most on a back edge.
      if (life.destination != no_word && edge.target > block) continue;
      life.destination = parameter;
      life.handover = time;
    }
  }
}

void Lifetimes::find_heirs(BlockId block) {
  for (const MachineEdge& edge : function_.blocks[block].edges)
    for (const auto [word, heir] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters)) {
      if (edge.target <= block || word == no_word || lives_[word].heir != no_word || lives_[heir].founder != heir)
        continue;
      lives_[word].heir = heir;
      lives_[heir].founder = lives_[word].founder;
    }
}

/// A word that goes both round a loop and to a later join is in the loop's register, so that should be the join's.
void Lifetimes::aim_loop_parameters() {
  for (const auto [block, source] : llvm::enumerate(function_.blocks))
    for (const MachineEdge& edge : source.edges)
      for (const auto [argument, parameter] : llvm::zip(edge.arguments, function_.blocks[edge.target].parameters)) {
        if (argument == no_word || lives_[argument].destination == parameter) continue;
        Life& looping = lives_[lives_[argument].destination];
        if (looping.start > lives_[argument].start || looping.destination != no_word) continue;
        looping.destination = parameter;
        looping.handover = blocks_[block].exit;
      }
}

/// Where arguments must be in a list, their parameters had better start as one. The widest such list counts.
void Lifetimes::shape_parameters(const MachineOperand& list, std::vector<std::size_t>& widths, Uses& uses) {
  const auto is_reshaped = [&](Word word) {
    return word != no_word && lives_[word].destination != no_word &&
           widths[lives_[word].destination] < list.words.size();
  };
  const auto first = llvm::find_if(list.words, is_reshaped);
  if (first == list.words.end()) return;
  const Time start = lives_[lives_[*first].destination].start;
  MachineOperand& shape = shapes_.emplace_back(
      MachineOperand{.kind = MachineOperand::Registers, .location = list.location, .alignment = list.alignment});
  for (const Word word : list.words) {
    const bool belongs = is_reshaped(word) && lives_[lives_[word].destination].start == start;
    shape.words.push_back(belongs ? lives_[word].destination : no_word);
    if (!belongs) continue;
    widths[shape.words.back()] = list.words.size();
    uses.push_back(
        {shape.words.back(),
         {.time = start, .position = std::uint16_t(shape.words.size() - 1), .is_goal = true, .operand = &shape}});
  }
  if (shapes_.size() < most_shapes) shape_parameters(shape, widths, uses);
}

void Lifetimes::find_heirs(const MachineInstruction& instruction, const Library& library, Time time) {
  for (const MachineOperand& result : instruction.results) {
    if (result.tied < 0 || result.fixed >= 0) continue;
    const auto dies = [&](const MachineOperand& input) {
      return !input.words.empty() && input.words[0] != no_word && lives_[input.words[0]].last == time;
    };
    const MachineOperand* input = &instruction.inputs[result.tied];
    if (result.tied < 2 && !dies(*input) && can_swap_inputs(instruction, library))
      input = &instruction.inputs[1 - result.tied];
    for (const auto [word, heir] : llvm::zip(input->words, result.words)) {
      if (word == no_word || heir == no_word || lives_[word].last != time || lives_[word].heir != no_word) continue;
      lives_[word].heir = heir;
      lives_[heir].founder = lives_[word].founder;
    }
  }
}

/// Its heir's goals are known.
void Lifetimes::find_goals(Word word) {
  Life& life = lives_[word];
  life.line_last = life.heir == no_word ? life.last : std::max(life.last, lives_[life.heir].line_last);
  static constexpr Use none{};
  const Use* later = life.heir == no_word || uses_[life.heir].empty() ? &none : uses_[life.heir].data();
  for (Use& use : llvm::reverse(uses_[word])) {
    const std::size_t width = use.is_goal ? use.operand->words.size() : 1;
    const bool is_widest = use.is_goal && (!later->widest_goal || width >= later->widest_goal->operand->words.size());
    use.next_goal = use.is_goal ? &use : later->next_goal;
    use.widest_goal = is_widest ? &use : later->widest_goal;
    use.later_lists = later->later_lists + (width > 1 && later->later_lists < UINT16_MAX);
    later = &use;
  }
}

const Use* Lifetimes::next_use(Word word, Time time) {
  const auto uses = uses_[word];
  std::uint32_t& past = lives_[word].uses_past;
  while (past < uses.size() && uses[past].time <= time) ++past;
  return past < uses.size() ? &uses[past] : nullptr;
}

float Lifetimes::distance(Word word, Time time) {
  const Use* next = next_use(word, time);
  const Life& life = lives_[word];
  const Time previous = life.uses_past > 0 ? uses_[word][life.uses_past - 1].time : 0;
  float exits = 0;
  for (const BlockId header :
       llvm::reverse(std::span(open_loops_).last(std::min(open_loops_.size(), most_loop_exits)))) {
    const Time start = blocks_[header].entry, end = exit_time(last_in_loop(header));
    if (next && next->time <= end) break;
    if (life.start < start && previous >= start) return exits + float(end - start);
    exits += loop_exit_distance;
  }
  return exits + float(next ? next->time - time : 0);
}

void Lifetimes::enter(BlockId block) {
  block_ = block;
  while (!open_loops_.empty() && last_in_loop(open_loops_.back()) < block) open_loops_.pop_back();
  if (is_header(block)) open_loops_.push_back(block);
  for (const Word word : liveness_.live_in(block)) {
    Life& life = lives_[word];
    life.last = blocks_[block].entry;
    for (const Use& use : uses_[word].subspan(life.uses_past)) {
      if (use.time > exit_time(block)) break;
      life.last = use.time;
    }
    next_use(word, blocks_[block].entry);
  }
  liveness_.for_each_live_out(block, [&](Word word) { lives_[word].last = lives_[word].last_of_all; });
}

} // namespace egc
