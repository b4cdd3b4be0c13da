// How the translator builds operators, constants and rearrangements of lanes.

#include "core/ir/translator.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

namespace egc::ir {

using llvm::APInt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// The bits of a scalar that is a plain number.
std::optional<APInt> number(const llvm::Value* value, unsigned width) {
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(value)) return integer->getValue();
  if (const auto* real = dyn_cast<llvm::ConstantFP>(value)) return real->getValue().bitcastToAPInt();
  if (isa<llvm::ConstantPointerNull>(value)) return APInt::getZero(width);
  return std::nullopt;
}

/// Of a vector of zeros or plain numbers. Asking LLVM for each lane would make a constant of it.
APInt all_lanes(const llvm::Value& vector, const Type& type) {
  APInt whole = APInt::getZero(type.bits());
  if (const auto* data = dyn_cast<llvm::ConstantDataVector>(&vector))
    for (unsigned i = 0; i < type.lanes; ++i)
      whole.insertBits(type.kind == Type::Float ? data->getElementAsAPFloat(i).bitcastToAPInt()
                                                : data->getElementAsAPInt(i),
                       i * type.width);
  return whole;
}

bool is_literal(const llvm::Value* value) {
  return isa<llvm::ConstantData, llvm::ConstantAggregate>(value);
}

/// For an intrinsic that is a shuffle: which of the lanes of all its vector operands each lane takes. Otherwise empty.
std::vector<unsigned> mask_of(const llvm::IntrinsicInst& call) {
  const auto count_of = [](const llvm::Value* value) {
    const auto* type = dyn_cast<llvm::FixedVectorType>(value->getType());
    return type == nullptr ? 0 : type->getNumElements();
  };
  if (count_of(&call) == 0) return {};
  const auto* last = call.arg_empty() ? nullptr : dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1));
  const unsigned count = count_of(&call), place = last == nullptr ? 0 : last->getLimitedValue(UINT16_MAX);
  const bool interleaves = intrinsic_name(call).starts_with("vector.interleave");
  const unsigned parts = interleaves ? call.arg_size() : 0;
  std::vector<unsigned> mask;
  for (unsigned i = 0; i < count; ++i) {
    switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::vector_reverse: mask.push_back(count - 1 - i); break;
    case llvm::Intrinsic::vector_extract:
    case llvm::Intrinsic::vector_splice_left: mask.push_back(place + i); break;
    case llvm::Intrinsic::vector_splice_right: mask.push_back(count - place + i); break;
    case llvm::Intrinsic::vector_insert:
      mask.push_back(i - place < count_of(call.getArgOperand(1)) ? count + i - place : i);
      break;
    default:
      if (parts == 0) return {};
      mask.push_back(i % parts * (count / parts) + i / parts);
    }
  }
  return mask;
}

} // namespace

ValueId Translator::emit(const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned promises) {
  Instruction& instruction = function_.body.emplace_back();
  instruction.op = op;
  instruction.operands.assign(operands.begin(), operands.end());
  instruction.bits = op.code < primitive_count ? result_bits(op) : 0;
  instruction.promises = promises;
  if (op.code == Load || op.code == Store) instruction.effect = op.code == Load ? Effect::Reads : Effect::Writes;
  instruction.origin = origin.value_or(0);
  function_.blocks[block_].instructions.push_back(function_.body.size() - 1);
  return function_.body.size() - 1;
}

ValueId Translator::emit_operation(std::string_view name, llvm::ArrayRef<ValueId> operands, llvm::ArrayRef<Type> types,
                                   const Type& result, unsigned promises) {
  const std::optional<Operator> op = resolve_(name, {types.data(), types.size()}, result);
  if (!op || op->code < primitive_count) throw Error("the operation '{}' is not supported", name);
  const ValueId id = emit(*op, operands, promises);
  function_.body[id].bits = result.bits();
  return id;
}

