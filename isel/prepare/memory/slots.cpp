#include "isel/prepare/builder.h"
#include "isel/prepare/memory/passes.h"
#include "isel/prepare/ssa_builder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>

namespace egc {

namespace {

/// At a variable offset, each element accessed costs an instruction or two for each element of the slot.
constexpr std::uint64_t max_indexed_elements = 16, max_selections = 32;
constexpr std::uint64_t max_piece_bytes = 8;

/// A slot is kept as pieces, cut wherever an access starts or ends.
struct Slot {
  bool escapes = false, holds_floats = false;
  std::uint64_t indexed_bytes = 0;               // Of the largest access at a variable offset.
  std::uint64_t element_bytes = max_piece_bytes; // Divides the size and offset of every access.
  std::vector<std::uint64_t> cuts;
  std::size_t first_piece = 0;
};

struct Pointer {
  std::uint32_t slot;
  std::optional<std::uint64_t> offset;
};

class Promoter {
public:
  Promoter(Editor& editor, const Target& target)
      : editor_(editor), function_(editor.function), library_(target.library), builder_(editor),
        slots_(editor.function.stack_slots.size()), is_memory_cheap_(target.flow_model() == FlowModel::Free) {}

  bool run() {
    follow_pointers();
    for (std::size_t i = 0; i < slots_.size(); ++i) cut(slots_[i], function_.stack_slots[i].bytes);
    if (llvm::all_of(pointers_, [&](const auto& entry) { return slots_[entry.second.slot].escapes; })) return false;
    rewrite();
    return true;
  }

private:
  void follow_pointers() {
    for (const ir::Block& block : function_.blocks)
      for (const ValueId id : block.instructions) derive(id);
    for (const ir::Block& block : function_.blocks)
      for (const ValueId id : block.instructions)
        for (unsigned i = 0; i < function_.body[id].operands.size(); ++i) note_use(id, i);
    for (const ValueId result : function_.returned) escape(result);
  }

  void derive(ValueId id) {
    const ir::Instruction& step = function_.body[id];
    if (step.op.code == StackAddress) pointers_[id] = {step.index, 0};
    if ((step.promises & ir::KeepsObject) == 0 || step.op[0] != 1 || !pointers_.contains(step.operands[0])) return;
    const auto [slot, offset] = pointers_[step.operands[0]];
    const llvm::APInt* more = editor_.constant_of(step.operands[1]);
    pointers_[id] = {slot, offset && more ? std::optional(*offset + more->getSExtValue()) : std::nullopt};
  }

  void escape(ValueId value) {
    if (const auto found = pointers_.find(value); found != pointers_.end()) slots_[found->second.slot].escapes = true;
  }

  void note_use(ValueId id, unsigned position) {
    const ir::Instruction& user = function_.body[id];
    const auto found = pointers_.find(user.operands[position]);
    if (found == pointers_.end() || (position == 0 && pointers_.contains(id))) return;
    if (position != 0 || (user.op.code != Load && user.op.code != Store) || user.is_volatile)
      return escape(found->first);
    const auto [index, offset] = accesses_[id] = found->second;
    Slot& slot = slots_[index];
    const ir::StackSlot& declared = function_.stack_slots[index];
    const std::uint64_t bytes = Access(user.op).bits / 8;
    const std::uint64_t start = offset.value_or(std::min<std::uint64_t>(user.alignment, declared.alignment));
    slot.element_bytes = llvm::MinAlign(slot.element_bytes, bytes | start);
    slot.holds_floats |= is_memory_cheap_ && user.op.code == Store && bytes == declared.bytes &&
                         makes_nan(function_.body[user.operands[1]].op.code);
    if (!offset) slot.indexed_bytes = std::max(slot.indexed_bytes, bytes);
    slot.escapes |= bytes > declared.bytes || offset.value_or(0) > declared.bytes - bytes;
    if (!offset) return;
    slot.cuts.push_back(start + bytes);
    for (std::uint64_t done = 0; done < bytes; done += max_piece_bytes) slot.cuts.push_back(start + done);
  }

