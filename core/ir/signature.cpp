// Arguments, results and attributes.

#include "core/ir/kernel.h"
#include "core/ir/parse/limits.h"
#include "core/ir/translator.h"

namespace egc::ir {

using llvm::Attribute;

namespace {

constexpr unsigned max_passed_bytes = 1 << 24;

Parameter translate_parameter(llvm::Type* type, llvm::ArrayRef<llvm::AttributeSet> attributes,
                              const llvm::DataLayout& layout) {
  Parameter parameter{.type = translate_type(type, layout),
                      .alignment = unsigned(layout.getABITypeAlign(type).value())};
  parameter.allocated_bytes = llvm::alignTo(llvm::divideCeil(parameter.type.bits(), 8), parameter.alignment);
  llvm::Type* object = nullptr;
  llvm::MaybeAlign pointee;
  for (const llvm::AttributeSet set : attributes)
    for (const Attribute attribute : set)
      switch (attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum()) {
      case Attribute::ZExt: parameter.zero_extend = true; break;
      case Attribute::SExt: parameter.sign_extend = true; break;
      case Attribute::NoAlias: parameter.no_alias = true; break;
      case Attribute::ReadOnly:
      case Attribute::ReadNone: parameter.read_only = true; break;
      case Attribute::StructRet: parameter.is_result_address = true; break;
      case Attribute::Alignment: pointee = attribute.getAlignment(); break;
      case Attribute::ByVal: object = attribute.getValueAsType(); break;
      default: break;
      }
  if (object != nullptr) {
    check_extent(object, layout);
    if (layout.getTypeAllocSize(object) > max_passed_bytes)
      throw Error("a 'byval' argument is larger than the limit of {} bytes", max_passed_bytes);
    parameter.by_value_bytes = layout.getTypeAllocSize(object);
    pointee = pointee.value_or(layout.getABITypeAlign(object));
  }
  parameter.pointee_alignment = pointee.valueOrOne().value();
  return parameter;
}

/// LLVM passes pieces in its own way, so only a function that no other compiler's code can call may take them.
llvm::SmallVector<Field, 2> passed_fields(llvm::Type* type, const llvm::Function* callee,
                                          const llvm::DataLayout& layout) {
  const bool is_private =
      callee != nullptr && callee->hasLocalLinkage() && callee->getCallingConv() == llvm::CallingConv::Fast;
  return is_private ? pieces_of(type, layout) : fields_of(type, layout);
}

void add_argument(const llvm::Argument& source, Kernel* kernel, Function& function) {
  const llvm::DataLayout& layout = source.getParent()->getDataLayout();
  const llvm::AttributeSet attributes = source.getAttributes();
  check_passing(attributes, kernel != nullptr                     ? Passing::ToKernel
                            : has_call_stack(*source.getParent()) ? Passing::OnStack
                                                                  : Passing::InRegisters);
  const unsigned offset = kernel != nullptr ? place_in_kernel(source, *kernel) : 0;
  const auto fields = passed_fields(source.getType(), source.getParent(), layout);
  for (const auto [index, field] : llvm::enumerate(fields)) {
    Parameter& argument = function.arguments.emplace_back(translate_parameter(field.type, attributes, layout));
    argument.name = source.getName();
    if (source.hasName() && source.getType()->isAggregateType()) argument.name += "." + std::to_string(index);
    argument.offset = offset + field.offset;
    if (source.hasByRefAttr()) argument.by_reference_bytes = layout.getTypeAllocSize(source.getParamByRefType());
  }
}

/// Whether an attribute asks for other code than the body's, or for another convention.
bool changes_code(std::string_view attribute, std::string_view value) {
  static constexpr std::string_view names[] = {"amdgpu-32bit-address-high-bits",
                                               "amdgpu-gds-size",
                                               "amdgpu-lds-size",
                                               "naked",
                                               "stackrealign",
                                               "alignstack",
                                               "safestack",
                                               "shadowcallstack",
                                               "fn_ret_thunk_extern",
                                               "fentry-call",
                                               "function-instrument",
                                               "instrument-function-entry-inlined",
                                               "instrument-function-exit-inlined",
                                               "no_caller_saved_registers",
                                               "noimplicitfloat",
                                               "indirect-tls-seg-refs",
                                               "speculative_load_hardening",
                                               "xray-instruction-threshold",
                                               "patchable-function",
                                               "patchable-function-entry",
                                               "patchable-function-prefix",
                                               "split-stack",
                                               "use-soft-float",
                                               "zero-call-used-regs"};
  if (attribute == "amdgpu-ieee" || attribute == "amdgpu-dx10-clamp") return value == "false";
  return llvm::is_contained(names, attribute) && value != "false" && value != "0" && value != "skip";
}

/// The module's flags that harden code count as attributes of each function.
void read_protections(const llvm::Function& source, Function& function) {
  const llvm::Module& module = *source.getParent();
  if (source.hasStackProtectorFnAttr() && has_call_stack(source)) {
    for (const char* flag : {"stack-protector-guard", "stack-protector-guard-reg", "stack-protector-guard-offset",
                             "stack-protector-guard-symbol"})
      if (module.getModuleFlag(flag) != nullptr) throw Error("the module flag '{}' is not supported", flag);
    // Other systems keep the canary elsewhere.
    if (const llvm::Triple& triple = module.getTargetTriple(); !triple.isOSLinux() && !triple.isOSUnknown())
      throw Error("stack protectors are supported only on Linux");
  }
  if (module.getModuleFlag("kcfi") != nullptr) throw Error("the module flag 'kcfi' is not supported");
  if (source.hasFnAttribute(Attribute::StackProtectReq) && !has_call_stack(source))
    throw Error("the attribute 'sspreq' is not supported");
  if (module.getOverrideStackAlignment() != 0)
    throw Error("the module flag 'override-stack-alignment' is not supported");
  if (const char* flag = "cf-protection-branch"; module.getModuleFlag(flag) != nullptr)
    function.attributes.emplace_back(flag, "");
}

void check_supported(const llvm::Function& source) {
  const llvm::CallingConv::ID convention = source.getCallingConv();
  if (!is_like_c(convention, &source) && !is_kernel(source))
    throw Error("calling convention {} is not supported; egc has ccc, fastcc and amdgpu_kernel", convention);
  const std::pair<bool, std::string_view> features[] = {
      {source.isVarArg() && !has_call_stack(source), "a variable argument list"},
      {source.hasPrefixData(), "prefix data"},
      {source.hasPrologueData(), "prologue data"},
      {source.hasGC(), "a garbage collector"}};
  for (const auto& [present, feature] : features)
    if (present) throw Error("{} is not supported", feature);
}

} // namespace

void add_parameters(llvm::Type* type, llvm::ArrayRef<llvm::AttributeSet> attributes, const llvm::Function* callee,
                    const llvm::DataLayout& layout, std::vector<Parameter>& parameters) {
  for (const Field& field : passed_fields(type, callee, layout))
    parameters.push_back(translate_parameter(field.type, attributes, layout));
}

void check_passing(llvm::AttributeSet attributes, Passing passing) {
  if (!attributes.hasAttributes()) return;
  for (const auto kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet, Attribute::InAlloca,
                          Attribute::Preallocated, Attribute::InReg, Attribute::Nest, Attribute::SwiftSelf,
                          Attribute::SwiftAsync, Attribute::SwiftError, Attribute::StackAlignment}) {
    // On a kernel, `inreg` is only a hint to load the argument early.
    const bool is_allowed =
        passing == Passing::ToKernel
            ? kind == Attribute::ByRef || kind == Attribute::InReg
            : passing == Passing::OnStack && (kind == Attribute::ByVal || kind == Attribute::StructRet);
    if (attributes.hasAttribute(kind) && !is_allowed)
      throw Error("the attribute '{}' is not supported", Attribute::getNameFromAttrKind(kind).str());
  }
}

