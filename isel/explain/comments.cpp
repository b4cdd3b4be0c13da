#include "isel/explain/comments.h"

#include "isel/explain/notes.h"
#include "isel/explain/prices.h"
#include "isel/explain/text.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace egc {

namespace {

constexpr std::size_t comment_column = 40, tab_width = 8, max_folded_slots = 64;

struct Line {
  std::string text;
  std::uint32_t note = no_note;
};

std::vector<Line> take_marks(llvm::StringRef assembly) {
  std::vector<Line> lines;
  while (!assembly.empty()) {
    llvm::StringRef rest;
    std::tie(rest, assembly) = assembly.split('\n');
    for (Line& line = lines.emplace_back(); !rest.empty();) {
      const auto [before, marked] = rest.split(note_mark);
      line.text += before;
      llvm::to_integer(marked.split(note_mark).first, line.note);
      rest = marked.split(note_mark).second;
    }
  }
  return lines;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char c : text) width += c == '\t' ? tab_width - width % tab_width : 1;
  return width;
}

class Commenter {
public:
  Commenter(const Selection& selection, const Provenance& provenance, std::span<const Line> lines)
      : selection_(selection), provenance_(provenance), library_(selection.graph.library),
        choices_(selection.cover->choices), chosen_(selection.cover->chosen), prices_(selection),
        ir_(selection.module.instruction_texts(selection.number)), is_printed_(choices_.slots.size()) {
    for (const Line& line : lines)
      if (line.note >= first_slot_note) is_printed_[line.note - first_slot_note] = true;
    for (const SlotId slot : provenance.slots())
      if (is_result(slot)) results_[operands_of(slot)[0]].push_back(slot);
    for (const SlotId root : llvm::SetVector<SlotId>(choices_.roots.begin(), choices_.roots.end())) add_to_source(root);
  }

  std::vector<std::string> comment(std::uint32_t note) {
    constexpr std::string_view plain[] = {"", "move by the register allocator", "spill by the register allocator",
                                          "reload by the register allocator", "added after selection"};
    if (note == no_note) return {};
    if (note < first_slot_note) return {std::string(plain[note])};
    const SlotId slot = note - first_slot_note;
    const std::vector<SlotId> parts = parts_of(slot);
    const bool is_call = way_of(slot).kind == Way::Call;
    Provenance::Chain chain = provenance_.chain(parts);
    if (is_call) chain.origins.insert(selection_.graph.facts(choices_.demands[slot].value).origin);
    chain.origins.erase(ValueGraph::no_origin);
    std::vector<std::string> lines;
    std::string_view last_label;
    const auto add = [&](std::string_view label, std::string_view text) {
      lines.push_back(fmt::format("{:9} {}", std::exchange(last_label, label) == label ? "" : label, text));
    };
    const bool only_copies = way_of(slot).kind == Way::Copy && !operands_of(slot).empty() &&
                             (parts.size() == 1 || way_of(operands_of(slot)[0]).kind != Way::Instruction);
    for (const std::uint32_t origin : chain.origins) add(only_copies ? "copies" : "covers", ir_[origin]);
    for (const Declared& rule : chain.rules) add("rules", cite(library_, rule));
    if (chain.is_cut_short) add("rules", "and more");
    for (const Opcode code : instructions_of(selection_, slot, chosen_[slot]))
      if (const Declared instruction(library_, library_.operations[code]);
          !llvm::is_contained(chain.rules, instruction))
        add("rules", cite(library_, instruction));
    if (!is_call) add("cost", fmt::format("{:.1f}; {}", choices_.options[chosen_[slot]].cost, runner_up(slot)));
    return lines;
  }

private:
  const Way& way_of(SlotId slot) const { return choices_.ways[chosen_[slot]]; }
  std::span<const SlotId> operands_of(SlotId slot) const { return choices_.operands_of(chosen_[slot]); }
  bool is_result(SlotId slot) const { return way_of(slot).kind == Way::Result; }
  bool is_told_elsewhere(SlotId slot) const {
    return is_printed_[slot] || (is_result(slot) && is_printed_[operands_of(slot)[0]]);
  }

  /// A root has no user to speak for it, so the nearest instruction below it does.
  void add_to_source(SlotId root) {
    SlotId source = root;
    while (!is_printed_[source] && !operands_of(source).empty()) source = operands_of(source)[0];
    if (source != root) roots_[source].push_back(root);
  }

  /// The slots that an instruction speaks for: its own, its results', and those of operands that left no instruction.
  std::vector<SlotId> parts_of(SlotId slot) const {
    llvm::SetVector<SlotId, std::vector<SlotId>> parts;
    parts.insert(slot);
    parts.insert_range(results_.lookup(slot));
    parts.insert_range(roots_.lookup(slot));
    for (std::size_t i = 0; i < parts.size() && parts.size() < max_folded_slots; ++i)
      for (const SlotId operand : operands_of(parts[i]))
        if (!is_told_elsewhere(operand)) parts.insert(operand);
    return parts.takeVector();
  }

  /// Other forms of one instruction, and other places for its operands, are too alike to be of interest.
  std::string runner_up(SlotId slot) {
    if (choices_.demands[slot].value == no_id) slot = results_.at(slot)[0];
    const auto winner = instructions_of(selection_, slot, chosen_[slot]);
    const auto offer =
        prices_.best_other(slot, [&](OptionId option) { return instructions_of(selection_, slot, option) != winner; });
    if (!offer) return "no runner-up";
    return fmt::format("runner-up {} at {:.1f}, {:+.1f} in all", prices_.describe(slot, offer->option),
                       prices_.own_cost(offer->option), offer->extra);
  }

  const Selection& selection_;
  const Provenance& provenance_;
  const Library& library_;
  const Choices& choices_;
  std::span<const OptionId> chosen_;
  Prices prices_;
  const std::vector<std::string> ir_;
  std::vector<bool> is_printed_;
  llvm::DenseMap<SlotId, llvm::SmallVector<SlotId, 2>> results_, roots_; // By the slot of an instruction.
};

} // namespace

std::string explain_assembly(const Selection& selection, const Provenance& provenance, std::string_view assembly) {
  const std::vector<Line> lines = take_marks(assembly);
  Commenter commenter(selection, provenance, lines);
  std::string out;
  for (const Line& line : lines) {
    out += line.text;
    std::size_t width = width_of(line.text);
    const std::vector<std::string> comments = commenter.comment(line.note);
    for (const std::string& comment : comments)
      out += fmt::format("{:{}}{} {}\n", "", comment_column - std::min(std::exchange(width, 0), comment_column - 1),
                         selection.costs.target.comment_sign(), one_line(comment));
    if (comments.empty()) out += '\n';
  }
  return out;
}

} // namespace egc