ValueId Translator::constant(APInt value) {
  const unsigned size = value.getBitWidth();
  const ValueId next = function_.body.size();
  const ValueId id = size <= 64 ? short_constants_.try_emplace({size, value.getZExtValue()}, next).first->second
                                : long_constants_.try_emplace(value, next).first->second;
  if (id != next) return id;
  const llvm::SaveAndRestore in_first_block(block_, 0U);
  emit(Operator(Constant, size), {});
  function_.body[id].index = function_.constants.size();
  function_.constants.push_back(std::move(value));
  return id;
}

ValueId Translator::environment(std::string_view name, unsigned size) {
  const ValueId id = emit(Operator(Environment, size), {});
  function_.body[id].index = llvm::find(function_.environment, name) - function_.environment.begin();
  if (function_.body[id].index == function_.environment.size()) function_.environment.emplace_back(name);
  return id;
}

std::uint32_t Translator::symbol_index(const llvm::Constant& name) {
  const auto [entry, is_new] = symbols_.try_emplace(&name, function_.symbols.size());
  if (is_new) function_.symbols.push_back(globals_.describe(name));
  return entry->second;
}

ValueId Translator::slice(ValueId whole, unsigned offset, unsigned size) {
  return size == bits(whole) ? whole : emit(Operator(Slice, 1, bits(whole), size, offset), {whole});
}

ValueId Translator::resize(ValueId value, unsigned lanes, unsigned width, Primitive extension, unsigned promises) {
  const unsigned from = bits(value) / lanes;
  if (from == width) return value;
  if (from < width) return emit(Operator(extension, lanes, from, width), {value});
  return emit(Operator(Slice, lanes, from, width, 0), {value}, promises);
}

ValueId Translator::splat(ValueId value, unsigned lanes) {
  if (lanes == 1) return value;
  const unsigned low_lanes = llvm::bit_ceil(lanes) / 2;
  const ValueId low = splat(value, low_lanes), high = lanes == 2 * low_lanes ? low : splat(value, lanes - low_lanes);
  return emit(Operator(Concat, bits(low), bits(high)), {low, high});
}

ValueId Translator::value(const llvm::Value* source) {
  if (const auto known = values_.find(source); known != values_.end()) return known->second;
  const Fields all = fields(source);
  if (all.size() > 1) type_of(source); // It throws, naming the limit that the pieces are for.
  return all[0];
}

Translator::Fields Translator::fields(const llvm::Value* source) {
  if (piece_) return fields_in_piece(source);
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(source);
      integer != nullptr && integer->getType()->isIntegerTy() && integer->getBitWidth() <= max_width)
    return {constant(integer->getValue())};
  if (const auto known = values_.find(source); known != values_.end()) return {known->second};
  if (const auto known = compound_values_.find(source); known != compound_values_.end()) return known->second;
  if (const auto known = block_values_.find(source); known != block_values_.end()) return known->second;
  Fields built = build(source);
  return block_values_[source] = std::move(built);
}

void Translator::define(const llvm::Value& source, llvm::ArrayRef<ValueId> fields) {
  if (fields.size() == 1)
    values_[&source] = fields[0];
  else if (!source.getType()->isVoidTy())
    compound_values_[&source] = Fields(fields);
}

/// What no instruction has given a value: a constant, or a rearrangement of lanes.
Translator::Fields Translator::build(const llvm::Value* source) {
  Fields result;
  if (source->getType()->isAggregateType() && is_literal(source)) {
    if (!fields_of(source->getType(), layout_).empty())
      for (unsigned i = 0; const llvm::Constant* field = llvm::cast<llvm::Constant>(source)->getAggregateElement(i);
           ++i)
        result.append(fields(field));
  } else if (isa<llvm::ConstantDataVector, llvm::ConstantAggregateZero>(source) &&
             !is_in_pieces(source->getType(), layout_)) {
    result = {constant(all_lanes(*source, type_of(source)))};
  } else if (is_literal(source) || rearranged_.contains(source)) {
    result = is_in_pieces(source->getType(), layout_) ? build_pieces(source)
                                                      : Fields{join(lanes(source), type_of(source).width)};
  } else if (isa<llvm::ConstantExpr>(source)) {
    result = translate(*llvm::cast<llvm::Operator>(source));
  } else if (llvm::isa<llvm::GlobalValue, llvm::BlockAddress>(source)) {
    result = {emit(Operator(SymbolAddress, type_of(source).width), {})};
    function_.body.back().index = symbol_index(*llvm::cast<llvm::Constant>(source));
  } else {
    throw Error("the value '{}' is not supported", text_of(*source));
  }
  return result;
}

