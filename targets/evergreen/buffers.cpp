#include "targets/evergreen/buffers.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "isel/prepare/memory/objects.h"
#include "targets/evergreen/isa.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::evergreen {

namespace {

class BufferFinder {
public:
  explicit BufferFinder(Editor& editor) : editor_(editor), function_(editor.function) {}

  void run() {
    // A phi may take a pointer that a later block makes.
    std::size_t known = 0;
    do {
      for_each_value([&](ValueId id) { follow(id); });
    } while (std::exchange(known, pointers_.size()) != pointers_.size());
    for_each_value([&](ValueId id) { check_uses(id); });
    if (pointers_.empty()) return;
    for_each_value([&](ValueId id) { rewrite(id); });
    editor_.settle();
  }

private:
  struct Pointer {
    unsigned space;
    std::optional<std::uint32_t> offset; // In the inputs, unless it varies.
  };

  void for_each_value(auto visit) {
    for (const ir::Block& block : function_.blocks) llvm::for_each(block.instructions, visit);
  }

  void follow(ValueId id) {
    const ir::Instruction& step = editor_[id];
    if (step.op.code == Argument && function_.arguments[step.index].by_reference_bytes)
      pointers_[id] = {input_space, header_bytes + function_.arguments[step.index].offset};
    if (step.op.code == Environment && function_.environment[step.index] == "llvm.r600.implicitarg.ptr")
      pointers_[id] = {input_space, header_bytes + llvm::alignTo(function_.kernel->argument_bytes, dword_bytes)};
    if (step.op.code == SymbolAddress && function_.symbols[step.index].address_space == constant_space)
      pointers_[id] = {table_space};
    for (const ValueId source : passed_pointers(step)) {
      if (!pointers_.contains(source)) continue;
      const auto [space, offset] = pointers_[source];
      const llvm::APInt* more = step.op.code == Add && offset ? editor_.constant_of(step.operands[1]) : nullptr;
      pointers_[id] = {space, more ? std::optional<std::uint32_t>(*offset + more->getZExtValue()) : std::nullopt};
    }
  }

  unsigned space_of(ValueId id) const { return pointers_.lookup(id).space; }

  void check_uses(ValueId id) const {
    const ir::Instruction& user = editor_[id];
    if ((user.op.code == Load || user.op.code == Store) && !pointers_.contains(user.operands[0])) {
      const unsigned space = Access(user.op).space;
      if (space == table_space || space == input_space) refuse_space(space);
    }
    const auto passed = passed_pointers(user);
    const auto is_stray = [&](ValueId source) {
      return editor_[source].op.code != Undef && space_of(source) != space_of(id);
    };
    const bool only_reads = user.op.code == Load || (user.op.code >= Eq && user.op.code <= Sle) ||
                            (user.op.code == Sub && space_of(user.operands[0]) == space_of(user.operands[1]));
    const auto escapes = [&](ValueId operand) {
      return pointers_.contains(operand) && !only_reads && !llvm::is_contained(passed, operand);
    };
    if (llvm::any_of(passed, is_stray) || llvm::any_of(user.operands, escapes))
      throw Error("a pointer to a constant variable or to an argument must not be stored, converted or mixed with "
                  "others, since Evergreen reads each kind through a buffer of its own");
  }

  void rewrite(ValueId id) {
    const Opcode code = editor_[id].op.code;
    if (const Pointer from = code == Load ? pointers_.lookup(editor_[id].operands[0]) : Pointer{}; from.space != 0)
      editor_[id].op.parameters[3] = from.space;
    if (const auto offset = pointers_.lookup(id).offset) editor_.replace(id, editor_.constant({32, *offset}));
  }

  Editor& editor_;
  const ir::Function& function_;
  llvm::DenseMap<ValueId, Pointer> pointers_;
};

} // namespace

void separate_buffers(Editor& editor) {
  BufferFinder(editor).run();
}

} // namespace egc::evergreen
