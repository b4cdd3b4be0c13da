// Single instructions, on operands that have been chosen.

#include "verify/fuzz/program.h"

namespace egc::fuzz {

Value Generator::binary(std::string_view name, const Value& a, const Value& b) {
  return {a.type, out_.instruction("{} {}, {}", name, a.typed(), b.name)};
}

Value Generator::cast(std::string_view name, const Value& from, const Type& to) {
  return from.type == to ? from : Value{to, out_.instruction("{} {} to {}", name, from.typed(), to.text())};
}

Value Generator::compare(std::string_view predicate, const Value& a, const Value& b) {
  return {a.type.integers(1),
          out_.instruction("{}cmp {} {}, {}", a.type.is_float ? 'f' : 'i', predicate, a.typed(), b.name)};
}

Value Generator::select(const Value& condition, const Value& a, const Value& b) {
  return {a.type, out_.instruction("select {}, {}, {}", condition.typed(), a.typed(), b.typed())};
}

std::string Generator::call(std::string_view result, std::string_view name, std::initializer_list<Value> operands) {
  return out_.instruction("call {} @llvm.{}({})", result, name,
                          llvm::join(llvm::map_range(operands, std::mem_fn(&Value::typed)), ", "));
}

Value Generator::intrinsic(const Type& type, std::string_view name, std::initializer_list<Value> operands) {
  return {type, call(type.text(), name, operands)};
}

} // namespace egc::fuzz
