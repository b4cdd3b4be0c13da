// The layouts of the instruction words. Each instruction's own numbers are in its `encodes` clause.

#include "targets/evergreen/encode.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "isel/object.h"
#include "targets/evergreen/listing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/TargetSelect.h>

namespace egc::evergreen {

namespace {

struct Field {
  unsigned position, width;
  std::uint64_t value;
};

std::uint64_t pack(std::initializer_list<Field> fields) {
  std::uint64_t bits = 0;
  for (const auto& [position, width, value] : fields) {
    if (value >> width != 0) throw Error("{} does not fit an instruction's field of {} bits", value, width);
    bits |= value << position;
  }
  return bits;
}

/// What an ALU operand's number selects, beyond the rows.
enum Selector : std::uint8_t {
  first_window = 128,
  queue_pop = 221,
  first_inline = 248,
  literal = 253,
  previous_vector = 254,
  previous_scalar = 255,
};

constexpr unsigned lds_opcode = 0x11, barrier_opcode = 0x54;
/// Each control-flow instruction waits for those before it.
constexpr Field in_order{63, 1, 1};

class Encoder {
public:
  Encoder(const Library& library, const Kernel& kernel, std::string& out)
      : library_(library), kernel_(kernel), out_(out), negation_(library.find_operation("NEG").value()),
        acknowledges_(llvm::any_of(kernel.control, [](const Control& one) { return one.kind == Control::WaitAck; })) {}

  void run() {
    for (const Control& control : kernel_.control) {
      if (control.kind != Control::Return) emit(control_word(control));
      if (control.clause && !kernel_.clauses[*control.clause].address) emit(kernel_.clauses[*control.clause]);
    }
    for (const Clause& clause : kernel_.clauses)
      if (clause.address) emit(clause);
  }

private:
  void emit(std::uint64_t slot) { out_ += fmt::format(".quad {:#x}\n", slot); }

  void emit(const Clause& clause) {
    for (const Instruction& fetch : clause.fetches) emit_fetch(fetch);
    for (const AluGroup& group : clause.groups) {
      if (group.is_barrier) emit(pack({{31, 1, 1}, {39, 11, barrier_opcode}}));
      for (const Instruction& instruction : group.instructions)
        emit(alu_word(instruction, group.is_closed && &instruction == &group.instructions.back()));
      for (const auto& [value, symbol] : group.literals)
        out_ += fmt::format(".long {}\n", symbol.empty() ? std::to_string(value) : symbol_name(symbol));
    }
  }

  std::uint64_t field(const Instruction& instruction, std::string_view name, std::optional<unsigned> usual = {}) const {
    for (const AsmPiece& piece : library_[library_.forms[instruction.form].text])
      if (unsigned value = 0; piece.kind == AsmPiece::Shown && library_[piece.name] == name &&
                              !llvm::StringRef(library_[piece.text]).getAsInteger(0, value))
        return value;
    if (!usual) throw Error("'{}': its declaration encodes no '{}'", instruction.text, name);
    return *usual;
  }

  std::uint64_t control_word(const Control& control) const {
    const auto plain = [&](unsigned opcode, unsigned count = 0) {
      return pack({{0, 24, control.address},
                   {32, 3, control.pops},
                   {42, 6, count},
                   {53, 1, control.ends_program},
                   {54, 8, opcode},
                   in_order});
    };
    switch (control.kind) {
    case Control::Alu: return alu_control_word(control);
    case Control::Store: return store_word(control);
    case Control::Fetch: return plain(1, control.size - 1);
    case Control::End: return plain(0);
    case Control::LoopEnd: return plain(5);
    case Control::LoopStart: return plain(6);
    case Control::Continue: return plain(8);
    case Control::LoopBreak: return plain(9);
    case Control::Jump: return plain(10);
    case Control::Push: return plain(11);
    case Control::Else: return plain(13);
    case Control::Pop: return plain(14);
    case Control::WaitAck: return plain(26);
    default: return 0;
    }
  }

  static std::uint64_t alu_control_word(const Control& control) {
    constexpr unsigned line_rows = 16, opcodes[] = {8, 9, 10, 14};
    const auto& [first, second] = control.windows;
    return pack({{0, 22, control.address},
                 {30, 2, first.rows / line_rows},
                 {32, 2, second.rows / line_rows},
                 {34, 8, first.first_row / line_rows},
                 {42, 8, second.first_row / line_rows},
                 {50, 7, control.size - 1},
                 {58, 4, opcodes[control.extra]},
                 in_order});
  }

