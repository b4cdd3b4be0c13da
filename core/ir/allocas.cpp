// Stack slots: which there are, and which may share their bytes.

#include "core/ir/parse/limits.h"
#include "core/ir/translator.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace egc::ir {

namespace {

constexpr unsigned largest_batch = 512;

void note_arrays(llvm::Type* type, std::uint64_t buffer_bytes, StackSlot& slot) {
  if (type->isStructTy())
    for (llvm::Type* field : type->subtypes()) note_arrays(field, buffer_bytes, slot);
  if (!type->isArrayTy()) return;
  slot.has_array = true;
  slot.has_buffer |= type->getArrayElementType()->isIntegerTy(8) && type->getArrayNumElements() >= buffer_bytes;
}

bool starts_lifetime(const llvm::User* user) {
  const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
  return marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
}

struct Marker {
  BlockId block;
  unsigned object;
  bool starts;
};

/// For each object, those that may be alive when it starts, or start while it may be. It visits only the blocks that
/// have a marker or a live object.
std::vector<llvm::BitVector> find_overlaps(const Function& function, std::span<const Marker> markers,
                                           unsigned objects) {
  struct Visit {
    llvm::SmallVector<Marker, 2> markers;
    llvm::BitVector on_entry;
  };
  llvm::DenseMap<BlockId, Visit> visits;
  std::set<BlockId> stale;
  for (const Marker& marker : markers) {
    visits[marker.block].markers.push_back(marker);
    stale.insert(marker.block);
  }
  std::vector<llvm::BitVector> overlaps(objects, llvm::BitVector(objects));
  while (!stale.empty()) {
    const BlockId block = stale.extract(stale.begin()).value();
    llvm::BitVector alive = visits[block].on_entry;
    alive.resize(objects);
    for (const Marker& marker : visits[block].markers) {
      if (marker.starts) overlaps[marker.object] |= alive;
      alive[marker.object] = marker.starts;
    }
    for (const BlockId to : function.blocks[block].successors)
      if (llvm::BitVector& known = visits[to].on_entry; alive.test(known)) {
        known |= alive;
        stale.insert(to);
      }
  }
  for (unsigned object = 0; object < objects; ++object)
    for (const unsigned other : overlaps[object].set_bits()) overlaps[other].set(object);
  return overlaps;
}

void share_among(Function& function, llvm::ArrayRef<std::uint32_t> slots, std::span<const Marker> markers) {
  // Each object joins the first group that it does not overlap, which then overlaps what it does.
  std::vector<llvm::BitVector> overlaps = find_overlaps(function, markers, slots.size());
  std::vector<unsigned> groups;
  for (unsigned object = 0; object < slots.size(); ++object) {
    const auto group = llvm::find_if(groups, [&](unsigned first) { return !overlaps[first][object]; });
    if (group == groups.end()) {
      groups.push_back(object);
    } else {
      overlaps[*group] |= overlaps[object];
      function.stack_slots[slots[object]].shares_with = slots[*group];
    }
  }
}

} // namespace

ValueId Translator::stack_slot(const StackSlot& slot, unsigned pointer_bits) {
  const ValueId id = emit(Operator(StackAddress, pointer_bits), {});
  function_.body[id].index = function_.stack_slots.size();
  function_.stack_slots.push_back(slot);
  return id;
}

ValueId Translator::allocate(const llvm::AllocaInst& source) {
  llvm::Type* type = source.getAllocatedType();
  check_extent(type, layout_);
  if (type->isScalableTy()) throw Error("the type '{}' is not supported", text_of(*type));
  const Type pointer = type_of(&source);
  if (!source.isStaticAlloca()) {
    const ValueId bytes =
        emit(Operator(Mul, 1, pointer.width), {resize(value(source.getArraySize()), 1, pointer.width, ZExt),
                                               constant({pointer.width, layout_.getTypeAllocSize(type)})});
    const ValueId address = call_builtin("alloca", {bytes}, source.getType())[0];
    function_.calls.back().results[0].pointee_alignment = source.getAlign().value();
    return address;
  }
  const std::optional<llvm::TypeSize> bytes = source.getAllocationSize(layout_);
  if (!bytes) throw Error("the alloca is larger than the address space");
  StackSlot slot{bytes->getFixedValue(), source.getAlign().value(), pointer.address_space};
  const std::uint64_t buffer_bytes =
      source.getFunction()->getFnAttributeAsParsedInteger("stack-protector-buffer-size", 8);
  slot.has_array = source.isArrayAllocation();
  slot.has_buffer = slot.has_array && slot.bytes >= buffer_bytes;
  note_arrays(type, buffer_bytes, slot);
  return stack_slot(slot, pointer.width);
}

void Translator::share_slots(const llvm::Function& source) {
  // A second return revives what had died.
  if (function_.stack_slots.size() < 2 || !has_call_stack(source) ||
      llvm::any_of(function_.calls, std::mem_fn(&CallSite::returns_twice)))
    return;
  std::vector<std::uint32_t> slots;
  for (const llvm::Instruction& instruction : source.getEntryBlock()) {
    const auto* object = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (object != nullptr && object->isStaticAlloca() && llvm::any_of(object->users(), starts_lifetime))
      slots.push_back(function_.body[value(object)].index);
  }
  if (slots.size() < 2) return;

  // Each pair in a batch is compared, so batches keep the time in bounds.
  std::vector<std::vector<Marker>> batches(llvm::divideCeil(slots.size(), largest_batch));
  for (const llvm::Instruction& instruction : llvm::instructions(source)) {
    const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
    const auto* object = marker ? llvm::dyn_cast<llvm::AllocaInst>(marker->getArgOperand(0)) : nullptr;
    if (object == nullptr || !object->isStaticAlloca() || id_of(marker->getParent()) == unreachable) continue;
    const auto [first, last] = std::ranges::equal_range(slots, function_.body[value(object)].index);
    if (const unsigned position = first - slots.begin(); first != last)
      batches[position / largest_batch].push_back(
          {id_of(marker->getParent()), position % largest_batch, starts_lifetime(marker)});
  }
  for (const auto [number, markers] : llvm::enumerate(batches))
    share_among(function_, llvm::ArrayRef(slots).drop_front(number * largest_batch).take_front(largest_batch), markers);
}

} // namespace egc::ir
