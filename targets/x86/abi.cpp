#include "targets/x86/abi.h"

#include "core/error.h"
#include "targets/x86/calls/builtins.h"
#include "targets/x86/frame.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::x86 {

using Value = AbiBuilder::Value;

namespace {

unsigned slot_alignment(const Part& part) {
  return part.kind == Part::Vector || part.bits > 64 ? 16 : 8;
}

unsigned stored_bits(const ir::Parameter& result) {
  return llvm::alignTo(result.type.bits(), 8);
}

Value receive(Marshaller& marshaller, const ir::Parameter& argument, const Parts& parts) {
  const auto address = [&](const Part& part) {
    return marshaller.displace(marshaller.frame_object(StackArguments), part.position);
  };
  if (parts[0].kind == Part::Object) return address(parts[0]);
  AbiBuilder& builder = marshaller.builder;
  return marshaller.unpack(argument, parts, Marshaller::AsArgument, [&](const Part& part, unsigned bits) {
    if (part.home != Part::OnStack) return builder.input(bits, marshaller.file(part), part.position);
    return builder.make(Operator(Load, bits, 64, slot_alignment(part), flat_space),
                        {builder.constant_memory(), address(part)});
  });
}

/// An Object is in its place already.
void pass_arguments(Marshaller& marshaller, const ir::CallSite& site, std::span<const Value> operands,
                    CallPlaces& call) {
  const ArgumentPlaces places = place_arguments(site);
  for (const auto [argument, value, parts] : llvm::zip(site.arguments, operands, places.parts))
    for (const Part& part : parts) {
      if (part.kind == Part::Object) continue;
      const Value container = marshaller.pack(argument, value, part, Marshaller::AsArgument);
      if (part.home != Part::OnStack)
        call.inputs.push_back({.value = container, .location = marshaller.file(part), .reg = Marshaller::reg(part)});
      else
        marshaller.store(marshaller.displace(operands.back(), part.position), container,
                         Marshaller::container_bits(argument, part, Marshaller::AsArgument), slot_alignment(part));
    }
  if (site.is_variadic)
    call.inputs.push_back(
        {.value = marshaller.number(places.xmms, 32), .location = marshaller.locations.gpr, .reg = Rax});
}

/// Its inputs may be in any registers.
void insert_assembly(Marshaller& marshaller, const ir::CallSite& site, std::span<const Value> operands,
                     std::uint32_t index) {
  CallPlaces call{.site = index};
  for (const auto [argument, value] : llvm::zip(site.arguments, operands))
    for (Part part : split_into_parts(argument.type)) {
      part.home = part.kind == Part::Integer ? Part::InGpr : Part::InXmm;
      call.inputs.push_back(
          {.value = marshaller.pack(argument, value, part, Marshaller::AsArgument), .location = marshaller.file(part)});
    }
  marshaller.builder.call(call);
}

std::vector<Value> call_for_memory(Marshaller& marshaller, const ir::CallSite& site, Value area, CallPlaces& call) {
  const Value base = marshaller.displace(area, OutgoingArea(site).results);
  call.inputs.insert(call.inputs.begin(), {.value = base, .location = marshaller.locations.gpr, .reg = Rdi});
  marshaller.builder.call(call);
  std::vector<Value> results;
  for (const auto [result, offset] : llvm::zip(site.results, result_offsets(site))) {
    const unsigned bits = stored_bits(result);
    results.push_back(
        marshaller.slice(marshaller.load(marshaller.displace(base, offset), bits), bits, 0, result.type.bits()));
  }
  return results;
}

std::vector<Value> call_for_registers(Marshaller& marshaller, const ir::CallSite& site, std::span<const Parts> places,
                                      CallPlaces& call) {
  for (const auto [result, parts] : llvm::zip(site.results, places))
    for (const Part& part : parts)
      call.results.push_back({.bits = std::uint16_t(Marshaller::container_bits(result, part, Marshaller::AsResult)),
                              .location = marshaller.file(part),
                              .reg = Marshaller::reg(part)});
  marshaller.builder.call(call);
  std::vector<Value> results;
  auto next = call.results.begin();
  for (const auto [result, parts] : llvm::zip(site.results, places))
    results.push_back(
        marshaller.unpack(result, parts, Marshaller::AsResult, [&](const Part&, unsigned) { return next++->value; }));
  return results;
}

} // namespace

std::vector<Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                     const Locations& locations, AbiBuilder& builder) {
  Marshaller marshaller(locations, builder);
  const std::vector<Parts> parts = place_arguments(function).parts;
  std::vector<Value> values(parts.size());
  for (unsigned i = 0; i < parts.size(); ++i)
    if (used[i]) values[i] = receive(marshaller, function.arguments[i], parts[i]);
  return values;
}

void return_results(const ir::Function& function, std::span<const Value> results, const Locations& locations,
                    AbiBuilder& builder) {
  Marshaller marshaller(locations, builder);
  for (const auto [index, argument] : llvm::enumerate(function.arguments))
    if (argument.is_result_address)
      builder.output(receive(marshaller, argument, place_arguments(function).parts[index]), locations.gpr, Rax);
  if (const auto places = place_results(function)) {
    for (const auto [result, value, parts] : llvm::zip(function.results, results, *places))
      for (const Part& part : parts)
        builder.output(marshaller.pack(result, value, part, Marshaller::AsResult), marshaller.file(part),
                       Marshaller::reg(part));
    return;
  }
  const Value base = builder.input(64, locations.gpr, Rdi);
  for (const auto [result, value, offset] : llvm::zip(function.results, results, result_offsets(function)))
    marshaller.store(marshaller.displace(base, offset),
                     marshaller.extend(ZExt, value, result.type.bits(), stored_bits(result)), stored_bits(result),
                     std::min(result.alignment, 16U));
  builder.output(base, locations.gpr, Rax);
}

std::vector<Value> insert_call(const ir::Function& function, const ir::Instruction& instruction,
                               std::span<const Value> operands, const Locations& locations, AbiBuilder& builder) {
  const ir::CallSite& site = function.calls[instruction.index];
  Marshaller marshaller(locations, builder);
  if (site.kind == ir::CallSite::Builtin) return insert_builtin(function, instruction, operands, marshaller);
  if (site.kind == ir::CallSite::Assembly) {
    insert_assembly(marshaller, site, operands, instruction.index);
    return {};
  }
  CallPlaces call{.site = instruction.index, .clobbers = true};
  pass_arguments(marshaller, site, operands, call);

  if (site.kind == ir::CallSite::Indirect)
    call.inputs.push_back({.value = operands[site.arguments.size()],
                           .location = locations.gpr,
                           .reg = site.is_tail ? tail_callee_register(site) : std::int16_t(-1)});
  const auto places = place_results(site);
  return places ? call_for_registers(marshaller, site, *places, call)
                : call_for_memory(marshaller, site, operands.back(), call);
}

Value slot_address(const ir::Function& function, std::uint32_t slot, const Locations& locations, AbiBuilder& builder) {
  constexpr unsigned max_slots = 32000;
  if (slot >= max_slots) throw Error("the function has more than the limit of {} allocas", max_slots);
  return Marshaller(locations, builder).frame_object(FirstSlot + slot, function.stack_slots[slot].alignment);
}

} // namespace egc::x86