bool has_call_stack(const llvm::Function& source) {
  return source.getParent()->getTargetTriple().isX86();
}

bool is_like_c(llvm::CallingConv::ID convention, const llvm::Function* callee) {
  // A `coldcc` function keeps more registers, which only callers that egc does not compile could count on.
  if (convention == llvm::CallingConv::Cold)
    return callee == nullptr || callee->isDeclaration() || (callee->hasLocalLinkage() && !callee->hasAddressTaken());
  return convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast ||
         convention == llvm::CallingConv::X86_64_SysV;
}

bool is_kernel(const llvm::Function& source) {
  return source.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
         source.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

Function translate_signature(const llvm::Function& source) {
  check_supported(source);
  Function function;
  function.name = source.getName();
  function.float_mode = float_mode_of(source);
  function.unread_promise = find_unread_promise(source);
  function.is_kernel = is_kernel(source);

  const llvm::AttributeList attributes = source.getAttributes();
  function.attributes.reserve(attributes.getFnAttrs().getNumAttributes());
  for (const Attribute attribute : attributes.getFnAttrs()) {
    const auto& [name, value] =
        attribute.isStringAttribute()
            ? function.attributes.emplace_back(attribute.getKindAsString(), attribute.getValueAsString())
            : function.attributes.emplace_back(Attribute::getNameFromAttrKind(attribute.getKindAsEnum()), "");
    if (changes_code(name, value)) throw Error("the attribute '{}' is not supported", name);
  }

  const llvm::DataLayout& layout = source.getDataLayout();
  function.arguments.reserve(source.arg_size());
  const auto kernel = function.is_kernel ? std::make_shared<Kernel>(translate_kernel(source)) : nullptr;
  for (const llvm::Argument& argument : source.args()) add_argument(argument, kernel.get(), function);
  function.kernel = kernel;
  check_passing(attributes.getRetAttrs(), Passing::InRegisters);
  add_parameters(source.getReturnType(), attributes.getRetAttrs(), &source, layout, function.results);
  function.is_variadic = source.isVarArg();
  read_protections(source, function);
  return function;
}

} // namespace egc::ir
