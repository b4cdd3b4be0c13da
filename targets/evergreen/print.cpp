#include "targets/evergreen/print.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "targets/evergreen/group.h"

#include <bit>
#include <cmath>

namespace egc::evergreen {

namespace {

constexpr std::string_view channel_names = "XYZW", literal_names = "xyzw";
constexpr std::string_view swizzle_names[] = {
    "", "BS:VEC_021/SCL_122", "BS:VEC_120/SCL_212", "BS:VEC_102/SCL_221", "BS:VEC_201", "BS:VEC_210"};

/// One control-flow instruction, with its clause if it has one.
struct Step {
  enum Kind : std::uint8_t { Alu, Fetch, Plain };
  Kind kind = Plain;
  std::string text; // The clause, or the instruction itself.
  unsigned size = 0;
  FewValues<clause_windows> windows;
  bool has_end_flag = false;
};

void print_registers(const MachineOperand& operand, std::string_view style, std::string& out) {
  out += 'T';
  out += std::to_string(operand.reg / channels);
  out += '.';
  out += style == "xw" ? "XW" : channel_names.substr(operand.reg % channels, operand.words.size());
}

void print_literals(const FewValues<group_literals>& literals, std::string& out) {
  for (unsigned i = 0; i < (literals.size + 1) / 2 * 2; ++i) {
    const float number = std::bit_cast<float>(literals.values[i]);
    out += i % 2 == 0 ? "\t" : ", ";
    out += std::to_string(std::int32_t(literals.values[i]));
    if (std::isnan(number))
      out += "(nan)";
    else if (std::isinf(number))
      out += number < 0 ? "(-INF)" : "(INF)";
    else
      out += fmt::format("({:e})", number);
    if (i % 2 == 1) out += '\n';
  }
}

class Printer {
public:
  Printer(const MachineFunction& code, const Isa& isa)
      : code_(code), isa_(isa), constant_dwords_(constant_dwords(code, isa)) {
    const std::span<const MachineInstruction> all = code.instructions;
    for (std::size_t i = 0, end = 0; i < all.size(); i = end) {
      for (end = i + 1; end < all.size() && all[end].joins_previous;) ++end;
      if (all[i].role == MachineInstruction::Move)
        throw Error("the kernel needs more than {} registers", register_rows);
      const Unit unit = isa.unit(all[i]);
      if (is_alu(unit)) add_group(all.subspan(i, end - i));
      if (unit == Unit::Fetch) add_fetch(all[i]);
      if (unit == Unit::Store) add_store(all[i]);
    }
  }

  unsigned rows() const {
    unsigned highest = 0;
    for (const MachineInstruction& instruction : code_.instructions)
      for (const MachineOperand& result : instruction.results)
        if (result.kind == MachineOperand::Registers && result.location == isa_.gpr)
          highest = std::max(highest, result.reg / channels);
    return highest + 1;
  }

  /// Addresses count 64-bit slots. A fetch takes two and must start at an even one, so fetch clauses come first.
  void print(std::string& out) const {
    const unsigned control_size = (steps_.size() + 2) / 2 * 2;
    unsigned fetch_address = control_size, alu_address = control_size;
    for (const Step& step : steps_)
      if (step.kind == Step::Fetch) alu_address += 2 * step.size;

    std::string fetch_clauses, alu_clauses;
    for (const Step& step : steps_) {
      if (step.kind == Step::Alu) {
        out += fmt::format("\tALU {}, @{}, KC0[{}], KC1[{}]\n", step.size - 1, alu_address, window(step, 0),
                           window(step, 1));
        alu_clauses += fmt::format("\tALU clause starting at {}:\n", alu_address);
        alu_clauses += step.text;
        alu_address += step.size;
      } else if (step.kind == Step::Fetch) {
        out += fmt::format("\tTEX {} @{}\n", step.size - 1, fetch_address);
        fetch_clauses += fmt::format("\tFetch clause starting at {}:\n{}", fetch_address, step.text);
        fetch_address += 2 * step.size;
      } else {
        out += fmt::format("\t{}{}\n", step.text, !step.has_end_flag ? "" : &step == &steps_.back() ? ", 1" : ", 0");
      }
    }
    out += steps_.size() % 2 == 0 ? "\tCF_END\n\tPAD\n" : "\tCF_END\n";
    out += fetch_clauses;
    out += alu_clauses;
  }

private:
  static std::string window(const Step& step, unsigned which) {
    if (which >= step.windows.size) return "";
    const unsigned first = step.windows.values[which] * window_dwords / channels;
    return fmt::format("CB0:{}-{}", first, first + window_dwords / channels);
  }

  void print_memory_instruction(const MachineInstruction& instruction, std::string& out) const {
    const auto print_operand = [](const MachineOperand& operand, std::string_view style, std::string& text) {
      if (operand.kind == MachineOperand::Immediate)
        text += std::to_string(operand.value.getZExtValue());
      else
        print_registers(operand, style, text);
    };
    print_instruction(isa_.library, instruction, print_operand, out);
  }

  void add_store(const MachineInstruction& store) {
    Step& step = steps_.emplace_back();
    print_memory_instruction(store, step.text);
    step.has_end_flag = isa_.library.forms[store.form].tags & isa_.end_flag;
    stores_pending_ = true;
  }

