#include "verify/validate/inputs.h"

#include "core/ir/kernel.h"
#include "verify/run/interpreter/environment.h"

namespace egc::validate {

namespace {

constexpr unsigned item_bits = 10; // A work-group has at most 1,024 items.

} // namespace

Inputs::Inputs(const ir::Function& function, WordDomain& words) {
  auto fresh = [&](unsigned bits, unsigned traits = 0) {
    return words.convert(ZExt, words.circuit.inputs(bits, traits), 32);
  };
  for (const ir::Parameter& argument : function.arguments)
    arguments.push_back(words.circuit.inputs(argument.type.bits(), function.is_kernel ? 0 : Gate::Varies));
  for (unsigned axis = 0; axis < 3; ++axis) {
    groups[axis] = fresh(32);
    group_size[axis] = fresh(item_bits + 1);
    group[axis] = fresh(32);
    item[axis] = fresh(item_bits, Gate::Varies);
  }
  gates = words.circuit.size();
  for (unsigned axis = 0; axis < 3; ++axis) global_size[axis] = words.binary(Mul, groups[axis], group_size[axis]);
  if (!function.is_kernel) return;
  segment = contents(function, run::segment_layout(function), words);
  if (function.kernel->is_hsa) packet = contents(function, run::packet_layout(), words);
}

Word Inputs::contents(const ir::Function& function, const run::DispatchLayout& layout, WordDomain& words) {
  using Field = run::DispatchField;
  Word bytes = words.circuit.inputs(8 * layout.bytes);
  for (const Field& field : layout.fields) {
    if (field.source == Field::Argument && function.arguments[field.index].by_reference_bytes > 0) {
      arguments[field.index] = WordDomain::number(arguments[field.index].size(), run::segment_address + field.offset);
      continue;
    }
    Word value = field.source == Field::Argument     ? arguments[field.index]
                 : field.source == Field::Groups     ? groups[field.index]
                 : field.source == Field::GlobalSize ? global_size[field.index]
                 : field.source == Field::GroupSize  ? group_size[field.index]
                 : field.source == Field::Number     ? WordDomain::number(32, field.index)
                                                     : words.circuit.inputs(8 * field.bytes);
    value.resize(8 * field.bytes, never);
    llvm::copy(value, bytes.begin() + 8 * field.offset);
  }
  return bytes;
}

void Inputs::assume_allowed(const ir::Function& function, WordDomain& words, Decider& decider) const {
  for (unsigned i = 0; i < arguments.size(); ++i)
    for (unsigned bit = 0; (1U << bit) < function.arguments[i].pointee_alignment; ++bit)
      decider.assume(negated(arguments[i][bit]));
  for (unsigned axis = 0; function.is_kernel && axis < 3; ++axis) {
    decider.assume(words.test(Ult, group[axis], groups[axis]));
    decider.assume(words.test(Ult, item[axis], group_size[axis]));
    const unsigned largest = function.kernel->largest_size(axis);
    decider.assume(words.test(function.kernel->has_required_size() ? Eq : Ule, group_size[axis], largest));
    for (unsigned bit = std::bit_width(largest - 1); bit < item_bits; ++bit) decider.assume(negated(item[axis][bit]));
  }
}

Word Inputs::environment(const ir::Function& function, const std::string& intrinsic) const {
  if (intrinsic == "egc.aperture.local") throw Error("proofs do not cover flat pointers to local memory");
  if (const auto value = function.is_kernel ? run::dispatch_value(function, intrinsic) : std::nullopt)
    return WordDomain::number(64, *value);
  const auto [quantity, axis] = run::grid_query(intrinsic);
  const Extent* extents[] = {&item, &group, &groups, &group_size, &global_size};
  return (*extents[quantity])[axis];
}

} // namespace egc::validate
