#include "verify/run/values.h"

#include "core/error.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace egc::run {

using llvm::APFloat;
using llvm::APInt;

namespace {

const llvm::fltSemantics& format_of(const ir::Type& type) {
  return type.width == 16 ? APFloat::IEEEhalf() : type.width == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

std::string format_lane(const ir::Type& type, const APInt& bits, const APInt& open) {
  if (type.kind == ir::Type::Float && APFloat(format_of(type), bits & ~open).isNaN()) return "nan";
  if (!open.isZero()) return "poison";
  if (type.kind == ir::Type::Pointer) return fmt::format("{:#x}", bits.getZExtValue());
  if (type.kind == ir::Type::Integer) return llvm::toString(bits, 10, type.width > 1);
  llvm::SmallString<32> text;
  APFloat(format_of(type), bits).toString(text);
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
    APFloat value(format_of(type));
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

std::optional<ir::Type> parse_lane_type(llvm::StringRef text) {
  ir::Type type{ir::Type::Float};
  type.width = text == "half" ? 16 : text == "float" ? 32 : text == "double" ? 64 : 0;
  if (type.width > 0) return type;
  type.kind = ir::Type::Integer;
  if (!text.consume_front("i") || text.getAsInteger(10, type.width) || type.width == 0 || type.width > max_width)
    return std::nullopt;
  return type;
}

} // namespace egc::run
