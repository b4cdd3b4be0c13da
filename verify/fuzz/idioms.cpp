// Expressions in the shapes that rules look for, and near misses of them. Random trees almost never have those.

#include "verify/fuzz/idioms.h"

#include "core/operator.h"

namespace egc::fuzz {

using llvm::APInt;
using llvm::StringRef;

namespace {

// Each is in prefix notation, with the words of idioms.h. One that starts with `?` may give poison.
constexpr StringRef integer_idioms[] = {
    "trunc min max a least most",
    "trunc max min a most least",
    "trunc smin smax a 0 umost",
    "trunc umin a umost",
    "trunc min max add ext a ext b least most",
    "trunc smax sub ext a ext b 0",
    "trunc any a b",
    "trunc any a k",
    "trunc shr a W",
    "trunc shr add add ext a ext b 1 1",
    "trunc shr add ext a ext b 1",
    "sub or a b shr xor a b 1",
    "add and a b shr xor a b 1",
    "trunc shr mul ext a ext b W",
    "trunc shr mul ext a ext k W",
    "trunc shr add shr mul ext a ext b W-2 1 1",
    "mul from a from b",
    "mul from a k",
    "mul a k",
    "any from a from b",
    "add mul from even a from even b mul from odd a from odd b",
    "add even mul from a from b odd mul from a from b",
    "trunc min max add even mul ext a ext b odd mul ext a ext b least most",
    "trunc smin smax add mul sext even a zext even b mul sext odd a zext odd b least most",
    "any even a odd a",
    "any even a swap odd a",
    "any a swap a",
    "blend any a b any a b",
    "blend a 0",
    "blend a k",
    "sub max a b min a b",
    "select lt a b sub b a sub a b",
    "trunc abs sub ext a ext b",
    "sum abs sub from a from b",
    "sum from a",
    "sum mul from a from b",
    "sum bit lt a b",
    "select slt a 0 sub 0 a a",
    "sub xor a ashr a W-1 ashr a W-1",
    "sub 0 abs a",
    "sub xor a mask p mask p",
    "select ult b a sub a b 0",
    "sub umax a b b",
    "select ult k a sub a k 0",
    "select ult add a b a -1 add a b",
    "add umin a xor b -1 b",
    "min max a k l",
    "select lt a b a b",
    "select lt a k a l",
    "?or shl a n lshr a sub W n",
    "?or shl a n lshr b sub W n",
    "or shl a n lshr a and sub 0 n W-1",
    "fshl a a n",
    "fshr a b n",
    "fshl a a splat b",
    "fshr a a k",
    "shift a splat n",
    "shift shift a m m",
    "shr shl a m m",
    "shift and a k m",
    "any shift a m k",
    "shift any a k m",
    "?shift a xor n W-1",
    "shift k n",
    "and a sub shl 1 n 1",
    "and lshr a n 1",
    "any a shl 1 n",
    "and a xor shl 1 n -1",
    "and a lshr -1 n",
    "and a sub a 1",
    "and a sub 0 a",
    "xor a sub a 1",
    "and xor a -1 b",
    "or and a c and b xor c -1",
    "xor and xor a b c b",
    "or and a k and b xor k -1",
    "or and a mask p and b xor mask p -1",
    "select p k l",
    "select p k 0",
    "select p -1 a",
    "select lt a b k l",
    "select slt a 0 k l",
    "select eq a 0 b a",
    "select eq and a shl 1 m 0 0 b",
    "select p any a b a",
    "any select p a k l",
    "select ne any a b 0 any a b c",
    "any a bit lt b c",
    "any a mask lt b c",
    "any a bit eq b 0",
    "add add a b bit ult add c k c",
    "sub sub a b bit ult c k",
    "and mask lt a b c",
    "sub bit lt b a bit lt a b",
    "xor ctlz a W-1",
    "select eq a 0 W cttz a",
    "ctpop from a",
    "add add a shl b m k",
    "any a k",
    "any any a k l",
    "sub k a",
    "div a d",
    "rem a d",
    "add div a d rem a d",
    "div from a d",
    "rem and a k d",
    "any a splat b"};
constexpr StringRef conditions[] = {"eq rem a d 0",
                                    "ne rem a d 1",
                                    "eq and a k 0",
                                    "eq and a k k",
                                    "ne and a shl 1 n 0",
                                    "eq and lshr a n 1 0",
                                    "slt a 0",
                                    "slt -1 a",
                                    "slt any a b 0",
                                    "eq any a b 0",
                                    "eq shift a m 0",
                                    "lt a k",
                                    "lt k a",
                                    "eq a k",
                                    "ult add a k l",
                                    "ult add a b a",
                                    "ult a sub a b",
                                    "eq shr shl a m m a",
                                    "ult ctpop a 2",
                                    "eq ctpop a 1",
                                    "eq and a sub a 1 0",
                                    "lt from a from b",
                                    "lt from a k",
                                    "eq min a b a",
                                    "lt any a b c",
                                    "eq select p k l k",
                                    "both lt a b lt b c",
                                    "both eq a 0 eq b 0",
                                    "both slt a 0 slt b 0",
                                    "both eq a k eq a l",
                                    "both lt k a lt a l",
                                    "both p lt a b",
                                    "among lt a b",
                                    "among eq a b",
                                    "among slt a 0",
                                    "among ne and a k 0",
                                    "among p",
                                    "eq sum a 0",
                                    "eq or xor a b xor c k 0"};
constexpr StringRef float_idioms[] = {"select lt a b a b",
                                      "select lt a b b a",
                                      "select lt a k a k",
                                      "select lt a b c 0",
                                      "select eq a b k l",
                                      "select lt a 0 fneg a a",
                                      "any even a odd a",
                                      "any a swap a",
                                      "blend fsub a b fadd a b",
                                      "blend fadd a b fsub a b",
                                      "blend any a b a",
                                      "blend a 0",
                                      "any a splat b",
                                      "any a k",
                                      "any fneg a b",
                                      "fneg any a b",
                                      "fneg fabs a",
                                      "copysign k a",
                                      "copysign a fneg b",
                                      "sum a",
                                      "trunc any ext a ext b",
                                      "any from a from b",
                                      "select p fneg a a"};

constexpr unsigned max_idiom_bits = 512;

} // namespace

Generator::Idiom::Idiom(Generator& generator, const Type& type, unsigned depth)
    : generator_(generator), choose_(generator.choose_), base_(type), depth_(depth), is_signed_(choose_.percent(50)),
      factor_(choose_.pick({2U, 2U, 2U, 4U})) {}

Value Generator::Idiom::make(llvm::ArrayRef<StringRef> idioms, bool is_condition) {
  rest_ = idioms[choose_.below(idioms.size())];
  if (rest_.consume_front("?") && !generator_.may_be_open_) rest_ = "any a b";
  if (base_.is_float || base_.width * factor_ > max_width) factor_ = 2;
  return is_condition ? test(base_) : term(base_);
}

StringRef Generator::Idiom::next() {
  const auto [word, rest] = rest_.split(' ');
  rest_ = rest;
  return word;
}

std::string Generator::Idiom::with_sign(StringRef stem) {
  return (is_signed_ != slips() ? "s" : "u") + stem.str();
}

/// Where poison would do no harm, since a shift may become too long.
bool Generator::Idiom::slips() {
  return generator_.may_be_open_ && choose_.percent(6);
}

std::optional<Value> Generator::Idiom::number(StringRef word, const Type& type) {
  if (type.is_float) return word == "0" ? std::optional(Value{type, "zeroinitializer"}) : std::nullopt;
  const unsigned width = base_.width;
  APInt value;
  if (word == "most" || word == "umost")
    value = APInt::getLowBitsSet(max_width, width - (is_signed_ && word == "most"));
  else if (word == "least")
    value = is_signed_ ? APInt::getSignedMinValue(width).sext(max_width) : APInt(max_width, 0);
  else if (std::int64_t small = 0; word == "W" || !word.drop_front(word.starts_with('W')).getAsInteger(10, small))
    value = APInt(max_width, small, true) + (word.starts_with('W') ? width : 0);
  else
    return std::nullopt;
  if (slips()) value += APInt(max_width, choose_.pick({1, -1}), true);
  return splat(type, value);
}

Value Generator::Idiom::variable(char name, const Type& type) {
  Value& known = variables_[{name, type.text()}];
  if (!known.name.empty()) return known;
  switch (name) {
  case 'd': return known = generator_.constant(type, 0, true);
  case 'k':
  case 'l': return known = generator_.constant(type);
  case 'm': return known = generator_.constant(type, type.width);
  case 'n': return known = generator_.below(type, type.width, depth_);
  default: return known = generator_.value(type, choose_.percent(60) ? 0 : depth_);
  }
}

Value Generator::Idiom::converted(const Value& from, const Type& to, bool is_signed) {
  if (to.is_float) return generator_.cast(to.width < from.type.width ? "fptrunc" : "fpext", from, to);
  return generator_.cast(to.width < from.type.width ? "trunc" : is_signed ? "sext" : "zext", from, to);
}

std::optional<Value> Generator::Idiom::conversion(StringRef word, const Type& type) {
  Type other = type;
  if (word == "trunc")
    other.width = std::min(type.width * factor_, type.is_float ? 64 : max_width);
  else if (word == "from")
    other.width = std::max(type.width / factor_, type.is_float ? 16U : 2U);
  else if (word.ends_with("ext"))
    other.width = base_.width;
  else
    return std::nullopt;
  return converted(term(other), type, word == "sext" || (word != "zext" && with_sign("") == "s"));
}

/// A scalar has no lanes to move, so it is left as it is.
std::optional<Value> Generator::Idiom::rearrangement(StringRef word, const Type& type) {
  if (!llvm::is_contained({"even", "odd", "swap", "splat", "blend"}, word)) return std::nullopt;
  const bool halves = word == "even" || word == "odd";
  const Type from = halves && type.is_vector ? type.times(std::min(2 * type.lanes, max_lanes)) : type;
  const Value a = term(from), b = word == "blend" ? term(from) : Value{from, "poison"};
  if (!type.is_vector) return a;
  std::vector<int> mask;
  for (unsigned i = 0; i < type.lanes; ++i)
    mask.push_back(word == "blend"  ? i + i % 2 * type.lanes
                   : halves         ? (2 * i + (word == "odd")) % from.lanes
                   : word == "swap" ? (i ^ 1) % type.lanes
                                    : 0);
  return generator_.shuffled(a, b, mask);
}

Value Generator::Idiom::extreme(const std::string& name, const Value& a, const Value& b) {
  if (choose_.percent(50)) return generator_.intrinsic(a.type, name, {a, b});
  return generator_.select(generator_.compare(name[0] + std::string(name.ends_with("min") ? "lt" : "gt"), a, b), a, b);
}

Value Generator::Idiom::operation(StringRef word, const Value& a, const Value& b) {
  std::string name = word.str();
  if (word == "any")
    name = a.type.is_float ? choose_.pick({"fadd", "fsub", "fmul", "fdiv"})
                           : choose_.pick({"add", "sub", "add", "sub", "and", "or", "xor", "mul"});
  if (word == "shift") name = choose_.pick({"shl", "lshr", "ashr"});
  if (word == "shr") name = with_sign("") == "s" ? "ashr" : "lshr";
  if (llvm::is_contained({"min", "max", "div", "rem"}, word)) name = with_sign(word);
  if (word.ends_with("min") || word.ends_with("max")) return extreme(name, a, b);
  return word == "copysign" ? generator_.intrinsic(a.type, name, {a, b}) : generator_.binary(name, a, b);
}

Value Generator::Idiom::term(const Type& type) {
  const StringRef word = next();
  if (const auto value = number(word, type)) return *value;
  if (word.size() == 1) return variable(word[0], type);
  if (const auto value = conversion(word, type)) return *value;
  if (const auto value = rearrangement(word, type)) return *value;
  if (word == "mask" || word == "bit") return converted(test(type), type, word == "mask");
  if (word == "sum") return type.is_vector ? term(type) : generator_.reduced(term(generator_.register_of(type)));
  if (word == "select") {
    const Value condition = test(type), a = term(type);
    return generator_.select(condition, a, term(type));
  }
  const Value a = term(type);
  if (word == "fneg") return {type, generator_.out_.instruction("fneg {}", a.typed())};
  if (word == "fabs" || word == "ctpop") return generator_.intrinsic(type, word, {a});
  if (word == "abs" || word.starts_with("ct")) return generator_.intrinsic(type, word, {a, splat(i1, 0)});
  const Value b = term(type);
  return word.starts_with("fsh") ? generator_.intrinsic(type, word, {a, b, term(type)}) : operation(word, a, b);
}

Value Generator::Idiom::test(const Type& type) {
  const StringRef word = next();
  if (word == "p") return variable('p', type.integers(1));
  if (word == "among") return type.is_vector ? test(type) : generator_.any_or_all(test(generator_.register_of(type)));
  if (word == "both") {
    const Value first = test(type), second = test(type);
    return generator_.binary(choose_.pick({"and", "or", "xor"}), first, second);
  }
  Value a = term(type), b = term(type);
  std::string predicate = word == "lt" && !type.is_float ? with_sign(word) : word.str();
  if (word.ends_with("lt") && choose_.percent(20)) predicate.back() = 'e';
  if (word.ends_with("lt") && choose_.percent(50)) {
    predicate[predicate.size() - 2] = 'g';
    std::swap(a, b);
  }
  return generator_.compare(type.is_float ? choose_.pick({"o", "o", "u"}) + predicate : predicate, a, b);
}

std::optional<Value> Generator::idiom(const Type& type, unsigned depth) {
  const bool is_condition = type.width == 1;
  const Type base = is_condition ? type.integers(any_width(type.lanes)) : type;
  if (base.width > 64 && !may_be_open_) return std::nullopt; // With no wider type, a shift may be too long.
  if (base.bits() > max_idiom_bits || base.width < 4 || (base.is_float && !has(Feature::Floats))) return std::nullopt;
  using List = llvm::ArrayRef<StringRef>;
  return Idiom(*this, base, depth)
      .make(is_condition    ? List(conditions)
            : type.is_float ? List(float_idioms)
                            : List(integer_idioms),
            is_condition);
}

} // namespace egc::fuzz
