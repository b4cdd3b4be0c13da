#pragma once

#include "rules/evaluator.h"
#include "verify/x86/instruction.h"
#include "verify/x86/listing.h"
#include "verify/x86/stack.h"
#include "verify/x86/symbols.h"

namespace egc::x86::simulator {

template <class Value>
struct Registers {
  std::array<Value, register_count> gprs, xmms;
  Value flags;
  std::vector<std::pair<Value, unsigned>> x87; // With their sizes, from the top.
  bool flags_unmodelled = false;
  std::array<bool, register_count> from_stack{}; // Computed from the stack pointer.
};

/// What an instruction does to the registers.
template <Domain D>
class Processor : public Registers<typename D::Value> {
public:
  using Value = typename D::Value;
  using State = Registers<Value>;
  using State::gprs, State::xmms, State::flags, State::x87, State::flags_unmodelled, State::from_stack;

  Processor(const Library& library, const Listing& listing, const Symbols& symbols, Words<D>& words, Stack<D>& stack)
      : library_(library), listing_(listing), symbols_(symbols), words_(words), domain_(words.domain), stack_(stack),
        system_flags_(domain_.junk(64)) {
    flags = domain_.junk(flag_count);
    for (Value& value : gprs) value = domain_.junk(64);
    for (Value& value : xmms) value = domain_.junk(128);
    gprs[Rsp] = stack.entry_pointer();
    from_stack[Rsp] = true;
  }

  void execute(const Instruction& instruction) {
    llvm::SmallVector<Value, 4> inputs;
    for (const Operand& input : instruction.inputs) inputs.push_back(read(input));
    switch (instruction.kind) {
    case Instruction::Declared: return execute_declared(instruction, inputs);
    case Instruction::Move:
      for (const auto [result, value] : llvm::zip(instruction.results, inputs)) write(instruction, result, value);
      return;
    case Instruction::Call: return call(instruction, inputs);
    case Instruction::Push:
      set_stack_pointer(words_.plus(gprs[Rsp], -8));
      stack_.check_access(gprs[Rsp], 8, true, gprs[Rsp], true);
      return words_.store(gprs[Rsp], inputs[0], 64);
    case Instruction::Pop: {
      const Value top = words_.load(gprs[Rsp], 64);
      set_stack_pointer(words_.plus(gprs[Rsp], 8));
      return write(instruction, instruction.results[0], top);
    }
    case Instruction::LoadX87: x87.insert(x87.begin(), {inputs[0], instruction.inputs[0].bits}); return;
    case Instruction::Trap: return domain_.require(words_.number(0, 1), "the function does not return");
    case Instruction::Jump:
    case Instruction::IndirectJump:
    case Instruction::Return: return;
    }
  }

  /// One bit: whether a jump goes there.
  Value takes(const Instruction& jump, const Destination& destination) {
    if (jump.kind == Instruction::IndirectJump)
      return domain_.binary(
          Eq, read(jump.inputs[0]),
          words_.plus(symbol_address(destination.table), listing_.distance_from_table(destination.label)));
    if (jump.inputs.empty()) return words_.number(1, 1);
    check_flags_modelled(jump);
    const std::array inputs{read(jump.inputs[0]), read(jump.inputs[1])};
    return domain_.slice(apply_operation<D>(library_, domain_, jump.op, inputs)[0], 0, 1);
  }

  /// Goes on along another path.
  void resume(State state) {
    State::operator=(std::move(state));
    stack_.resume(gprs[Rsp]);
  }

private:
  static constexpr unsigned flag_count = 5, carry_flag = 0, zero_flag = 2;
  static constexpr std::array<unsigned, flag_count> rflags_positions{0, 2, 6, 7, 11};

  static auto is(Operand::Kind kind) {
    return [kind](const Operand& operand) { return operand.kind == kind; };
  }

  void check_flags_modelled(const Instruction& instruction) const {
    if (flags_unmodelled && llvm::any_of(instruction.inputs, is(Operand::Flags)))
      throw run::Unsupported("it reads flags that a shift or rotation set, which are not modelled");
  }

