#pragma once

// What one lane does with an instruction's operands, whether they are concrete or symbolic.

#include "verify/gcn/program.h"
#include "verify/run/modified.h"

namespace egc::gcn::simulator {

/// Beside a Domain's members, `D` has `as_constant(value)`, `require(condition, fault)` and `log()`.
template <Domain D>
class LaneEvaluator {
public:
  using Value = typename D::Value;
  using Values = llvm::SmallVector<Value, 2>;

  LaneEvaluator(const Library& library, const Cpu& cpu, D& domain) : library_(library), cpu_(cpu), domain_(domain) {}

  Values operator()(const Instruction& instruction, std::span<Value> inputs, const Value& m0) {
    constexpr unsigned base = Instruction::base_input;
    if (instruction.is_buffer_access())
      make_plain(inputs[base], inputs[instruction.buffer_start()],
                 instruction.text.find(" addr64") != std::string::npos);
    const std::size_t logged = domain_.log().size();
    const bool fetches = instruction.is_store() && instruction.results.size() > 1;
    Values results = fetches ? fetch_and_update(instruction.op, inputs)
                             : run::apply_modified<D>(library_, domain_, instruction.op, instruction.modifiers, inputs);
    if (const Operand& first = instruction.results[0]; first.kind == Operand::Words && first.bits % 32 != 0)
      results[0] = domain_.concat(results[0], domain_.junk(32 - first.bits % 32));
    if (instruction.unit == Instruction::LocalMemory && cpu_.generation < 9) check_lds(inputs[base], m0, logged);
    return results;
  }

private:
  Value number(unsigned bits, std::uint64_t value) { return domain_.constant(llvm::APInt(bits, value)); }

  /// Accesses take effect as they are evaluated, so an atomic's old value must be read before its store.
  Values fetch_and_update(const Operator& op, std::span<const Value> inputs) {
    const Operation& operation = library_.operations[op.code];
    const auto variables = static_variables(op);
    Evaluator<D> evaluate(domain_, {library_, variables}, operation.scope, inputs);
    for (const ExprId condition : library_[operation.preconditions]) domain_.require(evaluate(condition));
    const Value old = evaluate(library_[operation.results][1].meaning);
    return {evaluate(library_[operation.results][0].meaning), old};
  }

  /// A scratch descriptor interleaves the lanes, so its base and scalar offset count the bytes of a whole wave. The
  /// plain one counts those of a lane.
  void make_plain(Value& descriptor, Value& start, bool may_be_negative) {
    constexpr unsigned address_bits = 48, add_lane_bit = 96 + 23;
    constexpr std::uint64_t plain_size_and_format = 0xf000ffffffff;
    // With 64-bit addresses the stride is unused, and llc puts a small negative offset in the base.
    const Value stride = domain_.slice(descriptor, address_bits, 16),
                is_clear = domain_.binary(Eq, stride, number(16, 0));
    domain_.require(may_be_negative ? domain_.binary(Or, is_clear, domain_.binary(Eq, stride, number(16, 0xffff)))
                                    : is_clear,
                    "the descriptor's base address runs into its stride");
    const Value adds_lane = domain_.slice(descriptor, add_lane_bit, 1);
    if (const auto known = domain_.as_constant(adds_lane); known && known->isZero()) return;
    const Value origin = number(64, scratch_address);
    const Value offset = domain_.binary(Add, domain_.binary(Sub, domain_.slice(descriptor, 0, 64), origin),
                                        domain_.convert(ZExt, start, 64));
    const Value base =
        domain_.binary(Add, origin, domain_.binary(LShr, offset, number(64, std::countr_zero(wave_size))));
    descriptor = domain_.select(adds_lane, domain_.concat(base, number(64, plain_size_and_format)), descriptor);
    start = domain_.select(adds_lane, number(32, 0), start);
  }

  void check_lds(const Value& base, const Value& m0, std::size_t first_access) {
    if (cpu_.generation == 6)
      domain_.require(domain_.binary(Sle, number(32, 0), base), "GFX6 takes a negative LDS base to be out of bounds");
    if (const auto bound = domain_.as_constant(m0); bound && bound->isAllOnes()) return;
    for (const auto& access : domain_.log().subspan(first_access)) {
      const Value last = domain_.binary(Add, domain_.slice(access.address, 0, 32), number(32, access.bytes - 1));
      domain_.require(domain_.binary(Ult, last, m0), "the LDS address is beyond the bound in m0");
    }
  }

  const Library& library_;
  const Cpu& cpu_;
  D& domain_;
};

} // namespace egc::gcn::simulator
