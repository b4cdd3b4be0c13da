// The code of the instructions with the role Call.

#include "targets/x86/abi.h"
#include "targets/x86/operands.h"
#include "targets/x86/symbols.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

std::string callee_of(const ir::Function& function, const MachineInstruction& call) {
  const ir::CallSite& site = function.calls[call.site];
  if (site.kind == ir::CallSite::Direct) return callee_operand(function.symbols[site.symbol]);
  if (site.kind == ir::CallSite::Library) return library_operand(function, site.name);
  const int reg = !site.is_tail ? call.inputs.back().reg : tail_callee_register(site);
  return fmt::format("*{}", gpr_name(reg, 64));
}

/// Through a register that holds no argument, result or callee.
void print_copy(FramePlace from, FramePlace to, std::uint64_t bytes, std::string& out) {
  for (std::int64_t offset = 0; offset < std::int64_t(bytes); offset += 8)
    out += fmt::format("\tmovq\t{}, %xmm13\n\tmovq\t%xmm13, {}\n", (from + offset).text(), (to + offset).text());
}

} // namespace

void Frame::print_call(const MachineInstruction& call, Operands& operands, std::string& out) const {
  const ir::CallSite& site = function_.calls[call.site];
  if (site.kind == ir::CallSite::Builtin) return print_builtin(call, out);
  if (site.kind == ir::CallSite::Assembly) {
    if (!site.name.empty()) out += fmt::format("\t#APP\n\t{}\n\t#NO_APP\n", site.name);
    return;
  }
  if (site.is_tail) {
    if (site.must_be_tail)
      print_copy(object(OutgoingArguments), object(StackArguments), place_arguments(site).stack_bytes, out);
    return print_epilogue(fmt::format("\tjmp\t{}\n", callee_of(function_, call)), true, out);
  }

  // By a second return, the spill slots may have served other values. The callee restores the registers itself.
  if (site.returns_twice) print_copy(local(spills_), local(snapshots_.at(call.site)), spill_bytes_, out);
  out += "\tcallq\t";
  if (!call.inputs.empty() && call.inputs[0].kind == MachineOperand::Memory) {
    out += '*';
    operands.print(call, call.inputs[1], "");
  } else {
    out += callee_of(function_, call);
  }
  out += '\n';
  if (site.returns_twice) {
    print_landing(function_, out);
    print_copy(local(snapshots_.at(call.site)), local(spills_), spill_bytes_, out);
  }
  if (llvm::none_of(call.results, [&](const MachineOperand& result) { return is_x87_result(result, locations_); }))
    return;
  for (const auto [reg, bits] : llvm::enumerate(x87_result_bits(site)))
    out +=
        fmt::format("\tfstp{0}\t{1}\n\tmovaps\t{1}, %xmm{2}\n", x87_suffix(bits), scratch().text(), x87_staging + reg);
}

void Frame::print_builtin(const MachineInstruction& call, std::string& out) const {
  const std::string& name = function_.calls[call.site].name;
  if (name == "alloca")
    out += fmt::format("\tsubq\t{}, %rsp\n\tleaq\t{}, {}\n", gpr_name(call.inputs[0].reg, 64),
                       FramePlace{Rsp, needs_.outgoing_bytes}.text(), gpr_name(call.results[0].reg, 64));
  else if (name == "llvm.stacksave")
    out += fmt::format("\tmovq\t%rsp, {}\n", gpr_name(call.results[0].reg, 64));
  else
    out += fmt::format("\tmovq\t{}, %rsp\n", gpr_name(call.inputs[0].reg, 64));
}

} // namespace egc::x86
