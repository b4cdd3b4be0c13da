#include "verify/run/interpreter.h"

#include "core/concrete.h"
#include "verify/run/poison.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

namespace egc::run {

using llvm::APInt;

namespace {

/// The work-items that have touched one byte, numbered from 1.
struct Visitors {
  static constexpr std::uint64_t several = ~0ULL;
  std::uint64_t reader = 0, writer = 0;
};

std::uint64_t volume(const Extent& extent) {
  return std::uint64_t(extent[0]) * extent[1] * extent[2];
}

Extent coordinates(std::uint64_t index, const Extent& extent) {
  return {unsigned(index % extent[0]), unsigned(index / extent[0] % extent[1]),
          unsigned(index / extent[0] / extent[1])};
}

class Interpreter : public ConcreteDomain {
public:
  Interpreter(const Library& library, const Launch& launch, Memory& memory, const InterpreterHooks& hooks)
      : library_(library), launch_(launch), function_(*launch.function), memory_(memory), hooks_(hooks) {
    result_.open_memory.buffers = memory.buffers;
    for (Buffer& buffer : result_.open_memory.buffers) std::ranges::fill(buffer.bytes, 0);
  }

  Interpretation run() && {
    for (item_ = 0; item_ < items_; ++item_) {
      values_.clear();
      for (id_ = 0; id_ < function_.body.size(); ++id_) {
        values_.push_back(execute(function_.body[id_]));
        if (hooks_.after) hooks_.after(id_, values_.back().bits, values_.back().open);
      }
    }
    for (const ir::ValueId id : function_.returned) {
      result_.outcome.results.push_back(values_[id].bits);
      result_.open_results.push_back(values_[id].open);
    }
    result_.outcome.instructions = items_ * (function_.body.size() - function_.arguments.size());
    return std::move(result_);
  }

  void undefined_if(const APInt& condition, std::string_view reason) const {
    if (!condition.isZero()) undefined(reason);
  }

private:
  using Operand = Tracked<APInt>;

  [[noreturn]] void undefined(std::string_view reason) const {
    throw UndefinedBehaviour(reason, function_.body[id_].origin);
  }

  Operand execute(const ir::Instruction& instruction) {
    auto defined = [&](const APInt& bits) { return Operand{bits, APInt::getZero(instruction.bits)}; };
    llvm::SmallVector<Operand, 3> operands;
    for (const ir::ValueId id : instruction.operands) operands.push_back(values_[id]);
    switch (instruction.op.code) {
    case Argument: return defined(launch_.arguments[instruction.index]);
    case Constant: return defined(function_.constants[instruction.index]);
    case Environment: return defined({instruction.bits, environment(function_.environment[instruction.index])});
    case Load:
    case Store: return access(instruction, operands);
    default: return PoisonSemantics<Interpreter>(library_, *this).apply(instruction, operands);
    }
  }

  unsigned environment(std::string_view intrinsic) const {
    const auto [quantity, axis] = grid_query(intrinsic);
    const Extent &groups = launch_.groups, &size = launch_.group_size;
    switch (quantity) {
    case GridQuery::Item: return coordinates(item_ % volume(size), size)[axis];
    case GridQuery::Group: return coordinates(item_ / volume(size), groups)[axis];
    case GridQuery::Groups: return groups[axis];
    case GridQuery::GroupSize: return size[axis];
    default: return groups[axis] * size[axis];
    }
  }

  Operand access(const ir::Instruction& instruction, std::span<const Operand> in) {
    undefined_if(in[0].open, "the address is poison");
    const Access access(instruction.op);
    const std::uint64_t address = in[0].bits.getZExtValue();
    if (hooks_.before_access) hooks_.before_access(id_, address);
    const APInt all = APInt::getAllOnes(access.bits), padding = APInt::getHighBitsSet(access.bits, instruction.padding);
    const bool is_store = instruction.op.code == Store;
    if (items_ > 1) check_race(access, address, is_store ? &in[1].bits : nullptr);

    Operand value;
    try {
      if (is_store)
        memory_.store(access, address, in[1].bits, all);
      else
        value.bits = memory_.load(access, address);
    } catch (const Error& fault) {
      undefined(fault.what());
    }
    if (is_store) {
      result_.open_memory.store(access, address, in[1].open | padding, all);
      return {in[1].bits, in[1].open & ~padding};
    }
    undefined_if(value.bits & padding, "the padding bits of a loaded value are not zero");
    value.open = result_.open_memory.load(access, address);
    return value;
  }

  void check_race(const Access& access, std::uint64_t address, const APInt* stored) {
    const std::uint64_t self = item_ + 1;
    auto is_other = [&](std::uint64_t visitor) { return visitor != 0 && visitor != self; };
    for (unsigned i = 0; i < access.bits / 8; ++i) {
      const Buffer* buffer = memory_.find(access.space, address + i);
      if (!buffer) return;
      const std::uint8_t& byte = buffer->bytes[address + i - buffer->address];
      Visitors& visitors = visitors_[&byte];
      const bool repeats = stored && stored->extractBitsAsZExtValue(8, 8 * i) == byte;
      if ((is_other(visitors.writer) && !repeats) || (stored && is_other(visitors.reader)))
        undefined(fmt::format("work-items race on byte {} of '{}'", address + i - buffer->address, buffer->name));
      std::uint64_t& visitor = stored ? visitors.writer : visitors.reader;
      visitor = is_other(visitor) ? Visitors::several : self;
    }
  }

  const Library& library_;
  const Launch& launch_;
  const ir::Function& function_;
  Memory& memory_;
  const InterpreterHooks& hooks_;
  const std::uint64_t items_ = volume(launch_.groups) * volume(launch_.group_size);
  std::uint64_t item_ = 0;
  ir::ValueId id_ = 0;
  std::vector<Operand> values_;
  llvm::DenseMap<const std::uint8_t*, Visitors> visitors_;
  Interpretation result_;
};

} // namespace

GridQuery grid_query(std::string_view intrinsic) {
  const auto [name, suffix] = llvm::StringRef(intrinsic).rsplit('.');
  if (const auto axis = unsigned(llvm::StringRef("xyz").find(suffix)); suffix.size() == 1 && axis < 3) {
    if (name == "llvm.amdgcn.workitem.id" || name == "llvm.r600.read.tidig") return {GridQuery::Item, axis};
    if (name == "llvm.amdgcn.workgroup.id" || name == "llvm.r600.read.tgid") return {GridQuery::Group, axis};
    if (name == "llvm.r600.read.ngroups") return {GridQuery::Groups, axis};
    if (name == "llvm.r600.read.local.size") return {GridQuery::GroupSize, axis};
    if (name == "llvm.r600.read.global.size") return {GridQuery::GlobalSize, axis};
  }
  throw Error("the interpreter does not support the intrinsic '{}'", intrinsic);
}

Interpretation interpret(const Library& library, const Launch& launch, Memory& memory, const InterpreterHooks& hooks) {
  return Interpreter(library, launch, memory, hooks).run();
}

} // namespace egc::run
