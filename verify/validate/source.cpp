#include "verify/validate/source.h"

#include "core/ir/call_site.h"
#include "isel/prepare/memory/objects.h"
#include "verify/run/memory.h"

namespace egc::validate {

namespace {

constexpr unsigned max_call_depth = 64, max_copied_bytes = 1024;

using Operand = Source::Operand;
using Value = SourceMemory::Pointer;
using Object = SourceMemory::Object;

/// What a choice between two pointers is an offset from. Two slots count as one, with all that lies between them.
Object either(const Object& a, const Object& b) {
  if (a.kind != Object::Slot || b.kind != Object::Slot) return a == b ? a : Object();
  const std::uint64_t start = std::min(a.start, b.start);
  return {Object::Slot, start, std::max(a.start + a.bytes, b.start + b.bytes) - start};
}

/// The words, as PoisonSemantics needs them.
struct Checked : run::Settled<WordDomain> {
  SourceMemory& memory;
  Guard guard;
  void undefined_if(const Word& condition, std::string_view) { memory.assume(negated(condition[0]), guard); }
};

/// The words with memory, for the meaning of an atomic operation.
struct Atomically : run::Settled<WordDomain> {
  SourceMemory& memory;
  const ir::Instruction& instruction;
  const SourceMemory::Pointer& pointer;
  Guard guard;
  Bit is_open; // Whether anything that it reads is.

  Word load(Access access, const Word&, const Word&) {
    if (memory.may_reach_slot(access, pointer)) throw Error("proofs do not cover atomic operations on stack slots");
    const Operand old = memory.load(instruction, access, pointer, guard);
    is_open = domain.circuit.either(is_open, domain.circuit.any(old.open));
    return memory.stores.disturbed(old.bits);
  }
  Word store(Access access, const Word&, const Word&, const Word& value, const Word&) {
    const Operand stored{value, Word(value.size(), is_open)};
    memory.store(instruction, access, pointer, stored, guard);
    memory.stores.atomics.push_back({memory.accesses.back(), stored});
    return {};
  }
};

} // namespace

/// One call of a function.
class Source::Call {
public:
  Call(Source& source, const ir::Function& function)
      : source_(source), context_(source.context_), words_(context_.words), conditions_(words_.conditions),
        memory_(source.memory), function_(function), values_(function.body.size()) {}

  std::vector<Value> run(std::span<const Value> arguments, Guard entry) {
    if (++source_.depth_ > max_call_depth) throw Error("its calls nest too deeply");
    arguments_ = arguments;
    for (const ir::StackSlot& slot : function_.stack_slots) slots_.push_back(memory_.add_slot(slot));
    run::Paths::Graph graph;
    for (const ir::Block& block : function_.blocks)
      graph.emplace_back(block.successors.begin(), block.successors.end());
    for (run::Paths paths(conditions_, graph, entry); const auto step = paths.next();) {
      guard_ = step->guard;
      for (const ir::ValueId id : function_.blocks[step->node].instructions)
        if (function_.body[id].op.code != Phi) values_[id].write(conditions_, guard_, execute(id));
      leave(step->node, paths);
    }
    guard_ = returns_;
    std::vector<Value> results;
    for (const ir::ValueId id : function_.returned) results.push_back(value(id));
    --source_.depth_;
    return results;
  }

private:
  Value defined(const Word& bits) const { return {{words_.circuit.resolve(bits), Word(bits.size(), never)}}; }

  bool is_private_aperture(ir::ValueId id) const {
    const ir::Instruction& instruction = function_.body[id];
    return instruction.op.code == Environment && function_.environment[instruction.index] == "egc.aperture.private";
  }

  Value value(ir::ValueId id) {
    const ir::Instruction& instruction = function_.body[id];
    if (instruction.op.code == Argument) return arguments_[instruction.index];
    if (instruction.op.code == Constant) return defined(WordDomain::constant(function_.constants[instruction.index]));
    auto select = [&](Guard guard, const Value& a, const Value& b) {
      return Value{memory_.select(guard, a.value, b.value), either(a.object, b.object)};
    };
    return values_[id].read(conditions_, guard_, select, [&] { return defined(words_.junk(instruction.bits)); });
  }

