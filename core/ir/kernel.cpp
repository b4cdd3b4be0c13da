// A kernel's attributes and metadata.

#include "core/ir/kernel.h"

#include "core/ir/translator.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace egc::ir {

namespace {

constexpr std::uint64_t max_argument_bytes = 1 << 16;

std::vector<unsigned> numbers_in(const llvm::MDNode* node) {
  std::vector<unsigned> numbers;
  if (node == nullptr) return numbers;
  for (const llvm::MDOperand& operand : node->operands())
    if (const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand))
      numbers.push_back(number->getLimitedValue(~0U));
  return numbers;
}

void read_group_sizes(const llvm::Function& source, Kernel& kernel) {
  if (const llvm::Attribute range = source.getFnAttribute("amdgpu-flat-work-group-size"); range.isValid())
    if (range.getValueAsString().split(',').second.trim().getAsInteger(0, kernel.max_group_size) ||
        kernel.max_group_size - 1 >= Kernel::group_size_limit)
      throw Error("'amdgpu-flat-work-group-size' must be two sizes from 1 to {}", Kernel::group_size_limit);

  const llvm::MDNode* required = source.getMetadata("reqd_work_group_size");
  if (required == nullptr) return;
  const std::vector<unsigned> sizes = numbers_in(required);
  const bool are_sizes = llvm::all_of(sizes, [](unsigned size) { return size - 1 < Kernel::group_size_limit; });
  if (sizes.size() != 3 || !are_sizes || sizes[0] * sizes[1] * sizes[2] > Kernel::group_size_limit)
    throw Error("'reqd_work_group_size' must be three sizes that give from 1 to {} work-items",
                Kernel::group_size_limit);
  llvm::copy(sizes, kernel.required_group_size.begin());
}

KernelArgument describe(const llvm::Argument& source, llvm::Type* type, unsigned offset, unsigned bytes) {
  auto text = [&](llvm::StringRef key) {
    const llvm::MDNode* node = source.getParent()->getMetadata(key);
    if (node == nullptr || source.getArgNo() >= node->getNumOperands()) return std::string();
    const auto* string = llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(source.getArgNo()));
    return string != nullptr ? string->getString().str() : std::string();
  };
  KernelArgument argument{.offset = offset,
                          .bytes = bytes,
                          .pointee_alignment = unsigned(source.getParamAlign().valueOrOne().value()),
                          .name = text("kernel_arg_name"),
                          .type_name = text("kernel_arg_type"),
                          .base_type_name = text("kernel_arg_base_type"),
                          .access = text("kernel_arg_access_qual"),
                          .qualifiers = text("kernel_arg_type_qual")};
  if (argument.name.empty()) argument.name = source.getName();
  if (type->isPointerTy()) argument.address_space = type->getPointerAddressSpace();
  if (source.hasNoAliasAttr() && source.onlyReadsMemory())
    argument.actual_access = "read_only";
  else if (source.hasNoAliasAttr() && source.hasAttribute(llvm::Attribute::WriteOnly))
    argument.actual_access = "write_only";
  return argument;
}

/// As OpenCL C spells it, such as "uint4".
std::string hinted_type(const llvm::MDNode* hint, const llvm::DataLayout& layout) {
  if (hint == nullptr || hint->getNumOperands() != 2) return "";
  const auto* example = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(hint->getOperand(0));
  const std::vector<unsigned> numbers = numbers_in(hint);
  if (example == nullptr || numbers.empty()) return "";
  const Type type = translate_type(example->getType(), layout);
  constexpr const char* names[2][4] = {{"char", "short", "int", "long"}, {"", "half", "float", "double"}};
  const bool is_float = type.kind == Type::Float, is_signed = is_float || numbers.back() != 0;
  return fmt::format("{}{}{}", is_signed ? "" : "u", names[is_float][std::clamp(llvm::Log2_32(type.width), 3U, 6U) - 3],
                     type.is_vector ? std::to_string(type.lanes) : "");
}

void read_description(const llvm::Function& source, Kernel& kernel) {
  const llvm::Module& module = *source.getParent();
  if (const auto* version =
          llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(module.getModuleFlag("amdhsa_code_object_version")))
    kernel.code_object_version = version->getLimitedValue() / 100;
  if (const auto* versions = module.getNamedMetadata("opencl.ocl.version"); versions && versions->getNumOperands() > 0)
    kernel.opencl_version = numbers_in(versions->getOperand(0));
  kernel.group_size_hint = numbers_in(source.getMetadata("work_group_size_hint"));
  kernel.vector_type_hint = hinted_type(source.getMetadata("vec_type_hint"), source.getDataLayout());
}

} // namespace

Kernel translate_kernel(const llvm::Function& source) {
  Kernel kernel{.is_hsa = source.getParent()->getTargetTriple().getOS() == llvm::Triple::AMDHSA};
  read_group_sizes(source, kernel);
  if (kernel.is_hsa) read_description(source, kernel);
  return kernel;
}

unsigned place_in_kernel(const llvm::Argument& source, Kernel& kernel) {
  const llvm::DataLayout& layout = source.getParent()->getDataLayout();
  llvm::Type* type = source.hasByRefAttr() ? source.getParamByRefType() : source.getType();
  if (!type->isSized() || type->isScalableTy()) throw Error("the type '{}' is not supported", text_of(*type));
  const llvm::Align alignment =
      layout.getValueOrABITypeAlignment(source.hasByRefAttr() ? source.getParamAlign() : std::nullopt, type);
  const std::uint64_t offset = llvm::alignTo(kernel.argument_bytes, alignment), bytes = layout.getTypeAllocSize(type);
  if (std::max({offset + bytes, bytes, alignment.value()}) > max_argument_bytes)
    throw Error("the arguments exceed the limit of {} bytes", max_argument_bytes);
  kernel.argument_bytes = offset + bytes;
  kernel.argument_alignment = std::max<unsigned>(kernel.argument_alignment, alignment.value());
  if (kernel.is_hsa) kernel.arguments.push_back(describe(source, type, offset, bytes));
  return offset;
}

} // namespace egc::ir