  void add_fetch(const MachineInstruction& fetch) {
    if (fetch.annotation & StartsClause) steps_.push_back({Step::Fetch});
    // Stores do not finish in order with later clauses.
    if (stores_pending_ && fetch.reads_state != no_state) {
      steps_.insert(steps_.end() - 1, {Step::Plain, "WAIT_ACK"});
      stores_pending_ = false;
    }
    Step& clause = steps_.back();
    clause.text += "\t  ";
    print_memory_instruction(fetch, clause.text);
    clause.text += '\n';
    ++clause.size;
  }

  void add_group(std::span<const MachineInstruction> group) {
    if (group[0].annotation & StartsClause) {
      steps_.push_back({Step::Alu});
      previous_.fill(no_word);
    }
    std::array<Member, group_slots> members;
    for (unsigned i = 0; i < group.size(); ++i) {
      members[i] = describe_member(group[i], code_, isa_, constant_dwords_);
      for (Source& source : members[i].sources)
        if (source.kind == Source::Register && forwarding_slot(source.id) < group_slots)
          source.kind = Source::Forwarded;
    }
    const int trans = group.back().annotation & InTransSlot ? int(group.size()) - 1 : no_trans;
    const std::optional<Swizzles> swizzles = find_swizzles({members.data(), group.size()}, trans);
    if (!swizzles) throw Error("internal error: an ALU group exceeds the read ports");

    Step& clause = steps_.back();
    FewValues<group_literals> literals;
    for (unsigned i = 0; i < group.size(); ++i)
      print_alu(group[i], members[i], i + 1 == group.size(), (*swizzles)[i], literals, clause);
    print_literals(literals, clause.text);
    clause.size += group.size() + (literals.size + 1) / 2;

    previous_.fill(no_word);
    for (int i = 0; i < int(group.size()); ++i)
      if (members[i].unit != Unit::Lds)
        previous_[i == trans ? channels : members[i].channel] = group[i].results[0].words[0];
  }

  unsigned forwarding_slot(Word word) const { return std::ranges::find(previous_, word) - previous_.begin(); }

  void print_alu(const MachineInstruction& instruction, const Member& member, bool is_last, unsigned swizzle,
                 FewValues<group_literals>& literals, Step& clause) const {
    std::string& out = clause.text;
    out += "\t  ";
    const std::size_t start = out.size();
    const auto print_operand = [&](const MachineOperand& operand, std::string_view, std::string& text) {
      if (operand.kind == MachineOperand::Immediate)
        print_immediate(operand.value.getZExtValue(), literals, text);
      else
        print_alu_word(operand, clause, text);
    };
    print_instruction(isa_.library, instruction, print_operand, out);
    out.insert(out.find(' ', start), is_last ? " *" : "  ");
    // llc leaves a place for a predicate.
    if (member.unit == Unit::Lds)
      out += member.source_count == 1 ? " " : ", ";
    else
      out += member.source_count == 3 ? ", " : ",  ";
    out += swizzle_names[swizzle];
    out += '\n';
  }

  static void print_immediate(std::uint32_t value, FewValues<group_literals>& literals, std::string& out) {
    if (const std::string_view name = inline_name(value); !name.empty()) {
      out += name;
      return;
    }
    literals.insert(value);
    out += "literal.";
    out += literal_names[literals.position(value)];
  }

  void print_alu_word(const MachineOperand& operand, Step& clause, std::string& out) const {
    const Word word = operand.words[0];
    if (operand.location == isa_.queue) {
      out += "OQAP";
    } else if (operand.location == isa_.kcache) {
      const unsigned dword = constant_dwords_[word];
      clause.windows.insert(dword / window_dwords);
      out += fmt::format("KC{}[{}].{}", clause.windows.position(dword / window_dwords),
                         dword % window_dwords / channels, channel_names[dword % channels]);
    } else if (const unsigned slot = forwarding_slot(word); slot < channels) {
      out += "PV.";
      out += channel_names[slot];
    } else if (slot == channels) {
      out += "PS";
    } else {
      print_registers(operand, "", out);
    }
  }

  const MachineFunction& code_;
  const Isa& isa_;
  std::vector<std::uint16_t> constant_dwords_;
  std::vector<Step> steps_;
  std::array<Word, group_slots> previous_{}; // What each slot of the last group left in PV and PS.
  bool stores_pending_ = false;
};

} // namespace

void print_kernel(const ir::Function& function, unsigned number, const MachineFunction& code, const Isa& isa,
                  std::string& out) {
  constexpr unsigned program_resources = 0x288d4, shader_control = 0x2880c, lds_allocation = 0x288e8;
  const Printer printer(code, isa);
  out += "\t.section\t.AMDGPU.config,\"\",@progbits\n";
  for (const unsigned word : {program_resources, printer.rows(), shader_control, 0U, lds_allocation, 0U})
    out += fmt::format("\t.long\t{}\n", word);
  out += "\t.text\n";
  begin_symbol(function, 8, out);
  printer.print(out);
  end_symbol(function, number, out);
}

} // namespace egc::evergreen
