#include "isel/extract/emit.h"

#include <llvm/ADT/DenseSet.h>

namespace egc {

namespace {

using Words = llvm::SmallVector<Word, 4>;

/// Copies of wide values go a unit at a time, and views may then use only some of the units.
void remove_dead(MachineFunction& code) {
  std::vector<bool> used(code.words.size()), dead(code.instructions.size());
  for (std::size_t i = code.instructions.size(); i-- > 0;) {
    const MachineInstruction& instruction = code.instructions[i];
    dead[i] = instruction.role == MachineInstruction::Real && instruction.writes_state == no_state &&
              std::ranges::all_of(instruction.results, [&](const MachineOperand& result) {
                return std::ranges::none_of(result.words, [&](Word word) { return used[word]; });
              });
    if (dead[i]) continue;
    for (const MachineOperand& input : instruction.inputs)
      for (const Word word : input.words)
        if (word != no_word) used[word] = true;
  }
  std::erase_if(code.instructions,
                [&](const MachineInstruction& entry) { return dead[&entry - code.instructions.data()]; });
}

class Emitter {
public:
  Emitter(const Cover& cover, ValueGraph& graph, CostModel& costs)
      : choices_(cover.choices), chosen_(cover.chosen), graph_(graph), costs_(costs), library_(graph.library),
        values_(choices_.slots.size()) {}

  MachineFunction run() {
    code_.state_count = 1;
    code_.blocks.emplace_back();
    code_.instructions.push_back({.role = MachineInstruction::Entry});
    for (const SlotId root : choices_.roots) emit_tree(root);

    MachineInstruction exit{.role = MachineInstruction::Exit, .reads_state = values_[choices_.roots[0]].state};
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i)
      exit.inputs.push_back(input({.fixed = std::int16_t(graph_.outputs[i].reg)}, choices_.roots[i + 1]));
    code_.instructions.push_back(std::move(exit));
    remove_dead(code_);
    return std::move(code_);
  }

private:
  /// What fills a slot: words in `words_`, a memory state, or the instruction at an index.
  struct Value {
    std::uint32_t first = 0, count = 0;
    StateId state = no_state;
    bool is_done = false;
  };

  std::span<const Word> words(SlotId slot) const { return {words_.data() + values_[slot].first, values_[slot].count}; }
  void set_words(SlotId slot, std::span<const Word> words) {
    values_[slot].first = words_.size();
    values_[slot].count = words.size();
    words_.insert(words_.end(), words.begin(), words.end());
  }
  unsigned words_in(LocationId id, unsigned bits) const {
    return units_in(library_.locations[id], bits) * library_.locations[id].registers_per_unit;
  }

  void emit_tree(SlotId root) {
    std::vector<SlotId> stack{root};
    while (!stack.empty()) {
      const SlotId slot = stack.back();
      const auto operands = choices_.operands_of(chosen_[slot]);
      const auto missing = std::ranges::find_if(operands, [&](SlotId operand) { return !values_[operand].is_done; });
      if (missing != operands.end()) {
        stack.push_back(*missing);
        continue;
      }
      stack.pop_back();
      if (!std::exchange(values_[slot].is_done, true)) emit(slot, choices_.ways[chosen_[slot]], operands);
    }
  }

  void emit(SlotId slot, const Way& way, std::span<const SlotId> operands) {
    const Demand& demand = choices_.demands[slot];
    switch (way.kind) {
    case Way::Instruction:
      emit_instruction(way, operands);
      if (demand.value != no_id) return take_result(slot, code_.instructions.size() - 1, 0);
      values_[slot].first = code_.instructions.size() - 1;
      return;
    case Way::Result: return take_result(slot, values_[operands[0]].first, way.index);
    case Way::Copy: return emit_copy(slot, costs_.copies_into(demand.location)[way.index], operands);
    case Way::Part:
      values_[slot].first =
          values_[operands[0]].first + way.index * library_.locations[demand.location].registers_per_unit;
      values_[slot].count = words_in(demand.location, graph_.facts(demand.value).bits);
      return;
    case Way::Join: {
      Words joined;
      for (const SlotId part : operands) joined.append(words(part).begin(), words(part).end());
      return set_words(slot, joined);
    }
    case Way::Open: values_[slot] = values_[operands[0]]; return;
    case Way::Leaf: return emit_leaf(slot, graph_.node(way.node));
    case Way::Order: {
      MachineInstruction order{.role = MachineInstruction::Order, .reads_state = values_[operands[0]].state};
      if (operands.size() > 1) order.inputs.push_back(input({}, operands[1]));
      values_[slot].state = advance_state(order);
      code_.instructions.push_back(std::move(order));
    }
    }
  }

  void take_result(SlotId slot, std::size_t instruction, unsigned index) {
    const MachineOperand& result = code_.instructions[instruction].results[index];
    if (result.kind == MachineOperand::Memory)
      values_[slot].state = code_.instructions[instruction].writes_state;
    else
      set_words(slot, result.words);
  }

  StateId advance_state(MachineInstruction& writer) {
    if (!consumed_.insert(writer.reads_state).second) throw Error("the cover writes to one memory state twice");
    return writer.writes_state = code_.state_count++;
  }

