// Checks each instruction's `sem` from outside, by running it on this processor.

#include "core/float_format.h"
#include "rules/arithmetic.h"
#include "rules/evaluator.h"
#include "tests/x86/instances.h"
#include "verify/run/domain.h"
#include "verify/x86/native/mapped_memory.h"
#include "verify/x86/native/shared_object.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

using llvm::APInt;

constexpr std::uint64_t buffer_address = 0x2000'0000'0000; // Above AddressSanitizer's shadow.
constexpr unsigned instances_per_form = 24, trials_per_instance = 32;
constexpr Gpr loaded_gprs[] = {Rax, Rcx, Rdx, Rsi, R8, R9, R10, R11};
constexpr unsigned flag_positions[] = {0, 2, 6, 7, 11}; // Of the model's five bits in RFLAGS.

struct Processor {
  std::array<std::uint64_t, 2 * register_count> xmm;
  std::array<std::uint64_t, register_count> gpr;
  std::uint64_t flags;

  APInt read(const MachineOperand& operand, const Locations& locations) const {
    if (operand.location == locations.xmm) return {128, {xmm[2 * operand.reg], xmm[2 * operand.reg + 1]}};
    if (operand.location == locations.gpr) return {64, gpr[operand.reg]};
    APInt bits(5, 0);
    for (unsigned i = 0; i < 5; ++i) bits.setBitVal(i, flags >> flag_positions[i] & 1);
    return bits;
  }

  /// Leaves the junk above a narrow value.
  void write(const MachineOperand& operand, const Locations& locations, const APInt& value) {
    APInt whole = read(operand, locations);
    whole.insertBits(value, 0);
    if (operand.location == locations.xmm) std::copy_n(whole.getRawData(), 2, &xmm[2 * operand.reg]);
    if (operand.location == locations.gpr) gpr[operand.reg] = whole.getZExtValue();
    if (operand.location != locations.eflags) return;
    flags = 0;
    for (unsigned i = 0; i < 5; ++i) flags |= std::uint64_t(whole[i]) << flag_positions[i];
  }
};

/// `void step(Processor*, void (*)())`: loads the registers, calls, and stores them.
std::string stepper() {
  std::string load, store;
  const auto transfer = [&](std::string_view mnemonic, std::string_view reg, std::size_t offset) {
    load += fmt::format("{} {}(%rdi), {}\n", mnemonic, offset, reg);
    store += fmt::format("{} {}, {}(%rdi)\n", mnemonic, reg, offset);
  };
  for (unsigned reg = 0; reg < register_count; ++reg) transfer("movups", fmt::format("%xmm{}", reg), 16 * reg);
  for (const Gpr reg : loaded_gprs) transfer("movq", gpr_name(reg, 64), offsetof(Processor, gpr) + 8 * reg);
  return fmt::format(".text\n.globl step\nstep:\npushq %rsi\n{0}pushq {2}(%rdi)\npopfq\ncallq *(%rsp)\n"
                     "pushfq\npopq {2}(%rdi)\n{1}popq %rsi\nretq\n",
                     load, store, offsetof(Processor, flags));
}

/// Gives open bits one value, so that running with each of the two finds them.
struct FixedJunkDomain : run::MachineDomain {
  FixedJunkDomain(run::Memory& memory, bool ones) : MachineDomain(memory, 0), ones(ones) {}
  Value junk(unsigned bits) const { return ones ? Value::getAllOnes(bits) : Value::getZero(bits); }
  void require(const Value& condition) { may_trap |= !condition.isAllOnes(); }
  bool ones, may_trap = false;
};

/// The bits that are open in the NaNs of arithmetic.
APInt nan_payloads(const APInt& value) {
  APInt open(value.getBitWidth(), 0);
  for (const unsigned width : {32, 64})
    for (unsigned at = 0; at + width <= value.getBitWidth(); at += width)
      if (const APInt nan = FloatFormat(width).quiet_nan(); value.extractBits(width, at) == nan)
        open.insertBits(~nan, at);
  return open;
}

