#include "verify/x86/native/caller.h"

#include "verify/run/simulator.h"
#include "verify/run/values.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace egc::run {

namespace {

std::string integers(const ir::Type& type, unsigned width) {
  return type_name({ir::Type::Integer, type.is_vector, type.lanes, std::uint16_t(width)});
}

std::string_view extension(const ir::Parameter& parameter) {
  return parameter.zero_extend ? "zeroext " : parameter.sign_extend ? "signext " : "";
}

class CallerWriter {
public:
  /// Gives the argument as the call spells it.
  std::string load(const ir::Parameter& argument, unsigned offset) {
    const ir::Type& type = argument.type;
    const Carrier carrier(type);
    const std::string whole = fmt::format("<{} x i{}>", carrier.lanes, carrier.width);
    std::string value =
        emit("load volatile {}, ptr {}, align 1", whole, emit("getelementptr i8, ptr %in, i32 {}", offset));
    std::vector<std::string> indices;
    for (unsigned lane = 0; lane < type.lanes; ++lane) indices.push_back(fmt::format("i32 {}", lane));
    value = type.is_vector ? emit("shufflevector {0} {1}, {0} poison, <{2} x i32> <{3}>", whole, value, type.lanes,
                                  llvm::join(indices, ", "))
                           : emit("extractelement {} {}, i32 0", whole, value);
    value = cast("trunc", value, integers(type, carrier.width), integers(type, type.width));
    value = cast(type.kind == ir::Type::Pointer ? "inttoptr" : "bitcast", value, integers(type, type.width),
                 type_name(type));
    return fmt::format("{} {}{}", type_name(type), extension(argument), value);
  }

  void store(const ir::Parameter& result, std::string value, unsigned offset) {
    const ir::Type& type = result.type;
    const std::string wide = integers(type, Carrier(type).width);
    value = cast(type.kind == ir::Type::Pointer ? "ptrtoint" : "bitcast", value, type_name(type),
                 integers(type, type.width));
    value = cast(result.sign_extend ? "sext" : "zext", value, integers(type, type.width), wide);
    const std::string address = emit("getelementptr i8, ptr %out, i32 {}", offset);
    text += fmt::format("  store {} {}, ptr {}, align 1\n", wide, value, address);
  }

  template <class... Args>
  std::string emit(fmt::format_string<Args...> format, Args&&... args) {
    const std::string name = fmt::format("%v{}", count_++);
    text += fmt::format("  {} = {}\n", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  std::string text;

private:
  std::string cast(std::string_view kind, const std::string& value, const std::string& from, const std::string& to) {
    return from == to ? value : emit("{} {} {} to {}", kind, from, value, to);
  }

  unsigned count_ = 0;
};

} // namespace

Carrier::Carrier(const ir::Type& type) {
  const unsigned whole_lanes = std::bit_ceil(unsigned(type.lanes));
  const bool is_machine_width = type.width >= 8 && std::has_single_bit(type.width);
  width = is_machine_width && type.lanes > 1
              ? type.width
              : std::max({std::bit_ceil(unsigned(type.width)), std::min(64U, 128 / whole_lanes), 8U});
  lanes = type.lanes > 1 ? std::max(whole_lanes, 128 / width) : 1;
}

void refuse_objects(const ir::Function& function) {
  for (const ir::Parameter& argument : function.arguments)
    if (argument.by_value_bytes) throw Unsupported("a 'byval' argument cannot be passed");
}

std::string caller_body(const ir::Function& function, std::string_view callee) {
  CallerWriter writer;
  std::vector<std::string> arguments, fields;
  unsigned offset = 0;
  for (const ir::Parameter& argument : function.arguments) {
    arguments.push_back(writer.load(argument, offset));
    offset += Carrier(argument.type).bytes();
  }
  for (const ir::Parameter& result : function.results) fields.push_back(type_name(result.type));
  const std::string call = fmt::format("@{}({})", callee, llvm::join(arguments, ", "));

  if (fields.empty()) {
    writer.text += "  call void " + call + '\n';
  } else if (fields.size() == 1) {
    const ir::Parameter& result = function.results[0];
    writer.store(result, writer.emit("call {}{} {}", extension(result), fields[0], call), 0);
  } else {
    const std::string type = '{' + llvm::join(fields, ", ") + '}', whole = writer.emit("call {} {}", type, call);
    offset = 0;
    for (unsigned i = 0; i < fields.size(); ++i) {
      writer.store(function.results[i], writer.emit("extractvalue {} {}, {}", type, whole, i), offset);
      offset += Carrier(function.results[i].type).bytes();
    }
  }
  return writer.text + "  ret void\n";
}

} // namespace egc::run
