#include "targets/evergreen/clause.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "isel/print.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace egc::evergreen {

namespace {

constexpr std::string_view channel_names = "XYZW", literal_names = "xyzw";

void print_registers(const MachineOperand& operand, std::string_view style, std::string& out) {
  print_to(out, 'T', operand.reg / channels);
  if (style == "row") return;
  out += '.';
  out += style == "xw" ? "XW" : channel_names.substr(operand.reg % channels, operand.words.size());
}

void print_number(std::uint32_t bits, std::string& out) {
  const float number = std::bit_cast<float>(bits);
  print_to(out, std::int32_t(bits));
  if (std::isnan(number))
    out += "(nan)";
  else if (std::isinf(number))
    out += number < 0 ? "(-INF)" : "(INF)";
  else
    out += fmt::format("({:e})", number);
}

void print_immediate(std::uint64_t id, FewValues<group_literals>& literals, std::string& out) {
  if (const InlineConstant* constant = find_inline(id)) {
    out += constant->text;
    return;
  }
  literals.insert(id);
  out += "literal.";
  out += literal_names[literals.position(id)];
}

} // namespace

void ClauseWriter::print_plain(const MachineInstruction& instruction, std::string& out) const {
  const auto print_operand = [](const MachineOperand& operand, std::string_view style, std::string& text) {
    if (operand.kind == MachineOperand::Immediate)
      print_to(text, operand.value.getZExtValue());
    else
      print_registers(operand, style, text);
  };
  print_instruction(isa_.library, instruction, print_operand, out);
}

void ClauseWriter::add_plain(const MachineInstruction& instruction, ClauseText& clause) {
  clause.text += "\t  ";
  print_plain(instruction, clause.text);
  clause.text += '\n';
  clause.size += isa_.unit(instruction) == Unit::Alone ? isa_.slots_alone(instruction) : 1;
  previous_.fill(no_word);
}

bool ClauseWriter::add_groups(std::span<const MachineInstruction> groups, ClauseText& clause) {
  const auto [length, size, windows] = std::tuple(clause.text.size(), clause.size, clause.windows);
  while (!groups.empty()) {
    const auto last = std::ranges::find(groups.subspan(1), false, &MachineInstruction::joins_previous);
    const Unit unit = isa_.unit(groups[0]);
    if (is_alu(unit)) add_group({groups.begin(), last}, clause);
    if (unit == Unit::Alone) add_plain(groups[0], clause);
    groups = {last, groups.end()};
  }
  if (clause.size <= alu_clause_slots) return true;
  clause.text.resize(length);
  clause.size = size;
  clause.windows = windows;
  return false;
}

void ClauseWriter::add_group(std::span<const MachineInstruction> group, ClauseText& clause) {
  if (try_group(group, clause)) return;
  const std::vector<MachineInstruction> moves = forwarding_moves(group);
  if (moves.empty() || !try_group(moves, clause) || !try_group(group, clause))
    throw Error("internal error: an ALU group exceeds the read ports");
}

/// It reads from PV and PS what the clause's last group made. False if the read ports cannot serve the rest.
bool ClauseWriter::try_group(std::span<const MachineInstruction> group, ClauseText& clause) {
  if (clause.size == 0) previous_.fill(no_word);
  std::array<Member, group_slots> members;
  for (unsigned i = 0; i < group.size(); ++i) {
    members[i] = describe_member(group[i], code_, isa_, constant_dwords_);
    for (Source& source : members[i].sources)
      if (source.kind == Source::Register && forwarding_slot(source.id) < group_slots) source.kind = Source::Forwarded;
  }
  const int trans = group.back().annotation & InTransSlot ? int(group.size()) - 1 : no_trans;
  const std::optional<Swizzles> swizzles = find_swizzles({members.data(), group.size()}, trans);
  if (!swizzles) return false;

  Literals literals;
  for (unsigned i = 0; i < group.size(); ++i)
    print_alu(group[i], members[i], i + 1 == group.size(), (*swizzles)[i], literals, clause);
  print_literals(literals, clause.text);
  clause.size += group.size() + (literals.size + 1) / 2;

  previous_.fill(no_word);
  for (int i = 0; i < int(group.size()); ++i)
    if (is_in(group[i].results[0], isa_.gpr))
      previous_[i == trans ? channels : members[i].channel] = group[i].results[0].words[0];
  return true;
}

