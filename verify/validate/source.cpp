#include "verify/validate/source.h"

#include "verify/run/interpreter.h"

namespace egc::validate {

namespace {

constexpr unsigned item_bits = 10; // A work-group has at most 1,024 items.
constexpr unsigned global_address_bits = 47, local_address_bits = 16;

} // namespace

Inputs::Inputs(const ir::Function& function, WordDomain& words) {
  auto fresh = [&](unsigned bits, bool varies) { return words.convert(ZExt, words.circuit.inputs(bits, varies), 32); };
  for (const ir::Parameter& argument : function.arguments)
    arguments.push_back(words.circuit.inputs(argument.type.bits(), !function.is_kernel));
  for (unsigned axis = 0; axis < 3; ++axis) {
    groups[axis] = fresh(32, false);
    group_size[axis] = fresh(item_bits + 1, false);
    group[axis] = fresh(32, false);
    item[axis] = fresh(item_bits, true);
  }
  gates = words.circuit.size();
  for (unsigned axis = 0; axis < 3; ++axis) global_size[axis] = words.binary(Mul, groups[axis], group_size[axis]);
}

Source::Source(const ir::Function& function, const Library& library, const Inputs& inputs, WordDomain& words,
               Decider& decider)
    : addresses(words, decider), stores(words, addresses), function_(function), library_(library), inputs_(inputs),
      words_{words, decider} {
  assume_launch();
  for (const ir::Instruction& instruction : function.body) values_.push_back(execute(instruction));
  for (const ir::ValueId id : function.returned) results.push_back(values_[id]);
  assume_apart();
}

void Source::assume_launch() {
  for (unsigned i = 0; i < inputs_.arguments.size(); ++i)
    for (unsigned bit = 0; (1U << bit) < function_.arguments[i].pointee_alignment; ++bit)
      words_.decider.assume(negated(inputs_.arguments[i][bit]));
  for (unsigned axis = 0; function_.is_kernel && axis < 3; ++axis) {
    words_.decider.assume(words_.test(Ult, inputs_.group[axis], inputs_.groups[axis]));
    words_.decider.assume(words_.test(Ult, inputs_.item[axis], inputs_.group_size[axis]));
    words_.decider.assume(words_.test(Ule, inputs_.group_size[axis], 1U << item_bits));
  }
}

void Source::assume_in_space(const Word& pointer, unsigned space) {
  const unsigned bits = space == run::local_space ? local_address_bits : global_address_bits;
  for (unsigned bit = bits; function_.is_kernel && bit < pointer.size(); ++bit)
    words_.decider.assume(negated(pointer[bit]));
}

std::optional<unsigned> Source::assume_valid(const ir::Instruction& instruction) {
  const egc::Access access(instruction.op);
  const Operand& address = values_[instruction.operands[0]];
  words_.decider.assume(negated(words_.circuit.any(address.open)));
  for (unsigned bit = 0; (1U << bit) < instruction.alignment; ++bit) words_.decider.assume(negated(address.bits[bit]));
  assume_in_space(address.bits, access.space);

  // The pointer that the address is an offset from is a real one too. A sum of variables may be of two integers.
  bool adds_constants = true;
  const ir::Instruction* root = &function_.body[instruction.operands[0]];
  for (; root->op.code == Add; root = &function_.body[root->operands[0]])
    adds_constants &= function_.body[root->operands[1]].op.code == Constant;
  const bool is_argument = root->op.code == Argument && function_.arguments[root->index].type.kind == ir::Type::Pointer;
  if (is_argument || (root->op.code == Load && adds_constants))
    assume_in_space(values_[root - function_.body.data()].bits, access.space);
  return is_argument ? std::optional(root->index) : std::nullopt;
}

/// A store meets neither constant memory nor, if either has `noalias`, an access through another argument.
void Source::assume_apart() {
  auto are_apart = [&](std::optional<unsigned> a, std::optional<unsigned> b) {
    return a && b && a != b && (function_.arguments[*a].no_alias || function_.arguments[*b].no_alias);
  };
  for (const Access& store : accesses)
    for (const Access& other : accesses)
      if (store.is_store && (other.is_constant || are_apart(store.argument, other.argument)))
        words_.decider.assume(negated(addresses.overlap(other.start, other.bytes, store.start, store.bytes)));
}

Source::Operand Source::execute(const ir::Instruction& instruction) {
  auto defined = [&](const Word& bits) { return Operand{words_.circuit.resolve(bits), Word(bits.size(), never)}; };
  switch (instruction.op.code) {
  case Argument: return defined(inputs_.arguments[instruction.index]);
  case Constant: return defined(WordDomain::constant(function_.constants[instruction.index]));
  case Environment:
    return defined(words_.convert(ZExt, environment(function_.environment[instruction.index]), instruction.bits));
  case Load:
  case Store: return access(instruction);
  default: break;
  }
  std::vector<Operand> operands;
  for (const ir::ValueId id : instruction.operands) operands.push_back(values_[id]);
  return run::PoisonSemantics<Checked>(library_, words_).apply(instruction, operands);
}

Word Source::environment(const std::string& intrinsic) const {
  const auto [quantity, axis] = run::grid_query(intrinsic);
  const Inputs::Extent* extents[] = {&inputs_.item, &inputs_.group, &inputs_.groups, &inputs_.group_size,
                                     &inputs_.global_size};
  return (*extents[quantity])[axis];
}

Source::Operand Source::access(const ir::Instruction& instruction) {
  const egc::Access access(instruction.op);
  const bool is_store = instruction.op.code == Store, is_constant = run::is_constant_space(access.space);
  const unsigned bytes = access.bits / 8, unpadded = access.bits - instruction.padding;
  const std::optional<unsigned> argument = assume_valid(instruction);
  const Place start = addresses.locate(run::backing_space(access.space), values_[instruction.operands[0]].bits);
  accesses.push_back({start, bytes, instruction.alignment, is_store, is_constant, instruction.is_volatile, argument});

  if (is_store) {
    Operand value = values_[instruction.operands[1]];
    std::fill(value.open.begin() + unpadded, value.open.end(), always);
    stores.write(start, value, Word(access.bits, always));
    return {};
  }
  Operand value;
  for (unsigned i = 0; i < bytes; ++i) {
    const Place place = addresses.plus(start, i);
    if (is_constant) constant_bytes.insert(place);
    const Stores::Byte byte =
        is_constant ? Stores::Byte{addresses.initial_byte(place), Word(8, never)} : stores.read(place);
    value = {WordDomain::concat(std::move(value.bits), byte.bits),
             WordDomain::concat(std::move(value.open), byte.open)};
  }
  for (unsigned bit = unpadded; bit < access.bits; ++bit) words_.decider.assume(negated(value.bits[bit]));
  return value;
}

} // namespace egc::validate
