#include "targets/evergreen/listing.h"

#include "core/error.h"
#include "isel/assembly.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::evergreen {

namespace {

using llvm::StringRef;

bool read_number(StringRef& text, std::uint32_t& value) {
  return !text.consumeInteger(10, value);
}

bool read_channel(StringRef& text, std::uint32_t& channel, StringRef names = "XYZW") {
  if (!text.consume_front(".") || text.empty() || !names.contains(text[0])) return false;
  channel = names.find(text[0]);
  text = text.drop_front();
  return true;
}

bool read_registers(StringRef& text, const OperandSlot& slot, Operand& operand) {
  std::uint32_t row = 0, channel = 0;
  if (!read_number(text, row) || row >= 128 || (slot.style != "row" && !read_channel(text, channel))) return false;
  operand = {Operand::Register, row * channels + channel, (slot.bits() + 31) / 32};
  if (operand.count == 1) return text.empty() || !llvm::isAlpha(text[0]);
  return channel == 0 &&
         text.consume_front(slot.style == "xw" ? "W" : StringRef("YZW").take_front(operand.count - 1)) &&
         (text.empty() || !llvm::isAlpha(text[0]));
}

bool read_relative(StringRef& text, Operand& operand) {
  std::uint32_t row = 0, channel = 0;
  if (!read_number(text, row) || !text.consume_front(" + AR.x)") || !read_channel(text, channel)) return false;
  operand = {Operand::Relative, row * channels + channel};
  return text.consume_front("+");
}

bool read_predicate(StringRef& text, Operand& operand) {
  operand = {Operand::Predicate};
  if (text.consume_front("ExecMask,")) operand.index |= Operand::ExecMask;
  if (text.consume_front("Pred,")) operand.index |= Operand::PredicateBit;
  return text.consume_front("PredicateBit (MASKED)");
}

/// "VALUE(AS A FLOAT)" or "@SYMBOL".
bool read_literal(StringRef& text, Literal& literal) {
  if (text.consume_front("@")) {
    const bool is_quoted = text.consume_front("\"");
    while (!text.empty() && text[0] != (is_quoted ? '"' : ',')) {
      if (text.size() > 1) text.consume_front("\\");
      literal.symbol += text[0];
      text = text.drop_front();
    }
    return !is_quoted || text.consume_front("\"");
  }
  std::int64_t value = 0;
  if (text.consumeInteger(10, value)) return false;
  literal.value = value;
  text = text.drop_until([](char c) { return c == ','; });
  return true;
}

bool read_constant(StringRef& text, Operand& operand) {
  std::uint32_t window = 0, row = 0, channel = 0;
  if (!read_number(text, window) || window >= clause_windows || !text.consume_front("[") || !read_number(text, row) ||
      row >= window_dwords / channels || !text.consume_front("]") || !read_channel(text, channel))
    return false;
  operand = {Operand::Constant, row * channels + channel, 1, window};
  return true;
}

bool read_inline(StringRef& text, Operand& operand) {
  for (const auto& [value, name] : inline_constants) {
    operand = {Operand::Number, value};
    if (text.consume_front(name)) return true;
  }
  return false;
}

class KernelReader {
public:
  KernelReader(const Isa& isa, const AsmMatcher& matcher) : isa_(isa), matcher_(matcher) {}

  Kernel read(std::span<const StringRef> lines) {
    for (const StringRef line : lines)
      if (!read_line(line)) throw Error("cannot read '{}'", std::string_view(line));
    for (Control& control : kernel_.control)
      if (const auto found = clause_at_.find(control.address);
          found != clause_at_.end() && control.kind <= Control::Fetch && !control.clause)
        control.clause = found->second;
    return std::move(kernel_);
  }

private:
  bool read_line(StringRef line) {
    StringRef rest = line;
    if (rest.consume_front("ALU clause starting at ") || rest.consume_front("Fetch clause starting at ")) {
      std::uint32_t address = 0;
      if (!read_number(rest, address) || rest != ":") return false;
      clause_at_.try_emplace(address, kernel_.clauses.size());
      kernel_.clauses.push_back({address});
      return true;
    }
    if (llvm::isDigit(line[0]) || line[0] == '-' || line[0] == '@') return read_literals(line);
    if (line.starts_with("VTX_")) return read_fetch(line);
    if (line == "GROUP_BARRIER") return read_barrier();
    if (std::optional<Control> control = read_control(line)) {
      control->text = line;
      kernel_.control.push_back(std::move(*control));
      return true;
    }
    return read_alu(line);
  }

