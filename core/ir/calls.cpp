// Calls, and the instructions and intrinsics that only a calling convention can give a meaning.

#include "core/ir/call_site.h"
#include "core/ir/translator.h"

#include <llvm/IR/IntrinsicInst.h>

namespace egc::ir {

using llvm::dyn_cast;

namespace {

void check_call(const llvm::CallInst& source, const llvm::Function* callee) {
  if (!is_like_c(source.getCallingConv(), callee))
    throw Error("calling convention {} is not supported; egc has ccc and fastcc", source.getCallingConv());
  if (callee != nullptr && callee->isIntrinsic())
    throw Error("the intrinsic '{}' is unknown to this release of LLVM", printable_name(*callee));
  if (source.hasOperandBundles())
    throw Error("the operand bundle '{}' is not supported", source.getOperandBundleAt(0).getTagName().str());
  if (callee == nullptr && source.doesNoCfCheck()) throw Error("the attribute 'nocf_check' is not supported");
  if (source.hasFnAttr("no_callee_saved_registers"))
    throw Error("the attribute 'no_callee_saved_registers' is not supported");
  check_passing(source.getAttributes().getRetAttrs(), Passing::OnStack);
  for (unsigned i = 0; i < source.arg_size(); ++i) check_passing(source.getParamAttributes(i), Passing::OnStack);
}

} // namespace

Translator::Fields Translator::emit_call(CallSite site, llvm::ArrayRef<ValueId> operands) {
  const ValueId call = emit(Operator(Call), operands);
  function_.body[call].effect = Effect::Writes;
  function_.body[call].index = function_.calls.size();
  Fields results;
  for (const Parameter& result : site.results) {
    const std::uint32_t index = results.size();
    results.push_back(emit(Operator(CallResult, result.type.bits()), {call}));
    function_.body.back().index = index;
  }
  function_.calls.push_back(std::move(site));
  return results;
}

Translator::Fields Translator::call_library(std::string name, llvm::ArrayRef<ValueId> operands,
                                            llvm::ArrayRef<Type> types, llvm::ArrayRef<Type> results) {
  return emit_call(library_site(std::move(name), types, results), operands);
}

Translator::Fields Translator::call_builtin(std::string name, llvm::ArrayRef<ValueId> operands, llvm::Type* result) {
  CallSite site{.kind = CallSite::Builtin, .name = std::move(name)};
  add_parameters(result, {}, nullptr, layout_, site.results);
  return emit_call(std::move(site), operands);
}

/// The fraction and the whole part of each lane.
Translator::Fields Translator::split_float(const llvm::Value* source) {
  constexpr Type pointer{.kind = Type::Pointer, .width = 64};
  const Type type = type_of(source), lane = float_type(std::max<unsigned>(type.width, 32));
  const auto convert = [&](Primitive code, ValueId part, unsigned width) {
    return bits(part) == width ? part : emit(Operator(code, 1, bits(part), width), {part});
  };
  const unsigned bytes = lane.width / 8;
  const ValueId slot = stack_slot({bytes, bytes, 0}, pointer.width);
  Fields results;
  for (unsigned i = 0; i < type.lanes; ++i) {
    const ValueId operand = convert(FPExt, slice(value(source), i * type.width, type.width), lane.width);
    const ValueId fraction = call_library(bytes == 4 ? "modff" : "modf", {operand, slot}, {lane, pointer}, lane)[0];
    const ValueId whole = emit(Operator(Load, lane.width, pointer.width, bytes, 0), {slot});
    const Fields parts{convert(FPTrunc, fraction, type.width), convert(FPTrunc, whole, type.width)};
    if (i == 0) results = parts;
    for (unsigned k = 0; i > 0 && k < 2; ++k)
      results[k] = emit(Operator(Concat, i * type.width, type.width), {results[k], parts[k]});
  }
  return results;
}

std::optional<Translator::Fields> Translator::frame_intrinsic(const llvm::CallInst& source) {
  switch (source.getIntrinsicID()) {
  case llvm::Intrinsic::modf:
    return has_call_stack(*source.getFunction()) ? std::optional(split_float(source.getArgOperand(0))) : std::nullopt;
  case llvm::Intrinsic::vaend: return Fields();
  case llvm::Intrinsic::vastart:
  case llvm::Intrinsic::vacopy:
  case llvm::Intrinsic::stacksave:
  case llvm::Intrinsic::stackrestore:
  case llvm::Intrinsic::frameaddress:
  case llvm::Intrinsic::returnaddress:
  case llvm::Intrinsic::addressofreturnaddress: break;
  default: return std::nullopt;
  }
  Fields operands;
  for (const llvm::Value* operand : source.args()) operands.push_back(value(operand));
  return call_builtin(llvm::Intrinsic::getBaseName(source.getIntrinsicID()).str(), operands, source.getType());
}

Translator::Fields Translator::call_function(const llvm::CallInst& source) {
  const llvm::Value* called = source.getCalledOperand();
  if (source.isInlineAsm()) return call_assembly(source);
  const auto* callee = dyn_cast<llvm::Function>(called->stripPointerCastsAndAliases());
  if (has_call_stack(*source.getFunction())) check_call(source, callee);
  CallSite site{.kind = callee != nullptr ? CallSite::Direct : CallSite::Indirect,
                .is_variadic = source.getFunctionType()->isVarArg(),
                .returns_twice = source.canReturnTwice(),
                .has_other_type = callee != nullptr && callee->getFunctionType() != source.getFunctionType(),
                .may_be_tail = source.isTailCall(),
                .must_be_tail = source.isMustTailCall()};

  // An attribute counts whether the call or the declaration has it.
  const llvm::AttributeList own = source.getAttributes();
  const llvm::AttributeList declared = source.getCalledFunction() ? callee->getAttributes() : llvm::AttributeList();
  add_parameters(source.getType(), {declared.getRetAttrs(), own.getRetAttrs()}, callee, layout_, site.results);
  site.arguments.reserve(source.arg_size());
  Fields operands;
  for (unsigned i = 0; i < source.arg_size(); ++i) {
    const llvm::Value* argument = source.getArgOperand(i);
    add_parameters(argument->getType(), {declared.getParamAttrs(i), own.getParamAttrs(i)}, callee, layout_,
                   site.arguments);
    operands.append(fields(argument));
    if (source.isByValArgument(i))
      operands.back() = copy_to_stack(operands.back(), type_of(argument), source.getParamByValType(i),
                                      source.getParamAlign(i).valueOrOne());
  }
  if (callee != nullptr)
    site.symbol = symbol_index(*llvm::cast<llvm::GlobalValue>(called->stripPointerCasts()));
  else
    operands.push_back(value(called));
  return emit_call(std::move(site), operands);
}

/// The address of a new stack slot that holds a copy of an object.
ValueId Translator::copy_to_stack(ValueId original, const Type& pointer, llvm::Type* object, llvm::Align alignment) {
  const std::uint64_t bytes = layout_.getTypeAllocSize(object);
  const ValueId copy = stack_slot(
      {bytes, std::max(alignment, layout_.getABITypeAlign(object)).value(), pointer.address_space}, pointer.width);
  const unsigned known = std::min<std::uint64_t>(alignment.value(), max_alignment);
  const ValueId id = emit(Operator(CopyMemory, 0, known, pointer.address_space, pointer.address_space),
                          {copy, original, constant({pointer.width, bytes})});
  function_.body[id].effect = Effect::Writes;
  function_.body[id].alignment = known;
  return copy;
}

} // namespace egc::ir