  void execute_declared(const Instruction& instruction, std::span<const Value> inputs) {
    check_flags_modelled(instruction);
    const std::size_t accesses_before = domain_.log().size();
    auto results = apply_operation<D>(library_, domain_, instruction.op, inputs);
    if (const unsigned bits = instruction.results[0].bits; instruction.may_count_zeros)
      results[0] = domain_.select(domain_.binary(And, domain_.slice(results[1], zero_flag, 1), domain_.junk(1)),
                                  words_.number(bits, bits), results[0]);
    const auto pointer = llvm::find_if(instruction.inputs, is(Operand::Pointer));
    for (std::size_t i = accesses_before; i < domain_.log().size(); ++i)
      check_access(pointer->address, inputs[pointer - instruction.inputs.begin()], domain_.log()[i].bytes,
                   domain_.log()[i].is_write);
    // The flags come last among results, and a partial write may depend on them.
    for (unsigned i = results.size(); i-- > 0;) write(instruction, instruction.results[i], results[i]);
  }

  void call(const Instruction& instruction, std::span<const Value> inputs) {
    if (!instruction.is_tail_call) stack_.call(gprs[Rsp]);
    if (instruction.op.code >= UDiv && instruction.op.code <= SRem)
      domain_.require(domain_.binary(Ne, inputs[1], domain_.constant(llvm::APInt(128, 0))), "it divides by zero");
    if (!x87.empty()) throw Error("the x87 stack is not empty at a call");
    for (unsigned reg = 0; reg < register_count; ++reg) {
      xmms[reg] = domain_.junk(128);
      if (reg == Rsp || llvm::is_contained(callee_saved, Gpr(reg))) continue;
      gprs[reg] = domain_.junk(64);
      from_stack[reg] = false;
    }
    flags = domain_.junk(flag_count);
    write(instruction, instruction.results[0], apply_operation<D>(library_, domain_, instruction.op, inputs)[0]);
  }

  bool is_from_stack(const Address& address) const { return address.base && from_stack[*address.base]; }

  void check_access(const Address& address, const Value& value, unsigned bytes, bool is_write) {
    stack_.check_access(value, bytes, is_write, gprs[Rsp], is_from_stack(address));
  }

  std::vector<Value> values_of(llvm::ArrayRef<std::uint8_t> bytes) {
    std::vector<Value> values;
    for (const std::uint8_t byte : bytes) values.push_back(words_.number(byte, 8));
    return values;
  }

  Value symbol_address(const std::string& symbol) {
    if (const auto found = addresses_.find(symbol); found != addresses_.end()) return found->second;
    if (const auto variable = symbols_.find(symbol)) {
      const Value address = words_.number(variable->address);
      // Concrete memory has the variables from the start.
      if (!std::is_same_v<Value, llvm::APInt> && !variable->constant.empty())
        domain_.add_buffer(symbol, run::global_space, address, variable->constant.size(), values_of(variable->constant),
                           true);
      return addresses_[symbol] = address;
    }
    const Constant constant = listing_.constant(symbol);
    std::vector<Value> bytes = values_of(constant.bytes);
    const Value address = words_.reserve(bytes.size(), constant.alignment);
    for (const TableEntry& entry : constant.entries) {
      const Value value =
          words_.plus(entry.bytes == 8 ? address : words_.number(0), listing_.distance_from_table(entry.label));
      for (unsigned i = 0; i < entry.bytes; ++i) bytes[entry.offset + i] = domain_.slice(value, 8 * i, 8);
    }
    domain_.add_buffer(symbol, run::global_space, address, bytes.size(), bytes, true);
    return addresses_[symbol] = address;
  }

  /// Where the global offset table has a symbol's address.
  Value table_entry(const std::string& symbol) {
    if (const auto found = table_entries_.find(symbol); found != table_entries_.end()) return found->second;
    const Value target = symbol_address(symbol), entry = words_.reserve(8, 8);
    std::array<Value, 8> bytes;
    for (unsigned i = 0; i < bytes.size(); ++i) bytes[i] = domain_.slice(target, 8 * i, 8);
    domain_.add_buffer(symbol + "@GOTPCREL", run::global_space, entry, bytes.size(), bytes, true);
    return table_entries_[symbol] = entry;
  }

  Value locate(const Address& address, unsigned bits = 64) {
    std::optional<Value> sum;
    const auto add = [&](const Value& term) { sum = sum ? domain_.binary(Add, *sum, term) : term; };
    const auto low = [&](const Value& value) { return domain_.slice(value, 0, bits); };
    if (!address.symbol.empty())
      add(low(address.is_table_entry ? table_entry(address.symbol) : symbol_address(address.symbol)));
    if (address.base) add(low(gprs[*address.base]));
    if (address.index) add(domain_.binary(Shl, low(gprs[*address.index]), words_.number(address.log2_scale, bits)));
    if (address.displacement != 0) add(words_.number(address.displacement, bits));
    return sum ? *sum : words_.number(0, bits);
  }

