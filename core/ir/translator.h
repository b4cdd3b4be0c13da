#pragma once

// The inside of the reader. It includes LLVM's IR, so keep it to core/ir/.

#include "core/error.h"
#include "core/ir/globals.h"
#include "core/ir/reader.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace egc::ir {

/// As LLVM prints it, on one line.
template <class Printable>
std::string text_of(const Printable& item) {
  std::string text;
  llvm::raw_string_ostream(text) << item;
  return llvm::StringRef(text).trim().split('\n').first.str();
}

constexpr Type integer_type(unsigned width) {
  return {.kind = Type::Integer, .width = std::uint16_t(width)};
}
constexpr Type float_type(unsigned width) {
  return {.kind = Type::Float, .width = std::uint16_t(width)};
}

/// Without "llvm." and the types, as the rule files spell it.
inline llvm::StringRef intrinsic_name(const llvm::CallInst& call) {
  return llvm::Intrinsic::getBaseName(call.getIntrinsicID()).split('.').second;
}

/// Throws for anything but a scalar or vector within egc's limits.
Type translate_type(llvm::Type* type, const llvm::DataLayout& layout);

/// A scalar or vector inside a struct or array. Any other type is its own one field.
struct Field {
  llvm::Type* type;
  std::uint64_t offset; // In bytes.
};
llvm::SmallVector<Field, 2> fields_of(llvm::Type* type, const llvm::DataLayout& layout);

/// Only there does the reader accept long floats, and integers and vectors beyond the limits.
bool is_for_x86(const llvm::DataLayout& layout);
bool is_long_float(const llvm::Type* type);

/// An integer or a vector beyond the limits is held in pieces: limbs, or vectors of `max_lanes`.
constexpr unsigned limb_bits = 64;
bool is_in_pieces(const llvm::Type* type, const llvm::DataLayout& layout);
/// The fields, with those that are in pieces taken apart.
llvm::SmallVector<Field, 2> pieces_of(llvm::Type* type, const llvm::DataLayout& layout);

/// Of an operator's parameters.
constexpr std::uint64_t max_alignment = 64;

/// See Function::unread_promise. For a function, only its attributes count.
std::string_view find_unread_promise(const llvm::Function& source);
std::string_view find_unread_promise(const llvm::Instruction& instruction);

/// All but the arguments, each of which `place_in_kernel` then adds, giving its offset.
Kernel translate_kernel(const llvm::Function& source);
unsigned place_in_kernel(const llvm::Argument& source, Kernel& kernel);

bool is_kernel(const llvm::Function& source);
FloatMode float_mode_of(const llvm::Function& source);

/// Whether its target really calls functions, where GPUs inline them.
bool has_call_stack(const llvm::Function& source);
/// Whether a convention may be taken for C's. The callee is null if it is not known.
bool is_like_c(llvm::CallingConv::ID convention, const llvm::Function* callee);
enum class Passing : std::uint8_t { InRegisters, OnStack, ToKernel };
/// Throws for the attributes of a parameter that ask for more.
void check_passing(llvm::AttributeSet attributes, Passing passing);
/// One for each field of a type. The callee is null if it is not known. A later attribute overrules an earlier one.
void add_parameters(llvm::Type* type, llvm::ArrayRef<llvm::AttributeSet> attributes, const llvm::Function* callee,
                    const llvm::DataLayout& layout, std::vector<Parameter>& parameters);

/// A function with all but its body.
Function translate_signature(const llvm::Function& source);

/// Fills in a function's body. Errors give only the cause; `origin` then says where it was.
class Translator {
public:
  Translator(const llvm::DataLayout& layout, const Globals& globals, const OperationResolver& resolve,
             Function& function)
      : layout_(layout), globals_(globals), resolve_(resolve), function_(function) {}

  void translate_body(const llvm::Function& source);

  std::optional<std::uint32_t> origin;

private:
  using Fields = llvm::SmallVector<ValueId, 2>;

  struct Typed {
    ValueId id;
    Type type;
  };

  /// One lane of a value that is not itself a rearrangement of lanes. A constant source is a scalar.
  struct Lane {
    const llvm::Value* source;
    unsigned index;
  };
  using Lanes = llvm::SmallVector<Lane, 4>;