  void cut(Slot& slot, std::uint64_t bytes) {
    const bool is_indexed = slot.indexed_bytes != 0;
    const std::uint64_t elements = bytes / slot.element_bytes;
    slot.escapes |= is_indexed && (is_memory_cheap_ || elements > max_indexed_elements ||
                                   elements * (slot.indexed_bytes / slot.element_bytes) > max_selections);
    if (slot.escapes || (slot.cuts.empty() && !is_indexed)) return;
    for (std::uint64_t offset = 0; is_indexed && offset <= bytes; offset += slot.element_bytes)
      slot.cuts.push_back(offset);
    llvm::sort(slot.cuts);
    slot.cuts.erase(llvm::unique(slot.cuts), slot.cuts.end());
    slot.first_piece = piece_types_.size();
    // A gap between accesses is a piece that nothing uses, so its size does not matter.
    for (auto start = slot.cuts.begin(), end = std::next(start); end != slot.cuts.end(); start = end++)
      piece_types_.push_back({.kind = slot.holds_floats && *end - *start >= 4 ? ir::Type::Float : ir::Type::Integer,
                              .width = std::uint16_t(8 * std::min(*end - *start, max_piece_bytes))});
  }

  void rewrite() {
    SsaBuilder pieces(editor_, std::move(piece_types_));
    builder_.visit([&](ValueId id) {
      const Opcode code = editor_[id].op.code;
      // The slot's pointers become its offsets.
      if (code == StackAddress && !slots_[editor_[id].index].escapes)
        editor_.replace(id, builder_.constant(builder_.bits(id), 0));
      const auto found = accesses_.find(id);
      if (found == accesses_.end() || slots_[found->second.slot].escapes) return false;
      access(id, found->second, pieces);
      return true;
    });
    pieces.finish();
    editor_.tidy();
  }

  void access(ValueId id, const Pointer& pointer, SsaBuilder& pieces) {
    const ir::Instruction instruction = editor_[id];
    const Slot& slot = slots_[pointer.slot];
    const std::uint64_t bytes = Access(instruction.op).bits / 8, start = pointer.offset.value_or(0);
    const auto piece_at = [&](std::uint64_t offset) {
      return unsigned(slot.first_piece + (llvm::lower_bound(slot.cuts, offset) - slot.cuts.begin()));
    };
    const auto touched = llvm::seq(piece_at(start), piece_at(pointer.offset ? start + bytes : slot.cuts.back()));
    const auto contents = [&] {
      llvm::SmallVector<ValueId> values;
      for (const unsigned piece : touched) values.push_back(pieces.read(piece, builder_.block()));
      return builder_.concat(values);
    };
    if (instruction.op.code == Load)
      return editor_.replace(id, pointer.offset ? contents() : index(instruction, slot, contents()));
    const ValueId whole = pointer.offset ? instruction.operands[1] : index(instruction, slot, contents());
    for (unsigned offset = 0; const unsigned piece : touched) {
      pieces.write(piece, builder_.block(), builder_.slice(whole, offset, pieces.bits(piece)));
      offset += pieces.bits(piece);
    }
  }

  /// For a load at a variable offset, its value; for a store, the slot's new contents.
  ValueId index(const ir::Instruction& access, const Slot& slot, ValueId whole) {
    const bool is_load = access.op.code == Load;
    const unsigned width = 8 * slot.element_bytes, size = builder_.bits(whole);
    const Operator op(library_.find_operation(is_load ? "extractelement" : "insertelement").value(), size / width,
                      width);
    const ValueId first =
        builder_.binary_with(LShr, builder_.resize(access.operands[0], 32), llvm::Log2_64(slot.element_bytes));
    llvm::SmallVector<ValueId> parts;
    for (unsigned i = 0; i * width < Access(access.op).bits; ++i) {
      const ValueId position = builder_.binary_with(Add, first, i);
      if (is_load)
        parts.push_back(builder_.add(op, {whole, position}, width));
      else
        whole = builder_.add(op, {whole, builder_.slice(access.operands[1], i * width, width), position}, size);
    }
    return is_load ? builder_.concat(parts) : whole;
  }

  Editor& editor_;
  ir::Function& function_;
  const Library& library_;
  Builder builder_;
  std::vector<Slot> slots_;
  llvm::DenseMap<ValueId, Pointer> pointers_;
  llvm::DenseMap<ValueId, Pointer> accesses_;
  std::vector<ir::Type> piece_types_;
  const bool is_memory_cheap_;
};

} // namespace

bool promote_slots(Editor& editor, const Target& target) {
  // Programs count on finding the latest contents at a second return, if they were not optimised.
  return !editor.function.stack_slots.empty() &&
         llvm::none_of(editor.function.calls, std::mem_fn(&ir::CallSite::returns_twice)) &&
         Promoter(editor, target).run();
}

} // namespace egc