  std::optional<Control> read_control(StringRef line) const {
    Control control;
    if (line == "PAD") return control;
    if (line == "CF_END" || line == "RETURN" || line == "WAIT_ACK") {
      control.kind = line == "CF_END" ? Control::End : line == "RETURN" ? Control::Return : Control::WaitAck;
      control.ends_program = control.kind == Control::End;
      return control;
    }
    if (line.starts_with("MEM_RAT")) {
      control.kind = Control::Store;
      control.ends_program = line.consume_back(", 1");
      const bool has_flag = control.ends_program || line.consume_back(", 0");
      if (!match(line, control.store) || control.store.unit != Unit::Store ||
          has_flag != bool(isa_.library.forms[control.store.form].tags & isa_.end_flag))
        return std::nullopt;
      return control;
    }
    static constexpr StringRef jumps[] = {"PUSH",     "POP",        "JUMP",    "ELSE", "LOOP_START_DX10",
                                          "END_LOOP", "LOOP_BREAK", "CONTINUE"};
    static constexpr StringRef clauses[] = {"ALU", "ALU_PUSH_BEFORE", "ALU_POP_AFTER", "ALU_BREAK"};
    StringRef name;
    std::tie(name, line) = line.split(' ');
    if (const auto* jump = std::ranges::find(jumps, name); jump != std::end(jumps)) {
      control.kind = Control::Kind(Control::Push + (jump - jumps));
      const bool is_read =
          line.consume_front("@") && read_number(line, control.address) &&
          (control.kind > Control::Else || (line.consume_front(" POP:") && read_number(line, control.pops)));
      return is_read && line.empty() ? std::optional(control) : std::nullopt;
    }
    const auto* alu = std::ranges::find(clauses, name);
    if (alu == std::end(clauses) && name != "TEX") return std::nullopt;
    control.kind = name == "TEX" ? Control::Fetch : Control::Alu;
    if (control.kind == Control::Alu) control.extra = Control::Extra(alu - clauses);
    if (!read_number(line, control.size) || !line.consume_front(control.kind == Control::Alu ? ", @" : " @") ||
        !read_number(line, control.address))
      return std::nullopt;
    ++control.size;
    if (control.kind == Control::Alu &&
        !(read_window(line, ", KC0[", control.windows[0]) && read_window(line, ", KC1[", control.windows[1])))
      return std::nullopt;
    return line.empty() ? std::optional(control) : std::nullopt;
  }

  static bool read_window(StringRef& text, StringRef opening, Window& window) {
    if (!text.consume_front(opening)) return false;
    if (text.consume_front("CB0:")) {
      std::uint32_t end = 0;
      if (!read_number(text, window.first_row) || !text.consume_front("-") || !read_number(text, end)) return false;
      window.rows = end - window.first_row;
    }
    return text.consume_front("]");
  }

  /// The clause that an instruction joins: the last with a header or, with none, that of the control flow before it.
  Clause* open_clause() {
    if (!kernel_.clauses.empty() && kernel_.clauses.back().address) return &kernel_.clauses.back();
    if (kernel_.control.empty() || kernel_.control.back().kind > Control::Fetch) return nullptr;
    if (!kernel_.control.back().clause) {
      kernel_.control.back().clause = kernel_.clauses.size();
      kernel_.clauses.emplace_back();
    }
    return &kernel_.clauses.back();
  }

  bool read_fetch(StringRef line) {
    Clause* clause = open_clause();
    return clause && match(line, clause->fetches.emplace_back());
  }