  /// The listing does not show which stores are acknowledged, so all are in a kernel that waits for any.
  std::uint64_t store_word(const Control& control) const {
    constexpr unsigned indexed = 1, indexed_and_acknowledged = 3;
    const Instruction& store = control.store;
    const Operand &data = store.inputs[1], &index = store.inputs[2];
    return pack({{4, 6, field(store, "opcode")},
                 {13, 2, acknowledges_ ? indexed_and_acknowledged : indexed},
                 {15, 7, data.index / channels},
                 {23, 7, index.index / channels},
                 {44, 4, field(store, "mask", (1U << data.count) - 1)},
                 {53, 1, control.ends_program},
                 {54, 8, field(store, "control")},
                 {62, 1, acknowledges_},
                 in_order});
  }

  void emit_fetch(const Instruction& fetch) {
    constexpr Field without_index_offset{5, 2, 2}, as_integers{60, 2, 1}, is_mega_fetch{19, 1, 1};
    constexpr unsigned masked = 7;
    const Operand &base = fetch.inputs[1], &result = fetch.results[0];
    std::uint64_t selectors = 0;
    for (unsigned i = 0; i < channels; ++i) selectors |= (i < result.count ? i : masked) << 3 * i;
    emit(pack({without_index_offset,
               {8, 8, field(fetch, "buffer")},
               {16, 7, base.index / channels},
               {26, 6, field(fetch, "count")},
               {32, 7, result.index / channels},
               {41, 12, selectors},
               {54, 6, field(fetch, "format")},
               as_integers}));
    emit(pack({{0, 16, fetch.inputs[2].index}, is_mega_fetch}));
  }

  /// Without the bit that negates it.
  static std::uint64_t source_bits(const Operand& source) {
    const auto at = [&](unsigned selector, unsigned channel) {
      return pack({{0, 9, selector}, {9, 1, source.kind == Operand::Relative}, {10, 2, channel}});
    };
    const unsigned row = source.index / channels, channel = source.index % channels;
    switch (source.kind) {
    case Operand::Constant: return at(first_window + source.window * window_dwords / channels + row, channel);
    case Operand::Literal: return at(literal, channel);
    case Operand::Number: return at(first_inline + (find_inline(source.index) - inline_constants), 0);
    case Operand::PreviousVector: return at(previous_vector, channel);
    case Operand::PreviousScalar: return at(previous_scalar, 0);
    case Operand::Queue: return at(queue_pop, 0);
    default: return at(row, channel);
    }
  }

  std::uint64_t alu_word(const Instruction& instruction, bool is_last) const {
    constexpr unsigned source_positions[] = {0, 13, 32}, negation_offset = 12, first_magnitude = 32;
    const auto sources = std::span(instruction.inputs).subspan(instruction.unit == Unit::Lds ? 1 : 0);
    const unsigned selection = instruction.predicate ? 2 + *instruction.predicate : 0;
    std::uint64_t word = pack({{29, 2, selection}, {31, 1, is_last}, {50, 3, instruction.swizzle}});
    for (const auto [i, source] : llvm::enumerate(sources)) word |= source_bits(source) << source_positions[i];
    for (const Modifier& modifier : instruction.modifiers)
      word |= 1ULL << (library_.forms[modifier.form].instruction == negation_
                           ? source_positions[modifier.operand] + negation_offset
                           : first_magnitude + modifier.operand);

    const std::uint64_t opcode = field(instruction, "opcode");
    if (instruction.unit == Unit::Lds)
      return word | pack({{45, 5, lds_opcode}, {53, 6, opcode}, {59, 1, field(instruction, "offset", 0)}});
    const Operand& result = instruction.results[0];
    const bool writes = result.kind == Operand::Register || result.kind == Operand::Relative;
    if (writes)
      word |= pack({{53, 7, result.index / channels},
                    {60, 1, result.kind == Operand::Relative},
                    {61, 2, result.index % channels}});
    if (sources.size() == 3) return word | pack({{45, 5, opcode}});
    return word |
           pack({{34, 2, result.kind == Operand::Predicate ? result.index : 0}, {36, 1, writes}, {39, 11, opcode}});
  }

  const Library& library_;
  const Kernel& kernel_;
  std::string& out_;
  const Opcode negation_;
  const bool acknowledges_;
};

} // namespace

std::string encode_listing(std::string assembly, const Target& target, std::string_view cpu) {
  const std::string numbers = Listing(target, std::move(assembly)).rewrite([&](const Kernel& kernel, std::string& out) {
    Encoder(target.library, kernel, out).run();
  });
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  return assemble(numbers, "r600--", cpu, "", /*has_mnemonics=*/false);
}

} // namespace egc::evergreen