/// A move from the allocator, or a new clause, ends the forwarding that a group was formed with. These moves of
/// registers to themselves restore it. The words were the results of one group, so they fit one again.
std::vector<MachineInstruction> ClauseWriter::forwarding_moves(std::span<const MachineInstruction> group) const {
  std::array<const MachineOperand*, group_slots> slots{};
  for (const MachineInstruction& member : group)
    for (const auto [index, input] : llvm::enumerate(member.inputs)) {
      if ((member.annotation & ForwardsInput << index) == 0) continue;
      const MachineOperand*& own = slots[input.reg % channels];
      (own == nullptr || own->words == input.words ? own : slots.back()) = &input;
    }
  std::vector<MachineInstruction> moves;
  for (const MachineOperand* operand : slots) {
    if (operand == nullptr) continue;
    moves.push_back(isa_.make_move(operand->words[0], *operand));
    moves.back().results[0].reg = operand->reg;
    moves.back().annotation = operand == slots.back() ? InTransSlot : 0;
  }
  return moves;
}

void ClauseWriter::print_alu(const MachineInstruction& instruction, const Member& member, bool is_last,
                             unsigned swizzle, Literals& literals, ClauseText& clause) const {
  std::string& out = clause.text;
  out += "\t  ";
  bool is_marked = false;
  const auto print_operand = [&](const MachineOperand& operand, std::string_view, std::string&) {
    if (!std::exchange(is_marked, true)) out += is_last ? "* " : "  ";
    if (operand.kind == MachineOperand::Immediate)
      print_immediate(immediate_id(instruction, operand, isa_), literals, out);
    else
      print_alu_word(operand, &operand == &instruction.results.back(), clause);
  };
  print_instruction(isa_.library, instruction, print_operand, out);
  // llc leaves a place for a predicate.
  if (member.unit == Unit::Lds)
    out += member.source_count == 1 ? " " : ", ";
  else
    out += member.source_count == 3 ? ", " : ",  ";
  out += swizzle_names[swizzle];
  out += '\n';
}

void ClauseWriter::print_alu_word(const MachineOperand& operand, bool is_result, ClauseText& clause) const {
  std::string& out = clause.text;
  const Word word = operand.words[0];
  const unsigned slot = is_result ? group_slots : forwarding_slot(word);
  if (operand.location == isa_.queue) {
    out += "OQAP";
  } else if (operand.location == isa_.predicate) {
    out += "ExecMask,PredicateBit (MASKED)";
  } else if (operand.location == isa_.kcache) {
    const unsigned dword = constant_dwords_[word];
    clause.windows.insert(dword / window_dwords);
    print_to(out, "KC", clause.windows.position(dword / window_dwords), '[', dword % window_dwords / channels, "].",
             channel_names[dword % channels]);
  } else if (slot < channels) {
    out += "PV.";
    out += channel_names[slot];
  } else if (slot == channels) {
    out += "PS";
  } else {
    print_registers(operand, "", out);
  }
}

void ClauseWriter::print_literals(const Literals& literals, std::string& out) const {
  for (unsigned i = 0; i < (literals.size + 1) / 2 * 2; ++i) {
    out += i % 2 == 0 ? "\t" : ", ";
    if (const std::uint64_t id = literals.values[i]; id >= symbol_literal)
      out += '@' + symbol_name(function_.symbols[id - symbol_literal].name);
    else
      print_number(id, out);
    if (i % 2 == 1) out += '\n';
  }
}

} // namespace egc::evergreen
