#include "verify/run/values.h"

#include "core/error.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace egc::run {

using llvm::APFloat;
using llvm::APInt;

namespace {

struct FloatType {
  std::uint16_t width;
  llvm::StringRef name;
  const llvm::fltSemantics& (*format)();
};
constexpr FloatType float_types[] = {{16, "half", APFloat::IEEEhalf},
                                     {32, "float", APFloat::IEEEsingle},
                                     {64, "double", APFloat::IEEEdouble},
                                     {80, "x86_fp80", APFloat::x87DoubleExtended},
                                     {128, "fp128", APFloat::IEEEquad}};

const FloatType& float_type(const ir::Type& type) {
  return *std::ranges::find(float_types, type.width, &FloatType::width);
}

std::string format_lane(const ir::Type& type, const APInt& bits, const APInt& open) {
  if (type.kind == ir::Type::Float && APFloat(float_type(type).format(), bits & ~open).isNaN()) return "nan";
  if (!open.isZero()) return "poison";
  if (type.kind == ir::Type::Pointer) return fmt::format("{:#x}", bits.getZExtValue());
  if (type.kind == ir::Type::Integer) return llvm::toString(bits, 10, type.width > 1);
  llvm::SmallString<32> text;
  APFloat(float_type(type).format(), bits).toString(text);
  return llvm::StringRef(text).lower();
}

} // namespace

std::string format_value(const ir::Type& type, const APInt& bits, const APInt& open) {
  std::vector<std::string> lanes;
  for (unsigned at = 0; at < bits.getBitWidth(); at += type.width)
    lanes.push_back(format_lane(type, bits.extractBits(type.width, at), open.extractBits(type.width, at)));
  return llvm::join(lanes, ",");
}

std::string format_value(const ir::Type& type, const APInt& bits) {
  return format_value(type, bits, APInt::getZero(bits.getBitWidth()));
}

APInt parse_lane(const ir::Type& type, llvm::StringRef text) {
  llvm::StringRef digits = text.trim();
  if (type.kind == ir::Type::Float && !digits.starts_with("0x")) {
    APFloat value(float_type(type).format());
    const llvm::StringRef spelling = digits == "+inf" ? "inf" : digits;
    if (llvm::errorToBool(value.convertFromString(spelling, APFloat::rmNearestTiesToEven).takeError()))
      throw Error("'{}' is not a number", text.str());
    return value.bitcastToAPInt();
  }
  const bool negative = digits.consume_front("-");
  const unsigned radix = digits.consume_front("0x") ? 16 : 10;
  APInt value;
  if (digits.getAsInteger(radix, value)) throw Error("'{}' is not an integer", text.str());
  value = value.zext(value.getBitWidth() + type.width);
  if (negative) value.negate();
  if (negative ? !value.isSignedIntN(type.width) : !value.isIntN(type.width))
    throw Error("{} does not fit in {} bits", text.str(), type.width);
  return value.trunc(type.width);
}

std::string type_name(const ir::Type& type) {
  const std::string lane = type.kind == ir::Type::Pointer   ? "ptr"
                           : type.kind == ir::Type::Integer ? fmt::format("i{}", type.width)
                                                            : float_type(type).name.str();
  return type.is_vector ? fmt::format("<{} x {}>", type.lanes, lane) : lane;
}

std::optional<ir::Type> parse_lane_type(llvm::StringRef text) {
  for (const FloatType& known : float_types)
    if (text == known.name) return ir::Type{.kind = ir::Type::Float, .width = known.width};
  ir::Type type{ir::Type::Integer};
  if (!text.consume_front("i") || text.getAsInteger(10, type.width) || type.width == 0 || type.width > max_width)
    return std::nullopt;
  return type;
}

} // namespace egc::run
