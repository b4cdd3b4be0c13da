#include "targets/x86/calls/builtins.h"

#include "core/error.h"
#include "targets/x86/frame.h"

#include <llvm/Support/MathExtras.h>

namespace egc::x86 {

namespace {

using Value = AbiBuilder::Value;

/// The fields of a `va_list`, by their offsets.
enum ListField : std::uint8_t { GprOffset = 0, XmmOffset = 4, NextOnStack = 8, SavedRegisters = 16 };

class Builtins {
public:
  Builtins(const ir::Function& function, const ir::Instruction& call, Marshaller& marshaller)
      : function_(function), call_(call), m_(marshaller) {}

  void start_list(Value list) {
    const ArgumentPlaces named = place_arguments(function_);
    const std::int64_t offsets = std::int64_t(saved_xmm_offset(named.xmms)) << 32 | 8 * named.gprs;
    m_.store(list, m_.number(offsets), 64);
    m_.store(m_.displace(list, NextOnStack), m_.displace(m_.frame_object(StackArguments), named.stack_bytes), 64);
    m_.store(m_.displace(list, SavedRegisters), m_.frame_object(SavedArguments), 64);
  }

  void copy_list(Value target, Value source) {
    const Value front = m_.load(source, 128), back = m_.load(m_.displace(source, SavedRegisters), 64);
    m_.store(target, front, 128);
    m_.store(m_.displace(target, SavedRegisters), back, 64);
  }

  Value next_argument(Value list, std::span<const ir::Parameter> results) {
    const Parts parts = results.size() == 1 ? split_into_parts(results[0].type) : Parts();
    const bool is_pair = parts.size() == 2 && !results[0].type.is_vector;
    if (!is_pair && (parts.size() != 1 || parts[0].spread_width)) throw Error("'va_arg' of this type is not supported");
    const bool is_integer = parts[0].kind == Part::Integer;
    const unsigned bits = results[0].type.bits(), stored = llvm::alignTo(bits, 8);
    const unsigned stack_bytes = parts[0].kind == Part::Vector || bits > 64 ? 16 : 8;

    const Value stack_field = m_.displace(list, NextOnStack), on_stack = m_.load(stack_field, 64);
    Value address = stack_bytes == 16 ? m_.round_up(on_stack, 16) : on_stack;
    Value next_on_stack = m_.displace(address, stack_bytes);
    if (is_integer || bits != 80) {
      const Value field = m_.displace(list, is_integer ? GprOffset : XmmOffset), offset = m_.load(field, 32);
      const Value next = make(Operator(Add, 1, 32), {offset, m_.number(is_integer ? stack_bytes : 16, 32)});
      const Value fits =
          make(Operator(Ule, 1, 32), {next, m_.number(saved_xmm_offset(is_integer ? 0 : xmm_argument_count), 32)});
      const Value saved =
          make(Operator(Add, 1, 64), {m_.load(m_.displace(list, SavedRegisters), 64), m_.extend(ZExt, offset, 32, 64)});
      address = make(Operator(Select, 1, 64), {fits, saved, address});
      next_on_stack = make(Operator(Select, 1, 64), {fits, on_stack, next_on_stack});
      m_.store(field, make(Operator(Select, 1, 32), {fits, next, offset}), 32);
    }
    m_.store(stack_field, next_on_stack, 64);
    return m_.slice(m_.load(address, stored), stored, 0, bits);
  }

  Value allocate(Value bytes, unsigned alignment) {
    const unsigned slack = std::max(alignment, 16U) - 16;
    const Value address = on_stack_pointer(m_.round_up(m_.displace(bytes, slack), 16), true);
    m_.builder.assume(address, {.zero = 15});
    return slack == 0 ? address : m_.round_up(address, alignment);
  }

  Value on_stack_pointer(std::optional<Value> input, bool has_result) {
    CallPlaces call{.site = call_.index};
    if (input) call.inputs.push_back({.value = *input, .location = m_.locations.gpr});
    if (has_result) call.results.push_back({.bits = 64, .location = m_.locations.gpr});
    m_.builder.call(call);
    return has_result ? call.results[0].value : 0;
  }

  /// Where the frame pointer of a function on the stack points, if all up to it have one.
  Value frame_address() {
    constexpr std::uint64_t deepest = 1 << 16;
    const std::uint64_t depth =
        call_.operands.empty() ? 0 : function_.constants[function_.body[call_.operands[0]].index].getZExtValue();
    if (depth > deepest) throw Error("the frame is further up than the limit of {}", deepest);
    Value frame = m_.displace(m_.frame_object(StackArguments), -16);
    for (unsigned level = 0; level < depth; ++level) frame = m_.load(frame, 64);
    return frame;
  }

private:
  Value make(const Operator& op, std::initializer_list<Value> operands) { return m_.builder.make(op, operands); }

  const ir::Function& function_;
  const ir::Instruction& call_;
  Marshaller& m_;
};

} // namespace

std::vector<Value> insert_builtin(const ir::Function& function, const ir::Instruction& call,
                                  std::span<const Value> operands, Marshaller& marshaller) {
  const ir::CallSite& site = function.calls[call.index];
  const std::string& name = site.name;
  Builtins builtins(function, call, marshaller);
  if (name == outgoing_builtin) return {marshaller.frame_object(OutgoingArguments)};
  if (name == "va_arg") return {builtins.next_argument(operands[0], site.results)};
  if (name == "alloca") return {builtins.allocate(operands[0], site.results[0].pointee_alignment)};
  if (name == "llvm.stacksave") return {builtins.on_stack_pointer(std::nullopt, true)};
  if (name == "llvm.frameaddress") return {builtins.frame_address()};
  if (name == "llvm.addressofreturnaddress") return {marshaller.displace(builtins.frame_address(), 8)};
  if (name == "llvm.returnaddress") return {marshaller.load(marshaller.displace(builtins.frame_address(), 8), 64)};
  if (name == "llvm.stackrestore")
    builtins.on_stack_pointer(operands[0], false);
  else if (name == "llvm.va_start")
    builtins.start_list(operands[0]);
  else if (name == "llvm.va_copy")
    builtins.copy_list(operands[0], operands[1]);
  else
    throw Error("the intrinsic '{}' is not supported", name);
  return {};
}

} // namespace egc::x86