  bool read_barrier() {
    Clause* clause = open_clause();
    if (clause) clause->groups.push_back({.is_closed = true, .is_barrier = true});
    return clause;
  }

  bool read_literals(StringRef line) {
    Clause* clause = open_clause();
    if (!clause || clause->groups.empty() || !clause->groups.back().is_closed || clause->groups.back().is_barrier)
      return false;
    std::vector<Literal>& literals = clause->groups.back().literals;
    return read_literal(line, literals.emplace_back()) && line.consume_front(", ") &&
           read_literal(line, literals.emplace_back()) && line.empty();
  }

  bool read_alu(StringRef line) {
    Instruction instruction;
    StringRef text = line.substr(0, line.find("BS:"));
    instruction.swizzle = std::ranges::find(swizzle_names, std::string_view(line).substr(text.size())) - swizzle_names;
    text = text.rtrim();
    if (text.consume_back("Pred_sel_one")) instruction.predicate = true;
    if (text.consume_back("Pred_sel_zero")) instruction.predicate = false;
    const bool is_last = text.contains('*');
    const auto [mnemonic, operands] = text.rtrim(", ").split('*');
    Clause* clause = open_clause();
    if (!clause || instruction.swizzle == std::size(swizzle_names) ||
        !match((mnemonic + " " + operands).str(), instruction) || !is_alu(instruction.unit))
      return false;
    instruction.text = line;
    if (clause->groups.empty() || clause->groups.back().is_closed) clause->groups.emplace_back();
    clause->groups.back().instructions.push_back(std::move(instruction));
    clause->groups.back().is_closed = is_last;
    return true;
  }

  bool match(StringRef line, Instruction& instruction) const {
    const bool in_alu = !line.starts_with("VTX_") && !line.starts_with("MEM_RAT");
    auto found = matcher_.match<Operand>(line, [&](const OperandSlot& slot, StringRef& text, Operand& operand) {
      return read_operand(slot, in_alu, text, operand);
    });
    if (!found) return false;
    instruction.unit = isa_.unit(found->form);
    static_cast<AsmInstruction<Operand>&>(instruction) = std::move(*found);
    instruction.text = line;
    return true;
  }

  bool read_operand(const OperandSlot& slot, bool in_alu, StringRef& text, Operand& operand) const {
    const auto allows = [&](LocationId location) { return bool(slot.form.locations >> location & 1); };
    const bool is_alu_source = in_alu && !slot.is_result;
    if (slot.is_result && allows(isa_.predicate)) return read_predicate(text, operand);
    if (slot.is_result && allows(isa_.index)) {
      operand = {Operand::Index};
      return text.consume_front("AR.x (MASKED)");
    }
    if (text.consume_front("T(")) return in_alu && allows(isa_.gpr) && read_relative(text, operand);
    if (text.consume_front("T")) return allows(isa_.gpr) && read_registers(text, slot, operand);
    if (text.consume_front("KC")) return allows(isa_.kcache) && read_constant(text, operand);
    if (text.consume_front("OQAP")) {
      operand = {Operand::Queue};
      return is_alu_source || allows(isa_.queue);
    }
    if (!is_alu_source) {
      operand = {Operand::Number};
      return read_number(text, operand.index) && matcher_.immediate_kind(slot.form, llvm::APInt(32, operand.index));
    }
    if (text.consume_front("literal")) {
      operand = {Operand::Literal};
      return read_channel(text, operand.index, "xyzw");
    }
    if (text.consume_front("PV")) {
      operand = {Operand::PreviousVector};
      return read_channel(text, operand.index);
    }
    operand = {Operand::PreviousScalar};
    return text.consume_front("PS") || read_inline(text, operand);
  }

