#include "targets/x86/symbols.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "targets/x86/sections.h"

#include <bit>

namespace egc::x86 {

namespace {

using ir::ThreadModel;

/// As symbols.egr numbers them.
enum Reach : std::uint8_t { Near, Low, InBlock, InTable, FirstBlock, OwnBlock, ByLookup };

constexpr unsigned log2_function_alignment = 4;

} // namespace

AbiBuilder::Value symbol_address(const ir::Function& function, const ir::Instruction& instruction, Opcode wrapper,
                                 const Locations& locations, AbiBuilder& builder) {
  const auto reached = [&](Reach reach, std::uint32_t symbol) {
    return builder.make(Operator(wrapper, reach), {builder.symbol(64, locations.spill, symbol, reach)});
  };
  const std::uint32_t index = instruction.index;
  const ir::Symbol& symbol = function.symbols[index];
  if (instruction.bits != 64)
    throw Error("the global '{}' is in an address space that x86-64 does not support", symbol.name);
  // All the variables of a block share one search for it.
  const auto in_block = [&](Reach block, Reach offset) {
    const auto first = std::ranges::find(function.symbols, symbol.thread_model, &ir::Symbol::thread_model);
    return builder.make(Operator(Add, 1, 64),
                        {reached(block, first - function.symbols.begin()), reached(offset, index)});
  };
  AbiBuilder::Value address = 0;
  switch (symbol.thread_model) {
  case ThreadModel::None:
    address = reached(symbol.is_preemptible ? InTable : function.is_position_independent ? Near : Low, index);
    break;
  case ThreadModel::GeneralDynamic: address = reached(ByLookup, index); break;
  case ThreadModel::LocalDynamic: address = in_block(OwnBlock, InBlock); break;
  case ThreadModel::InitialExec: address = in_block(FirstBlock, InTable); break;
  case ThreadModel::LocalExec: address = in_block(FirstBlock, InBlock); break;
  }
  builder.assume(address, {.zero = symbol.alignment - 1});
  return address;
}

std::string symbol_operand(const ir::Symbol& symbol, std::string_view style) {
  std::string name = reference_to(symbol);
  if (style == "entry") return name + (symbol.thread_model == ThreadModel::None ? "@GOTPCREL" : "@GOTTPOFF");
  if (style == "name" || symbol.thread_model == ThreadModel::None) return name;
  return name + (symbol.thread_model == ThreadModel::LocalDynamic ? "@DTPOFF" : "@TPOFF");
}

std::string callee_operand(const ir::Symbol& callee) {
  if (!callee.is_preemptible) return reference_to(callee);
  return callee.is_bound_early ? '*' + symbol_operand(callee, "entry") + "(%rip)" : reference_to(callee) + "@PLT";
}

std::string library_operand(const ir::Function& caller, std::string_view name) {
  return callee_operand(
      {.name = std::string(name), .is_preemptible = true, .is_bound_early = caller.binds_libraries_early});
}

void begin_function(const ir::Function& function, std::string& out) {
  const ir::Placement& placement = function.placement;
  if (placement.section.empty() && placement.group.empty() && !placement.is_retained)
    out += "\t.text\n";
  else
    out += "\t.section\t" + section_of(function).operands(placement) + '\n';
  define_function(
      function,
      std::max<unsigned>(std::countr_zero(placement.alignment), function.is_for_size() ? 0 : log2_function_alignment),
      out);
  if (function.has_label) out += reference_to({.name = function.name, .has_label = true}) + ":\n";
}

} // namespace egc::x86
