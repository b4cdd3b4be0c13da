#pragma once

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"
#include "verify/run/asm_matcher.h"
#include "verify/run/simulator.h"

#include <bit>
#include <map>

namespace egc::gcn::simulator {

/// Where the loader puts scratch memory, for the relocations that llc's spills use.
constexpr std::uint64_t scratch_address = run::system_address + 0x100000;

struct Operand {
  enum Kind : std::uint8_t { Memory, Constant, Words, Mask, Scc };
  Kind kind = Memory;
  unsigned bits = 0;
  Registers registers; // Of Words or a Mask.
  llvm::APInt value{1, 0};
  bool uses_port = false, is_encodable = true;
};

struct Instruction {
  /// All but the first have no meaning for one lane alone, and so no `inst`.
  enum Kind : std::uint8_t { Declared, Wait, Nop, Barrier, End, ReadLane, WriteLane };
  enum Unit : std::uint8_t { ScalarAlu, VectorAlu, ScalarMemory, VectorMemory, LocalMemory };

  std::string text;
  Kind kind = Declared;
  Unit unit = ScalarAlu;
  Operator op;
  std::vector<Modifier> modifiers;
  std::vector<Operand> inputs, results;
  unsigned wait_states = 1;
  unsigned vm_count = ~0U, exp_count = ~0U, lgkm_count = ~0U; // For a Wait: how many operations may be left.

  bool is_store() const { return !results.empty() && results[0].kind == Operand::Memory; }
  bool is_buffer_access() const { return text.starts_with("buffer_"); }
  /// One that writes SGPRs or SCC does so once for the wave, and sees the first active lane of any VGPR.
  bool runs_once() const {
    return results[0].kind == Operand::Scc || (results[0].kind == Operand::Words && results[0].registers.is_scalar());
  }

  void naming_faults(llvm::function_ref<void()> work) const;
};

/// What the config section tells the hardware.
struct Config {
  unsigned sgprs, vgprs, user_sgprs;
  unsigned group_ids, last_item_id; // A bit for each group id; the last VGPR that gets a work-item id.
  bool has_group_info, has_scratch;
  unsigned scratch_bytes; // For each lane.

  // The config gives only the number of user SGPRs. Two are the argument pointer alone; eight are llc's default, in
  // which the dispatch and queue pointers come first and implicit arguments follow the kernel's own.
  static constexpr unsigned bare_user_sgprs = 2, full_user_sgprs = 8;
  unsigned argument_pointer() const { return user_sgprs == full_user_sgprs ? 4 : 0; }
  unsigned implicit_argument_bytes() const { return user_sgprs == full_user_sgprs ? 256 : 0; }

  /// The SGPRs that follow the user's.
  std::optional<unsigned> group_id(unsigned axis) const {
    if ((group_ids >> axis & 1) == 0) return {};
    return user_sgprs + std::popcount(group_ids & ((1U << axis) - 1));
  }
  unsigned scratch_offset() const { return user_sgprs + std::popcount(group_ids) + has_group_info; }
};

struct Kernel {
  Config config;
  std::vector<Instruction> code;
};

/// The kernels of one assembly text. Each is decoded when first asked for.
class Program {
public:
  Program(const Target& target, std::string_view assembly);
  const Kernel& kernel(const std::string& name);

private:
  struct Source {
    std::vector<std::uint32_t> config;
    std::vector<std::string> lines;
    std::optional<Kernel> decoded;
  };

  Instruction decode(const std::string& line) const;
  bool read_operand(const run::OperandSlot& slot, llvm::StringRef& text, Operand& operand) const;
  bool read_constant(const run::OperandSlot& slot, llvm::StringRef& text, Operand& operand) const;

  Isa isa_;
  run::AsmMatcher matcher_;
  std::map<std::string, Source> sources_; // By symbol, as the assembly spells it.
};

} // namespace egc::gcn::simulator