  Value rflags() const {
    Value whole = system_flags_;
    for (unsigned i = 0; i < flag_count; ++i)
      whole = words_.insert(whole, 64, domain_.slice(flags, i, 1), rflags_positions[i], 1);
    return whole;
  }

  Value read(const Operand& operand) {
    switch (operand.kind) {
    case Operand::State: return D::state();
    case Operand::Gpr: return domain_.slice(gprs[operand.reg], 0, operand.bits);
    case Operand::HighByte: return domain_.slice(gprs[operand.reg], 8, 8);
    case Operand::GprPair: return domain_.concat(gprs[operand.reg], gprs[operand.high_reg]);
    case Operand::Xmm: return domain_.slice(xmms[operand.reg], 0, operand.bits);
    case Operand::Flags: return operand.bits == flag_count ? flags : rflags();
    case Operand::Immediate: return domain_.constant(operand.value);
    case Operand::Pointer: return locate(operand.address, operand.bits);
    case Operand::Contents: break;
    }
    const Value address = locate(operand.address);
    const unsigned bits = operand.accessed_bits();
    check_access(operand.address, address, bits / 8, false);
    return words_.resize(words_.load(address, bits, operand.alignment), bits, operand.bits);
  }

  void write(const Instruction& instruction, const Operand& operand, const Value& value) {
    if (operand.kind == Operand::Gpr || operand.kind == Operand::HighByte) {
      write_gpr(instruction, operand, value);
    } else if (operand.kind == Operand::GprPair) {
      gprs[operand.reg] = domain_.slice(value, 0, 64);
      gprs[operand.high_reg] = domain_.slice(value, 64, 64);
    } else if (operand.kind == Operand::Xmm) {
      const Value rest = instruction.clears_vector ? domain_.constant(llvm::APInt(128, 0)) : xmms[operand.reg];
      xmms[operand.reg] = words_.insert(rest, 128, value, 0, operand.bits);
    } else if (operand.kind == Operand::Flags) {
      write_flags(instruction, operand, value);
    } else if (operand.kind == Operand::Contents) {
      const Value address = locate(operand.address);
      const unsigned bits = operand.accessed_bits();
      check_access(operand.address, address, bits / 8, true);
      words_.store(address, words_.resize(value, operand.bits, bits), bits, operand.alignment);
    }
  }

  void write_flags(const Instruction& instruction, const Operand& operand, const Value& value) {
    flags_unmodelled = instruction.flags_unmodelled;
    if (operand.bits == flag_count) {
      const Value carry = domain_.slice(instruction.keeps_carry ? flags : value, carry_flag, 1);
      flags = words_.insert(value, flag_count, carry, carry_flag, 1);
      return;
    }
    for (unsigned i = 0; i < flag_count; ++i)
      flags = words_.insert(flags, flag_count, domain_.slice(value, rflags_positions[i], 1), i, 1);
    domain_.require(domain_.binary(Eq, value, rflags()), "it changes flags other than the arithmetic ones");
  }

  /// A write of 32 bits clears the rest, and a narrower one keeps it.
  void write_gpr(const Instruction& instruction, const Operand& operand, const Value& value) {
    Value rest = operand.bits == 32 ? words_.number(0) : gprs[operand.reg];
    if (instruction.may_keep_high)
      rest = domain_.select(domain_.binary(And, domain_.slice(flags, zero_flag, 1), domain_.junk(1)), gprs[operand.reg],
                            rest);
    const Value whole = words_.insert(rest, 64, value, operand.kind == Operand::HighByte ? 8 : 0, operand.bits);
    if (operand.reg == Rsp) return set_stack_pointer(whole);
    const bool loads = llvm::any_of(instruction.inputs, [](const Operand& in) { return in.kind == Operand::State; });
    from_stack[operand.reg] = operand.bits == 64 && llvm::any_of(instruction.inputs, [&](const Operand& input) {
                                if (input.kind == Operand::Pointer) return !loads && is_from_stack(input.address);
                                return input.kind == Operand::Gpr && from_stack[input.reg];
                              });
    gprs[operand.reg] = whole;
  }

  void set_stack_pointer(const Value& value) {
    stack_.move_pointer(value);
    gprs[Rsp] = value;
  }

  const Library& library_;
  const Listing& listing_;
  const Symbols& symbols_;
  Words<D>& words_;
  D& domain_;
  Stack<D>& stack_;
  Value system_flags_;
  llvm::StringMap<Value> addresses_, table_entries_;
};

} // namespace egc::x86::simulator
