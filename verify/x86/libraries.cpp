#include "verify/x86/libraries.h"

#include "rules/resolve.h"

#include <fmt/core.h>

namespace egc::x86::simulator {

using llvm::StringRef;

namespace {

struct Function {
  StringRef operation; // A primitive, or an operation of the rule files.
  ir::Type result;
  std::vector<ir::Type> arguments;
};

ir::Type real(std::uint16_t width) {
  return {ir::Type::Float, false, 1, width};
}

ir::Type integer(std::uint16_t width) {
  return {ir::Type::Integer, false, 1, width};
}

llvm::StringMap<Function> all_functions() {
  llvm::StringMap<Function> all;
  const ir::Type wide = integer(128);
  for (const auto& [name, operation] :
       {std::pair{"__divti3", "sdiv"}, {"__udivti3", "udiv"}, {"__modti3", "srem"}, {"__umodti3", "urem"}})
    all[name] = {operation, wide, {wide, wide}};

  const std::pair<std::string, ir::Type> formats[] = {{"hf", real(16)}, {"sf", real(32)}, {"df", real(64)}};
  for (const auto& [format, type] : formats) {
    all["__floatti" + format] = {"sitofp", type, {wide}};
    all["__floatunti" + format] = {"uitofp", type, {wide}};
    all["__fix" + format + "ti"] = {"fptosi", wide, {type}};
    all["__fixuns" + format + "ti"] = {"fptoui", wide, {type}};
    for (const auto& [wider_format, wider] : formats) {
      if (wider.width <= type.width) continue;
      all[fmt::format("__extend{}{}2", format, wider_format)] = {"fpext", wider, {type}};
      all[fmt::format("__trunc{}{}2", wider_format, format)] = {"fptrunc", type, {wider}};
    }
  }

  const std::tuple<std::string, StringRef, unsigned> mathematics[] = {
      {"floor", "floor", 1},         {"ceil", "ceil", 1},           {"trunc", "ftrunc", 1}, {"rint", "roundeven", 1},
      {"nearbyint", "roundeven", 1}, {"roundeven", "roundeven", 1}, {"round", "round", 1},  {"sqrt", "sqrt", 1},
      {"fmod", "frem", 2},           {"fmin", "minnum", 2},         {"fmax", "maxnum", 2},  {"fma", "fma", 3}};
  for (const auto& [suffix, type] : {std::pair{"f", real(32)}, {"", real(64)}}) {
    for (const auto& [name, operation, arguments] : mathematics)
      all[name + suffix] = {operation, type, std::vector(arguments, type)};
    all[std::string("ldexp") + suffix] = {"ldexp", type, {type, integer(32)}};
  }
  return all;
}

std::optional<Operator> operator_of(const Library& library, const Function& function) {
  for (Opcode code = 0; code < primitive_count; ++code)
    if (const PrimitiveInfo& primitive = describe(Primitive(code)); StringRef(primitive.name) == function.operation)
      return Operator(code, 1, function.arguments[0].width, primitive.shape == Shape::Cast ? function.result.width : 0);
  return operation_resolver(library)(function.operation, function.arguments, function.result);
}

/// Each value takes the next of the registers of its kind.
std::vector<Operand> place(std::span<const ir::Type> types, std::array<Gpr, 4> gprs) {
  std::vector<Operand> operands;
  unsigned next_gpr = 0, next_xmm = 0;
  for (const ir::Type& type : types) {
    if (type.kind == ir::Type::Float) {
      operands.push_back({Operand::Xmm, type.width, next_xmm++});
      continue;
    }
    operands.push_back({type.width > 64 ? Operand::GprPair : Operand::Gpr, type.width, unsigned(gprs[next_gpr++])});
    if (type.width > 64) operands.back().high_reg = gprs[next_gpr++];
  }
  return operands;
}

} // namespace

std::optional<Instruction> library_call(const Library& library, StringRef name) {
  static const llvm::StringMap<Function> functions = all_functions();
  const auto found = functions.find(name);
  const auto op = found == functions.end() ? std::nullopt : operator_of(library, found->second);
  if (!op) return std::nullopt;
  return Instruction{Instruction::Call, *op, place(found->second.arguments, {Rdi, Rsi, Rdx, Rcx}),
                     place({&found->second.result, 1}, {Rax, Rdx})};
}

} // namespace egc::x86::simulator