class InstructionChecker : public InstanceMaker {
public:
  /// What differs after one run on random values, if anything.
  std::string try_once(const MachineInstruction& instruction, const std::function<void(Processor&)>& execute) {
    Processor before{.flags = random_.next() & 0x8c5};
    for (std::uint64_t& word : before.xmm) word = random_.next();
    for (std::uint64_t& word : before.gpr) word = random_.next();
    before.gpr[Rsi] = buffer_address;
    const std::vector<APInt> inputs = set_inputs(instruction, before);
    run::Memory real;
    run::Buffer buffer{.name = "operand", .address = buffer_address, .bytes = std::vector<std::uint8_t>(16)};
    llvm::StoreIntToMemory(random_value(2, 64), buffer.bytes.data(), 16);
    real.add(buffer);

    run::Memory modelled = real, spare = real;
    FixedJunkDomain with_zeros(modelled, false), with_ones(spare, true);
    const Operator op(library_.forms[instruction.form].instruction, instruction.parameters);
    const auto low = apply_operation<FixedJunkDomain>(library_, with_zeros, op, inputs);
    const auto high = apply_operation<FixedJunkDomain>(library_, with_ones, op, inputs);
    if (with_zeros.may_trap) return "";

    Processor after = before;
    run::MappedMemory mapped(real);
    execute(after);
    mapped.read_back();
    if (real.buffers[0].bytes != modelled.buffers[0].bytes) return "memory differs";
    for (unsigned i = 0; i < low.size(); ++i) {
      const MachineOperand& result = instruction.results[i];
      if (result.kind == MachineOperand::Memory) continue;
      const APInt whole = after.read(result, locations_), actual = whole.trunc(low[i].getBitWidth());
      const APInt open = may_give_nan(library_, op.code) ? nan_payloads(low[i]) : low[i] ^ high[i];
      if (!((actual ^ low[i]) & ~open).isZero())
        return fmt::format("result {} is {}, not {}", i, llvm::toString(actual, 16, false),
                           llvm::toString(low[i], 16, false));
      const bool may_keep_high = library_.forms[instruction.form].tags & library_.tag("may_keep_high");
      if (result.location == locations_.gpr && actual.getBitWidth() == 32 && !may_keep_high && !whole.isIntN(32))
        return "the high half is not cleared";
      before.write(result, locations_, whole);
    }
    const bool rest_kept = after.xmm == before.xmm && after.gpr == before.gpr && (after.flags & 0x8c5) == before.flags;
    return rest_kept ? "" : "it changes a register that it does not declare";
  }

private:
  std::vector<APInt> set_inputs(const MachineInstruction& instruction, Processor& processor) {
    std::vector<APInt> values;
    for (unsigned i = 0; i < library_.forms[instruction.form].inputs.count; ++i) {
      const MachineOperand& input = instruction.inputs[i];
      const Lanes type = type_of(instruction, i);
      if (input.kind == MachineOperand::Registers) {
        values.push_back(random_value(type.count, type.width));
        processor.write(input, locations_, values.back());
      } else if (input.location == locations_.address) {
        values.push_back(APInt(64, buffer_address).trunc(type.width));
      } else {
        values.push_back(input.kind == MachineOperand::Memory ? run::MachineDomain::state() : input.value);
      }
    }
    return values;
  }
};

} // namespace

TEST_CASE("every instruction does on this processor what its meaning says") {
  InstructionChecker checker;
  std::vector<MachineInstruction> instances;
  std::string assembly = stepper();
  for (FormId form = 0; form < library().forms.size(); ++form) {
    if (!checker.runs_alone(library().forms[form])) continue;
    const auto parameters = instances_of(library(), library().forms[form].instruction);
    for (unsigned i = 0; i < std::max<std::size_t>(instances_per_form, parameters.size()); ++i) {
      instances.push_back(checker.random_instance(form, parameters[i % parameters.size()].parameters, false));
      assembly += checker.print(instances.back(), instances.size() - 1);
    }
  }
  REQUIRE(instances.size() > 100 * instances_per_form);

  const run::SharedObject code(assembly, "");
  auto* const step = code.find<void(Processor*, void*)>("step");
  for (unsigned i = 0; i < instances.size(); ++i) {
    void* const function = code.find<void>(fmt::format("f{}", i));
    std::string difference;
    for (unsigned trial = 0; trial < trials_per_instance && difference.empty(); ++trial)
      difference = checker.try_once(instances[i], [&](Processor& processor) { step(&processor, function); });
    CHECK_MESSAGE(difference.empty(), difference, " in\n", checker.print(instances[i], i));
  }
}

} // namespace egc::x86