  void leave(ir::BlockId from, run::Paths& paths) {
    const ir::Block& block = function_.blocks[from];
    if (block.exit == ir::Block::Return) returns_ = conditions_.either(returns_, guard_);
    if (block.exit == ir::Block::Unreachable) memory_.assume(never, guard_);
    if (block.exit == ir::Block::Indirect || !function_.labels.empty())
      throw Error("proofs do not cover 'indirectbr' and 'blockaddress'");
    if (block.successors.empty()) return;

    std::vector<Guard> taken(block.successors.size(), guard_);
    if (block.exit != ir::Block::Jump) {
      const Operand condition = value(block.condition).value;
      memory_.assume(negated(words_.circuit.any(condition.open)), guard_);
      for (unsigned i = 1; i < taken.size(); ++i) {
        const Guard test = conditions_.guard(
            block.exit == ir::Block::Branch
                ? negated(condition.bits[0])
                : words_.test(Eq, condition.bits, WordDomain::constant(function_.constants[block.cases[i - 1]])));
        taken[i] = conditions_.both(taken[0], test);
        taken[0] = conditions_.both(taken[0], !test);
      }
    }
    for (const auto& [to, guard] : llvm::zip(block.successors, taken)) {
      if (guard == nowhere) continue;
      guard_ = guard;
      set_phis(from, function_.blocks[to]);
      paths.go(to, guard);
    }
  }

  void set_phis(ir::BlockId from, const ir::Block& block) {
    const std::size_t edge = llvm::find(block.predecessors, from) - block.predecessors.begin();
    std::vector<std::pair<ir::ValueId, Value>> incoming;
    for (const ir::ValueId id : block.instructions)
      if (function_.body[id].op.code == Phi) incoming.emplace_back(id, value(function_.body[id].operands[edge]));
    for (auto& [id, next] : incoming) values_[id].write(conditions_, guard_, std::move(next));
  }

  Value execute(ir::ValueId id) {
    const ir::Instruction& instruction = function_.body[id];
    std::vector<Value> in;
    for (const ir::ValueId operand : instruction.operands) in.push_back(value(operand));
    auto resized = [&](const Word& bits) {
      return Value{defined(words_.convert(ZExt, bits, instruction.bits)).value, memory_.object_at(bits)};
    };
    switch (instruction.op.code) {
    case Argument:
    case Constant: return value(id);
    case Environment:
      if (is_private_aperture(id)) memory_.open_private_aperture();
      return resized(context_.inputs.environment(source_.function_, function_.environment[instruction.index]));
    case egc::Call: return call(instruction, in);
    case CallResult: return call_result(instruction, in[0].value);
    case SymbolAddress: return resized(WordDomain::number(64, memory_.address(function_.symbols[instruction.index])));
    case StackAddress:
      return {resized(WordDomain::number(64, slots_[instruction.index].start)).value, slots_[instruction.index]};
    case Load:
    case Store: return access(instruction, in);
    case CopyMemory:
    case FillMemory: return fill(instruction, in);
    default: return instruction.effect == ir::Effect::None ? compute(instruction, in) : perform(instruction, in);
    }
  }

  Value compute(const ir::Instruction& instruction, std::span<const Value> in) {
    std::vector<Operand> operands;
    std::vector<Word> bits;
    for (const Value& operand : in) {
      operands.push_back(operand.value);
      bits.push_back(operand.value.bits);
    }
    Checked checked{{words_, false}, memory_, guard_};
    const auto settled = context_.implementations ? context_.implementations->find(instruction.op, bits) : std::nullopt;
    if (context_.implementations && instruction.max_ulps > 0 &&
        (!settled || words_.circuit.any(settled->open) != never))
      throw Error("the code of an inexact operation is that of no rule");
    ir::Instruction exact = instruction;
    exact.max_ulps = 0;
    return {run::PoisonSemantics<Checked>(context_.library, checked).apply(exact, operands, settled),
            object_of(instruction, in)};
  }

  Object object_of(const ir::Instruction& instruction, std::span<const Value> in) const {
    const Opcode code = instruction.op.code;
    if (code == Add || (code == Concat && is_private_aperture(instruction.operands[1]))) return in[0].object;
    if (code != Select || in[0].value.bits.size() != 1) return {};
    const auto condition = words_.as_constant(in[0].value.bits);
    return condition ? in[condition->isOne() ? 1 : 2].object : either(in[1].object, in[2].object);
  }

  /// A call's value is its results, joined.
  Value call(const ir::Instruction& instruction, std::span<const Value> arguments) {
    const ir::Function& callee = function_.definitions->function(ir::plain_callee(function_, instruction));
    Operand joined;
    for (const Value& result : Call(source_, callee).run(arguments, guard_)) {
      llvm::append_range(joined.bits, result.value.bits);
      llvm::append_range(joined.open, result.value.open);
    }
    return {joined};
  }

