#include "core/ir/kernel.h"
#include "core/ir/translator.h"

namespace egc::ir {

using llvm::Attribute;

namespace {

constexpr unsigned max_fields = 256;

void add_fields(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout,
                llvm::SmallVectorImpl<Field>& fields) {
  if (!type->isAggregateType()) {
    fields.push_back({type, offset});
  } else if (!type->isSized() || type->isScalableTy()) {
    throw Error("the type '{}' is not supported", text_of(*type));
  } else if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      add_fields(record->getElementType(i), offset + layout.getStructLayout(record)->getElementOffset(i), layout,
                 fields);
  } else if (!type->isEmptyTy()) {
    llvm::Type* element = type->getArrayElementType();
    for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i)
      add_fields(element, offset + i * layout.getTypeAllocSize(element), layout, fields);
  }
  if (fields.size() > max_fields) throw Error("a value of more than {} fields is not supported", max_fields);
}

void check_passing(llvm::AttributeSet attributes, bool in_kernel) {
  for (const auto kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet, Attribute::InAlloca,
                          Attribute::Preallocated, Attribute::InReg, Attribute::Nest, Attribute::SwiftSelf,
                          Attribute::SwiftAsync, Attribute::SwiftError, Attribute::StackAlignment})
    // On a kernel, `inreg` is only a hint to load the argument early.
    if (attributes.hasAttribute(kind) && !(in_kernel && (kind == Attribute::ByRef || kind == Attribute::InReg)))
      throw Error("the attribute '{}' is not supported", Attribute::getNameFromAttrKind(kind).str());
}

Parameter translate_parameter(llvm::Type* type, llvm::AttributeSet attributes, const llvm::DataLayout& layout) {
  return {.type = translate_type(type, layout),
          .zero_extend = attributes.hasAttribute(Attribute::ZExt),
          .sign_extend = attributes.hasAttribute(Attribute::SExt),
          .alignment = unsigned(layout.getABITypeAlign(type).value()),
          .allocated_bytes = unsigned(layout.getTypeAllocSize(type)),
          .pointee_alignment = unsigned(attributes.getAlignment().valueOrOne().value()),
          .no_alias = attributes.hasAttribute(Attribute::NoAlias),
          .read_only = attributes.hasAttribute(Attribute::ReadOnly) || attributes.hasAttribute(Attribute::ReadNone)};
}

void add_argument(const llvm::Argument& source, Kernel* kernel, Function& function) {
  const llvm::DataLayout& layout = source.getParent()->getDataLayout();
  const llvm::AttributeSet attributes = source.getAttributes();
  check_passing(attributes, kernel != nullptr);
  const unsigned offset = kernel != nullptr ? place_in_kernel(source, *kernel) : 0;
  const auto fields = fields_of(source.getType(), layout);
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
                                               "naked",
                                               "sspreq",
                                               "fn_ret_thunk_extern",
                                               "fentry-call",
                                               "function-instrument",
                                               "instrument-function-entry-inlined",
                                               "instrument-function-exit-inlined",
                                               "no_caller_saved_registers",
                                               "patchable-function",
                                               "patchable-function-entry",
                                               "patchable-function-prefix",
                                               "split-stack",
                                               "use-soft-float",
                                               "zero-call-used-regs"};
  return llvm::is_contained(names, attribute) && value != "false" && value != "0" && value != "skip";
}

void check_supported(const llvm::Function& source) {
  const llvm::CallingConv::ID convention = source.getCallingConv();
  if (convention != llvm::CallingConv::C && convention != llvm::CallingConv::Fast && !is_kernel(source))
    throw Error("calling convention {} is not supported; egc has ccc, fastcc and amdgpu_kernel", convention);
  const std::pair<bool, std::string_view> features[] = {{source.isVarArg(), "a variable argument list"},
                                                        {source.hasPrefixData(), "prefix data"},
                                                        {source.hasPrologueData(), "prologue data"},
                                                        {source.hasGC(), "a garbage collector"}};
  for (const auto& [present, feature] : features)
    if (present) throw Error("{} is not supported", feature);
}

} // namespace

Type translate_type(llvm::Type* type, const llvm::DataLayout& layout) {
  llvm::Type* lane = type->getScalarType();
  const bool is_float = lane->isHalfTy() || lane->isFloatTy() || lane->isDoubleTy();
  if (!(is_float || lane->isIntOrPtrTy()) || llvm::isa<llvm::ScalableVectorType>(type))
    throw Error("the type '{}' is not supported", text_of(*type));
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const std::uint64_t lanes = vector ? vector->getNumElements() : 1, width = layout.getTypeSizeInBits(lane);
  if (width > max_width) throw Error("the type '{}' is wider than the limit of {} bits", text_of(*lane), max_width);
  if (lanes > max_lanes) throw Error("the type '{}' has more than the limit of {} lanes", text_of(*type), max_lanes);
  const unsigned space = lane->isPointerTy() ? lane->getPointerAddressSpace() : 0;
  if (!llvm::isUInt<16>(space) || (lane->isPointerTy() && layout.getIndexSizeInBits(space) != width))
    throw Error("address space {} is not supported", space);
  const Type::Kind kind = is_float ? Type::Float : lane->isPointerTy() ? Type::Pointer : Type::Integer;
  return {kind, vector != nullptr, std::uint16_t(lanes), std::uint16_t(width), std::uint16_t(space)};
}

llvm::SmallVector<Field, 2> fields_of(llvm::Type* type, const llvm::DataLayout& layout) {
  llvm::SmallVector<Field, 2> fields;
  if (!type->isVoidTy()) add_fields(type, 0, layout, fields);
  return fields;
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
  check_passing(attributes.getRetAttrs(), false);
  for (const Field& field : fields_of(source.getReturnType(), layout))
    function.results.push_back(translate_parameter(field.type, attributes.getRetAttrs(), layout));
  return function;
}

} // namespace egc::ir