  // flow.cpp
  Fields arguments(llvm::Type* type);
  Fields phis(llvm::Type* type);
  const llvm::Value* incoming(const llvm::PHINode& phi, const llvm::BasicBlock* from);
  BlockId id_of(const llvm::BasicBlock* block) const { return blocks_[block->getNumber()]; }
  void end_block(const llvm::Instruction& exit);
  void join_returns(llvm::Type* type);

  // calls.cpp
  Fields emit_call(CallSite site, llvm::ArrayRef<ValueId> operands);
  Fields call_library(std::string name, llvm::ArrayRef<ValueId> operands, llvm::ArrayRef<Type> types,
                      llvm::ArrayRef<Type> results);
  Fields call_builtin(std::string name, llvm::ArrayRef<ValueId> operands, llvm::Type* result);
  Fields split_float(const llvm::Value* source);
  /// Nothing for an intrinsic that has no part in variable arguments or the frame.
  std::optional<Fields> frame_intrinsic(const llvm::CallInst& source);
  Fields call_function(const llvm::CallInst& source);
  ValueId copy_to_stack(ValueId original, const Type& pointer, llvm::Type* object, llvm::Align alignment);

  // inline_assembly.cpp
  Fields call_assembly(const llvm::CallInst& source);

  // allocas.cpp
  ValueId stack_slot(const StackSlot& slot, unsigned pointer_bits);
  ValueId allocate(const llvm::AllocaInst& source);
  void share_slots(const llvm::Function& source);

  // labels.cpp
  void bind_labels(const llvm::Function& source);
  void switch_on_label(BlockId id, const llvm::Constant& first_label);

  // values.cpp
  ValueId emit(const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned promises = 0);
  ValueId emit_operation(std::string_view name, llvm::ArrayRef<ValueId> operands, llvm::ArrayRef<Type> types,
                         const Type& result, unsigned promises = 0);
  /// A function has each constant once, in its first block.
  ValueId constant(llvm::APInt value);
  ValueId environment(std::string_view name, unsigned bits);
  std::uint32_t symbol_index(const llvm::Constant& name);
  ValueId slice(ValueId whole, unsigned offset, unsigned bits);
  ValueId resize(ValueId value, unsigned lanes, unsigned width, Primitive extension, unsigned promises = 0);
  ValueId splat(ValueId value, unsigned lanes);
  unsigned bits(ValueId value) const { return function_.body[value].bits; }
  Type type_of(const llvm::Value* value) const { return type_of(value->getType()); }
  ValueId value(const llvm::Value* source);
  Typed typed(const llvm::Value* source) { return {value(source), type_of(source)}; }
  Fields fields(const llvm::Value* source);
  void define(const llvm::Value& source, llvm::ArrayRef<ValueId> fields);
  Fields build(const llvm::Value* source);
  Lanes lanes(const llvm::Value* source);
  ValueId join(llvm::ArrayRef<Lane> lanes, unsigned width);
  bool rearrange(const llvm::Instruction& source);

  // instructions.cpp
  Fields translate(const llvm::Operator& source);
  std::optional<Fields> translate_apart(const llvm::Instruction& source);
  ValueId binary(const llvm::Operator& source, Primitive code);
  ValueId divide(const llvm::Operator& source, Primitive extension);
  ValueId operation(std::string_view name, const llvm::Operator& source, unsigned operands, llvm::Type* result,
                    unsigned promises = 0);
  ValueId compare(const llvm::ICmpInst& source);
  ValueId cast(const llvm::Operator& source, Primitive code);
  Fields select(const llvm::Operator& source);
  ValueId dynamic_lane(const llvm::Operator& source);
  Fields aggregate(const llvm::Operator& source, llvm::ArrayRef<unsigned> path);
  Fields call(const llvm::CallInst& source);

  // floats.cpp
  class Floats;
  /// Empty for an instruction that is not float arithmetic.
  Fields floating(const llvm::Instruction& source);

