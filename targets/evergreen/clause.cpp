#include "targets/evergreen/clause.h"

#include "core/error.h"
#include "isel/assembly.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace egc::evergreen {

namespace {

constexpr std::string_view channel_names = "XYZW", literal_names = "xyzw";
constexpr std::string_view swizzle_names[] = {
    "", "BS:VEC_021/SCL_122", "BS:VEC_120/SCL_212", "BS:VEC_102/SCL_221", "BS:VEC_201", "BS:VEC_210"};

void print_registers(const MachineOperand& operand, std::string_view style, std::string& out) {
  out += 'T';
  out += std::to_string(operand.reg / channels);
  if (style == "row") return;
  out += '.';
  out += style == "xw" ? "XW" : channel_names.substr(operand.reg % channels, operand.words.size());
}

void print_number(std::uint32_t bits, std::string& out) {
  const float number = std::bit_cast<float>(bits);
  out += std::to_string(std::int32_t(bits));
  if (std::isnan(number))
    out += "(nan)";
  else if (std::isinf(number))
    out += number < 0 ? "(-INF)" : "(INF)";
  else
    out += fmt::format("({:e})", number);
}

void print_immediate(std::uint64_t id, FewValues<group_literals>& literals, std::string& out) {
  if (const std::string_view name = inline_name(id); !name.empty()) {
    out += name;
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
      text += std::to_string(operand.value.getZExtValue());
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

void ClauseWriter::add_group(std::span<const MachineInstruction> group, ClauseText& clause) {
  if (clause.size == 0) previous_.fill(no_word);
  std::array<Member, group_slots> members;
  for (unsigned i = 0; i < group.size(); ++i) {
    members[i] = describe_member(group[i], code_, isa_, constant_dwords_);
    for (Source& source : members[i].sources)
      if (source.kind == Source::Register && forwarding_slot(source.id) < group_slots) source.kind = Source::Forwarded;
  }
  const int trans = group.back().annotation & InTransSlot ? int(group.size()) - 1 : no_trans;
  const std::optional<Swizzles> swizzles = find_swizzles({members.data(), group.size()}, trans);
  if (!swizzles) return add_one_by_one({group.begin(), group.end()}, clause);

  Literals literals;
  for (unsigned i = 0; i < group.size(); ++i)
    print_alu(group[i], members[i], i + 1 == group.size(), (*swizzles)[i], literals, clause);
  print_literals(literals, clause.text);
  clause.size += group.size() + (literals.size + 1) / 2;

  previous_.fill(no_word);
  for (int i = 0; i < int(group.size()); ++i)
    if (is_in(group[i].results[0], isa_.gpr))
      previous_[i == trans ? channels : members[i].channel] = group[i].results[0].words[0];
}

/// Moves from the allocator can end the forwarding that a group's read ports relied on.
void ClauseWriter::add_one_by_one(std::vector<MachineInstruction> group, ClauseText& clause) {
  const auto can_go_first = [&](const MachineInstruction& writer) {
    const MachineOperand& result = writer.results[0];
    const auto is_overwritten = [&](const MachineOperand& input) {
      return is_in(input, isa_.gpr) && input.reg == result.reg;
    };
    if (is_in(result, isa_.predicate)) return group.size() == 1;
    return !is_in(result, isa_.gpr) || llvm::none_of(group, [&](const MachineInstruction& other) {
      return &other != &writer && llvm::any_of(other.inputs, is_overwritten);
    });
  };
  const bool can_split = group.size() > 1;
  while (!group.empty()) {
    const auto next = llvm::find_if(group, can_go_first);
    if (!can_split || next == group.end()) throw Error("internal error: an ALU group exceeds the read ports");
    if (isa_.unit(*next) != Unit::TransSlot) next->annotation &= ~InTransSlot;
    add_group({&*next, 1}, clause);
    group.erase(next);
  }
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
    out += fmt::format("KC{}[{}].{}", clause.windows.position(dword / window_dwords), dword % window_dwords / channels,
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
