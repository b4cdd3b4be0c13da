#include "targets/x86/shuffle/forming.h"

#include "isel/prepare/operations.h"
#include "targets/x86/convention.h"
#include "targets/x86/shuffle/demand.h"
#include "targets/x86/shuffle/gather.h"
#include "targets/x86/shuffle/regrouping.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

/// One register of a value that is written anew.
struct Chunk : Gathering {
  unsigned size = 0;
  std::optional<unsigned> twin; // An earlier one that serves for it.
  std::optional<unsigned> result_register;
  bool is_plain = false;
};
using Chunks = llvm::SmallVector<Chunk, 1>;

/// Makes the first serve for both, unless that would ask more than either does.
bool share(Bytes& bytes, const Bytes& other) {
  const auto serves = [](Byte have, Byte want) { return have == want || want.is_open(); };
  if (llvm::equal(other, bytes, serves)) bytes = other;
  return llvm::equal(bytes, other, serves);
}

class Former {
public:
  Former(Editor& editor, const ByteTracer& tracer, ShufflePlanner& planner, const Library& library)
      : editor_(editor), function_(editor.function), library_(library), builder_(editor), tracer_(tracer),
        demands_(function_, library), gatherer_(editor, builder_, tracer_, planner, library),
        arguments_(place_arguments(function_).parts), results_(place_results(function_)) {}

  void run() {
    for (const ir::Block& block : llvm::reverse(function_.blocks))
      for (const ValueId id : llvm::reverse(block.instructions))
        if (demands_.is_read(id) && !decide(id)) demands_.read_operands(id);
    if (rewritten_.empty()) return;
    builder_.rewrite([&](ValueId id) {
      const auto found = rewritten_.find(id);
      if (found != rewritten_.end()) editor_.replace(id, write(found->second));
      return found != rewritten_.end();
    });
  }

private:
  /// A horizontal operation on one register leaves the same in both halves.
  Byte nearest_copy(Byte byte, unsigned place) const {
    if (!byte.is_copy()) return byte;
    const ir::Instruction& maker = editor_[byte.value];
    if (name_of(library_, maker).starts_with("pair_") && maker.operands[0] == maker.operands[1])
      byte.index = byte.index % half + (place & half);
    return byte;
  }

  Chunks split(llvm::ArrayRef<Byte> bytes, ValueId id) const {
    Chunks chunks;
    for (unsigned at = 0; at < bytes.size(); at += register_bytes) {
      Chunk& chunk = chunks.emplace_back();
      chunk.bytes = Bytes(bytes.drop_front(at).take_front(register_bytes));
      chunk.size = chunk.bytes.size();
      for (unsigned i = 0; i < chunk.size; ++i)
        chunk.bytes[i] = demands_.is_read(id, at + i, 1) ? nearest_copy(chunk.bytes[i], i) : Byte();
      chunk.is_plain = tracer_.is_plain(chunk.bytes);
    }
    return chunks;
  }

  /// Null unless the value is a result that travels in registers.
  const Parts* result_parts(ValueId id) const {
    const std::size_t index = llvm::find(function_.returned, id) - function_.returned.begin();
    return results_ && index < results_->size() ? &(*results_)[index] : nullptr;
  }

  /// Whether a value is written anew. If so, its sources are read in place of its operands.
  bool decide(ValueId id) {
    const llvm::ArrayRef<Byte> moved = tracer_.moved(id);
    Chunks chunks = split(moved.empty() ? tracer_.joined(id) : Bytes(moved), id);
    const Parts* parts = result_parts(id);
    if (chunks.empty() || (parts != nullptr && parts->size() > 1 && (*parts)[0].kind != Part::Vector)) return false;
    if (!llvm::all_of(chunks, [](const Chunk& chunk) { return chunk.is_plain; }) || joins_lanes(id)) {
      if (!moved.empty()) chunks = split(tracer_.deepened(moved, id), id);
    } else if (!moved.empty() && !is_simpler(chunks, id)) {
      return false;
    }
    for (const auto [number, chunk] : llvm::enumerate(chunks)) {
      if (parts != nullptr && number < parts->size() && (*parts)[number].home == Part::InXmm)
        chunk.result_register = (*parts)[number].position;
      if (chunk.is_plain) continue;
      chunk.bytes.resize(register_bytes);
      for (unsigned earlier = 0; earlier < number && !chunk.twin; ++earlier)
        if (!chunks[earlier].is_plain && !chunks[earlier].twin && share(chunks[earlier].bytes, chunk.bytes))
          chunk.twin = earlier;
    }
    find_sources(chunks);
    for (const Chunk& chunk : chunks)
      for (const Byte byte : chunk.bytes)
        if (byte.is_copy()) demands_.read_byte(byte.value, byte.index);
    rewritten_[id] = std::move(chunks);
    return true;
  }

  /// Whether it concatenates scalars that are only lanes of vectors, extended or masked.
  bool joins_lanes(ValueId id) const {
    const llvm::ArrayRef<Byte> moved = tracer_.moved(id);
    if (editor_[id].op.code != Concat || !has_copy(moved)) return false;
    return llvm::equal(moved, tracer_.deepened(moved, id), [&](Byte byte, Byte deeper) {
      return !byte.is_copy() || (byte != deeper && editor_[byte.value].bits <= 64);
    });
  }

