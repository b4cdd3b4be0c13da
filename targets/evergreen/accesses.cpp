#include "targets/evergreen/accesses.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "isel/prepare/builder.h"
#include "targets/evergreen/isa.h"
#include "targets/gpu/layout.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::evergreen {

namespace {

constexpr unsigned dword_bytes = 4;
/// The other rows must serve the fetches and stores that use all four channels.
constexpr unsigned max_private_rows = 96;

bool is_access(const ir::Instruction& instruction) {
  return instruction.op.code == Load || instruction.op.code == Store;
}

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

  /// The operands that an instruction passes on as pointers.
  static llvm::ArrayRef<ValueId> sources(const ir::Instruction& step) {
    const llvm::ArrayRef<ValueId> operands = step.operands;
    if (step.op.code == Add) return operands.take_front((step.promises & ir::KeepsObject) != 0);
    if (step.op.code == Select) return operands.drop_front();
    return operands.take_front(step.op.code == Phi || step.op.code == Freeze ? operands.size() : 0);
  }

  void follow(ValueId id) {
    const ir::Instruction& step = editor_[id];
    if (step.op.code == Argument && function_.arguments[step.index].by_reference_bytes)
      pointers_[id] = {input_space, header_bytes + function_.arguments[step.index].offset};
    if (step.op.code == Environment && function_.environment[step.index] == "llvm.r600.implicitarg.ptr")
      pointers_[id] = {input_space, header_bytes + llvm::alignTo(function_.kernel->argument_bytes, dword_bytes)};
    if (step.op.code == SymbolAddress && function_.symbols[step.index].address_space == constant_space)
      pointers_[id] = {table_space};
    for (const ValueId source : sources(step)) {
      if (!pointers_.contains(source)) continue;
      const auto [space, offset] = pointers_[source];
      const llvm::APInt* more = step.op.code == Add && offset ? editor_.constant_of(step.operands[1]) : nullptr;
      pointers_[id] = {space, more ? std::optional<std::uint32_t>(*offset + more->getZExtValue()) : std::nullopt};
    }
  }

  unsigned space_of(ValueId id) const { return pointers_.lookup(id).space; }

  void check_uses(ValueId id) const {
    const ir::Instruction& user = editor_[id];
    if (is_access(user) && !pointers_.contains(user.operands[0])) {
      const unsigned space = Access(user.op).space;
      if (space == table_space || space == input_space) refuse_space(space);
    }
    const auto passed = sources(user);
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

/// One access, as pieces that each lie within a dword.
ValueId widen(Builder& builder, const ir::Instruction& access) {
  const Access whole(access.op);
  llvm::SmallVector<ValueId> loaded;
  for (unsigned done = 0, bytes = 0; 8 * done < whole.bits; done += bytes) {
    const unsigned alignment = llvm::MinAlign(std::min(whole.alignment, dword_bytes), done);
    bytes = std::min(alignment, std::bit_floor(whole.bits / 8 - done));
    const ValueId pointer = builder.advance_by(access.operands[0], done);
    const ValueId within = alignment == dword_bytes ? builder.constant(32, 0) : builder.binary_with(And, pointer, 3);
    const ValueId address = alignment == dword_bytes ? pointer : builder.binary_with(And, pointer, ~3ULL);
    const ValueId shift = builder.binary_with(Shl, within, 3);
    if (access.op.code == Load) {
      const ValueId dword = builder.load(access, address, 32, dword_bytes);
      loaded.push_back(builder.resize(builder.binary(LShr, dword, shift), 8 * bytes));
      continue;
    }
    ValueId value = builder.resize(builder.slice(access.operands[1], 8 * done, 8 * bytes), 32);
    if (bytes < dword_bytes) {
      const ValueId old = builder.load(access, address, 32, dword_bytes);
      const ValueId mask = builder.binary(Shl, builder.constant(32, llvm::maxUIntN(8ULL * bytes)), shift);
      const ValueId change = builder.binary(Xor, old, builder.binary(Shl, value, shift));
      value = builder.binary(Xor, old, builder.binary(And, change, mask));
    }
    builder.store(access, address, value, dword_bytes);
  }
  return loaded.empty() ? 0 : builder.concat(loaded);
}

} // namespace

void separate_buffers(Editor& editor) {
  BufferFinder(editor).run();
}

void widen_private_accesses(Editor& editor) {
  if (private_rows(editor.function) == 0) return;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    const ir::Instruction instruction = editor[id];
    if (!is_access(instruction)) return false;
    const Access access(instruction.op);
    if (access.space != private_space || (access.bits == 32 && access.alignment >= dword_bytes)) return false;
    const ValueId loaded = widen(builder, instruction);
    if (instruction.op.code == Load) editor.replace(id, loaded);
    return true;
  });
}

unsigned private_rows(const ir::Function& kernel) {
  const std::uint64_t bytes = lay_out_stack(kernel).bytes;
  if (bytes > max_private_rows * dword_bytes)
    throw Error("its private arrays take {} bytes, and Evergreen's registers have room for {}", bytes,
                max_private_rows * dword_bytes);
  return bytes / dword_bytes;
}

} // namespace egc::evergreen