  void emit_leaf(SlotId slot, const egraph::Node& node) {
    const Demand& demand = choices_.demands[slot];
    const Facts& facts = graph_.facts(demand.value);
    if (node.op == EntryState) {
      values_[slot].state = facts.is_constant_memory ? no_state : 0;
    } else if (node.op == Undef) {
      set_words(slot, Words(words_in(demand.location, facts.bits), no_word));
    } else {
      const OperandForm place{.locations = std::uint8_t(1U << demand.location),
                              .fixed = std::int16_t(graph_.inputs[node.payload].reg)};
      code_.instructions[0].results.push_back(result(place, facts.bits));
      take_result(slot, 0, code_.instructions[0].results.size() - 1);
    }
  }

  MachineOperand registers(const OperandForm& place, LocationId id, std::span<const Word> words) const {
    const Location& location = library_.locations[id];
    const unsigned units = words.size() / location.registers_per_unit;
    return {.kind = MachineOperand::Registers,
            .location = id,
            .alignment = std::uint8_t(std::min<unsigned>(std::bit_ceil(units), location.max_alignment) *
                                      location.registers_per_unit),
            .tied = place.tied,
            .early = place.early,
            .fixed = place.fixed,
            .words = {words.begin(), words.end()}};
  }

  MachineOperand input(const OperandForm& place, SlotId slot) const {
    return registers(place, choices_.demands[slot].location, words(slot));
  }

  MachineOperand immediate(const OperandForm& place, ConstantId constant) const {
    return {.kind = MachineOperand::Immediate,
            .immediate = std::uint8_t(*costs_.immediate_for(place.immediates, constant)),
            .value = graph_.constants[constant]};
  }

  MachineOperand result(const OperandForm& place, unsigned bits) {
    const LocationId location = std::countr_zero(place.locations);
    Words fresh(words_in(location, bits));
    for (Word& word : fresh) word = code_.add_word(library_.locations[location].file);
    return registers(place, location, fresh);
  }

  /// Gives an instruction its results and appends it.
  void append(MachineInstruction instruction) {
    const Form& form = library_.forms[instruction.form];
    instruction.results.reserve(form.results.count);
    for (const OperandForm& place : library_[form.results]) {
      const unsigned bits =
          result_bits(library_, {form.instruction, instruction.parameters}, instruction.results.size());
      instruction.results.push_back(bits == 0 ? MachineOperand{} : result(place, bits));
      if (bits == 0) advance_state(instruction);
    }
    code_.instructions.push_back(std::move(instruction));
  }

  void emit_instruction(const Way& way, std::span<const SlotId> operands) {
    const egraph::Node& node = graph_.node(way.node);
    MachineInstruction instruction{.form = way.index, .parameters = operator_of(node).parameters};
    instruction.inputs.reserve(node.arity);
    auto next = operands.begin();
    for (unsigned i = 0; i < node.arity; ++i) {
      const OperandForm& place = library_[library_.forms[way.index].inputs][i];
      const Facts& facts = graph_.facts(graph_.children(node)[way.swapped && i < 2 ? 1 - i : i]);
      if ((way.immediates >> i & 1) != 0) {
        instruction.inputs.push_back(immediate(place, facts.constant));
      } else if (facts.bits != 0) {
        instruction.inputs.push_back(input(place, *next++));
      } else {
        instruction.inputs.emplace_back();
        instruction.reads_state = values_[*next++].state;
      }
    }
    append(std::move(instruction));
  }

  void emit_copy(SlotId slot, const CostModel::Copy& copy, std::span<const SlotId> operands) {
    const Demand& demand = choices_.demands[slot];
    Words copied;
    // The same words or constant may be copied on behalf of several classes.
    const auto copy_once = [&](MachineOperand source, std::uint64_t identity) {
      const auto [entry, is_new] = copies_.try_emplace({&copy, identity}, code_.instructions.size());
      if (is_new) {
        MachineInstruction instruction{.form = copy.form, .parameters = copy.parameters};
        instruction.inputs.push_back(std::move(source));
        append(std::move(instruction));
      }
      copied.append(code_.instructions[entry->second].results[0].words);
    };
    if (operands.empty()) {
      const ConstantId constant = copied_constant(copy, graph_, demand.value);
      copy_once(immediate(copy.source, constant), std::uint64_t(1) << 63 | constant);
    } else {
      const LocationId from = choices_.demands[operands[0]].location;
      const unsigned step = words_in(from, copy.bits);
      for (unsigned first = 0; first < values_[operands[0]].count; first += step) {
        const auto part = words(operands[0]).subspan(first, step);
        copy_once(registers(copy.source, from, part), step == 1 ? part[0] : std::uint64_t(slot + 1) << 32 | first);
      }
    }
    set_words(slot, copied);
  }

  const Choices& choices_;
  std::span<const OptionId> chosen_;
  ValueGraph& graph_;
  CostModel& costs_;
  const Library& library_;
  MachineFunction code_;
  std::vector<Value> values_;
  std::vector<Word> words_;
  llvm::DenseMap<std::pair<const CostModel::Copy*, std::uint64_t>, std::size_t> copies_;
  llvm::DenseSet<std::uint64_t> consumed_;
};

} // namespace

MachineFunction emit_cover(const Cover& cover, ValueGraph& graph, CostModel& costs) {
  return Emitter(cover, graph, costs).run();
}

} // namespace egc
