#pragma once

#include "isel/asm_matcher.h"
#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"
#include "verify/gcn/config.h"
#include "verify/gcn/sections.h"
#include "verify/run/simulator.h"

#include <map>

namespace egc::gcn::simulator {

constexpr unsigned wave_size = 64;
/// The hardware numbers these two where GFX6 has ordinary SGPRs.
constexpr unsigned flat_scratch = 108;
constexpr std::string_view stray_flat_scratch = "flat_scratch does not point to the wave's scratch memory";

struct Operand {
  enum Kind : std::uint8_t { Memory, Constant, Words, Mask, Scc };
  Kind kind = Memory;
  unsigned bits = 0;
  Registers registers; // Of Words or a Mask.
  llvm::APInt value{1, 0};
  bool uses_port = false, is_encodable = true;
};

struct Meaning;

struct Instruction {
  /// All but the first have no meaning for one lane alone, and so no `inst`. The inputs of ReadLane and WriteLane are
  /// the source and the lane.
  enum Kind : std::uint8_t { Declared, Wait, Nop, Barrier, End, Trap, Branch, ReadLane, WriteLane, SetMode };
  enum Unit : std::uint8_t { ScalarAlu, VectorAlu, ScalarMemory, VectorMemory, LocalMemory };
  enum Condition : std::uint8_t { Always, Scc0, Scc1, VccZero, VccNonZero, ExecZero, ExecNonZero };
  static constexpr unsigned indexed_result = 8;
  /// An access's first input is the memory state, and this one the descriptor or base.
  static constexpr unsigned base_input = 1;

  std::string text;
  Kind kind = Declared;
  Unit unit = ScalarAlu;
  Operator op;
  std::vector<Modifier> modifiers;
  std::vector<Operand> inputs, results;
  std::optional<Registers> saved_exec; // They get what exec held before.
  /// The operands whose registers count from m0 & `index_mask`: bit i for input i, and `indexed_result`.
  unsigned indexed = 0, index_mask = 0xff;
  unsigned wait_states = 1, latency = 0;
  float slots = 1;
  unsigned vm_count = ~0U, exp_count = ~0U, lgkm_count = ~0U; // For a Wait: how many operations may be left.
  Condition condition = Always;                               // These two are for a Branch.
  unsigned target = 0;
  unsigned field_offset = 0, field_bits = 0; // For SetMode: the bits of the mode that its input replaces.
  mutable const Meaning* meaning = nullptr;  // The last that it ran with.

  bool is_store() const { return !results.empty() && results[0].kind == Operand::Memory; }
  bool is_buffer_access() const { return text.starts_with("buffer_"); }
  bool is_flat_access() const { return text.starts_with("flat_"); }
  /// Which input of a buffer access is its scalar offset. It follows the state, the descriptor and any index.
  unsigned buffer_start() const { return inputs[2].registers.is_scalar() ? 2 : 3; }
  /// One that writes SGPRs or SCC does so once for the wave, and sees the first active lane of any VGPR.
  bool runs_once() const {
    return results[0].kind == Operand::Scc || (results[0].kind == Operand::Words && results[0].registers.is_scalar());
  }

  unsigned with_field(unsigned mode, unsigned value) const {
    const unsigned field = ((1U << field_bits) - 1) << field_offset;
    return (mode & ~field) | (value << field_offset & field);
  }
  /// With the registers that it reaches. Beyond those declared, a source is the first one and a write is dropped.
  Instruction at_index(std::uint32_t m0_value, const Config& config) const;
};

/// The low byte of the mode register. Throws for a mode that the primitives lack.
FloatMode decode_float_mode(unsigned bits);

struct Kernel {
  Config config;
  std::vector<Instruction> code;
  std::vector<run::Buffer> data; // What the assembly defines that the code reaches.
};

/// The kernels of one assembly text. Each is decoded when first asked for.
class Program {
public:
  Program(const Target& target, const Cpu& cpu, std::string_view assembly);
  void load(std::string_view assembly);
  const Kernel& kernel(const ir::Function& function);

private:
  std::optional<Instruction> decode_special(llvm::StringRef line, const Sections::Code& code) const;
  std::optional<Instruction> decode_lane_move(bool reads, llvm::StringRef operands) const;
  Instruction decode_declared(const std::string& line) const;
  bool read_operand(const OperandSlot& slot, llvm::StringRef& text, Operand& operand) const;
  bool read_constant(const OperandSlot& slot, llvm::StringRef& text, Operand& operand) const;

  const Target& target_;
  const Cpu& cpu_;
  Isa isa_;
  AsmMatcher matcher_;
  Configs configs_;
  Sections sections_;
  std::map<std::string, Kernel> kernels_;
};

} // namespace egc::gcn::simulator