  const Isa& isa_;
  const AsmMatcher& matcher_;
  Kernel kernel_;
  llvm::DenseMap<std::uint64_t, unsigned> clause_at_; // By address.
};

Resources declared_by(std::span<const std::uint32_t> config) {
  Resources declared;
  for (std::size_t i = 0; i + 1 < config.size(); i += 2) {
    if (config[i] == lds_allocation) declared.lds_dwords = config[i + 1];
    if (config[i] != program_resources) continue;
    declared.rows = config[i + 1] & 0xff;
    declared.stack_entries = config[i + 1] >> 8 & 0xff;
  }
  return declared;
}

bool is_debug_info(StringRef line) {
  constexpr StringRef prefixes[] = {".cfi_", ".file", ".loc", ".Lfunc_begin", ".Ltmp"};
  return llvm::any_of(prefixes, [&](StringRef prefix) { return line.starts_with(prefix); });
}

/// A string that holds ":;" is cut at the comment character and so ends in a colon. A label has no operands.
bool is_directive(StringRef line) {
  return line.starts_with(".") && (!line.ends_with(":") || line.find_first_of(" \t") != StringRef::npos);
}

/// A quoted label may hold the comment character.
StringRef without_comment(StringRef line) {
  return line
      .substr(0, line.find(';', line.starts_with("\"")              ? line.rfind("\":")
                                : line.find("@\"") < line.find(';') ? line.rfind('"')
                                                                    : 0))
      .trim();
}

} // namespace

Listing::Listing(const Target& target, std::string assembly) : isa_(target.library), matcher_(target) {
  load(std::move(assembly));
}

void Listing::load(std::string assembly) {
  assembly_ = std::move(assembly);
  bodies_.clear();
  by_label_.clear();
  bool is_in_body = false;
  std::vector<std::uint32_t> config;
  for (const StringRef raw_line : llvm::split(assembly_, '\n')) {
    StringRef line = without_comment(raw_line);
    if (line.contains("$local") && line.starts_with(".")) continue; // llc's second name for a dso_local kernel.
    if (is_in_body && is_debug_info(line)) continue;
    if (is_directive(line)) {
      is_in_body = false; // So a variable has no lines.
      if (line.consume_front(".long")) read_number(line = line.ltrim(), config.emplace_back());
    } else if (line.starts_with(".Lfunc_end")) {
      is_in_body = false;
    } else if (!is_in_body && line.consume_back(":")) {
      by_label_[line] = bodies_.size();
      bodies_.push_back({declared_by(std::exchange(config, {}))});
      is_in_body = true;
    } else if (is_in_body && !line.empty()) {
      bodies_.back().lines.push_back(line);
    }
  }
}

Kernel Listing::read(const Body& body) const {
  Kernel kernel = KernelReader(isa_, matcher_).read(body.lines);
  kernel.declared = body.declared;
  return kernel;
}

Kernel Listing::read(std::string_view name) const {
  const auto body = by_label_.find(symbol_name(name));
  if (body == by_label_.end()) throw Error("the assembly has no kernel '{}'", name);
  return read(bodies_[body->second]);
}

std::string Listing::rewrite(llvm::function_ref<void(const Kernel&, std::string&)> rewrite) const {
  std::string text;
  const char* copied = assembly_.data();
  for (const Body& body : bodies_) {
    if (body.lines.empty()) continue;
    text.append(std::exchange(copied, body.lines.back().end()), body.lines.front().begin());
    rewrite(read(body), text);
  }
  return text + copied;
}

bool updates_exec_mask(const Clause& clause) {
  for (const AluGroup& group : clause.groups)
    for (const Instruction& instruction : group.instructions)
      if (const Operand& result = instruction.results[0];
          result.kind == Operand::Predicate && (result.index & Operand::ExecMask) != 0)
        return true;
  return false;
}

std::vector<unsigned> assign_slots(const AluGroup& group) {
  std::vector<unsigned> slots;
  for (const Instruction& instruction : group.instructions) {
    const Operand& result = instruction.results[0];
    const unsigned channel =
        result.kind == Operand::Register || result.kind == Operand::Relative ? result.index % channels : 0;
    const bool in_trans = instruction.unit == Unit::TransSlot || (!slots.empty() && channel <= slots.back());
    slots.push_back(in_trans ? trans_slot : channel);
  }
  return slots;
}

} // namespace egc::evergreen
