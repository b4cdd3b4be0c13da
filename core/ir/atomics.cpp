// Atomic operations and fences. An ordering becomes fences around an access that has none.

#include "core/ir/translator.h"

#include <llvm/IR/MemoryModelRelaxationAnnotations.h>

namespace egc::ir {

using llvm::AtomicOrdering;

namespace {

/// Which threads a fence orders memory for, as rules/generic/atomics.egr numbers them.
enum Scope : std::uint8_t { Wave, Group, Device };

Scope scope_of(const llvm::Instruction& source) {
  llvm::StringRef name = source.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&source)).value_or("");
  // Ordering every address space is more than such a scope asks for.
  name.consume_back("one-as");
  name.consume_back("-");
  if (name == "singlethread" || name == "wavefront") return Wave;
  if (name == "workgroup") return Group;
  if (name.empty() || name == "agent" || name == "cluster") return Device;
  throw Error("the synchronisation scope '{}' is not supported", name.str());
}

/// OpenCL's fences name the memory that they order, and only a group shares local memory.
bool orders_only_local(const llvm::Instruction& fence) {
  const llvm::MMRAMetadata tags(fence);
  return tags.hasTag("amdgpu-synchronize-as", "local") && !tags.hasTag("amdgpu-synchronize-as", "global");
}

} // namespace

/// An operation of the rule files that has a memory state as its first operand.
ValueId Translator::emit_effect(std::string_view name, const Parameters& parameters, llvm::ArrayRef<ValueId> operands,
                                unsigned result_bits) {
  const std::optional<Operator> op = resolve_(name, {}, {});
  if (!op) throw Error("the operation '{}' is not supported", name);
  const ValueId id = emit(Operator(op->code, parameters), operands);
  function_.body[id].bits = result_bits;
  function_.body[id].effect = result_bits != 0 ? Effect::Reads : Effect::Writes;
  return id;
}

void Translator::release(const llvm::Instruction& source, AtomicOrdering ordering) {
  if (llvm::isReleaseOrStronger(ordering)) emit_effect("fence", Operator(0, scope_of(source), false).parameters, {});
}

void Translator::acquire(const llvm::Instruction& source, AtomicOrdering ordering) {
  if (llvm::isAcquireOrStronger(ordering)) emit_effect("fence", Operator(0, scope_of(source), true).parameters, {});
}

/// Whether the target lets a load pass an earlier store, and the ordering forbids that.
bool Translator::needs_full_fence(const llvm::Instruction& source, AtomicOrdering ordering) const {
  return ordering == AtomicOrdering::SequentiallyConsistent && scope_of(source) != Wave &&
         resolve_("fence.sequential", {}, {});
}

void Translator::fence(const llvm::FenceInst& source) {
  if (needs_full_fence(source, source.getOrdering())) {
    emit_effect("fence.sequential", {}, {});
    return;
  }
  const Scope scope = std::min(scope_of(source), orders_only_local(source) ? Group : Device);
  emit_effect("fence", Operator(0, scope, llvm::isAcquireOrStronger(source.getOrdering())).parameters, {});
}

/// An atomicrmw or cmpxchg.
Translator::Fields Translator::atomic(const llvm::Instruction& source) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&source);
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&source);
  const Type pointer = type_of(source.getOperand(0)), type = type_of(source.getOperand(1));
  const unsigned size = type.bits();
  if (size > 64 || 8 * (update ? update->getAlign() : exchange->getAlign()).value() < size)
    throw Error("an atomic operation must be aligned to its size, and have at most 64 bits");

  const std::string name = "atomic." + (update ? update->getOperationName(update->getOperation()).str() : "cmpxchg");
  if (type.is_vector) throw Error("an atomic operation on a vector is not supported");
  llvm::SmallVector<ValueId, 3> operands;
  for (const llvm::Value* operand : source.operands()) operands.push_back(value(operand));

  const AtomicOrdering ordering = update ? update->getOrdering() : exchange->getMergedOrdering();
  const bool fetches = !source.use_empty();
  const Parameters parameters = Operator(0, size, pointer.width, fetches, pointer.address_space).parameters;
  Fields results;
  release(source, ordering);
  if (fetches) results.push_back(emit_effect("atomic.old", parameters, {operands[0]}, size));
  emit_effect(name, parameters, operands);
  acquire(source, ordering);
  if (fetches && exchange) results.push_back(emit(Operator(Eq, 1, size), {results[0], operands[1]}));
  return results;
}

} // namespace egc::ir
