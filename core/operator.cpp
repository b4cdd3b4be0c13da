#include "core/operator.h"

namespace egc {

const PrimitiveInfo& describe(Primitive primitive) {
  static constexpr PrimitiveInfo table[] = {
      {"constant", Shape::Leaf, 0},
      {"undef", Shape::Leaf, 0},
      {"add", Shape::Binary, 2, true},
      {"sub", Shape::Binary, 2},
      {"mul", Shape::Binary, 2, true},
      {"udiv", Shape::Binary, 2},
      {"sdiv", Shape::Binary, 2},
      {"urem", Shape::Binary, 2},
      {"srem", Shape::Binary, 2},
      {"shl", Shape::Binary, 2},
      {"lshr", Shape::Binary, 2},
      {"ashr", Shape::Binary, 2},
      {"and", Shape::Bitwise, 2, true},
      {"or", Shape::Bitwise, 2, true},
      {"xor", Shape::Bitwise, 2, true},
      {"icmp eq", Shape::Compare, 2, true},
      {"icmp ne", Shape::Compare, 2, true},
      {"icmp ult", Shape::Compare, 2},
      {"icmp ule", Shape::Compare, 2},
      {"icmp slt", Shape::Compare, 2},
      {"icmp sle", Shape::Compare, 2},
      {"ctlz", Shape::Unary, 1},
      {"cttz", Shape::Unary, 1},
      {"ctpop", Shape::Unary, 1},
      {"select", Shape::Select, 3},
      {"slice", Shape::Slice, 1},
      {"concat", Shape::Concat, 2},
      {"zext", Shape::Cast, 1},
      {"sext", Shape::Cast, 1},
      {"anyext", Shape::Cast, 1},
      {"uitofp", Shape::Cast, 1},
      {"sitofp", Shape::Cast, 1},
      {"fptoui.sat", Shape::Cast, 1},
      {"fptosi.sat", Shape::Cast, 1},
      {"fpext", Shape::Cast, 1},
      {"fptrunc", Shape::Cast, 1},
      {"fadd", Shape::Binary, 2, true},
      {"fmul", Shape::Binary, 2, true},
      {"fdiv", Shape::Binary, 2},
      {"frem", Shape::Binary, 2},
      {"fma", Shape::Ternary, 3, true},
      {"sqrt", Shape::Unary, 1},
      {"floor", Shape::Unary, 1},
      {"ceil", Shape::Unary, 1},
      {"ftrunc", Shape::Unary, 1},
      {"roundeven", Shape::Unary, 1},
      {"fexp2", Shape::Unary, 1},
      {"flog2", Shape::Unary, 1},
      {"fsin", Shape::Unary, 1},
      {"fcos", Shape::Unary, 1},
      {"fcmp.oeq", Shape::Compare, 2, true},
      {"fcmp.one", Shape::Compare, 2, true},
      {"fcmp.olt", Shape::Compare, 2},
      {"fcmp.ole", Shape::Compare, 2},
      {"fcmp.uno", Shape::Compare, 2, true},
      {"estimate", Shape::Binary, 2},
      {"freeze", Shape::Same, 1},
      {"load", Shape::Access, 2},
      {"store", Shape::Access, 3},
      {"store.masked", Shape::Access, 4},
      {"argument", Shape::Internal, 0},
      {"environment", Shape::Internal, 0},
      {"entry state", Shape::Internal, 0},
      {"order", Shape::Internal, 1},
      {"other result", Shape::Internal, 0},
      {"implemented by", Shape::Internal, 1},
      {"phi", Shape::Internal, 0},
      {"call", Shape::Internal, 0},
      {"call result", Shape::Internal, 1},
      {"symbol address", Shape::Internal, 0},
      {"stack address", Shape::Internal, 0},
      {"copy memory", Shape::Internal, 3},
      {"fill memory", Shape::Internal, 3},
  };
  static_assert(std::size(table) == primitive_count);
  return table[primitive];
}

unsigned result_bits(const Operator& op) {
  switch (describe(Primitive(op.code)).shape) {
  case Shape::Binary:
  case Shape::Unary:
  case Shape::Ternary:
  case Shape::Select: return op[0] * op[1];
  case Shape::Slice:
  case Shape::Cast: return op[0] * op[2];
  case Shape::Concat: return op[0] + op[1];
  case Shape::Access: return op.code == Load ? op[0] : 0;
  default: return op[0];
  }
}

} // namespace egc