  Value call_result(const ir::Instruction& instruction, const Operand& joined) const {
    const ir::CallSite& site = function_.calls[function_.body[instruction.operands[0]].index];
    unsigned offset = 0;
    for (unsigned i = 0; i < instruction.index; ++i) offset += site.results[i].type.bits();
    return {{WordDomain::slice(joined.bits, offset, instruction.bits),
             WordDomain::slice(joined.open, offset, instruction.bits)}};
  }

  Value access(const ir::Instruction& instruction, std::span<const Value> in) {
    const Access access(instruction.op);
    // The pointer that the address is a constant offset from is a real one too. A sum of variables may be of integers.
    ir::ValueId root = instruction.operands[0];
    while (function_.body[root].op.code == Add && function_.body[function_.body[root].operands[1]].op.code == Constant)
      root = function_.body[root].operands[0];
    if (function_.body[root].op.code == Load) memory_.assume_in_space(value(root).value.bits, access.space, guard_);

    if (instruction.op.code == Load) return {memory_.load(instruction, access, in[0], guard_)};
    memory_.store(instruction, access, in[0], in[1].value, guard_);
    return {};
  }

  Value fill(const ir::Instruction& instruction, std::span<const Value> in) {
    const auto bytes = words_.as_constant(in[2].value.bits);
    if (!bytes || bytes->ugt(max_copied_bytes)) throw Error("proofs cover only short copies of a fixed length");
    if (bytes->isZero()) return {};
    auto in_space = [&](const Value& pointer, unsigned space) {
      return Access(Operator(Load, 8 * bytes->getZExtValue(), pointer.value.bits.size(), 1, space));
    };
    Operand contents;
    if (instruction.op.code == CopyMemory) {
      ir::Instruction load = instruction;
      load.alignment = instruction.op[1];
      contents = memory_.load(load, in_space(in[1], instruction.op[2]), in[1], guard_);
    }
    while (contents.bits.size() < 8 * bytes->getZExtValue()) {
      llvm::append_range(contents.bits, in[1].value.bits);
      llvm::append_range(contents.open, in[1].value.open);
    }
    memory_.store(instruction, in_space(in[0], instruction.op[3]), in[0], contents, guard_);
    return {};
  }

  /// An operation of the rule files that has an effect.
  Value perform(const ir::Instruction& instruction, std::span<const Value> in) {
    const Library& library = context_.library;
    const std::string_view name = library[library.operations[instruction.op.code].name];
    if (name == "trap") memory_.assume(never, guard_);
    if (name.ends_with(".barrier")) memory_.barrier(guard_);
    if (name.starts_with("fence")) memory_.fence();
    if ((in.empty() && instruction.effect == ir::Effect::Writes) || name.starts_with("prefetch")) return {};
    if (!has_address(instruction)) throw Error("proofs do not cover '{}'", name);

    Atomically domain{{words_, false}, memory_, instruction, in[0], guard_, never};
    std::vector<Word> operands(1);
    for (const Value& operand : in) {
      operands.push_back(operand.value.bits);
      domain.is_open = words_.circuit.either(domain.is_open, words_.circuit.any(operand.value.open));
    }
    const Word result = apply_operation(library, domain, instruction.op, operands)[0];
    // Reading the old value is one access with the update that follows.
    if (instruction.effect == ir::Effect::Reads) memory_.accesses.pop_back();
    return {{result, Word(result.size(), domain.is_open)}};
  }

  Source& source_;
  const Context& context_;
  WordDomain& words_;
  Conditions& conditions_;
  SourceMemory& memory_;
  const ir::Function& function_;
  std::span<const Value> arguments_;
  std::vector<Object> slots_;
  std::vector<run::Guarded<Value>> values_;
  Guard guard_, returns_ = nowhere;
};

Source::Source(const ir::Function& function, const Context& context)
    : memory(function, context.inputs, context.words, context.addresses, context.decider), function_(function),
      context_(context) {
  context.words.float_mode = function.float_mode;
  context.inputs.assume_allowed(function, context.words, context.decider);
  std::vector<Value> arguments;
  for (unsigned i = 0; i < function.arguments.size(); ++i) {
    const Word bits = context.words.circuit.resolve(context.inputs.arguments[i]);
    const bool is_pointer = function.arguments[i].type.kind == ir::Type::Pointer;
    arguments.push_back({{bits, Word(bits.size(), never)},
                         function.arguments[i].by_reference_bytes > 0 ? memory.object_at(bits)
                         : is_pointer                                 ? Object{Object::Argument, i}
                                                                      : Object()});
  }
  for (const Value& result : Call(*this, function).run(arguments, everywhere)) results.push_back(result.value);
  memory.finish();
}

} // namespace egc::validate
