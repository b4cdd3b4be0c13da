#include "isel/insert.h"

namespace egc {

namespace {

bool is_access(const ir::Instruction& instruction) {
  return instruction.op.code == Load || instruction.op.code == Store;
}

std::vector<bool> find_live(const ir::Function& function) {
  std::vector<bool> live(function.body.size());
  for (const ir::ValueId result : function.returned) live[result] = true;
  for (std::size_t id = function.body.size(); id-- > 0;) {
    const ir::Instruction& instruction = function.body[id];
    if (instruction.effect == ir::Effect::Writes || instruction.is_volatile) live[id] = true;
    if (live[id])
      for (const ir::ValueId operand : instruction.operands) live[operand] = true;
  }
  return live;
}

class Inserter final : public AbiBuilder {
public:
  Inserter(const ir::Function& function, const Target& target, ValueGraph& graph, Saturator& saturator)
      : function_(function), target_(target), graph_(graph), saturator_(saturator), values_(function.body.size()),
        state_(new_state(EntryState, {}, {.unwritten = true})), constant_memory_(new_constant_memory()) {}

  void run() {
    if (function_.blocks.size() > 1) throw Error("control flow is not supported");
    const std::vector<bool> live = find_live(function_);
    arguments_ = target_.receive_arguments(function_, {live.begin(), live.begin() + function_.arguments.size()}, *this);
    for (std::size_t id = 0; id < function_.body.size(); ++id) {
      if (!live[id]) continue;
      graph_.origin = function_.body[id].origin;
      values_[id] = insert(function_.body[id]);
      saturator_.saturate(values_[id]);
    }
    llvm::SmallVector<Value> results;
    for (const ir::ValueId result : function_.returned) results.push_back(values_[result]);
    target_.return_results(function_, results, *this);
    graph_.final_state = state_;
  }

  Value input(unsigned bits, LocationId location, unsigned reg, bool divergent) override {
    const auto known = std::ranges::find_if(graph_.inputs, [&](const BoundaryValue& other) {
      return other.location == location && other.reg == reg && graph_.facts(other.value).bits == bits;
    });
    if (known != graph_.inputs.end()) return known->value;
    const ClassId value =
        graph_.add_hidden({Argument, graph_.inputs.size(), {}}, {.bits = std::uint16_t(bits), .uniform = !divergent});
    graph_.inputs.push_back({value, location, std::uint16_t(reg)});
    return value;
  }

  void output(Value value, LocationId location, unsigned reg) override {
    saturator_.need(value);
    saturator_.saturate(value);
    graph_.outputs.push_back({value, location, std::uint16_t(reg)});
  }

  Value constant(const llvm::APInt& value) override { return graph_.constant(value); }
  Value make(const Operator& op, std::initializer_list<Value> operands) override {
    return saturator_.make(op, operands);
  }
  Value constant_memory() override { return constant_memory_; }

  void store(const Operator& op, Value address, Value value) override {
    state_ = make(op, {state_, address, value});
    saturator_.saturate(state_);
  }

  void assume(Value value, const KnownBits& known) override {
    graph_.facts(value).known.zero |= known.zero;
    graph_.facts(value).known.one |= known.one;
  }

private:
  ClassId new_state(Primitive kind, std::initializer_list<ClassId> operands, Facts facts) {
    facts.uniform = true;
    return graph_.add_hidden({kind, states_made_++, operands}, facts);
  }
  ClassId new_constant_memory() { return new_state(EntryState, {}, {.unwritten = true, .is_constant_memory = true}); }
  void renew_state(bool is_volatile = false) {
    const bool unwritten = graph_.facts(state_).unwritten && !is_volatile;
    state_ = new_state(Order, {state_}, {.unwritten = unwritten, .is_volatile = is_volatile});
    graph_.has_volatile |= is_volatile;
  }

  ClassId insert(const ir::Instruction& instruction) {
    switch (instruction.op.code) {
    case Constant: return constant(function_.constants[instruction.index]);
    case Argument: return arguments_[instruction.index];
    case SymbolAddress:
    case StackAddress: return target_.address(function_, instruction, *this);
    case Call: throw Error("calls are not supported");
    case Environment: return target_.environment(function_, function_.environment[instruction.index], *this);
    default: break;
    }
    llvm::SmallVector<ClassId, 4> operands;
    for (const ir::ValueId operand : instruction.operands) operands.push_back(values_[operand]);
    return is_access(instruction) ? insert_access(instruction, operands) : saturator_.make(instruction.op, operands);
  }

  ClassId insert_access(const ir::Instruction& instruction, std::span<const ClassId> operands) {
    Access access(instruction.op);
    const MemoryKind memory = target_.memory_kind(access.space);
    // A load may widen within its alignment, which a volatile one must not.
    if (instruction.is_volatile) access.alignment = std::min(access.alignment, std::bit_floor(access.bits / 8));
    const Operator op(instruction.op.code, access.bits, access.pointer_bits, access.alignment, memory.space);
    if (instruction.is_volatile) renew_state(true);
    if (op.code == Store) {
      if (memory.is_constant) throw Error("a store to constant memory is not supported");
      store(op, operands[0], operands[1]);
      return state_;
    }
    if (instruction.is_volatile) return keep(make(op, {state_, operands[0]}));
    if (instruction.padding == 0) return make(op, {memory.is_constant ? constant_memory_ : state_, operands[0]});

    // Only this load may take its padding to be zero, so it reads a state that no other load shares.
    if (!memory.is_constant) renew_state();
    const ClassId value = make(op, {memory.is_constant ? new_constant_memory() : state_, operands[0]});
    if (!memory.is_constant) renew_state();
    assume(value, {.zero = low_128(llvm::APInt::getHighBitsSet(access.bits, instruction.padding))});
    return value;
  }

  /// Makes the next state wait for all of a volatile load, and hides the load from its users' patterns.
  ClassId keep(ClassId loaded) {
    const unsigned bits = graph_.facts(loaded).bits;
    const unsigned piece = std::max(target_.setting("word_bits"), target_.setting("vector_bits"));
    saturator_.saturate(loaded);
    ClassId whole = no_id;
    for (unsigned offset = 0; offset < bits; offset += piece) {
      const unsigned size = std::min(piece, bits - offset);
      const ClassId part = make(Operator(Freeze, size),
                                {size == bits ? loaded : make(Operator(Slice, 1, bits, size, offset), {loaded})});
      saturator_.need(part);
      saturator_.saturate(part);
      state_ = new_state(Order, {state_, part}, {});
      whole = offset == 0 ? part : make(Operator(Concat, offset, size), {whole, part});
    }
    return whole;
  }

  const ir::Function& function_;
  const Target& target_;
  ValueGraph& graph_;
  Saturator& saturator_;
  std::vector<ClassId> arguments_, values_;
  std::uint64_t states_made_ = 0;
  ClassId state_, constant_memory_;
};

} // namespace

void insert_and_saturate(const ir::Function& function, const Target& target, ValueGraph& graph, Saturator& saturator) {
  Inserter(function, target, graph, saturator).run();
}

} // namespace egc
