#include "verify/run/interpreter/interpreter.h"

#include "core/concrete.h"
#include "core/ir/call_site.h"
#include "rules/opaque.h"
#include "verify/run/interpreter/effects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace egc::run {

using llvm::APInt;

namespace {

constexpr unsigned max_call_depth = 10'000;

/// One call in progress.
struct Frame {
  const ir::Function* function;
  std::vector<IrValue> arguments, values;
  std::vector<IrValue> returned; // By its latest call.
  std::vector<std::uint64_t> slots;
  ir::BlockId block = 0;
  unsigned next = 0;        // Among the block's instructions.
  std::uint32_t origin = 0; // Of what it is running.
};

/// A work-item's calls, the innermost last. It has none once it has ended.
using Calls = std::vector<Frame>;

struct PureDomain : ConcreteDomain {
  static void undefined_if(const APInt& condition, std::string_view reason) {
    if (!condition.isZero()) throw Error("{}", reason);
  }
};

IrValue defined(const APInt& bits) {
  return {bits, APInt::getZero(bits.getBitWidth())};
}

class Interpreter {
public:
  Interpreter(const Library& library, const Launch& launch, Memory& memory, const InterpreterOptions& options)
      : library_(library), launch_(launch), options_(options), memory_(launch, memory, options) {
    domain_.float_mode = launch.function->float_mode;
  }

  Interpretation run() && {
    for (group_ = 0; group_ < volume(launch_.groups); ++group_) run_group();
    memory_.finish(result_);
    return std::move(result_);
  }

private:
  void run_group() {
    memory_.start_group();
    std::vector<Calls> items(volume(launch_.group_size));
    for (bool is_first = true, waits = true; std::exchange(waits, false); is_first = false) {
      const Frame* waiting = nullptr;
      for (item_ = 0; item_ < items.size(); ++item_) {
        Calls& calls = items[item_];
        memory_.switch_to(item_);
        if (is_first) enter(calls, *launch_.function, llvm::map_to_vector(launch_.arguments, defined));
        advance(calls);
        if (calls.empty()) continue;
        if (waiting && (waiting->function != calls.back().function || waiting->origin != calls.back().origin))
          throw undefined(calls, "work-items wait at different barriers");
        waiting = &calls.back();
        waits = true;
      }
      memory_.pass_barrier();
    }
  }

  static UndefinedBehaviour undefined(const Calls& calls, std::string_view reason) {
    const std::string callee = calls.size() > 1 ? fmt::format(" in '{}'", calls.back().function->name) : "";
    return {fmt::format("undefined behaviour{}: {}", callee, reason), calls.front().origin};
  }

  /// Runs a work-item to its end, or past its next barrier.
  void advance(Calls& calls) {
    try {
      for (bool at_barrier = false; !calls.empty() && !at_barrier; at_barrier = step(calls))
        if (++result_.outcome.instructions > options_.max_steps)
          throw UndefinedBehaviour(fmt::format("the run has not ended after {} steps", options_.max_steps),
                                   calls.front().origin);
    } catch (const UndefinedBehaviour&) {
      throw;
    } catch (const Unsupported&) {
      throw;
    } catch (const Error& error) {
      throw undefined(calls, error.what());
    }
  }

  /// Says whether it passed a barrier.
  bool step(Calls& calls) {
    Frame& frame = calls.back();
    const ir::Function& function = *frame.function;
    const ir::Block& block = function.blocks[frame.block];
    if (frame.next == block.instructions.size()) {
      frame.origin = block.origin;
      block.exit == ir::Block::Return ? leave(calls) : jump(frame, successor(frame, block));
      return false;
    }
    const ir::ValueId id = block.instructions[frame.next++];
    const ir::Instruction& instruction = function.body[id];
    frame.origin = instruction.origin;
    llvm::SmallVector<IrValue, 3> operands;
    for (const ir::ValueId operand : instruction.operands) operands.push_back(frame.values[operand]);
    if (instruction.op.code == Call) {
      enter(calls, callee(function, instruction), operands);
      return false;
    }
    define(frame, id, evaluate(frame, id, operands));
    if (instruction.effect != ir::Effect::Writes) return false;
    const std::string_view name = library_[library_.operations[instruction.op.code].name];
    if (name == "trap") throw Error("the program traps");
    return name.ends_with(".barrier");
  }

  void define(Frame& frame, ir::ValueId id, IrValue value) const {
    if (options_.after) options_.after(*frame.function, id, value.bits, value.open);
    frame.values[id] = std::move(value);
  }