Translator::Lanes Translator::lanes(const llvm::Value* source) {
  if (const auto known = rearranged_.find(source); known != rearranged_.end()) return known->second;
  Lanes result(checked_lane_count(source));
  const auto* literal =
      source->getType()->isVectorTy() && is_literal(source) ? llvm::cast<llvm::Constant>(source) : nullptr;
  if (literal != nullptr && isa<llvm::UndefValue, llvm::ConstantAggregateZero>(literal))
    return Lanes(result.size(), Lane{literal->getAggregateElement(0U), 0});
  for (unsigned i = 0; i < result.size(); ++i)
    result[i] = literal != nullptr ? Lane{literal->getAggregateElement(i), 0} : Lane{source, i};
  return result;
}

/// Halves at powers of two, as the rules that split vectors do, until a part is one run, one constant or undefined.
ValueId Translator::join(llvm::ArrayRef<Lane> lanes, unsigned width) {
  const Lane first = lanes[0];
  const unsigned size = lanes.size() * width;
  if (isa<llvm::UndefValue>(first.source)) {
    if (llvm::all_of(lanes, [&](Lane lane) { return lane.source == first.source; })) {
      const ValueId id = emit(Operator(Undef, size), {});
      function_.body[id].is_poison = isa<llvm::PoisonValue>(first.source);
      return id;
    }
  } else if (is_literal(first.source)) {
    APInt whole = APInt::getZero(size);
    unsigned count = 0;
    for (std::optional<APInt> lane; count < lanes.size() && (lane = number(lanes[count].source, width)); ++count)
      whole.insertBits(*lane, count * width);
    if (count == lanes.size()) return constant(std::move(whole));
    if (lanes.size() == 1) throw Error("the value '{}' is not supported", text_of(*first.source));
  } else {
    unsigned run = 1;
    while (run < lanes.size() && lanes[run].source == first.source && lanes[run].index == first.index + run) ++run;
    if (run == lanes.size()) return bits_of(fields(first.source), first.index * width, size);
  }
  const std::size_t half = llvm::bit_ceil(lanes.size()) / 2;
  const ValueId low = join(lanes.take_front(half), width), high = join(lanes.drop_front(half), width);
  return emit(Operator(Concat, bits(low), bits(high)), {low, high});
}

/// Records a shuffle, or an extraction or insertion at a constant index. False for any other instruction.
bool Translator::rearrange(const llvm::Instruction& source) {
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&source)) {
    const std::vector<unsigned> mask = mask_of(*call);
    if (mask.empty()) return false;
    Lanes operands, result;
    for (const llvm::Value* operand : call->args())
      if (operand->getType()->isVectorTy()) operands.append(lanes(operand));
    for (const unsigned index : mask) result.push_back(operands[index]);
    rearranged_[&source] = std::move(result);
    return true;
  }
  if (!isa<llvm::ShuffleVectorInst, llvm::ExtractElementInst, llvm::InsertElementInst>(source)) return false;
  const unsigned count = checked_lane_count(&source);
  const Lane poison{llvm::PoisonValue::get(source.getType()->getScalarType()), 0};
  Lanes operand = lanes(source.getOperand(0)), result;
  if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&source)) {
    operand.append(lanes(source.getOperand(1)));
    for (const int index : shuffle->getShuffleMask()) result.push_back(index < 0 ? poison : operand[index]);
  } else {
    const auto* index = dyn_cast<llvm::ConstantInt>(source.getOperand(source.getNumOperands() - 1));
    if (!index) return false;
    if (index->uge(operand.size())) {
      result.assign(count, poison);
    } else if (isa<llvm::ExtractElementInst>(source)) {
      result = {operand[index->getZExtValue()]};
    } else {
      result = std::move(operand);
      result[index->getZExtValue()] = lanes(source.getOperand(1))[0];
    }
  }
  rearranged_[&source] = std::move(result);
  return true;
}

} // namespace egc::ir