  // long_floats.cpp
  class LongFloats;
  /// Empty for an instruction that only moves them.
  Fields long_float_arithmetic(const llvm::Instruction& source);

  // pieces.cpp
  Type type_of(llvm::Type* type) const;
  unsigned checked_lane_count(const llvm::Value* value) const;
  ValueId bits_of(llvm::ArrayRef<ValueId> parts, unsigned offset, unsigned size);
  Fields regroup(llvm::ArrayRef<ValueId> parts, llvm::Type* type);
  Fields build_pieces(const llvm::Value* source);
  Fields fields_in_piece(const llvm::Value* source);
  Fields in_pieces(const llvm::Instruction& source);

  // wide_integers.cpp
  class WideIntegers;
  /// Empty for an instruction that it does not know.
  Fields wide_arithmetic(const llvm::Instruction& source);

  // reductions.cpp
  ValueId reduce(std::string_view name, ValueId vector, unsigned width);
  ValueId reduce_mask(std::string_view name, ValueId mask);

  // accesses.cpp
  ValueId address(const llvm::GEPOperator& source);
  ValueId cast_address(const llvm::Operator& source);
  Fields access(const llvm::Instruction& source);
  ValueId load_relative(const llvm::CallInst& source);

  // atomics.cpp
  ValueId emit_effect(std::string_view name, const Parameters& parameters, llvm::ArrayRef<ValueId> operands,
                      unsigned result_bits = 0);
  void release(const llvm::Instruction& source, llvm::AtomicOrdering ordering);
  void acquire(const llvm::Instruction& source, llvm::AtomicOrdering ordering);
  bool needs_full_fence(const llvm::Instruction& source, llvm::AtomicOrdering ordering) const;
  void fence(const llvm::FenceInst& source);
  Fields atomic(const llvm::Instruction& source);

  // memory_intrinsics.cpp
  bool memory_intrinsic(const llvm::CallInst& source);

  // Each of these three is in the file of its name, and gives nothing for any other intrinsic.
  std::optional<Fields> hint(const llvm::CallInst& source);
  std::optional<Fields> masked_access(const llvm::CallInst& source);
  std::optional<Fields> x86_intrinsic(const llvm::CallInst& source);

  // x86_intrinsics.cpp
  ValueId emit_reading(std::string_view name, unsigned size, llvm::ArrayRef<ValueId> operands = {});
  Fields with_carry(bool subtracts, ValueId a, ValueId b, ValueId carry);
  bool store_nontemporal(const llvm::Instruction& source);

  const llvm::DataLayout& layout_;
  const Globals& globals_;
  const OperationResolver& resolve_;
  Function& function_;
  BlockId block_ = 0;             // Where instructions go.
  std::optional<unsigned> piece_; // Of the long vectors of the instruction that is being translated.
  static constexpr BlockId unreachable = ~0U;
  llvm::SmallVector<BlockId, 16> blocks_; // By LLVM's number.
  llvm::SmallDenseMap<const llvm::Constant*, std::uint32_t, 8> symbols_;
  llvm::SmallDenseMap<std::pair<unsigned, std::uint64_t>, ValueId, 16> short_constants_; // By size and value.
  llvm::DenseMap<llvm::APInt, ValueId> long_constants_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, const llvm::Value*> wide_phis_;
  llvm::SmallVector<std::pair<const llvm::Value*, Fields>, 8> phi_operands_;
  llvm::SmallVector<std::pair<BlockId, Fields>, 1> returns_;
  mutable llvm::SmallDenseMap<llvm::Type*, Type, 16> types_;
  /// Of arguments and instructions: those with one field, and the others.
  llvm::SmallDenseMap<const llvm::Value*, ValueId, 32> values_;
  llvm::SmallDenseMap<const llvm::Value*, Fields, 4> compound_values_;
  /// Addresses of symbols and rearrangements are built anew in each block that uses them.
  llvm::SmallDenseMap<const llvm::Value*, Fields, 8> block_values_;
  /// Rearrangements are built only when something else uses them, so a chain of them costs no more than its last.
  llvm::SmallDenseMap<const llvm::Value*, Lanes, 4> rearranged_;
};

} // namespace egc::ir