  IrValue evaluate(const Frame& frame, ir::ValueId id, std::span<const IrValue> operands) {
    const ir::Function& function = *frame.function;
    const ir::Instruction& instruction = function.body[id];
    auto number = [&](std::uint64_t value) { return defined(APInt(64, value).zextOrTrunc(instruction.bits)); };
    switch (instruction.op.code) {
    case Argument: return frame.arguments[instruction.index];
    case Constant: return defined(function.constants[instruction.index]);
    case Environment: return number(environment_value(function.environment[instruction.index], launch_, group_, item_));
    case SymbolAddress: return number(memory_.address(function.symbols[instruction.index]));
    case StackAddress: return number(frame.slots[instruction.index]);
    case CallResult: return frame.returned[instruction.index];
    case Load:
    case Store: break;
    default:
      // An inexact function of the C library is only left open, so that the code around it can be checked.
      if (const std::string_view name = library_[library_.operations[instruction.op.code].name];
          is_opaque(library_, instruction.op.code) && !name.starts_with("libm."))
        throw Unsupported("the operation '{}' has no meaning that can be interpreted", name);
      if (instruction.effect == ir::Effect::None)
        return PoisonSemantics<PureDomain>(library_, domain_, options_.with_latitude).apply(instruction, operands);
    }
    return apply_effect(library_, memory_, function, id, operands);
  }

  static ir::BlockId successor(const Frame& frame, const ir::Block& block) {
    if (block.exit == ir::Block::Unreachable) throw Error("'unreachable' is reached");
    if (block.exit == ir::Block::Indirect || !frame.function->labels.empty())
      throw Unsupported("'indirectbr' and 'blockaddress' cannot be interpreted");
    if (block.exit == ir::Block::Jump) return block.successors[0];
    const auto& [condition, open] = frame.values[block.condition];
    if (!open.isZero()) throw Error("the branch depends on poison");
    if (block.exit == ir::Block::Branch) return block.successors[condition.isZero()];
    for (unsigned i = 0; i < block.cases.size(); ++i)
      if (frame.function->constants[block.cases[i]] == condition) return block.successors[i + 1];
    return block.successors[0];
  }

  void jump(Frame& frame, ir::BlockId target) const {
    const ir::Block& block = frame.function->blocks[target];
    const std::size_t edge = llvm::find(block.predecessors, frame.block) - block.predecessors.begin();
    llvm::SmallVector<IrValue, 4> carried;
    for (const ir::ValueId id : block.instructions) {
      const ir::Instruction& phi = frame.function->body[id];
      if (phi.op.code != Phi) break;
      carried.push_back(frame.values[phi.operands[edge]]);
    }
    frame.block = target;
    for (frame.next = 0; frame.next < carried.size(); ++frame.next)
      define(frame, block.instructions[frame.next], std::move(carried[frame.next]));
  }

  /// A call that cannot be followed is no fault of the program.
  static const ir::Function& callee(const ir::Function& caller, const ir::Instruction& call) try {
    const ir::Symbol& symbol = ir::plain_callee(caller, call);
    if (!symbol.is_defined) throw Error("the function '{}' is called but not defined", symbol.name);
    return caller.definitions->function(symbol);
  } catch (const Error& error) {
    throw Unsupported("{}", error.what());
  }

  void enter(Calls& calls, const ir::Function& function, llvm::ArrayRef<IrValue> arguments) {
    if (calls.size() == max_call_depth) throw Error("calls are nested more than {} deep", max_call_depth);
    Frame& frame = calls.emplace_back(Frame{&function, arguments, std::vector<IrValue>(function.body.size())});
    for (const ir::StackSlot& slot : function.stack_slots) frame.slots.push_back(memory_.push_slot(slot));
  }

  void leave(Calls& calls) {
    std::vector<IrValue> results;
    for (const ir::ValueId id : calls.back().function->returned) results.push_back(calls.back().values[id]);
    memory_.pop_slots(calls.back().slots.size());
    calls.pop_back();
    if (!calls.empty()) {
      calls.back().returned = std::move(results);
      return;
    }
    for (const auto& [bits, open] : results) {
      result_.outcome.results.push_back(bits);
      result_.open_results.push_back(open);
    }
  }

  const Library& library_;
  const Launch& launch_;
  const InterpreterOptions& options_;
  IrMemory memory_;
  PureDomain domain_;
  unsigned group_ = 0, item_ = 0;
  Interpretation result_;
};

} // namespace

Interpretation interpret(const Library& library, const Launch& launch, Memory& memory,
                         const InterpreterOptions& options) {
  return Interpreter(library, launch, memory, options).run();
}

} // namespace egc::run
