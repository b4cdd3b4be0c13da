#include "targets/evergreen/refusals.h"

#include "core/error.h"
#include "isel/prepare/uses.h"
#include "rules/arithmetic.h"
#include "targets/evergreen/isa.h"
#include "targets/gpu/target.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

/// Whether it computes with a `double`, and does not just move its bits or change its sign.
bool needs_double(const Operator& op, const Library& library) {
  if (op.code >= UIToFP && op.code <= FPTrunc) return op[reads_floats(op.code) && op.code != FPExt ? 1 : 2] == 64;
  if (op.code < primitive_count) return is_float(op.code) && op[1] == 64;
  const auto variables = library[library.operations[op.code].scope.statics];
  const auto width = llvm::find_if(variables, [&](const StaticVariable& one) { return library[one.name] == "F"; });
  return width != variables.end() && op[width - variables.begin()] == 64 && may_give_nan(library, op.code);
}

} // namespace

void refuse_missing_floats(const ir::Function& function, const Library& library) {
  std::vector<bool> live;
  for (const auto [id, instruction] : llvm::enumerate(function.body)) {
    const Operator& op = instruction.op;
    const bool is_double = needs_double(op, library);
    if (!is_double && (op.code != Fma || op[1] == 32)) continue;
    if (live.empty()) live = find_live(function);
    if (!live[id]) continue;
    if (is_double)
      throw Error("'{}' on double is not supported on Evergreen", library[library.operations[op.code].name]);
    throw Error("'fma' on half is not supported on Evergreen, though 'fmuladd' is");
  }
}

bool has_atomic(std::string_view operation, const Access& access) {
  const std::string_view kind = operation.substr(operation.find('.') + 1);
  if (access.bits > 32) throw Error("64-bit atomics are not supported on Evergreen");
  const bool is_native = access.bits == 32 && is_simple_atomic(operation);
  const bool is_result_used = access.alignment != 0; // An atomic has this in the place of that parameter.
  if (access.space != local_space && (!is_native || kind == "cmpxchg" || is_result_used))
    throw Error("this atomic '{}' is not supported: in global memory, Evergreen has only the simple ones on i32, with "
                "their results unused",
                kind);
  return is_native;
}

} // namespace egc::evergreen
