#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace egc {

/// A primitive or, from `primitive_count` up, an operation or instruction of a rule library.
using Opcode = std::uint16_t;

/// Values are plain strings of bits, lane 0 lowest, so there is no bitcast: the operator says how to read them.
/// Each comment gives the parameters, then the operands. N is a lane count; the other sizes are in bits.
enum Primitive : Opcode {
  Constant, // <Bits>
  Undef,    // <Bits>. Any bits, which each use may see differently.

  // <N, Width>(a, b). All are total: division by zero and oversized shifts are as in SMT-LIB.
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  // <Bits>(a, b)
  And,
  Or,
  Xor,
  // <N, Width>(a, b), giving one bit a lane
  Eq,
  Ne,
  Ult,
  Ule,
  Slt,
  Sle,
  // <N, Width>(a). Zero has `Width` leading and trailing zeros.
  Ctlz,
  Cttz,
  Ctpop,
  Select, // <N, Width>(condition, a, b). A scalar condition that picks a whole vector has N = 1.
  Slice,  // <N, From, To, Offset>(a): `To` bits of each lane. Truncation has offset 0.
  Concat, // <Low, High>(low, high)
  // <N, From, To>(a). A float is the IEEE format of its width. Rounding is to nearest even.
  ZExt,
  SExt,
  AnyExt, // The new bits are unspecified, but the same for every use.
  UIToFP,
  SIToFP,
  FPToUISat, // Rounds toward zero and saturates; NaN gives 0.
  FPToSISat,
  FPExt,
  FPTrunc,
  // <N, Width>. These and the two above flush denormals as the FloatMode says, and a NaN that they give is any quiet
  // one.
  FAdd,
  FMul,
  FDiv,
  FRem, // With the dividend's sign, as C's fmod.
  Fma,
  FSqrt,
  FFloor,
  FCeil,
  FTrunc,
  FRoundEven,
  FExp2, // These four are as accurate as the host's library, and proofs know little of them.
  FLog2,
  FSin,
  FCos,
  FEq, // These four are false on a NaN.
  FNe,
  FLt,
  FLe,
  FUnordered,
  FEstimate, // (a, k): the integer `a` rounded to a multiple of 2^k, in a direction that the hardware picks.
  Freeze,    // <Bits>(a). Its operand's bits, fixed once.

  // <Bits, PointerBits, Alignment in bytes, AddressSpace>. A memory state is a value of 0 bits.
  Load,        // (state, address)
  Store,       // (state, address, value), giving the next state
  StoreMasked, // (state, address, value, mask): one atomic write of the bits set in the mask

  // The rest have no meaning of their own, and rules cannot name them.
  Argument,      // <Bits>. In the IR, a function's argument; in the e-graph, a register live on entry.
  Environment,   // <Bits>. A value that the target supplies, such as the work-item id.
  EntryState,    // Memory on entry.
  Order,         // (state[, value]): the same memory as a new state, once the value exists.
  OtherResult,   // A result, after the first, of an instruction node.
  ImplementedBy, // (value): the one-way edge of a refinement rule.
  Phi,           // <Bits>. It has an operand for each predecessor of its block in the IR, and none in the e-graph.

  Call,       // In the IR, (arguments) of the call site `index`. In the e-graph, (state), giving the next.
  CallResult, // <Bits>(call): its result `index`.

  // These are only in the IR.
  SymbolAddress, // <Bits>. Of the symbol `index`.
  StackAddress,  // <Bits>. Of the stack slot `index`.
  CopyMemory,    // <Inline, alignment of the source, its space, the target's space>(target, source, bytes). They may
                 // overlap if `index` is 1. If `Inline` is 1, it must not become a call.
  FillMemory,    // <Inline, 0, 0, AddressSpace>(target, i8 value, bytes)
  primitive_count
};

/// Whether a domain's `floating` gives its meaning.
constexpr bool is_float(Opcode code) {
  return code >= FAdd && code <= FEstimate;
}
constexpr bool reads_floats(Opcode code) {
  return code >= FPToUISat && code <= FUnordered;
}
constexpr bool makes_nan(Opcode code) {
  return code >= FPExt && code <= FCos;
}

/// Which widths of float have their denormal operands and results taken for zeros of the same sign.
struct FloatMode {
  bool flushes_float = false, flushes_others = false;

  bool flushes(unsigned width) const { return width == 32 ? flushes_float : flushes_others; }
  bool operator==(const FloatMode&) const = default;
};

using Parameters = std::array<std::uint16_t, 4>;

/// An operation at concrete types. Unused parameters are 0.
struct Operator {
  Opcode code = Constant;
  Parameters parameters{};

  Operator() = default;
  Operator(Opcode code, Parameters parameters) : code(code), parameters(parameters) {}
  explicit Operator(Opcode code, unsigned first = 0, unsigned second = 0, unsigned third = 0, unsigned fourth = 0)
      : code(code),
        parameters{std::uint16_t(first), std::uint16_t(second), std::uint16_t(third), std::uint16_t(fourth)} {}

  unsigned operator[](unsigned index) const { return parameters[index]; }
  bool operator==(const Operator&) const = default;
};

/// Primitives of one shape have the same parameters and typing.
enum class Shape : std::uint8_t {
  Leaf,
  Binary,
  Bitwise,
  Compare,
  Unary,
  Ternary,
  Select,
  Slice,
  Concat,
  Cast,
  Same,
  Access,
  Internal
};

struct PrimitiveInfo {
  std::string_view name; // As rules write it; a comparison is "icmp eq".
  Shape shape;
  std::uint8_t arity;
  bool commutative = false;
};

const PrimitiveInfo& describe(Primitive primitive);
unsigned result_bits(const Operator& primitive);

/// The parameters of a load or store, by name.
struct Access {
  unsigned bits, pointer_bits, alignment, space;
  explicit Access(const Operator& op) : bits(op[0]), pointer_bits(op[1]), alignment(op[2]), space(op[3]) {}
};
constexpr unsigned alignment_parameter = 2;

/// The limits of the types that egc accepts.
constexpr unsigned max_width = 128, max_lanes = 64;

} // namespace egc