  /// Whether slices and concatenations that need no shuffle can still be fewer.
  bool is_simpler(const Chunks& chunks, ValueId id) const {
    const ir::Instruction& instruction = editor_[id];
    if (instruction.op.code == Slice || instruction.op.code == AnyExt)
      return !tracer_.moved(instruction.operands[0]).empty();
    return instruction.op.code != Concat || llvm::any_of(chunks, [](const Chunk& chunk) {
             return llvm::is_contained(chunk.bytes, Byte()) || start_of_run(chunk.bytes);
           });
  }

  /// Null unless the byte is of an argument.
  const Part* argument_part(Byte byte) const {
    if (editor_[byte.value].op.code != Argument) return nullptr;
    for (const Part& part : arguments_[editor_[byte.value].index])
      if (8 * byte.index >= part.offset && 8 * byte.index < part.offset + part.bits && part.spread_width == 0 &&
          part.offset % 8 == 0 && part.bits % 8 == 0)
        return &part;
    return nullptr;
  }

  Source source_with(Byte byte) const {
    if (const Part* part = argument_part(byte))
      return {byte.value, std::uint16_t(part->offset / 8), std::uint16_t(part->bits / 8)};
    const std::uint16_t offset = byte.index - byte.index % register_bytes;
    return {byte.value, offset, std::uint16_t(std::min(register_bytes, editor_[byte.value].bits / 8U - offset))};
  }

  std::optional<unsigned> register_of(const Source& source) const {
    const Part* part = argument_part({source.value, source.offset});
    return part != nullptr && part->home == Part::InXmm ? std::optional(part->position) : std::nullopt;
  }

  bool is_aligned_memory(const Source& source) const {
    const ir::Instruction& maker = editor_[source.value];
    const Part* part = argument_part({source.value, source.offset});
    return source.size == register_bytes &&
           (part != nullptr ? part->home == Part::OnStack : maker.op.code == Load && maker.alignment >= register_bytes);
  }

  /// Of the chunks that read a source, the one whose result belongs in its register may overwrite it, or else the last.
  void find_use(Source& source, const Chunk& chunk, const Chunks& chunks) const {
    const std::optional<unsigned> home = register_of(source);
    const Chunk* owner = nullptr;
    bool is_live = demands_.is_read(source.value, source.offset, source.size);
    source.is_shared = is_live || tracer_.is_shared(source.value);
    for (const Chunk& other : chunks) {
      if (other.twin || llvm::none_of(other.bytes, [&](Byte byte) { return source.holds(byte); })) continue;
      is_live |= other.is_plain;
      source.is_shared |= &other != &chunk;
      if (owner == nullptr || !home || owner->result_register != home) owner = &other;
    }
    if (is_live || owner != &chunk)
      source.use = Use::Live;
    else if (!source.is_shared && is_aligned_memory(source))
      source.use = Use::InMemory;
    else if (home && chunk.result_register)
      source.use = home == chunk.result_register ? Use::AtResult : Use::Elsewhere;
  }

  void find_sources(Chunks& chunks) const {
    for (Chunk& chunk : chunks) {
      if (chunk.is_plain || chunk.twin) continue;
      for (const Byte byte : chunk.bytes)
        if (byte.is_copy() && llvm::none_of(chunk.sources, [&](const Source& source) { return source.holds(byte); }))
          chunk.sources.push_back(source_with(byte));
      std::ranges::sort(chunk.sources, {}, [](const Source& source) { return std::pair(source.value, source.offset); });
      for (Source& source : chunk.sources) find_use(source, chunk, chunks);
    }
  }

  ValueId write(const Chunks& chunks) {
    llvm::SmallVector<ValueId, 4> registers, parts;
    for (const Chunk& chunk : chunks) {
      registers.push_back(chunk.is_plain ? join_bytes(editor_, builder_, chunk.bytes)
                          : chunk.twin   ? registers[*chunk.twin]
                                         : gatherer_.gather(chunk));
      parts.push_back(builder_.slice(registers.back(), 0, 8 * chunk.size));
    }
    return builder_.concat(parts);
  }

  Editor& editor_;
  const ir::Function& function_;
  const Library& library_;
  Builder builder_;
  const ByteTracer& tracer_;
  Demands demands_;
  Gatherer gatherer_;
  const std::vector<Parts> arguments_;
  const std::optional<std::vector<Parts>> results_;
  llvm::DenseMap<ValueId, Chunks> rewritten_;
};

} // namespace

void form_shuffles(Editor& editor, ShufflePlanner& planner, const Library& library) {
  const auto may_shuffle = [](const ir::Instruction& instruction) {
    return instruction.bits > 64 || instruction.op.code == Concat ||
           (instruction.op.code == Select && instruction.op[0] > 1);
  };
  if (llvm::none_of(editor.function.body, may_shuffle)) return;
  std::optional<ByteTracer> tracer(std::in_place, editor.function, library);
  if (join_scalar_operations(editor, *tracer, library, planner.cpu)) tracer.emplace(editor.function, library);
  if (regroup_operations(editor, *tracer, library, planner.cpu)) tracer.emplace(editor.function, library);
  Former(editor, *tracer, planner, library).run();
}

} // namespace egc::x86
