#include "targets/x86/shuffle/demand.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

using ir::ValueId;
using llvm::APInt;

namespace {

// The operations of the rule files in which no lane affects another or can trap.
constexpr std::string_view lane_wise[] = {
    "shl.any",  "lshr.any", "ashr.any", "fshl",     "fshr", "smin", "smax", "umin",   "umax",  "abs",
    "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "fneg", "fabs", "fsub", "fptoui", "fptosi"};

} // namespace

Demands::Demands(const ir::Function& function, const Library& library)
    : function_(function), library_(library), read_(function.body.size()) {
  for (const ValueId result : function.returned) bits_of(result).setAllBits();
  for (const ir::Block& block : function.blocks) {
    if (block.has_condition()) bits_of(block.condition).setAllBits();
    for (const ValueId id : block.instructions) {
      const ir::Instruction& instruction = function.body[id];
      if (instruction.effect == ir::Effect::Writes || instruction.is_volatile) bits_of(id).setAllBits();
      if (instruction.op.code == Phi)
        for (const ValueId operand : instruction.operands) bits_of(operand).setAllBits();
    }
  }
}

APInt& Demands::bits_of(ValueId id) {
  return read_[id] ? *read_[id] : read_[id].emplace(function_.body[id].bits, 0);
}

bool Demands::is_read(ValueId id, unsigned byte, unsigned count) const {
  return read_[id] && !read_[id]->extractBits(8 * count, 8 * byte).isZero();
}

unsigned Demands::independent_lanes(const Operator& op) const {
  if (op.code >= primitive_count)
    return llvm::is_contained(lane_wise, library_[library_.operations[op.code].name]) ? op[0] : 1;
  const Shape shape = describe(Primitive(op.code)).shape;
  const bool divides = op.code >= UDiv && op.code <= SRem;
  return divides || shape == Shape::Leaf || shape == Shape::Access || shape == Shape::Internal ? 1 : op[0];
}

void Demands::read_operands(ValueId id) {
  const auto& [op, operands] = std::tie(function_.body[id].op, function_.body[id].operands);
  const APInt& read = *read_[id];
  const auto add = [&](ValueId operand, const APInt& bits) {
    if (!bits.isZero()) bits_of(operand) |= bits;
  };
  if (op.code == Concat) {
    add(operands[0], read.trunc(op[0]));
    add(operands[1], read.extractBits(op[1], op[0]));
  } else if (op.code == Slice && op[0] == 1) {
    add(operands[0], read.zext(op[1]) << op[3]);
  } else if (op.code == And || op.code == Or || op.code == Xor || op.code == Freeze) {
    for (const ValueId operand : operands) add(operand, read);
  } else if (const unsigned lanes = independent_lanes(op); lanes > 1 && !read.isAllOnes()) {
    const APInt used = llvm::APIntOps::ScaleBitMask(read, lanes);
    for (const ValueId operand : operands)
      add(operand, llvm::APIntOps::ScaleBitMask(used, function_.body[operand].bits));
  } else {
    for (const ValueId operand : operands) bits_of(operand).setAllBits();
  }
}

} // namespace egc::x86
